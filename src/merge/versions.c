/*
 * versions.c
 *		The queries that read a history's versions, and the conditions that find them again.
 *
 * Throughout the merge, "h" is the history, with the user's column names.  Stages have the fields'
 * aliases instead.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "merge/versions.h"

/* The fields' values in "h", under their aliases. */
char *
sql_stored_fields(List *fields)
{
	List *items = NIL;
	ListCell *cell;

	foreach(cell, fields)
	{
		Field *field = lfirst(cell);
		char *value = field->is_new ? sql_constant(NULL, field->target->type)
									: column_value("h", field->target);

		items = lappend(items, psprintf("%s AS %s", value, field->alias));
	}
	return sql_list(items);
}

/* Each copy of a replicated table has addresses of its own. */
bool
finds_rows_by_address(const Merge *merge)
{
	const Table *table = merge->history->table;

	return is_stored_here(table, true) && !greenplum_is_replicated(table->relid);
}

/* Three columns by which sql_is_at_address finds the row of "h" again. */
char *
sql_address(const Merge *merge, const char *prefix)
{
	bool by_address = finds_rows_by_address(merge);

	return psprintf("%s AS %saddress, %s AS %spart, %s AS %sstart",
					by_address ? "h.ctid" : sql_constant(NULL, TIDOID), prefix,
					by_address ? "h.tableoid" : sql_constant(NULL, OIDOID), prefix,
					column_value("h", merge->history->period.start.column), prefix);
}

char *
sql_pass_address(const char *alias, const char *prefix)
{
	return psprintf("%s.%saddress, %s.%spart, %s.%sstart", alias, prefix, alias, prefix, alias,
					prefix);
}

/* An address is unique only within a partition, and on Greenplum within a segment. */
char *
sql_is_at_address(const Merge *merge, const char *stage, const char *prefix)
{
	const History *history = merge->history;
	bool by_address = finds_rows_by_address(merge);
	List *conditions = NIL;

	if (by_address)
		conditions = lappend(conditions, psprintf("h.ctid" OP(=) "%s.%saddress", stage, prefix));
	if (by_address && history->table->has_children)
		conditions = lappend(conditions, psprintf("h.tableoid" OP(=) "%s.%spart", stage, prefix));
	/* The key settles the segment, but Greenplum's planner refuses a ctid without this column. */
	if (by_address && ON_GREENPLUM)
		conditions = lappend(conditions, "h.gp_segment_id" OP(>=) "0");
	if (!by_address || ON_GREENPLUM)
		conditions = lappend(
			conditions, psprintf("%s AND %s" OP(=) "%s.%sstart", sql_has_key_of(merge, stage),
								 column_value("h", history->period.start.column), stage, prefix));
	return sql_all(conditions);
}

/*
 * SELECT <key>, <tracked>, <overwritten>, misdated, <ignored>, <address>, ...
 * FROM history h WHERE ...
 *
 * This is the order of columns that the sift asks for.
 */
char *
sql_select_versions(const Merge *merge, const char *misdated, const char *condition)
{
	const History *history = merge->history;
	const Period *period = &history->period;
	const Mapping *mapping = merge->mapping;
	List *compared =
		fields_joined(mapping->key, fields_joined(mapping->tracked, mapping->overwritten));
	List *items = list_make2(sql_stored_fields(compared), psprintf("%s AS misdated", misdated));

	if (mapping->ignored != NIL)
		items = lappend(items, sql_stored_fields(mapping->ignored));
	items = lappend(
		items,
		psprintf(
			"%s, %s AS stored_end, %s AS is_open, %s AS spans_before, %s AS spans_after, %s AS version",
			sql_address(merge, "current_"), column_value("h", period->end.column),
			sql_is_open(period, "h"), sql_starts_by(period, "h", sql_day(merge->day - 1)),
			merge->until == NO_LATER_DAY ? "false"
										 : sql_lasts_through(period, "h", sql_day(merge->until)),
			history->version ? column_value("h", history->version) : "0"));
	return psprintf("SELECT %s FROM %s h WHERE %s", sql_list(items), history->table->sql,
					condition);
}

/* The versions that a merge replaces: those valid at any time from its day up to the next load. */
char *
sql_is_of_day(const Merge *merge)
{
	const Period *period = &merge->history->period;

	if (merge->until == NO_LATER_DAY)
		return sql_is_open(period, "h");
	return sql_valid_between(period, "h", sql_day(merge->day), sql_day(merge->until - 1));
}

/* That spares work only if an index or partitions can find them. */
bool
reads_only_open_versions(const Merge *merge)
{
	return merge->until == NO_LATER_DAY &&
		   can_seek_by(merge->history->table, merge->history->period.end.column);
}

/* Each must be valid for all of that time.  One that is not was written by someone else. */
char *
sql_versions_of_day(const Merge *merge)
{
	const Period *period = &merge->history->period;
	char *covers = sql_starts_by(period, "h", sql_day(merge->day));
	char *condition = sql_is_of_day(merge);

	if (merge->until != NO_LATER_DAY)
		covers = sql_valid_between(period, "h", sql_day(merge->until - 1), sql_day(merge->day));
	else if (!reads_only_open_versions(merge))
	{
		covers = sql_all(list_make2(covers, condition));
		condition = sql_lasts_through(period, "h", sql_day(merge->day));
	}
	return sql_select_versions(merge, psprintf("%s IS NOT TRUE", covers), condition);
}

/* Joins two stages. */
char *
sql_same_key(const Merge *merge, const char *left, const char *right)
{
	List *conditions = NIL;
	ListCell *cell;

	foreach(cell, merge->mapping->key)
	{
		Field *field = lfirst(cell);

		conditions =
			lappend(conditions, sql_equal(sql_column(left, field->alias),
										  sql_column(right, field->alias), field->target->type));
	}
	return sql_all(conditions);
}

/* Joins "h" to a stage. */
char *
sql_has_key_of(const Merge *merge, const char *stage)
{
	List *conditions = NIL;
	ListCell *cell;

	foreach(cell, merge->mapping->key)
	{
		Field *field = lfirst(cell);

		conditions =
			lappend(conditions, sql_equal(column_value("h", field->target),
										  sql_column(stage, field->alias), field->target->type));
	}
	return sql_all(conditions);
}

/* Compares two stages' rows by stored image. */
char *
sql_same_values(List *fields, const char *left, const char *right)
{
	List *conditions = NIL;
	ListCell *cell;

	foreach(cell, fields)
	{
		const char *alias = ((Field *) lfirst(cell))->alias;

		conditions = lappend(conditions, psprintf("zipper_internal.same_image(%s.%s, %s.%s)", left,
												  alias, right, alias));
	}
	return sql_all(conditions);
}
