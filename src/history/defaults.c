/*
 * defaults.c
 *		The settings that a table's definition suggests.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "db/storage.h"
#include "history/defaults.h"
#include "model/mapping.h"

static void
default_to_dbt_column(const Table *table, Settings *settings, Setting setting, const char *name)
{
	if (settings->values[setting] == NULL &&
		find_column(table->columns, setting_column(settings, setting)) == NULL &&
		find_column(table->columns, name) != NULL)
		settings->values[setting] = name;
}

/* The primary key, less what tells a key's versions apart.  NIL if it is a surrogate. */
static List *
key_within_primary_key(const Table *table, const Table *source, const Settings *settings)
{
	static const Setting versioning[] = {SETTING_START_COLUMN, SETTING_END_COLUMN,
										 SETTING_VERSION_COLUMN, SETTING_CURRENT_COLUMN};
	List *primary_key = primary_key_columns(table);
	List *key = primary_key;
	ListCell *cell;

	for (size_t i = 0; i < lengthof(versioning); i++)
		key = list_difference_ptr(key, setting_columns(settings, versioning[i], table));
	if (list_length(key) == list_length(primary_key))
		return NIL;

	/* A partitioned table's surrogate key has the period in it too. */
	foreach(cell, key)
	{
		Column *column = lfirst(cell);

		if (column->default_varies && (!source || !find_column(source->columns, column->name)))
			return NIL;
	}
	return key;
}

/* A table of dated snapshots has the date in its primary key too, and a feed its order. */
List *
key_of_source(const Table *source, const Settings *options)
{
	return list_difference_ptr(primary_key_columns(source), steering_columns(source, options));
}

/* For a hint.  A surrogate would make every version a key of its own. */
static const char *
likely_key_name(const Table *table)
{
	ListCell *cell;

	foreach(cell, table->columns)
	{
		Column *column = lfirst(cell);

		if (!column->default_varies)
			return quote_identifier(column->name);
	}
	return "id";
}

static void
refuse_swapped_tables(const Table *table, const Table *source, const Settings *settings)
{
	const char *end = setting_column(settings, SETTING_END_COLUMN);

	if (source != NULL && !find_column(table->columns, end) && find_column(source->columns, end))
		ereport(
			ERROR,
			(errcode(ERRCODE_UNDEFINED_COLUMN),
			 errmsg("history \"%s\" has no column \"%s\", but source \"%s\" has", table->name, end,
					source->name),
			 errhint(
				 "Pass the history first, then the source.  If you did, set end_column with zipper_register.")));
}

/* Fills in the period columns and the key, where they are not given.  The source may be NULL. */
void
default_from_definition(const Table *table, const Table *source, const Settings *options,
						Settings *settings)
{
	List *key;

	default_to_dbt_column(table, settings, SETTING_START_COLUMN, "dbt_valid_from");
	default_to_dbt_column(table, settings, SETTING_END_COLUMN, "dbt_valid_to");
	refuse_swapped_tables(table, source, settings);
	if (settings->values[SETTING_KEY] != NULL)
		return;

	key = key_within_primary_key(table, source, settings);
	if (key == NIL && source != NULL)
		key = key_of_source(source, options);
	if (key == NIL)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("cannot tell the key of history \"%s\"", table->name),
			 errdetail("No primary key shows which columns identify a chain of versions."),
			 errhint("Name them in this call, or once: SELECT zipper_register(%s, key => %s).",
					 quote_literal_cstr(table->sql), quote_literal_cstr(likely_key_name(table)))));
	setting_store_names(settings, SETTING_KEY, column_names(key));
}
