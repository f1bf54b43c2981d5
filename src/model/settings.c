/*
 * settings.c
 *		A history's settings and a merge's options, as text.
 *
 * Columns are kept by name, in SQL's list syntax, since their numbers change across a dump.
 */
#include "postgres.h"

#include "pgtime.h"
#include "utils/json.h"
#include "utils/varlena.h"

#include "db/sqltext.h"
#include "model/settings.h"

typedef enum SettingKind
{
	KIND_TEXT,
	KIND_CHOICE,
	KIND_RATIO,
	KIND_ZONE,
	KIND_COLUMN,
	KIND_COLUMNS,
	KIND_COLUMNS_OR_ALL,
	KIND_SOURCE_COLUMN,
	KIND_SOURCE_COLUMNS
} SettingKind;

#define MAX_CHOICES 6

typedef struct SettingDefinition
{
	const char *name;
	SettingKind kind;
	const char *default_value;
	const char *choices[MAX_CHOICES];
} SettingDefinition;

static const SettingDefinition definitions[SETTING_COUNT] = {
	[SETTING_KEY] = {"key", KIND_COLUMNS},
	[SETTING_START_COLUMN] = {"start_column", KIND_COLUMN, "start_date"},
	[SETTING_END_COLUMN] = {"end_column", KIND_COLUMN, "end_date"},
	[SETTING_OPEN_END] = {"open_end", KIND_TEXT},
	[SETTING_END_INCLUSIVE] = {"end_inclusive", KIND_CHOICE, "false", {"true", "false"}},
	[SETTING_TIME_ZONE] = {"time_zone", KIND_ZONE, "UTC"},
	[SETTING_GRAIN] = {"grain",
					   KIND_CHOICE,
					   NULL,
					   {"day", "hour", "minute", "second", "millisecond", "microsecond"}},
	[SETTING_PERIOD_COLUMN] = {"period_column", KIND_COLUMN},
	[SETTING_DELETED_COLUMN] = {"deleted_column", KIND_COLUMN},
	[SETTING_SCOPE_COLUMNS] = {"scope_columns", KIND_COLUMNS},
	[SETTING_CURRENT_COLUMN] = {"current_column", KIND_COLUMN},
	[SETTING_VERSION_COLUMN] = {"version_column", KIND_COLUMN},
	[SETTING_IGNORE_COLUMNS] = {"ignore_columns", KIND_COLUMNS},
	[SETTING_OVERWRITE_COLUMNS] = {"overwrite_columns", KIND_COLUMNS},
	[SETTING_ON_DELETE] = {"on_delete", KIND_CHOICE, "close", {"close", "purge"}},
	[SETTING_ON_NEW_COLUMN] = {"on_new_column", KIND_CHOICE, "error", {"error", "add", "ignore"}},
	[SETTING_ON_MISSING_COLUMN] = {"on_missing_column",
								   KIND_CHOICE,
								   "error",
								   {"error", "set_null"}},
	[SETTING_PARTITION_BY] = {"partition_by", KIND_CHOICE, NULL, {"month", "year"}},
	[SETTING_SURROGATE_COLUMN] = {"surrogate_column", KIND_COLUMN},
	[SETTING_MODE] = {"mode", KIND_CHOICE, NULL, {"snapshot", "delta"}},
	[SETTING_DATE_COLUMN] = {"date_column", KIND_SOURCE_COLUMN},
	[SETTING_OP_COLUMN] = {"op_column", KIND_SOURCE_COLUMN},
	[SETTING_ORDER_BY] = {"order_by", KIND_SOURCE_COLUMNS},
	[SETTING_MAX_DELETE_RATIO] = {"max_delete_ratio", KIND_RATIO},
	[SETTING_ON_STALE] = {"on_stale", KIND_CHOICE, "error", {"error", "ignore", "apply"}},
	[SETTING_DELETE_VALUES] = {"delete_values", KIND_TEXT},
	[SETTING_KEEP_IF_NULL] = {"keep_if_null", KIND_COLUMNS_OR_ALL},
	[SETTING_UNCHANGED_VALUE] = {"unchanged_value", KIND_TEXT},
	[SETTING_ON_BAD_KEY] = {"on_bad_key", KIND_CHOICE, "error", {"error", "skip"}},
	[SETTING_STEERING_COLUMNS] = {"steering_columns", KIND_COLUMNS},
	[SETTING_PATCHED_COLUMNS] = {"patched_columns", KIND_COLUMNS},
	[SETTING_SOURCE_PERIOD] = {"source_period",
							   KIND_CHOICE,
							   NULL,
							   {"none", "start", "end", "both"}},
	[SETTING_SOURCE_NAMESAKES] = {"source_namesakes", KIND_COLUMNS},
	[SETTING_CORRECTED_UNTIL] = {"corrected_until", KIND_TEXT},
	[SETTING_TIME_ZONE_GIVEN] = {"time_zone_given", KIND_CHOICE, NULL, {"true"}},
	[SETTING_TRACKED_COLUMNS] = {"tracked_columns", KIND_COLUMNS},
	[SETTING_TOOL_COLUMNS] = {"tool_columns", KIND_COLUMNS},
	[SETTING_END_STEP] = {"end_step", KIND_TEXT},
	[SETTING_DELETED_SPELLING] = {"deleted_spelling", KIND_TEXT},
	[SETTING_DATE_SPELLING] = {"date_spelling", KIND_TEXT},
	[SETTING_FLAG_SPELLING] = {"flag_spelling", KIND_TEXT},
};

const char *
setting_name(Setting setting)
{
	return definitions[setting].name;
}

/* The value or else the default; NULL if there is neither. */
const char *
setting_value(const Settings *settings, Setting setting)
{
	const char *value = settings->values[setting];

	return value && *value ? value : definitions[setting].default_value;
}

bool
setting_is(const Settings *settings, Setting setting, const char *value)
{
	const char *actual = setting_value(settings, setting);

	return actual != NULL && strcmp(actual, value) == 0;
}

static void
reject_value(Setting setting, const char *text, const char *hint)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("invalid value for %s: \"%s\"", setting_name(setting), text),
					errhint("%s", hint)));
}

static List *
parse_names(Setting setting, const char *text)
{
	SettingKind kind = definitions[setting].kind;
	List *names;

	if (!SplitIdentifierString(pstrdup(text), ',', &names) || names == NIL)
		reject_value(setting, text,
					 "Separate column names by commas, and put unusual ones in double quotes.");
	if (list_length(names) > 1 && (kind == KIND_COLUMN || kind == KIND_SOURCE_COLUMN))
		reject_value(setting, text, "Name a single column.");
	return names;
}

List *
setting_names(const Settings *settings, Setting setting)
{
	const char *text = setting_value(settings, setting);

	return text ? parse_names(setting, text) : NIL;
}

/* The table's Columns that a setting names, all of which must exist. */
List *
setting_columns(const Settings *settings, Setting setting, const Table *table)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, setting_names(settings, setting))
		columns = lappend(columns, require_column(table, lfirst(cell), setting_name(setting)));
	return columns;
}

/* The name in a setting that holds one column, or NULL. */
const char *
setting_column(const Settings *settings, Setting setting)
{
	List *names = setting_names(settings, setting);

	return names ? linitial(names) : NULL;
}

void
setting_store_names(Settings *settings, Setting setting, List *names)
{
	settings->values[setting] = names ? sql_identifiers(names) : NULL;
}

static const char *
parse_choice(Setting setting, const char *text)
{
	const char *const *choices = definitions[setting].choices;
	List *offered = NIL;

	for (int i = 0; i < MAX_CHOICES && choices[i] != NULL; i++)
	{
		if (pg_strcasecmp(text, choices[i]) == 0)
			return choices[i];
		offered = lappend(offered, quote_literal_cstr(choices[i]));
	}
	reject_value(setting, text, psprintf("Use one of %s.", sql_list(offered)));
	return NULL;
}

static const char *
parse_ratio(Setting setting, const char *text)
{
	double ratio = strtod(text, NULL);

	if (!(ratio >= 0 && ratio <= 1))
		reject_value(setting, text, "Give a share from 0 to 1.");
	return text;
}

/*
 * Two kinds of name are traps: in an offset such as UTC+8 the sign is POSIX's, the reverse of what
 * most people mean, and CET and its kin have summer time as zones but none in AT TIME ZONE.
 */
static const char *
parse_zone(Setting setting, const char *text)
{
	pg_tz *zone = pg_tzset(text);
	const char *name = zone ? pg_get_timezone_name(zone) : "";
	bool is_offset = strchr(name, '/') == NULL && strpbrk(name, "0123456789") != NULL;
	bool is_abbreviation = strlen(name) == 3 && strcmp(name + 1, "ET") == 0;

	if (zone == NULL || is_offset || is_abbreviation)
		reject_value(setting, text, "Use UTC, or a full name such as Asia/Shanghai.");
	return name;
}

static const char *
parse_value(Setting setting, const char *text)
{
	switch (definitions[setting].kind)
	{
		case KIND_TEXT:
			return text;
		case KIND_CHOICE:
			return parse_choice(setting, text);
		case KIND_RATIO:
			return parse_ratio(setting, text);
		case KIND_ZONE:
			return parse_zone(setting, text);
		case KIND_COLUMNS_OR_ALL:
			return strcmp(text, ALL_COLUMNS) == 0 ? text
												  : sql_identifiers(parse_names(setting, text));
		default:
			return sql_identifiers(parse_names(setting, text));
	}
}

/* Checks a user's value, and keeps it in its standard spelling. */
void
setting_give(Settings *settings, Setting setting, const char *text)
{
	settings->values[setting] = *text ? parse_value(setting, text) : text;
}

void
settings_overlay(Settings *settings, const Settings *given)
{
	for (int i = 0; i < SETTING_COUNT; i++)
	{
		if (given->values[i] != NULL)
			settings->values[i] = *given->values[i] ? given->values[i] : NULL;
	}
}

/* A stored history must not change its meaning with a later release's defaults. */
void
settings_fill_defaults(Settings *settings)
{
	for (Setting setting = 0; setting < SETTING_COUNT; setting++)
		settings->values[setting] = setting_value(settings, setting);
}

static bool
names_history_columns(const Settings *settings, Setting setting)
{
	SettingKind kind = definitions[setting].kind;

	return kind == KIND_COLUMN || kind == KIND_COLUMNS ||
		   (kind == KIND_COLUMNS_OR_ALL && !setting_is(settings, setting, ALL_COLUMNS));
}

/* Follows a column of the history to its new name. */
void
settings_rename_column(Settings *settings, const char *from, const char *to)
{
	for (Setting setting = 0; setting < SETTING_COUNT; setting++)
	{
		List *names;
		ListCell *cell;

		if (!names_history_columns(settings, setting))
			continue;
		names = setting_names(settings, setting);
		foreach(cell, names)
		{
			if (strcmp(lfirst(cell), from) == 0)
				lfirst(cell) = pstrdup(to);
		}
		setting_store_names(settings, setting, names);
	}
}

void
check_mode(const Settings *settings)
{
	if (setting_is(settings, SETTING_MODE, "snapshot") &&
		setting_value(settings, SETTING_OP_COLUMN))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("op_column cannot be used with mode 'snapshot'"),
						errhint("A change feed is a delta; leave out mode.")));
}

bool
setting_differs(const Settings *left, const Settings *right, Setting setting)
{
	const char *value = setting_value(right, setting);

	return value ? !setting_is(left, setting, value) : setting_value(left, setting) != NULL;
}

/* Compares the settings from the first to the one named. */
bool
settings_agree(const Settings *left, const Settings *right, Setting through)
{
	for (Setting setting = 0; setting <= through; setting++)
	{
		if (setting_differs(left, right, setting))
			return false;
	}
	return true;
}

char *
settings_to_json(const Settings *settings)
{
	List *members = NIL;

	for (Setting setting = 0; setting < SETTING_COUNT; setting++)
	{
		StringInfoData member;

		if (settings->values[setting] == NULL)
			continue;
		initStringInfo(&member);
		appendStringInfo(&member, "\"%s\": ", setting_name(setting));
		escape_json(&member, settings->values[setting]);
		members = lappend(members, member.data);
	}
	return psprintf("{%s}", sql_list(members));
}

/* A table's owner can write its part of the log, so the values are checked as a user's are. */
Settings
settings_from_json(Jsonb *json)
{
	Settings settings = {{NULL}};

	for (Setting setting = 0; setting < SETTING_COUNT; setting++)
	{
		JsonbValue name = {.type = jbvString};
		JsonbValue *value;

		name.val.string.val = unconstify(char *, setting_name(setting));
		name.val.string.len = (int) strlen(name.val.string.val);
		value = findJsonbValueFromContainer(&json->root, JB_FOBJECT, &name);
		if (value != NULL && value->type == jbvString)
			setting_give(&settings, setting,
						 pnstrdup(value->val.string.val, value->val.string.len));
	}
	return settings;
}
