/*
 * tools.c
 *		The tables that dbt, Fivetran, dlt and SQLMesh write.
 *
 * A tool is recognized by the names of its columns. dbt and dlt let users rename some of them, so
 * each of their columns is recognized on its own.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "db/sqltext.h"
#include "model/flag.h"
#include "model/tools.h"

#define MD5_DIGITS 32
#define MAX_TOOL_COLUMNS 3

/* What a column holds in a new version */
typedef enum Filling
{
	FILL_RANDOM_ID,
	FILL_START,
	FILL_NOW,
	FILL_EPOCH,
	FILL_FALSE,
	FILL_NOT_DELETED /* as FILL_FALSE, and rows that say otherwise are tombstones */
} Filling;

typedef struct ToolColumn
{
	const char *name;
	Filling filling;
} ToolColumn;

typedef struct Tool
{
	const char *start;
	const char *end;
	const char *current;
	const char *open_end;
	const char *end_inclusive;
	const char *end_step;
	bool allows_renaming;
	ToolColumn columns[MAX_TOOL_COLUMNS];
} Tool;

static const Tool tools[] = {
	/* A dbt snapshot */
	{.start = "dbt_valid_from",
	 .end = "dbt_valid_to",
	 .open_end = OPEN_END_NULL,
	 .end_inclusive = "false",
	 .allows_renaming = true,
	 .columns = {{"dbt_scd_id", FILL_RANDOM_ID},
				 {"dbt_updated_at", FILL_START},
				 {"dbt_is_deleted", FILL_NOT_DELETED}}},

	/* Fivetran's history mode */
	{.start = "_fivetran_start",
	 .end = "_fivetran_end",
	 .current = "_fivetran_active",
	 .open_end = "9999-12-31 23:59:59.999+00",
	 .end_inclusive = "true",
	 .end_step = "1000",
	 .columns = {{"_fivetran_synced", FILL_NOW}, {"_fivetran_deleted", FILL_FALSE}}},

	/* dlt's scd2 strategy */
	{.start = "_dlt_valid_from",
	 .end = "_dlt_valid_to",
	 .open_end = OPEN_END_NULL,
	 .end_inclusive = "false",
	 .allows_renaming = true,
	 .columns = {{"_dlt_id", FILL_RANDOM_ID}, {"_dlt_load_id", FILL_EPOCH}}},

	/* SQLMesh's SCD_TYPE_2 models.  Many other tables have these names, so the rows must tell. */
	{.start = "valid_from", .end = "valid_to"},
};

static bool
names(const Settings *settings, Setting setting, const char *name)
{
	const char *named = setting_column(settings, setting);

	return named != NULL && pg_strcasecmp(named, name) == 0;
}

static const Tool *
tool_of_period(const Settings *settings)
{
	for (size_t i = 0; i < lengthof(tools); i++)
	{
		if (names(settings, SETTING_START_COLUMN, tools[i].start))
			return &tools[i];
	}
	return NULL;
}

/* Returns NULL if no tool has a column of this name.  Else sets the tool. */
static const ToolColumn *
look_up_column(const Column *column, const Tool **tool)
{
	for (*tool = tools; *tool < tools + lengthof(tools); (*tool)++)
	{
		const ToolColumn *columns = (*tool)->columns;

		for (int i = 0; i < MAX_TOOL_COLUMNS && columns[i].name != NULL; i++)
		{
			if (pg_strcasecmp(column->name, columns[i].name) == 0)
				return &columns[i];
		}
	}
	return NULL;
}

static bool
has_part(const Settings *settings, const Table *table, const Column *column)
{
	static const Setting parts[] = {SETTING_KEY, SETTING_CURRENT_COLUMN, SETTING_DELETED_COLUMN,
									SETTING_IGNORE_COLUMNS, SETTING_OVERWRITE_COLUMNS};
	ListCell *cell;

	for (size_t i = 0; i < lengthof(parts); i++)
	{
		foreach(cell, setting_names(settings, parts[i]))
		{
			if (find_column(table->columns, lfirst(cell)) == column)
				return true;
		}
	}
	return false;
}

static void
default_to_column(const Table *table, Settings *settings, Setting setting, const char *name)
{
	const char *usual = setting_column(settings, setting);
	Column *column = name ? find_column(table->columns, name) : NULL;

	if (settings->values[setting] == NULL && column != NULL && !has_part(settings, table, column) &&
		(usual == NULL || find_column(table->columns, usual) == NULL))
		settings->values[setting] = quote_identifier(column->name);
}

/* A source may itself be a tool's table.  What comes from there is data. */
void
default_to_tool_columns(const Table *table, const Table *source, Settings *settings)
{
	const Tool *maker = tool_of_period(settings);
	List *columns = NIL;
	ListCell *cell;

	if (maker != NULL)
		default_to_column(table, settings, SETTING_CURRENT_COLUMN, maker->current);
	foreach(cell, table->columns)
	{
		Column *column = lfirst(cell);
		const Tool *tool;
		const ToolColumn *known = look_up_column(column, &tool);

		if (known == NULL ||
			(tool != maker &&
			 (!tool->allows_renaming || (source && find_column(source->columns, column->name)))))
			continue;
		columns = lappend(columns, column);
		if (known->filling == FILL_NOT_DELETED)
			default_to_column(table, settings, SETTING_DELETED_COLUMN, column->name);
		if (names(settings, SETTING_DELETED_COLUMN, column->name))
			settings->values[SETTING_DELETED_SPELLING] = "True";
	}
	setting_store_names(settings, SETTING_TOOL_COLUMNS, column_names(columns));
}

void
default_to_tool_period(const Table *table, Settings *settings)
{
	for (size_t i = 0; i < lengthof(tools) && !setting_value(settings, SETTING_PERIOD_COLUMN); i++)
	{
		default_to_column(table, settings, SETTING_START_COLUMN, tools[i].start);
		default_to_column(table, settings, SETTING_END_COLUMN, tools[i].end);
	}
}

void
default_to_tool_ends(Settings *settings)
{
	const Tool *tool = tool_of_period(settings);

	if (tool == NULL)
		return;
	if (settings->values[SETTING_OPEN_END] == NULL)
		settings->values[SETTING_OPEN_END] = tool->open_end;
	if (settings->values[SETTING_END_INCLUSIVE] == NULL)
		settings->values[SETTING_END_INCLUSIVE] = tool->end_inclusive;
	if (settings->values[SETTING_END_STEP] == NULL)
		settings->values[SETTING_END_STEP] = tool->end_step;
}

List *
find_tool_columns(List *ordinary, const Settings *settings)
{
	List *noted = setting_names(settings, SETTING_TOOL_COLUMNS);
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, ordinary)
	{
		const Tool *tool;

		if (look_up_column(lfirst(cell), &tool) == NULL)
			continue;
		if (tool == tool_of_period(settings) ||
			position_of_name(noted, ((Column *) lfirst(cell))->name) >= 0)
			columns = lappend(columns, lfirst(cell));
	}
	return columns;
}

static Filling
filling_of(const Column *column)
{
	const Tool *tool;

	return look_up_column(column, &tool)->filling;
}

Column *
tool_deleted_column(List *tool_columns)
{
	ListCell *cell;

	foreach(cell, tool_columns)
	{
		if (filling_of(lfirst(cell)) == FILL_NOT_DELETED)
			return lfirst(cell);
	}
	return NULL;
}

bool
can_hold_random_id(const Column *column)
{
	bool is_text =
		column->type == TEXTOID || column->type == VARCHAROID || column->type == BPCHAROID;

	return column->type == UUIDOID ||
		   (is_text && (column->typmod < 0 || column->typmod >= MD5_DIGITS + VARHDRSZ));
}

char *
sql_random_id(const Column *column)
{
	return sql_format("pg_catalog.md5(pg_catalog.concat(pg_catalog.random(),"
					  " pg_catalog.clock_timestamp()))::{type}",
					  SLOT(type, sql_type(column->type, -1)));
}

char *
sql_tool_value(const Table *table, const Period *period, const Column *column, const char *start)
{
	Filling filling = filling_of(column);
	DayColumn time;

	if (filling == FILL_RANDOM_ID)
		return sql_random_id(column);
	if (filling == FILL_FALSE || filling == FILL_NOT_DELETED)
		return sql_flag(column, "True", "false");
	if (filling == FILL_EPOCH)
		return sql_format("pg_catalog.date_part('epoch', pg_catalog.now())::{type}",
						  SLOT(type, sql_type(column->type, -1)));

	time = day_column(table, column, period->start.pattern, period->clock.zone);
	if (filling == FILL_START)
		return sql_spell_time(&time, start);
	/* Fivetran keeps this in UTC, where no hour comes twice. */
	time.zone = zone_named("UTC");
	return sql_spell_time(&time, "pg_catalog.now()");
}
