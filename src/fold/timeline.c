/*
 * timeline.c
 *		Brings each key's rows together, and folds them where they lie.
 *
 * On PostgreSQL the rows go straight into a sort, and the edits into a stage for each kind.  On
 * Greenplum both are temporary tables, and each segment folds its own keys.  A diff is folded in
 * this backend on either, since its rows are coming here anyway.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/sqltext.h"
#include "db/values.h"
#include "fold/sort.h"
#include "fold/timeline.h"

struct Timeline
{
	Staging *staging;
	Layout layout;
	TupleDesc columns;
	MemoryContext context;
	Edits *edits;
	WriterChoice choose_writer;
	void *writer_state;

	FoldSort *sort; /* in this backend; or else, on the segments: */
	Stage *by_key;
	Stage *loads;
	List *tables; /* the names of those two, and of any others */
};

/* Rows whose key Greenplum cannot hash all go to one segment, by a column that is NULL in them. */
static const char *
timeline_distribution(const Staging *staging)
{
	if (strcmp(staging->distribution, greenplum_distributed_by(NIL)) != 0)
		return staging->distribution;
	return greenplum_distributed_by(
		list_make1(unconstify(char *, fixed_column_name(AT_UNREADABLE))));
}

Stage *
stage_beside_timeline(Staging *staging, const char *select)
{
	const char *usual = staging->distribution;
	Stage *stage;

	staging->distribution = timeline_distribution(staging);
	stage = stage_query(staging, select);
	staging->distribution = usual;
	return stage;
}

static Stage *
add_table(Timeline *timeline, const char *distribution)
{
	Stage *stage = stage_create_table(timeline->staging, timeline->columns, distribution);

	timeline->tables = lappend(timeline->tables, sql_constant(stage->from, REGCLASSOID));
	return stage;
}

Timeline *
timeline_begin(Staging *staging, const FoldPlan *plan, TupleDesc columns)
{
	Timeline *timeline = palloc(sizeof(Timeline));

	*timeline = (Timeline){staging, plan->layout, columns, CurrentMemoryContext};
	if (ON_GREENPLUM && !plan->lists_differences)
		timeline->by_key = add_table(timeline, timeline_distribution(staging));
	else
		timeline->sort = fold_sort_begin(plan, columns);
	return timeline;
}

int64
timeline_add(Timeline *timeline, const char *select, PlanStyle style)
{
	QueryEnvironment *stages = timeline->staging->environment;
	PlannedStmt *plan;

	if (timeline->sort == NULL)
		return stage_insert(timeline->by_key, select, style);
	plan = query_plan(select, stages, style);
	if (!have_same_types(ExecCleanTypeFromTL(plan->planTree->targetlist), timeline->columns))
		elog(ERROR, "query does not have the timeline's columns: %s", select);
	return (int64) query_execute(plan, select, stages, fold_sort_add, timeline->sort);
}

int64
timeline_add_stage(Timeline *timeline, const Stage *stage)
{
	if (timeline->sort != NULL || !stage->is_table)
		return timeline_add(
			timeline, sql_format("SELECT * FROM {stage} s", SLOT(stage, stage->from)), PLAN_FREELY);
	timeline->tables = lappend(timeline->tables, sql_constant(stage->from, REGCLASSOID));
	return stage->rows;
}

RowSink
timeline_sink(Timeline *timeline)
{
	return (RowSink){ON_GREENPLUM ? NULL : fold_sort_add, timeline->sort};
}

void
timeline_add_loads(Timeline *timeline, const char *select, PlanStyle style)
{
	if (timeline->sort != NULL)
	{
		timeline_add(timeline, select, style);
		return;
	}
	if (timeline->loads == NULL)
		timeline->loads = add_table(timeline, "DISTRIBUTED REPLICATED");
	stage_insert(timeline->loads, select, style);
}

void
timeline_list(Timeline *timeline, const FoldPlan *plan, RowCallback callback, void *state)
{
	fold_sorted(timeline->sort, plan, callback, state);
}

static void
read_summary(TupleTableSlot *row, void *state)
{
	Timeline *timeline = state;
	EditKind kind = DatumGetInt32(fixed_value_of(&timeline->layout, row, AT_FLAGS));

	add_summary(
		&timeline->edits->summaries[kind],
		&(EditSummary){DatumGetInt64(fixed_value_of(&timeline->layout, row, AT_SEQUENCE)),
					   DatumGetTimestampTz(fixed_value_of(&timeline->layout, row, AT_TIME)),
					   DatumGetTimestampTz(fixed_value_of(&timeline->layout, row, AT_UNTIL)),
					   DatumGetTimestampTz(fixed_value_of(&timeline->layout, row, AT_WAS_UNTIL)),
					   DatumGetUInt64(fixed_value_of(&timeline->layout, row, AT_HASH)),
					   DatumGetInt64(fixed_value_of(&timeline->layout, row, AT_EXACT))});
}

static void
begin_kind(Timeline *timeline, EditKind kind)
{
	MemoryContext outer = MemoryContextSwitchTo(timeline->context);
	Stage *stage = stage_create(timeline->staging, timeline->columns);

	stage->has_large_values = fold_sort_has_large_values(timeline->sort);
	timeline->edits->stages[kind] = stage;
	timeline->edits->writers[kind] = timeline->choose_writer(kind, stage, timeline->writer_state);
	MemoryContextSwitchTo(outer);
}

static void
stage_edit(TupleTableSlot *row, void *state)
{
	Timeline *timeline = state;
	EditKind kind = DatumGetInt32(fixed_value_of(&timeline->layout, row, AT_KIND));
	Edits *edits = timeline->edits;

	if (kind == EDIT_SUMMARY)
	{
		read_summary(row, timeline);
		return;
	}
	if (edits->stages[kind] == NULL)
		begin_kind(timeline, kind);
	if (edits->writers[kind] != NULL)
		edits->writers[kind]->add(edits->writers[kind], row);
	if (edits->writers[kind] == NULL || edits->stages[kind]->rows < SAMPLED_EDITS)
		stage_append(edits->stages[kind], row);
}

static char *
sql_edits_of_kind(const Stage *edits, EditKind kind)
{
	return sql_format("SELECT * FROM {edits} e WHERE kind = {kind}", SLOT(edits, edits->from),
					  SLOT(kind, sql_integer(kind)));
}

static bool
is_about_one_key(EditKind kind)
{
	return kind != EDIT_REFUSAL && kind != EDIT_TALLY && kind != EDIT_SUMMARY;
}

static void
fold_on_segments(Timeline *timeline, const FoldPlan *plan)
{
	Edits *edits = timeline->edits;
	char *plan_text = value_to_text(PointerGetDatum(plan), BYTEAOID, session_timezone);
	Stage *all = stage_in_place(timeline->staging, timeline->columns,
								sql_format("zipper_internal.fold_segment({plan}, ARRAY[{tables}])",
										   SLOT(plan, sql_constant(plan_text, BYTEAOID)),
										   SLOT(tables, sql_list(timeline->tables))));
	Stage *anywhere = stage_without_distribution(all);

	query_each_row(sql_edits_of_kind(anywhere, EDIT_SUMMARY), NULL, read_summary, timeline);
	for (EditKind kind = 0; kind < EDIT_KINDS; kind++)
	{
		if (edits->summaries[kind].rows == 0)
			continue;
		edits->stages[kind] =
			stage_inline(sql_edits_of_kind(is_about_one_key(kind) ? all : anywhere, kind));
		edits->stages[kind]->rows = edits->summaries[kind].rows;
	}
}

bool
timeline_lacks_versions(const Timeline *timeline)
{
	return timeline->sort != NULL && !fold_sort_has_versions(timeline->sort);
}

Edits *
timeline_fold(Timeline *timeline, const FoldPlan *plan, WriterChoice choose_writer, void *state)
{
	timeline->edits = palloc0(sizeof(Edits));
	timeline->choose_writer = choose_writer;
	timeline->writer_state = state;
	if (timeline->sort != NULL)
		fold_sorted(timeline->sort, plan, stage_edit, timeline);
	else
		fold_on_segments(timeline, plan);
	return timeline->edits;
}
