/*
 * write.c
 *		Applies the fold's edits to the history.
 *
 * Each kind of edit is one ordinary statement, so the table's triggers, constraints and privileges
 * all apply.  They come in an order in which no two versions of a key ever overlap, are both open,
 * or share a number: delete, shorten, renumber, extend, insert.  A bulk writer may have inserted
 * already, where merge.c found that the order cannot matter.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/modify.h"
#include "db/sqltext.h"
#include "history/partitions.h"
#include "merge/purge.h"
#include "merge/readback.h"
#include "merge/versions.h"
#include "merge/write.h"
#include "model/scope.h"

#define BYTES_PER_LISTED_ADDRESS 48

/* The server sorts the list without looking for a cancel request. */
#define MOST_LISTED_ADDRESSES 1000000

/* The edits of one kind, called "e" */
typedef struct Writing
{
	const Merge *merge;
	const History *history;
	EditKind kind;
	const Stage *edits;
	const EditSummary *summary; /* NULL while the fold is still making them */
} Writing;

/* A trigger or rule that skips a row, or changes one ahead of its turn, would break the chain. */
static void
require_all_written(const Merge *merge, uint64 written, int64 edits)
{
	if ((int64) written != edits)
		ereport(ERROR,
				(errcode(ERRCODE_TRIGGERED_ACTION_EXCEPTION),
				 errmsg("a write to history \"%s\" changed %lld rows instead of %lld",
						merge->history->table->name, (long long) written, (long long) edits),
				 errhint("Look for a trigger or rule on it that skips, diverts or changes rows.")));
}

static void
run_exactly(const Writing *writing, const char *sql, PlanStyle style)
{
	require_all_written(writing->merge,
						query_write(sql, writing->merge->staging->environment, style),
						writing->edits->rows);
}

static List *
assign_fields(List *assignments, List *fields)
{
	ListCell *cell;

	foreach(cell, fields)
		assignments = add_assignment(assignments, ((Field *) lfirst(cell))->target,
									 sql_column("e", ((Field *) lfirst(cell))->alias));
	return assignments;
}

static char *
sql_makes_tombstone(void)
{
	return sql_format("((e.flags & {flag}) <> 0)", SLOT(flag, sql_integer(VERSION_IS_TOMBSTONE)));
}

/* A key can change its spelling and stay equal, so it is set too, unless it is an identity. */
static List *
correctable_fields(const Mapping *mapping)
{
	List *fields = list_copy(mapping->tracked);
	ListCell *cell;

	foreach(cell, mapping->key)
	{
		if (!((Field *) lfirst(cell))->target->is_always_identity)
			fields = lappend(fields, lfirst(cell));
	}
	return fields;
}

static bool
has_one_until(const Writing *writing)
{
	return writing->summary != NULL &&
		   writing->summary->least_until == writing->summary->greatest_until;
}

static char *
sql_until(const Writing *writing)
{
	return has_one_until(writing) ? sql_instant(writing->summary->least_until) : "e.until";
}

/*
 * A version that is renumbered first gets its new number plus number_offset, which no version has.
 * It gets the real number when it is settled, so that two versions never share one.
 */
static List *
assignments_of(const Writing *writing, int64 number_offset)
{
	const History *history = writing->history;
	const Mapping *mapping = writing->merge->mapping;
	int sets = writing->kind & SETS_ANYTHING;
	List *assignments = NIL;

	if (sets & (SETS_START | SETS_UNTIL))
		assignments = assign_bounds(history, sets & SETS_START ? "e.time" : NULL,
									sets & SETS_UNTIL ? sql_until(writing) : NULL);
	if (sets & SETS_VALUES)
		assignments = list_concat(assign_fields(assignments, correctable_fields(mapping)),
								  assign_tombstone(history, sql_makes_tombstone()));
	if (sets & SETS_OVERWRITTEN)
		assignments = assign_fields(assignments, mapping->overwritten);
	if (sets & SETS_IGNORED)
		assignments = assign_fields(assignments, mapping->ignored);
	if (sets & SETS_NUMBER)
		assignments = add_assignment(
			assignments, history->version,
			sql_format("e.sequence + {offset}",
					   SLOT(offset, sql_integer(writing->kind < EDIT_SETTLE ? number_offset : 0))));
	return assignments;
}

static char *
sql_starts_as_stored(const Writing *writing)
{
	return sql_format("{start} = e.exact",
					  SLOT(start, sql_version_start(&writing->history->period, "h")));
}

/* Lets the planner prune the partitions that hold none of the rows. */
static char *
sql_may_be_edited(const Writing *writing)
{
	const Period *period = &writing->history->period;
	TimestampTz until = writing->summary->least_was_until;

	return until == END_OF_TIME ? sql_is_open(period, "h")
								: sql_lasts_past(period, "h", add_to_time(until, -1));
}

/*
 * A row that has been shortened has moved, and is found again by its key and start.  Each key is
 * looked up once, as a long chain may have an edit for every version.
 */
static Stage *
with_new_addresses(const Writing *writing)
{
	const Merge *merge = writing->merge;
	List *key = merge->mapping->key;
	char *start = sql_version_start(&writing->history->period, "h");
	char *edits = sql_format("SELECT * FROM {edits} e", SLOT(edits, writing->edits->from));
	KeySet wanted = keys_among(merge, key, edits);
	Lookup lookup = {writing->history->table, "h", field_targets(key),
					 .condition = sql_format("{start} >= k.since", SLOT(start, start))};
	PlanStyle style;
	char *select;
	Stage *versions;

	lookup.select_list =
		sql_format("{key}, {start} AS start, h.ctid AS address, h.tableoid AS part",
				   SLOT(key, sql_list(staged_values("k", key))), SLOT(start, start));
	select = sql_lookup(merge, &wanted, &lookup, &style);
	versions = stage_styled_query(merge->staging, select, style);
	return stage_styled_query(
		merge->staging,
		sql_format("SELECT {key}, e.time, e.until, e.exact, e.sequence, v.address, v.part"
				   " FROM {edits} e JOIN {versions} v ON {same_key} AND v.start = e.exact",
				   SLOT(key, sql_list(staged_values("e", key))), SLOT(edits, writing->edits->from),
				   SLOT(versions, versions->from),
				   SLOT(same_key, sql_same_key(staged_values("v", key), "e", key))),
		PLAN_WITHOUT_LOOPS);
}

static char *
sql_is_same_version(const Writing *writing)
{
	List *key = writing->merge->mapping->key;

	return sql_all(list_make2(sql_same_key(stored_values(key), "e", key),
							  sql_opaque(sql_starts_as_stored(writing))));
}

/* An address is unique only within a partition, and on Greenplum within a segment. */
static char *
sql_is_at_address(const Writing *writing)
{
	List *conditions = list_make1(sql_format("h.ctid = e.address"));

	if (writing->history->table->has_children)
		conditions =
			lappend(conditions, sql_format("h.tableoid = e.part AND {may_be_edited}",
										   SLOT(may_be_edited, sql_may_be_edited(writing))));
	/* The key settles the segment, but Greenplum's planner refuses a ctid without this column. */
	if (ON_GREENPLUM)
		conditions = lappend(conditions, sql_format("{segment} >= 0 AND {is_same}",
													SLOT(segment, greenplum_segment_of("h")),
													SLOT(is_same, sql_is_same_version(writing))));
	return sql_all(conditions);
}

/*
 * One list of addresses is a third quicker than a lookup for each.  But it must fit in memory, and
 * cannot tell partitions or segments apart, or give each row values of its own.
 */
static bool
can_list_addresses(const Writing *writing)
{
	int64 rows = writing->edits->rows;
	bool are_alike = writing->kind == EDIT_DELETE ||
					 ((writing->kind & SETS_ANYTHING) == SETS_UNTIL && has_one_until(writing));

	return are_alike && rows <= MOST_LISTED_ADDRESSES &&
		   rows * BYTES_PER_LISTED_ADDRESS / 1024 <= query_memory_kb() && !ON_GREENPLUM &&
		   !writing->history->table->has_children;
}

/* "statement" is the start of an UPDATE or DELETE of "h", and "with" is its FROM or USING. */
static void
change_versions(const Writing *writing, const char *statement, const char *with)
{
	const Merge *merge = writing->merge;
	const Stage *edits = writing->edits;
	const char *by_address =
		writing->history->table->has_children ? "ORDER BY part, address" : "ORDER BY address";

	if (!finds_rows_by_address(merge))
	{
		KeySet wanted = keys_of_stage(merge, edits);
		bool by_index = looks_up(merge, &wanted, writing->history->table, writing->history->key);

		run_exactly(writing,
					sql_format("{statement} {with} {edits} e WHERE {is_same} AND {may_be_edited}",
							   SLOT(statement, statement), SLOT(with, with),
							   SLOT(edits, edits->from),
							   SLOT(is_same, sql_is_same_version(writing)),
							   SLOT(may_be_edited, by_index ? "true" : sql_may_be_edited(writing))),
					by_index ? PLAN_BY_KEY : PLAN_WITHOUT_LOOPS);
		return;
	}
	if ((writing->kind & ~SETS_ANYTHING) == EDIT_SETTLE)
		edits = with_new_addresses(writing);
	run_exactly(
		writing,
		sql_format(
			can_list_addresses(writing)
				? "{statement} WHERE h.ctid = ANY (ARRAY(SELECT address FROM {edits} e))"
				: "{statement} {with} (SELECT * FROM {edits} e {order}) e WHERE {is_at_address}",
			SLOT(statement, statement), SLOT(with, with), SLOT(edits, edits->from),
			SLOT(order, edits->has_large_values ? "" : by_address),
			SLOT(is_at_address, sql_is_at_address(writing))),
		PLAN_BY_ADDRESS);
}

/* Key order suits the indexes, and makes surrogate keys the same on every run. */
static char *
sql_insert_versions(const Merge *merge, const Stage *edits, const char *until)
{
	List *columns = NIL;
	List *values = NIL;
	ListCell *cell;

	foreach(cell, assign_fields(assign_new_version(merge->history, "e.time", until, "e.sequence",
												   sql_makes_tombstone()),
								merge->mapping->all))
	{
		Assignment *assignment = lfirst(cell);

		columns = lappend(columns, assignment->column->name);
		values = lappend(values, unconstify(char *, assignment->value));
	}
	return sql_format("INSERT INTO {history} ({columns}) OVERRIDING SYSTEM VALUE SELECT {values}"
					  " FROM {edits} e",
					  SLOT(history, merge->history->table->sql),
					  SLOT(columns, sql_identifiers(columns)), SLOT(values, sql_list(values)),
					  SLOT(edits, edits->from));
}

static char *
sql_update_versions(const Writing *writing, List *assignments)
{
	return sql_format("UPDATE {history} h SET {assignments}",
					  SLOT(history, writing->history->table->sql),
					  SLOT(assignments, sql_assignments(assignments)));
}

/* A row that is settled has moved since it was read, and a new number needs all the edits. */
BulkWriter *
begin_writing_in_bulk(const Merge *merge, EditKind kind, const Stage *edits)
{
	Writing writing = {merge, merge->history, kind, edits};
	Layout layout = merge_layout(merge);
	int phase = kind & ~SETS_ANYTHING;
	List *assignments;

	if (merge->history->table->has_children)
		return NULL;
	if (kind == EDIT_INSERT)
		return begin_bulk_insert(sql_insert_versions(merge, edits, sql_until(&writing)),
								 merge->staging->environment);
	if ((phase != EDIT_SHORTEN && phase != EDIT_EXTEND) || (kind & SETS_NUMBER) ||
		edits->has_large_values || (assignments = assignments_of(&writing, 0)) == NIL)
		return NULL;
	return begin_bulk_update(sql_format("{update} FROM {edits} e",
										SLOT(update, sql_update_versions(&writing, assignments)),
										SLOT(edits, edits->from)),
							 merge->staging->environment, fixed_column(&layout, AT_ADDRESS));
}

/* The greatest number among the versions of the keys that are renumbered, as they are or will be */
static int64
greatest_number(const Merge *merge, const Edits *edits)
{
	QueryEnvironment *stages = merge->staging->environment;
	int64 greatest = 0;

	for (EditKind kind = EDIT_SETTLE | SETS_NUMBER; kind < EDIT_EXTEND; kind++)
	{
		KeySet wanted;
		Lookup lookup = {merge->history->table, "h", field_targets(merge->mapping->key),
						 .condition = "true"};
		PlanStyle style;
		char *select;
		int64 number;

		if (edits->stages[kind] == NULL)
			continue;
		/* Not a lookup for each edit, as a long chain has many. */
		wanted = keys_of_stage(
			merge,
			stage_query(
				merge->staging,
				sql_format(
					"SELECT {key}, pg_catalog.max(e.sequence) AS sequence FROM {edits} e GROUP BY {key}",
					SLOT(key, sql_list(staged_values("e", merge->mapping->key))),
					SLOT(edits, edits->stages[kind]->from))));
		lookup.select_list = sql_format("GREATEST({number}, k.sequence)::bigint AS number",
										SLOT(number, column_value("h", merge->history->version)));
		select = sql_lookup(merge, &wanted, &lookup, &style);
		select = sql_format("SELECT COALESCE(pg_catalog.max(number), 0) FROM ({numbers}) n",
							SLOT(numbers, select));
		number = query_styled_number(select, stages, style);
		greatest = Max(greatest, number);
	}
	return greatest;
}

static void
provide_partitions(const Writing *writing)
{
	const Merge *merge = writing->merge;
	char *day = sql_cut_time(&(Clock){merge->clock->zone, GRAIN_DAY}, "e.until");
	TupleTableSlot *row;
	Datum *untils;
	int count;

	if (writing->summary->least_until == END_OF_TIME)
		return;
	/* No partition is shorter than a day, so each day's first and last end will do. */
	row = query_first_row(
		sql_format(
			"SELECT pg_catalog.array_cat(pg_catalog.array_agg(first), pg_catalog.array_agg(last))"
			" FROM (SELECT pg_catalog.min(e.until) AS first, pg_catalog.max(e.until) AS last"
			" FROM {edits} e WHERE e.until < {open} GROUP BY {day}) days",
			SLOT(edits, writing->edits->from), SLOT(open, sql_instant(END_OF_TIME)),
			SLOT(day, day)),
		merge->staging->environment);
	if (row->tts_isnull[0])
		return;
	deconstruct_array(DatumGetArrayTypeP(row->tts_values[0]), TIMESTAMPTZOID, sizeof(TimestampTz),
					  FLOAT8PASSBYVAL, 'd', &untils, NULL, &count);
	for (int i = 0; i < count; i++)
		provide_partition(writing->history, DatumGetTimestampTz(untils[i]));
}

static void
write_kind(const Writing *writing, int64 number_offset)
{
	const char *history = writing->history->table->sql;
	List *assignments;

	if (makes_partitions(writing->history) &&
		(writing->kind == EDIT_INSERT ||
		 (writing->kind != EDIT_DELETE && (writing->kind & SETS_UNTIL))))
		provide_partitions(writing);
	if (writing->kind == EDIT_DELETE)
		change_versions(writing, sql_format("DELETE FROM {history} h", SLOT(history, history)),
						"USING");
	else if (writing->kind == EDIT_INSERT)
		run_exactly(writing,
					sql_insert_versions(writing->merge, writing->edits, sql_until(writing)),
					PLAN_FREELY);
	else if ((assignments = assignments_of(writing, number_offset)) != NIL)
		change_versions(writing, sql_update_versions(writing, assignments), "FROM");
	require_written_as_given(writing->merge, writing->kind, writing->edits);
}

/*
 * Picks one written version, by which a later call can tell that the rows are still there.  The
 * edits must be the last that were written, since an earlier kind may not be final.
 */
static void
take_sample(const Merge *merge, const Stage *edits, Written *written)
{
	TupleTableSlot *row =
		query_first_row(sql_format("SELECT * FROM {edits} e LIMIT 1", SLOT(edits, edits->from)),
						merge->staging->environment);
	List *key = merge->mapping->key;

	written->sample_key =
		sql_has_values("h", field_targets(key), constants_of_row(merge, key, row));
	written->sample_start = DatumGetTimestampTz(fixed_value(merge, row, AT_TIME));
	written->sample_until = DatumGetTimestampTz(fixed_value(merge, row, AT_UNTIL));
}

Written
write_edits(const Merge *merge, Edits *edits)
{
	const EditSummary *total = &edits->summaries[EDIT_SUMMARY];
	const Stage *last_written = NULL;
	bool changed_versions = edits->stages[EDIT_PURGE] != NULL;
	int64 number_offset;
	Written written;

	if (edits->stages[EDIT_PURGE] != NULL)
		purge_deleted_keys(merge, edits);
	number_offset = greatest_number(merge, edits);
	for (EditKind kind = EDIT_DELETE; kind < EDIT_KINDS; kind++)
	{
		BulkWriter *writer = edits->writers[kind];

		if (edits->stages[kind] == NULL)
			continue;
		if (writer != NULL)
			require_all_written(merge, writer->finish(writer), edits->summaries[kind].rows);
		else
			write_kind(&(Writing){merge, merge->history, kind, edits->stages[kind],
								  &edits->summaries[kind]},
					   number_offset);
		changed_versions |= kind != EDIT_INSERT && (kind & SETS_ANYTHING) != SETS_OVERWRITTEN;
		last_written = kind != EDIT_DELETE ? edits->stages[kind] : NULL;
	}

	written = (Written){total->open_keys, total->period_digest, changed_versions};
	if (last_written != NULL)
		take_sample(merge, last_written, &written);
	return written;
}
