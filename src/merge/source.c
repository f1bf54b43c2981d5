/*
 * source.c
 *		The query that reads a day's rows from a source, in the history's types.
 */
#include "postgres.h"

#include "catalog/pg_class.h"

#include "db/cast.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "merge/source.h"

PG_FUNCTION_INFO_V1(zipper_is_delete);

Datum
zipper_is_delete(PG_FUNCTION_ARGS)
{
	static const char *const upserts[] = {"U", "I", "C", "R", "insert", "update"};
	char *operation = PG_ARGISNULL(0) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(0));

	if (operation &&
		(pg_strcasecmp(operation, "D") == 0 || pg_strcasecmp(operation, "delete") == 0))
		PG_RETURN_BOOL(true);
	for (size_t i = 0; operation && i < lengthof(upserts); i++)
	{
		if (pg_strcasecmp(operation, upserts[i]) == 0)
			PG_RETURN_BOOL(false);
	}
	ereport(ERROR,
			(errcode(ERRCODE_DATA_EXCEPTION),
			 errmsg("value %s of column \"%s\" is not an operation",
					operation ? psprintf("\"%s\"", operation) : "NULL",
					PG_ARGISNULL(1) ? "" : text_to_cstring(PG_GETARG_TEXT_PP(1))),
			 errhint("Use D or delete for a delete, and I, U, C, R, insert or update for a row.")));
}

static char *
sql_deletes(const Mapping *mapping)
{
	if (mapping->operation == NULL)
		return "false";
	return psprintf("zipper_internal.is_delete(%s::pg_catalog.text, %s)",
					sql_column("s", mapping->operation->name),
					quote_literal_cstr(mapping->operation->name));
}

static char *
sql_field_value(const Merge *merge, const Field *field, bool is_key)
{
	const Column *target = field->target;
	char *value;

	if (field->source == NULL)
		return sql_constant(NULL, target->type);
	value =
		sql_lossless_cast("s", field->source, target, pg_get_timezone_name(merge->history->zone));

	/* A delete carries only its key; its other columns may hold anything. */
	if (!is_key && merge->mapping->operation && !assigns_unchanged(field->source, target))
		value = psprintf("CASE WHEN NOT %s THEN %s END", sql_deletes(merge->mapping), value);
	if (field->source->collation != target->collation || !assigns_unchanged(field->source, target))
		value = sql_collate(value, target->collation);
	return value;
}

static List *
add_fields(List *items, const Merge *merge, List *fields)
{
	ListCell *cell;

	foreach(cell, fields)
	{
		Field *field = lfirst(cell);

		items =
			lappend(items, psprintf("%s AS %s",
									sql_field_value(merge, field, fields == merge->mapping->key),
									field->alias));
	}
	return items;
}

/*
 * SELECT <key>, <tracked>, <overwritten>, deletes, <ignored>, order1, ... FROM <from> s WHERE ...
 *
 * This is the order of columns that the sift asks for.
 */
char *
sql_select_source(const Merge *merge, const char *from, const char *condition)
{
	const Mapping *mapping = merge->mapping;
	List *items = add_fields(NIL, merge, mapping->key);
	int number = 0;
	ListCell *cell;

	items = add_fields(items, merge, mapping->tracked);
	items = add_fields(items, merge, mapping->overwritten);
	items = lappend(items, psprintf("%s AS deletes", sql_deletes(mapping)));
	items = add_fields(items, merge, mapping->ignored);
	foreach(cell, mapping->order)
		items =
			lappend(items, psprintf("%s AS order%d", column_value("s", lfirst(cell)), ++number));
	return psprintf("SELECT %s FROM %s s WHERE %s", sql_list(items), from, condition);
}

/*
 * Reading every row's date finds one that is misspelled, which a search for the day passes over.
 * So the search is used only where it may spare reading the other days.
 */
static bool
searches_for_day(const Mapping *mapping)
{
	return !day_column_is_digits(mapping->date) || !is_stored_here(mapping->source, false) ||
		   can_seek_by(mapping->source, mapping->date->column);
}

static char *
sql_is_on_day(const Merge *merge)
{
	const DayColumn *date = merge->mapping->date;
	char *value = sql_column("s", date->column->name);

	if (searches_for_day(merge->mapping))
		return sql_falls_on(date, value, merge->day);
	return sql_reads_as(date, value, merge->day);
}

char *
sql_source_of_day(const Merge *merge)
{
	const MergeRequest *request = merge->request;
	const Mapping *mapping = merge->mapping;
	const char *from = mapping->source->sql;
	List *conditions = list_make1(sql_source_row_counts(&merge->history->period, mapping->own_start,
														mapping->own_end, "s", merge->day));

	if (request->fetch_day != NULL)
		from = request->fetch_day(merge->staging, merge->day, request->fetch_state)->from;
	else if (mapping->date != NULL)
		conditions = lcons(sql_is_on_day(merge), conditions);
	return sql_select_source(merge, from, sql_all(conditions));
}

/* When a search finds no rows, tells a day without any from dates in another spelling. */
void
check_source_dates(const Merge *merge)
{
	const Mapping *mapping = merge->mapping;
	const DayColumn *date = mapping->date;

	if (date != NULL && day_column_is_digits(date) && searches_for_day(mapping) &&
		merge->request->fetch_day == NULL)
		query_number(psprintf("SELECT pg_catalog.count(%s) FROM %s s",
							  sql_checked_day(date, sql_column("s", date->column->name)),
							  mapping->source->sql),
					 NULL);
}
