/*
 * gather.c
 *		Gathers what the fold needs: the statements, and what is known of their keys.
 *
 * The source is read once, since a view might answer differently the next time.  The sift only
 * saves work: it drops statements that repeat what is stored, and so change nothing.
 */
#include "postgres.h"

#include "access/xact.h"

#include "db/activity.h"
#include "db/cast.h"
#include "db/compat.h"
#include "db/greenplum.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/open.h"
#include "merge/entries.h"
#include "merge/foldplan.h"
#include "merge/gather.h"
#include "merge/statements.h"
#include "merge/versions.h"
#include "model/scope.h"
#include "sift/options.h"
#include "sift/sift.h"

/* An index lookup costs about as much as sifting this many versions. */
#define VERSIONS_PER_LOOKUP 40

typedef struct Gathering
{
	const Merge *merge;
	const Batch *batch;
	Gathered result;

	char *statements; /* a query */
	double expected_rows;
	KeySet scopes; /* with no stage if the history has none */
} Gathering;

/* Greenplum: does each source row lie on the segment that holds its key's versions? */
static bool
source_lies_with_history(const Merge *merge)
{
	List *source_key = greenplum_distribution_key(merge->mapping->source->relid);
	List *fields = distribution_fields(merge);
	ListCell *name;
	ListCell *cell;

	if (fields == NIL || list_length(source_key) != list_length(fields))
		return false;
	forboth(name, source_key, cell, fields)
	{
		Field *field = lfirst(cell);

		if (strcmp(field->source->name, lfirst(name)) != 0 ||
			!assigns_unchanged(field->source, field->target))
			return false;
	}
	return true;
}

/* From now on the statements are read from a stage, which Greenplum distributes by key. */
static Stage *
stage_statements(Gathering *gathering)
{
	Stage **stage = &gathering->result.statements;

	if (*stage == NULL)
	{
		*stage = stage_beside_timeline(gathering->merge->staging, gathering->statements);
		gathering->statements =
			sql_format("SELECT * FROM {statements} s", SLOT(statements, (*stage)->from));
	}
	return *stage;
}

static void
bring_statements_to_keys(Gathering *gathering)
{
	if (ON_GREENPLUM && !source_lies_with_history(gathering->merge))
		stage_statements(gathering);
}

/* The call's own loads: a row for each scope and time that the source has, or the call names. */
static char *
sql_new_scope_loads(const Gathering *gathering)
{
	const Merge *merge = gathering->merge;
	const Batch *batch = gathering->batch;
	Load load = new_load(merge, batch, batch->moment.instant);
	RowSql row = {ROW_LOAD, staged_values("s", scope_fields(merge))};
	char *scope = sql_list(row.fields);

	row.fixed[AT_TIME] = batch->has_moment ? sql_instant(load.exact) : "s.time";
	row.fixed[AT_FLAGS] = sql_integer(load.kind * KIND_FACTOR + load.flags);
	row.fixed[AT_HASH] = "pg_catalog.count(*)";
	if (merge->request->scope != NULL && batch->has_moment)
	{
		row.fields = scope_constants(merge->history, merge->request->scope);
		return sql_format("SELECT {row} FROM ({statements}) s", SLOT(row, sql_row(merge, &row)),
						  SLOT(statements, gathering->statements));
	}
	return sql_format(
		"SELECT {row} FROM ({statements}) s"
		" WHERE pg_catalog.num_nulls({scope}, s.time) = 0 GROUP BY {scope} {and_time}",
		SLOT(row, sql_row(merge, &row)), SLOT(statements, gathering->statements),
		SLOT(scope, scope), SLOT(and_time, batch->has_moment ? "" : ", s.time"));
}

static void
gather_scopes(Gathering *gathering)
{
	const Merge *merge = gathering->merge;
	const Batch *batch = gathering->batch;
	char *dated;

	if (batch->kind != LOAD_SNAPSHOT || !is_stored_here(merge->mapping->source, false))
		stage_statements(gathering);
	dated = gathering->statements;
	if (is_series(batch) || (batch->has_moment && batch->kind != LOAD_CORRECTION))
	{
		Stage *loads = stage_query(merge->staging, sql_new_scope_loads(gathering));

		timeline_add_loads(gathering->result.timeline,
						   sql_format("SELECT * FROM {loads} s", SLOT(loads, loads->from)),
						   PLAN_FREELY);
		dated = sql_format("SELECT {scope}, LEAST(s.time, {from}) AS time FROM {loads} s",
						   SLOT(scope, sql_list(staged_values("s", scope_fields(merge)))),
						   SLOT(from, sql_instant(batch->has_moment ? batch->from : END_OF_TIME)),
						   SLOT(loads, loads->from));
	}
	gathering->scopes = keys_among(merge, scope_fields(merge), dated);

	gathering->scopes.keys =
		query_number(sql_format("SELECT pg_catalog.count(*) FROM ({statements}) s",
								SLOT(statements, gathering->statements)),
					 merge->staging->environment);
	add_scope_loads(merge, gathering->result.timeline, &gathering->scopes);
}

static void
add_what_is_known(Gathering *gathering, const KeySet *wanted)
{
	add_versions(gathering->merge, gathering->result.timeline, wanted);
	add_entries(gathering->merge, gathering->batch, gathering->result.timeline, wanted);
}

/* Adds the versions and ledger entries of every key in the call's scopes. */
static void
add_all_that_is_known(Gathering *gathering, TimestampTz since)
{
	gathering->scopes.since = since;
	add_what_is_known(gathering, &gathering->scopes);
}

/* With scopes the new loads are left out, since gather_scopes has put them in the timeline. */
static void
plan_loads(Gathering *gathering, TimestampTz since, const PlannedLoad *news, int count)
{
	gathering->result.since = since;
	gathering->result.plan = plan_with_loads(gathering->merge, gathering->result.plan, since, news,
											 gathering->scopes.stage ? 0 : count);
}

static void
plan_load_of_moment(Gathering *gathering, int64 rows)
{
	const Batch *batch = gathering->batch;

	plan_loads(gathering, batch->from,
			   &(PlannedLoad){new_load(gathering->merge, batch, batch->moment.instant), rows},
			   batch->kind != LOAD_CORRECTION);
}

/* Finding the times takes a second scan, needless if the sifted rows show plain dates. */
static bool
may_have_times_of_day(const Merge *merge, const Series *series)
{
	return has_times_within_days(merge) &&
		   (merge->history->scope != NIL ||
			query_number(sql_count_plain_snapshots(series->rows), merge->staging->environment) <
				series->time_count);
}

static void
gather_series(Gathering *gathering)
{
	const Merge *merge = gathering->merge;
	const Layout *layout = &gathering->result.plan->layout;
	TimestampTz since = END_OF_TIME;
	PlannedLoad *loads;
	Series series;

	bring_statements_to_keys(gathering);
	series = sift_series(
		merge->staging, gathering->statements, layout->key, layout->tracked + layout->overwritten,
		has_times_within_days(merge) ? (RowSink){NULL} : timeline_sink(gathering->result.timeline));
	if (series.rows != NULL)
		timeline_add_stage(gathering->result.timeline, series.rows);
	if (may_have_times_of_day(merge, &series))
		timeline_add_loads(gathering->result.timeline,
						   sql_times_of_snapshots(merge, gathering->batch), PLAN_FREELY);

	loads = palloc(series.time_count * sizeof(PlannedLoad));
	for (int i = 0; i < series.time_count; i++)
		loads[i] = (PlannedLoad){new_load(merge, gathering->batch, series.times[i].time),
								 series.times[i].rows};
	if (series.time_count > 0)
	{
		since = loads[0].load.time;
		add_all_that_is_known(gathering, since);
	}
	plan_loads(gathering, since, loads, series.time_count);
}

static char *
sql_keys_of(const Merge *merge, const Stage *stage, TimestampTz time)
{
	return sql_format("SELECT {key}, {time} AS time FROM {stage} s",
					  SLOT(key, sql_list(staged_values("s", merge->mapping->key))),
					  SLOT(time, sql_instant(time)), SLOT(stage, stage->from));
}

/*
 * On a new day, which is the usual case, the sift finds all the versions that matter.  Only a key
 * that comes back may have another: its tombstone, or the closed version whose number it continues.
 */
static bool
sift_finds_all_versions(const Merge *merge, TimestampTz time)
{
	return is_after_all_loads(merge, time) && merge->history->version == NULL &&
		   merge->history->deleted == NULL;
}

static void
add_candidates(Gathering *gathering, const Candidates *candidates, TimestampTz time)
{
	const Merge *merge = gathering->merge;
	List *key = merge->mapping->key;
	bool is_new_time = is_after_all_loads(merge, time);
	KeySet wanted;

	timeline_add_stage(gathering->result.timeline, candidates->source);
	if (is_new_time)
		timeline_add_stage(gathering->result.timeline, candidates->versions);
	if (sift_finds_all_versions(merge, time))
		return;
	wanted = keys_among(
		merge, key,
		sql_format(is_new_time
					   ? "{in_source} WHERE NOT EXISTS (SELECT FROM {versions} v WHERE {same_key})"
					   : "{in_source} UNION ALL {in_history}",
				   SLOT(in_source, sql_keys_of(merge, candidates->source, time)),
				   SLOT(in_history, sql_keys_of(merge, candidates->versions, time)),
				   SLOT(versions, candidates->versions->from),
				   SLOT(same_key, sql_same_key(staged_values("v", key), "s", key))));
	if (wanted.since != END_OF_TIME)
		add_what_is_known(gathering, &wanted);
}

static void
gather_sifted(Gathering *gathering)
{
	const Merge *merge = gathering->merge;
	TimestampTz time = cut_time(merge->clock, gathering->batch->moment.instant);
	const Layout *layout = &gathering->result.plan->layout;
	SiftRequest request = {.key_columns = layout->key,
						   .compared_columns = layout->tracked + layout->overwritten,
						   .keep_lone_versions = !merge->is_delta};
	Candidates candidates;

	bring_statements_to_keys(gathering);
	request.source_query = gathering->statements;
	request.versions_query = sql_versions_to_sift(merge, time, &gathering->scopes);
	if (sift_finds_all_versions(merge, time))
		request.sink = timeline_sink(gathering->result.timeline);
	candidates = sift(merge->staging, &request);

	plan_load_of_moment(gathering, candidates.dropped_pairs + candidates.source_rows);
	gathering->result.dropped_rows = candidates.dropped_pairs;
	if (request.sink.callback == NULL)
		add_candidates(gathering, &candidates, time);
}

static void
gather_whole_snapshot(Gathering *gathering)
{
	plan_load_of_moment(
		gathering, timeline_add(gathering->result.timeline, gathering->statements, PLAN_FREELY));
	add_all_that_is_known(gathering,
						  cut_time(gathering->merge->clock, gathering->batch->moment.instant));
}

static void
gather_by_key(Gathering *gathering)
{
	const Merge *merge = gathering->merge;
	bool is_first = !has_any_load(merge->history->log);
	KeySet wanted = {.since = END_OF_TIME};
	int64 rows;

	if (!is_first || merge->request->consume)
		rows = timeline_add_stage(gathering->result.timeline, stage_statements(gathering));
	else
		rows = timeline_add(gathering->result.timeline, gathering->statements, PLAN_FREELY);
	if (!is_first)
		wanted = keys_among(merge, merge->mapping->key, gathering->statements);
	if (wanted.since != END_OF_TIME)
		add_what_is_known(gathering, &wanted);
	if (gathering->batch->has_moment)
		plan_load_of_moment(gathering, rows);
	else
		plan_loads(gathering, wanted.since, NULL, 0);
}

static bool
is_worth_sifting(const Gathering *gathering)
{
	const Merge *merge = gathering->merge;
	const Batch *batch = gathering->batch;
	const Log *log = merge->history->log;

	/* The fold must see even unchanged rows if they go into the ledger, or fall among events. */
	if ((batch->kind != LOAD_SNAPSHOT && batch->kind != LOAD_PLAIN_DELTA) || !has_any_load(log) ||
		zipper_sift == SIFT_OFF || has_entries_within(merge, batch->moment))
		return false;
	/* Or if they decide what follows a correction. */
	if (latest_correction_end(merge) > batch->moment.instant)
		return false;
	/* Each segment must hold all rows of its keys, and have somewhere to put the result. */
	if (ON_GREENPLUM && (distribution_fields(merge) == NIL || XactReadOnly ||
						 !is_stored_here(merge->history->table, false)))
		return false;
	return zipper_sift == SIFT_ON || batch->kind == LOAD_SNAPSHOT ||
		   gathering->expected_rows * VERSIONS_PER_LOOKUP > (double) log->open_keys;
}

/*
 * Planning locks all that the source reads.  If that meant waiting for a job to truncate and refill
 * a table, an older snapshot would find it empty.
 */
static void
lock_source(Gathering *gathering)
{
	PlannedStmt *plan = query_plan(gathering->statements, NULL, PLAN_FOR_SIFT);

	if (!gathering->merge->only_lists)
		renew_snapshot();
	require_storage_unchanged(plan->relationOids);
	gathering->expected_rows = plan->planTree->plan_rows;
}

Gathered
gather(const Merge *merge, const Batch *batch)
{
	Gathering gathering = {
		merge, batch, {.plan = plan_fold(merge, batch)}, sql_statements(merge, batch)};

	lock_source(&gathering);
	report_phase("comparing");
	gathering.result.timeline =
		timeline_begin(merge->staging, gathering.result.plan, timeline_columns(merge));
	if (merge->history->scope != NIL)
		gather_scopes(&gathering);

	if (is_series(batch))
		gather_series(&gathering);
	else if (is_worth_sifting(&gathering))
		gather_sifted(&gathering);
	else if (batch->kind == LOAD_SNAPSHOT)
		gather_whole_snapshot(&gathering);
	else
		gather_by_key(&gathering);
	return gathering.result;
}
