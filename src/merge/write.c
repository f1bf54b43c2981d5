/*
 * write.c
 *		Applies a day's changes to the history.
 *
 * Each kind of write is one ordinary statement, so the table's triggers, constraints and privileges
 * all apply.  They come in an order in which no two versions of a key ever overlap, are both open,
 * or share a number: delete, shorten, renumber, extend, insert.
 */
#include "postgres.h"

#include "db/compat.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/partitions.h"
#include "merge/shapes.h"
#include "merge/versions.h"
#include "merge/write.h"

#define BYTES_PER_LISTED_ADDRESS 48

/* The server sorts the list without looking for a cancel request. */
#define MOST_LISTED_ADDRESSES 1000000

typedef struct Writer
{
	const Merge *merge;
	const History *history;
	const Period *period;
	const Changes *changes;
} Writer;

/* One of a key's versions */
typedef struct Target
{
	const char *prefix;	   /* of its address in the changes */
	const char *condition; /* that it meets, by which partitions are pruned */
} Target;

/* The values of a row to insert, apart from its fields */
typedef struct NewRow
{
	DateADT start_day;
	const char *start;
	const char *end;
	const char *is_open;
	const char *version;
} NewRow;

/* A trigger or rule that skips a row, or changes one ahead of its turn, would break the chain. */
static void
run_exactly(const Writer *writer, const char *sql, PlanStyle style, int64 expected)
{
	int64 written = (int64) query_write(sql, writer->merge->staging->environment, style);

	if (written != expected)
		ereport(ERROR,
				(errcode(ERRCODE_TRIGGERED_ACTION_EXCEPTION),
				 errmsg("a write to history \"%s\" changed " INT64_FORMAT
						" rows instead of " INT64_FORMAT,
						writer->history->table->name, written, expected),
				 errhint("Look for a trigger or rule on it that skips, diverts or changes rows.")));
}

/* With no assignments, deletes. */
static char *
sql_change(const Table *table, const char *assignments)
{
	return assignments ? psprintf("UPDATE %s h SET %s", table->sql, assignments)
					   : psprintf("DELETE FROM %s h", table->sql);
}

/* The rows are visited in the order of their pages. */
static void
change_versions(const Writer *writer, ShapeTest test, Target target, const char *assignments)
{
	const Merge *merge = writer->merge;
	const Table *table = writer->history->table;
	int64 expected = count_shapes(writer->changes, test);
	bool by_address;

	if (expected == 0)
		return;
	by_address = finds_rows_by_address(merge);
	run_exactly(writer,
				psprintf("%s %s (SELECT * FROM %s c WHERE %s %s) c WHERE %s AND %s",
						 sql_change(table, assignments), assignments ? "FROM" : "USING",
						 writer->changes->stage->from, sql_has_shape(writer->changes, test),
						 by_address
							 ? psprintf("ORDER BY %spart, %saddress", target.prefix, target.prefix)
							 : "",
						 sql_is_at_address(merge, "c", target.prefix),
						 table->has_children || !by_address ? target.condition : "true"),
				by_address ? PLAN_LOOKUPS : PLAN_FREELY, expected);
}

/*
 * For assignments that are the same for all rows.  One list of addresses is a third quicker than a
 * lookup for each, but must fit in memory, and cannot tell partitions or segments apart.
 */
static void
change_versions_alike(const Writer *writer, ShapeTest test, Target target, const char *assignments)
{
	const Table *table = writer->history->table;
	int64 expected = count_shapes(writer->changes, test);

	if (expected == 0 || expected * BYTES_PER_LISTED_ADDRESS / 1024 > query_memory_kb() ||
		expected > MOST_LISTED_ADDRESSES || ON_GREENPLUM || table->has_children ||
		!finds_rows_by_address(writer->merge))
		change_versions(writer, test, target, assignments);
	else
		run_exactly(
			writer,
			psprintf("%s WHERE h.ctid" OP(=) "ANY (ARRAY(SELECT %saddress FROM %s c WHERE %s))",
					 sql_change(table, assignments), target.prefix, writer->changes->stage->from,
					 sql_has_shape(writer->changes, test)),
			PLAN_LOOKUPS, expected);
}

static List *
assign_fields(List *assignments, List *fields)
{
	ListCell *cell;

	foreach(cell, fields)
	{
		Field *field = lfirst(cell);

		assignments =
			lappend(assignments,
					psprintf("%s = c.%s", quote_identifier(field->target->name), field->alias));
	}
	return assignments;
}

static List *
assign_start(const Writer *writer, const char *start)
{
	return list_make1(
		psprintf("%s = %s", quote_identifier(writer->period->start.column->name), start));
}

static List *
assign_new_end(const Writer *writer)
{
	return list_make1(
		sql_set_end(writer->history, writer->changes->new_end, writer->changes->new_is_open));
}

/* A key can change its spelling and stay equal, unless it is an identity, which cannot be set. */
static List *
correctable_fields(const Mapping *mapping)
{
	List *fields = list_copy(mapping->all);
	ListCell *cell;

	foreach(cell, mapping->key)
	{
		if (((Field *) lfirst(cell))->target->is_always_identity)
			fields = list_delete_ptr(fields, lfirst(cell));
	}
	return fields;
}

/* Leaves no deletes among the changes. */
static void
purge_deleted_keys(const Writer *writer, Changes *changes)
{
	const Table *table = writer->history->table;
	QueryEnvironment *stages = writer->merge->staging->environment;
	char *deleted;

	if (count_shapes(changes, deletes_key) == 0)
		return;
	deleted = psprintf("%s c WHERE %s AND %s", changes->stage->from,
					   sql_has_shape(changes, deletes_key), sql_has_key_of(writer->merge, "c"));
	query_write(psprintf("DELETE FROM %s h USING %s", table->sql, deleted), stages, PLAN_FREELY);
	require_no_rows_skipped(table, psprintf("%s h, %s", table->sql, deleted), stages);
	for (Shape shape = 0; shape < SHAPE_COUNT; shape++)
		changes->tally[shape] = deletes_key(shape) ? 0 : changes->tally[shape];
}

static char *
sql_numbering_shift(void)
{
	List *shifts = NIL;

	for (Shape shape = 0; shape < SHAPE_COUNT; shape++)
		shifts = lappend(shifts, psprintf("%d", numbering_shift(shape)));
	return psprintf("('[0:%d]={%s}'::integer[])[c.shape]", SHAPE_COUNT - 1, sql_list(shifts));
}

/* A unique index is checked row by row, so the numbers are first moved out of each other's way. */
static void
renumber_later_versions(const Writer *writer)
{
	const Merge *merge = writer->merge;
	const History *history = writer->history;
	QueryEnvironment *stages = merge->staging->environment;
	const char *column;
	char *later;
	char *update;
	int64 offset;

	if (history->version == NULL || merge->until == NO_LATER_DAY ||
		count_shapes(writer->changes, renumbers_later_versions) == 0)
		return;

	column = quote_identifier(history->version->name);
	later = psprintf("%s c WHERE %s AND %s AND %s", writer->changes->stage->from,
					 sql_has_shape(writer->changes, renumbers_later_versions),
					 sql_has_key_of(merge, "c"),
					 sql_opaque(psprintf(
						 "NOT %s", sql_starts_by(writer->period, "h", sql_day(merge->until - 1)))));
	update = psprintf("UPDATE %s h SET %s = h.%s", history->table->sql, column, column);
	offset =
		2 + query_number(psprintf("SELECT COALESCE(pg_catalog.max(h.%s), 0)::bigint FROM %s h, %s",
								  column, history->table->sql, later),
						 stages);

	run_exactly(
		writer,
		psprintf("%s" OP(-) INT64_FORMAT OP(+) "%s FROM %s", update, offset, sql_numbering_shift(),
				 later),
		PLAN_FREELY,
		(int64) query_write(psprintf("%s" OP(+) INT64_FORMAT " FROM %s", update, offset, later),
							stages, PLAN_FREELY));
}

/* In key order, which suits the indexes, and makes surrogate keys the same on every run. */
static void
insert_versions(const Writer *writer, const char *rows, const NewRow *row, int64 expected)
{
	const History *history = writer->history;
	const Mapping *mapping = writer->merge->mapping;
	List *columns = field_targets(mapping->all);
	List *values = list_make3(sql_fields("c", mapping->all), unconstify(char *, row->start),
							  unconstify(char *, row->end));
	ListCell *cell;

	columns = lappend(columns, unconstify(Column *, writer->period->start.column));
	columns = lappend(columns, unconstify(Column *, writer->period->end.column));
	if (history->flag != NULL)
	{
		columns = lappend(columns, history->flag);
		values = lappend(values, sql_flag(history, row->is_open));
	}
	if (history->version != NULL)
	{
		columns = lappend(columns, history->version);
		values = lappend(values, unconstify(char *, row->version));
	}
	foreach(cell, history->dbt_columns)
	{
		columns = lappend(columns, lfirst(cell));
		values = lappend(values, sql_dbt_value(lfirst(cell), history, row->start_day));
	}
	run_exactly(
		writer,
		psprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s ORDER BY %s",
				 history->table->sql, sql_identifiers(column_names(columns)), sql_list(values),
				 rows, sql_fields("c", mapping->key)),
		PLAN_FREELY, expected);
}

static void
insert_new_versions(const Writer *writer)
{
	const Changes *changes = writer->changes;
	NewRow row = {writer->merge->day, changes->new_start, changes->new_end, changes->new_is_open,
				  "c.earlier_versions" OP(+) "1"};
	int64 expected = count_shapes(changes, inserts_version);

	if (expected > 0)
		insert_versions(writer,
						psprintf("%s c WHERE %s", changes->stage->from,
								 sql_has_shape(changes, inserts_version)),
						&row, expected);
}

/* The parts of split versions from the next loaded day on, copied before their rows are changed. */
static Stage *
stage_remainders(const Writer *writer, const Candidates *candidates)
{
	const Merge *merge = writer->merge;
	const Changes *changes = writer->changes;

	if (count_shapes(changes, inserts_remainder) == 0)
		return NULL;
	return stage_query(
		merge->staging,
		psprintf("SELECT %s, v.stored_end, v.is_open,"
				 " c.earlier_versions" OP(+) "CASE WHEN %s THEN 1 ELSE 2 END AS version"
											 " FROM %s c FULL JOIN %s v ON %s WHERE %s",
				 sql_fields("v", merge->mapping->all), sql_has_action(ACTION_DELETE),
				 changes->stage->from, candidates->versions->from, sql_same_key(merge, "c", "v"),
				 sql_has_shape(changes, inserts_remainder)));
}

static void
insert_remainders(const Writer *writer, const Stage *remainders)
{
	DateADT start = writer->merge->until;

	if (remainders != NULL)
		insert_versions(writer, psprintf("%s c", remainders->from),
						&(NewRow){start, sql_start_value(writer->period, start), "c.stored_end",
								  "c.is_open", "c.version"},
						count_shapes(writer->changes, inserts_remainder));
}

static void
provide_partitions(const Writer *writer)
{
	const Counts *counts = &writer->changes->counts;

	if (count_shapes(writer->changes, closes_current) > 0)
		provide_partition(writer->history, writer->merge->day);
	if (writer->merge->until != NO_LATER_DAY && counts->inserted + counts->updated > 0)
		provide_partition(writer->history, writer->merge->until);
}

static void
shorten_current_versions(const Writer *writer, Target current)
{
	const Merge *merge = writer->merge;

	change_versions_alike(
		writer, closes_current, current,
		sql_set_end(writer->history, sql_end_value(writer->period, merge->day), "false"));
	change_versions_alike(
		writer, postpones_current, current,
		sql_list(assign_start(writer, sql_start_value(writer->period, merge->until))));
	change_versions(
		writer, corrects_current, current,
		sql_list(assign_fields(assign_new_end(writer), correctable_fields(merge->mapping))));
	change_versions(writer, overwrites_current, current,
					sql_list(assign_fields(NIL, merge->mapping->overwritten)));
}

void
write_changes(const Merge *merge, const Candidates *candidates, Changes *changes)
{
	const Period *period = &merge->history->period;
	const Mapping *mapping = merge->mapping;
	Writer writer = {merge, merge->history, period, changes};
	Target current = {"current_", sql_is_of_day(merge)};
	Target previous = {"previous_", sql_closed_on(period, "h", merge->day)};
	Target next = {"next_", sql_starts_on(period, "h", merge->until)};
	Stage *remainders = stage_remainders(&writer, candidates);

	if (purges_deleted_keys(merge->history))
		purge_deleted_keys(&writer, changes);
	provide_partitions(&writer);

	change_versions_alike(&writer, removes_current, current, NULL);
	change_versions_alike(&writer, removes_next, next, NULL);
	shorten_current_versions(&writer, current);
	renumber_later_versions(&writer);
	change_versions(&writer, extends_previous, previous,
					sql_list(assign_fields(assign_new_end(&writer), mapping->overwritten)));
	change_versions(
		&writer, advances_next, next,
		sql_list(assign_fields(assign_start(&writer, changes->new_start), mapping->ignored)));
	insert_new_versions(&writer);
	insert_remainders(&writer, remainders);
}
