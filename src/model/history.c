/*
 * history.c
 *		A history table, with its settings bound to its columns.
 *
 * This is done afresh for every call, so a setting that the table has outgrown is an error that
 * names it, and never a wrong column.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/typcache.h"

#include "db/sqltext.h"
#include "model/history.h"

typedef struct FlagSpelling
{
	const char *open;
	const char *closed;
} FlagSpelling;

static const FlagSpelling flag_spellings[] = {
	{"Y", "N"},		   {"1", "0"},		  {"y", "n"},		 {"T", "F"},
	{"t", "f"},		   {"Yes", "No"},	  {"YES", "NO"},	 {"yes", "no"},
	{"true", "false"}, {"True", "False"}, {"TRUE", "FALSE"},
};

static bool
is_number_type(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID || type == NUMERICOID;
}

static bool
is_string_type(Oid type)
{
	return type == TEXTOID || type == VARCHAROID || type == BPCHAROID || type == CHAROID;
}

static void
claim_column(History *history, const Column *column, Setting setting)
{
	if (column->is_generated)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("column \"%s\" of \"%s\" is generated, so it cannot be in %s",
							   column->name, history->table->name, setting_name(setting)),
						errhint("The server keeps a generated column right without being told.")));
	if (!list_member_ptr(history->ordinary, column))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("column \"%s\" of \"%s\" is named twice in the settings",
							   column->name, history->table->name),
						errhint("Take it out of %s, or out of the other setting.",
								setting_name(setting))));
	history->ordinary = list_delete_ptr(history->ordinary, unconstify(Column *, column));
}

/* Also respells the setting with the columns' exact names. */
static List *
claim_columns(History *history, Setting setting)
{
	List *columns = setting_columns(&history->settings, setting, history->table);
	ListCell *cell;

	foreach(cell, columns)
		claim_column(history, lfirst(cell), setting);
	setting_store_names(&history->settings, setting, column_names(columns));
	return columns;
}

static Column *
claim_optional_column(History *history, Setting setting)
{
	List *columns = claim_columns(history, setting);

	return columns ? linitial(columns) : NULL;
}

/* These may name columns that only the source has. */
static List *
claim_ignored_columns(History *history)
{
	List *names = setting_names(&history->settings, SETTING_IGNORE_COLUMNS);
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, names)
	{
		Column *column = find_column(history->table->columns, lfirst(cell));

		if (column == NULL || column->is_generated)
			continue;
		claim_column(history, column, SETTING_IGNORE_COLUMNS);
		columns = lappend(columns, column);
		lfirst(cell) = column->name;
	}
	setting_store_names(&history->settings, SETTING_IGNORE_COLUMNS, names);
	return columns;
}

static List *
claim_dbt_columns(History *history)
{
	static const char *const names[] = {"dbt_scd_id", "dbt_updated_at", "dbt_is_deleted"};
	List *columns = NIL;

	if (pg_strcasecmp(history->period.start.column->name, "dbt_valid_from") != 0)
		return NIL;
	for (size_t i = 0; i < lengthof(names); i++)
	{
		Column *column = find_column(history->ordinary, names[i]);

		if (column != NULL)
			columns = lappend(columns, column);
	}
	history->ordinary = list_difference_ptr(history->ordinary, columns);
	return columns;
}

static void
reject_type(const History *history, const Column *column, Setting setting, const char *hint)
{
	ereport(ERROR,
			(errcode(ERRCODE_DATATYPE_MISMATCH),
			 errmsg("column \"%s\" of \"%s\" has type %s, so it cannot be in %s", column->name,
					history->table->name, format_type_be(column->type), setting_name(setting)),
			 errhint("%s", hint)));
}

static void
check_column_types(const History *history)
{
	const Column *flag = history->flag;
	ListCell *cell;

	foreach(cell, history->key)
	{
		Column *column = lfirst(cell);
		TypeCacheEntry *type = lookup_type_cache(column->type, TYPECACHE_EQ_OPR | TYPECACHE_LT_OPR);

		if (!OidIsValid(type->eq_opr) || !OidIsValid(type->lt_opr))
			reject_type(history, column, SETTING_KEY,
						"A key's type needs equality and an order, as a primary key's does.");
	}
	if (flag && flag->type != BOOLOID && !is_number_type(flag->type) && !is_string_type(flag->type))
		reject_type(history, flag, SETTING_CURRENT_COLUMN,
					"Use a boolean, integer or text column.");
	if (history->version && !is_number_type(history->version->type))
		reject_type(history, history->version, SETTING_VERSION_COLUMN, "Use an integer column.");
}

void
set_tracked_columns(History *history, List *columns)
{
	ListCell *cell;

	history->tracked = NIL;
	foreach(cell, history->ordinary)
	{
		if (list_member_ptr(columns, lfirst(cell)))
			history->tracked = lappend(history->tracked, lfirst(cell));
	}
	setting_store_names(&history->settings, SETTING_TRACKED_COLUMNS,
						column_names(history->tracked));
}

/* A column that has been dropped, or given another part, is no longer tracked. */
static void
bind_tracked_columns(History *history)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, setting_names(&history->settings, SETTING_TRACKED_COLUMNS))
		columns = lappend(columns, column_named(history->ordinary, lfirst(cell)));
	set_tracked_columns(history, columns);
}

/* The result's settings are complete and in their standard spelling, ready to be stored. */
History *
bind_history(Table *table, const Settings *settings, Log *log)
{
	History *history = palloc0(sizeof(History));
	ListCell *cell;

	history->table = table;
	history->log = log;
	history->settings = *settings;
	history->period = period_from_settings(table, settings);
	history->zone = history->period.start.zone;
	period_to_settings(&history->period, &history->settings);
	settings_fill_defaults(&history->settings);

	foreach(cell, table->columns)
	{
		if (!((Column *) lfirst(cell))->is_generated)
			history->ordinary = lappend(history->ordinary, lfirst(cell));
	}
	claim_column(history, history->period.start.column, SETTING_START_COLUMN);
	claim_column(history, history->period.end.column, SETTING_END_COLUMN);
	history->flag = claim_optional_column(history, SETTING_CURRENT_COLUMN);
	history->version = claim_optional_column(history, SETTING_VERSION_COLUMN);
	history->key = claim_columns(history, SETTING_KEY);
	if (history->key == NIL)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("the settings of history \"%s\" name no key", table->name),
						errhint("Set it with zipper_register.")));
	history->overwritten = claim_columns(history, SETTING_OVERWRITE_COLUMNS);
	history->ignored = claim_ignored_columns(history);
	history->dbt_columns = claim_dbt_columns(history);
	bind_tracked_columns(history);
	check_column_types(history);
	return history;
}

/*
 * The columns, beside the key, in which two versions differ.  Until a source has shown which are
 * tracked, that is any but a surrogate key or a time stamp.
 */
List *
compared_columns(const History *history)
{
	List *columns = NIL;
	ListCell *cell;

	if (history->log->has_loads)
		return history->tracked;
	foreach(cell, history->ordinary)
	{
		Column *column = lfirst(cell);

		if (!column->default_varies || list_member_ptr(history->tracked, column))
			columns = lappend(columns, column);
	}
	return columns;
}

bool
purges_deleted_keys(const History *history)
{
	return setting_is(&history->settings, SETTING_ON_DELETE, "purge");
}

static const FlagSpelling *
find_flag_spelling(const char *value)
{
	for (size_t i = 0; value != NULL && i < lengthof(flag_spellings); i++)
	{
		if (strcmp(value, flag_spellings[i].open) == 0 ||
			strcmp(value, flag_spellings[i].closed) == 0)
			return &flag_spellings[i];
	}
	return &flag_spellings[0];
}

/* How a table that holds this value marks its open rows. */
const char *
flag_spelling_of(const char *value)
{
	return find_flag_spelling(value)->open;
}

/* Would a flag mark an open row with this value?  Never NULL. */
char *
sql_says_open(const char *value)
{
	List *spellings = NIL;

	for (size_t i = 0; i < lengthof(flag_spellings); i++)
		spellings = lappend(spellings, unconstify(char *, flag_spellings[i].open));
	return psprintf("(%s::pg_catalog.text" OP(=) "ANY ('{%s}')) IS TRUE", value,
					sql_list(spellings));
}

/* The flag's value, given a boolean expression. */
char *
sql_flag(const History *history, const char *is_open)
{
	Oid type = history->flag->type;
	const FlagSpelling *spelling = find_flag_spelling(
		is_string_type(type) ? setting_value(&history->settings, SETTING_FLAG_SPELLING) : "1");

	return psprintf("CASE WHEN %s THEN %s ELSE %s END", is_open, sql_constant(spelling->open, type),
					sql_constant(spelling->closed, type));
}

/* The assignments of an UPDATE that moves a version's end, and keeps its flag right. */
char *
sql_set_end(const History *history, const char *end, const char *is_open)
{
	char *set = psprintf("%s = %s", quote_identifier(history->period.end.column->name), end);

	if (history->flag == NULL)
		return set;
	return psprintf("%s, %s = %s", set, quote_identifier(history->flag->name),
					sql_flag(history, is_open));
}

/* What one of dbt's own columns holds in a new version. */
char *
sql_dbt_value(const Column *column, const History *history, DateADT start)
{
	DayColumn updated_at;

	if (pg_strcasecmp(column->name, "dbt_is_deleted") == 0)
		return sql_constant("False", column->type);
	if (pg_strcasecmp(column->name, "dbt_scd_id") == 0)
		return psprintf("pg_catalog.md5(pg_catalog.concat(pg_catalog.random(),"
						" pg_catalog.clock_timestamp()))::%s",
						sql_type(column->type, -1));
	updated_at = day_column(history->table, column, NULL, history->zone);
	return sql_spell_day(&updated_at, sql_day(start));
}
