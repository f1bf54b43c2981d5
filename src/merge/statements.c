/*
 * statements.c
 *		The query that turns a source's rows into statements.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "db/cast.h"
#include "db/sqltext.h"
#include "merge/dialect.h"
#include "merge/receipt.h"
#include "merge/rows.h"
#include "merge/statements.h"
#include "model/scope.h"

static char *
sql_source_value(const Merge *merge, const Field *field)
{
	const Column *target = field->target;
	bool needs_cast = !assigns_unchanged(field->source, target);
	char *value =
		sql_lossless_cast("s", field->source, target, pg_get_timezone_name(merge->clock->zone));
	char *is_placeholder = sql_is_placeholder(merge, field);
	List *is_no_value = is_placeholder ? list_make1(is_placeholder) : NIL;

	/* A delete carries only its key; its other columns may hold anything. */
	if (needs_cast && sql_deletes(merge) != NULL && !list_member_ptr(merge->mapping->key, field))
		is_no_value = lappend(is_no_value, sql_deletes(merge));
	if (is_no_value != NIL)
		value = sql_format("CASE WHEN NOT {is_no_value} THEN {value} END",
						   SLOT(is_no_value, sql_any(is_no_value)), SLOT(value, value));
	return needs_cast || field->source->collation != target->collation
			   ? sql_collate(value, target->collation)
			   : value;
}

List *
source_values(const Merge *merge, List *fields)
{
	List *values = NIL;
	ListCell *cell;

	foreach(cell, fields)
		values =
			lappend(values, ((Field *) lfirst(cell))->source ? sql_source_value(merge, lfirst(cell))
															 : NULL);
	return values;
}

static List *
order_values(const Merge *merge)
{
	List *values = NIL;
	ListCell *source;
	ListCell *stored;

	forboth(source, merge->mapping->order, stored, order_columns(merge))
		values = lappend(values, psprintf("%s::%s", column_value("s", lfirst(source)),
										  sql_type(((Column *) lfirst(stored))->type, -1)));
	return values;
}

bool
has_own_times(const Merge *merge, const Batch *batch)
{
	return batch->kind != LOAD_SNAPSHOT && merge->mapping->date != NULL &&
		   date_column_has_times(merge->mapping->date);
}

/* A row's uncut time, which is NULL if its date_column holds none. */
static char *
sql_time(const Merge *merge, const Batch *batch)
{
	const DateColumn *date = merge->mapping->date;

	if (date == NULL)
		return sql_instant(batch->moment.instant);
	/* At day grain, a snapshot's rows may carry the times at which they were written. */
	if (is_series(batch) && merge->clock->grain == GRAIN_DAY)
		return sql_cut_time(merge->clock, sql_row_instant(date));
	if (!batch->has_moment)
		return sql_row_instant(date);
	return sql_format(
		"CASE WHEN {is_own} THEN {instant} WHEN {instant} IS NOT NULL THEN {moment} END",
		SLOT(is_own, has_own_times(merge, batch) ? sql_row_has_time_of_day(date) : "false"),
		SLOT(instant, sql_row_instant(date)), SLOT(moment, sql_instant(batch->moment.instant)));
}

static char *
sql_has_time_of_day(const Merge *merge, const Batch *batch)
{
	if (batch->moment.has_time_of_day)
		return "true";
	return has_own_times(merge, batch) || (is_series(batch) && has_times_within_days(merge))
			   ? sql_row_has_time_of_day(merge->mapping->date)
			   : "false";
}

char *
sql_is_in_batch(const Merge *merge, const Batch *batch)
{
	const Mapping *mapping = merge->mapping;
	List *conditions = NIL;

	if (mapping->date != NULL)
		conditions = lappend(conditions, sql_rows_within(mapping->date, batch->from, batch->until));
	if (merge->request->scope != NULL)
	{
		ListCell *field;
		ListCell *constant;

		forboth(field, scope_fields(merge), constant,
				scope_constants(merge->history, merge->request->scope))
			conditions = lappend(conditions,
								 sql_equal(sql_source_value(merge, lfirst(field)), lfirst(constant),
										   ((Field *) lfirst(field))->target->type));
	}
	if (mapping->own_start != NULL || mapping->own_end != NULL)
		conditions =
			lappend(conditions, sql_source_row_counts(&merge->history->period, mapping->source,
													  mapping->own_start, mapping->own_end,
													  sql_time(merge, batch)));
	return sql_all(conditions);
}

static void
describe_bad_time(const Merge *merge, RowSql *row)
{
	const Column *column = merge->mapping->date_source;

	if (column->type == DATEOID || column->type == TIMESTAMPOID || column->type == TIMESTAMPTZOID)
		return;
	row->fixed[AT_UNREADABLE] =
		sql_format("CASE WHEN {instant} IS NULL THEN {value}::pg_catalog.text END COLLATE"
				   " pg_catalog.default",
				   SLOT(instant, sql_row_instant(merge->mapping->date)),
				   SLOT(value, column_value("s", column)));
}

char *
sql_statements(const Merge *merge, const Batch *batch)
{
	const Mapping *mapping = merge->mapping;
	char *deletes = sql_deletes(merge) ? sql_deletes(merge) : "false";
	RowSql row = {ROW_EVENT, source_values(merge, mapping->all), .order = order_values(merge)};

	row.fixed[AT_TIME] = sql_time(merge, batch);
	row.fixed[AT_FLAGS] = sql_format(
		"{deletes} + {has_time_of_day}", SLOT(deletes, sql_flag_if(deletes, ENTRY_DELETES)),
		SLOT(has_time_of_day,
			 sql_flag_if(sql_has_time_of_day(merge, batch), ENTRY_HAS_TIME_OF_DAY)));
	row.fixed[AT_COLUMNS_SET] = sql_columns_set(merge);
	row.fixed[AT_SIFT_FLAG] = deletes;
	if (mapping->date != NULL)
		describe_bad_time(merge, &row);
	if (mapping->date != NULL && batch->has_moment)
		row.fixed[AT_SIFT_FLAG] = sql_format(
			"{deletes} OR {instant} IS NULL OR {has_own_time}",
			SLOT(has_own_time,
				 has_own_times(merge, batch) ? sql_row_has_time_of_day(mapping->date) : "false"),
			SLOT(deletes, deletes), SLOT(instant, sql_row_instant(mapping->date)));
	if (merge->request->consume)
		row.fixed[AT_HASH] = sql_receipt(merge);

	if (batch->kind == LOAD_SNAPSHOT)
	{
		row.kind = ROW_SNAPSHOT;
		row.fixed[AT_UNTIL] = batch->has_moment ? sql_instant(batch->moment.instant) : NULL;
	}
	else if (batch->kind == LOAD_CORRECTION)
	{
		row.kind = ROW_CORRECTION;
		row.fixed[AT_UNTIL] = sql_instant(batch->until);
	}
	/* A plain delta with no time of day sorts after the other unordered rows of its grain. */
	else if (batch->kind == LOAD_PLAIN_DELTA)
		row.fixed[AT_EXACT] = sql_format("CASE WHEN NOT {has_time_of_day} THEN {last} END",
										 SLOT(has_time_of_day, sql_has_time_of_day(merge, batch)),
										 SLOT(last, sql_instant(END_OF_TIME)));

	return sql_format("SELECT {row} FROM {source} s WHERE {in_batch}",
					  SLOT(row, sql_row(merge, &row)), SLOT(source, mapping->source->sql),
					  SLOT(in_batch, sql_is_in_batch(merge, batch)));
}

/* Are a backfill's snapshots whole days, whose rows may have times of their own? */
bool
has_times_within_days(const Merge *merge)
{
	return merge->clock->grain == GRAIN_DAY && date_column_has_times(merge->mapping->date);
}

/*
 * A load's row with the time of day for each such snapshot.  It is that of the first row: an export
 * may have missed any event after that.
 */
char *
sql_times_of_snapshots(const Merge *merge, const Batch *batch)
{
	const DateColumn *date = merge->mapping->date;
	List *scope = source_values(merge, scope_fields(merge));
	List *groups = lappend(list_copy(scope), sql_time(merge, batch));
	RowSql row = {ROW_LOAD, scope};

	row.fixed[AT_TIME] = psprintf("pg_catalog.min(%s)", sql_row_instant(date));
	row.fixed[AT_FLAGS] = sql_integer(LOAD_SNAPSHOT * KIND_FACTOR + LOAD_HAS_TIME_OF_DAY);
	return sql_format("SELECT {row} FROM {source} s WHERE {in_batch}"
					  " AND pg_catalog.num_nulls({groups}) = 0 GROUP BY {groups}"
					  " HAVING pg_catalog.bool_and({has_time_of_day})",
					  SLOT(row, sql_row(merge, &row)), SLOT(source, merge->mapping->source->sql),
					  SLOT(in_batch, sql_is_in_batch(merge, batch)), SLOT(groups, sql_list(groups)),
					  SLOT(has_time_of_day, sql_row_has_time_of_day(date)));
}

/* Counts the snapshots that are known to have no time of day, from a row with a plain date. */
char *
sql_count_plain_snapshots(const Stage *sifted)
{
	return sql_format(
		"SELECT pg_catalog.count(*) FROM (SELECT FROM {sifted} s"
		" WHERE (s.flags & {has_time_of_day}) = 0 AND NOT s.sift_flag AND s.time IS NOT NULL GROUP BY s.time) days",
		SLOT(sifted, sifted->from), SLOT(has_time_of_day, sql_integer(ENTRY_HAS_TIME_OF_DAY)));
}
