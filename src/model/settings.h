/*
 * settings.h
 *		A history's settings and a merge's options, as text.
 */
#ifndef ZIPPER_SETTINGS_H
#define ZIPPER_SETTINGS_H

#include "utils/jsonb.h"

#include "db/relation.h"

typedef enum Setting
{
	SETTING_KEY,
	SETTING_START_COLUMN,
	SETTING_END_COLUMN,
	SETTING_OPEN_END,
	SETTING_END_INCLUSIVE,
	SETTING_TIME_ZONE,
	SETTING_GRAIN,
	SETTING_PERIOD_COLUMN,
	SETTING_DELETED_COLUMN,
	SETTING_SCOPE_COLUMNS,
	SETTING_CURRENT_COLUMN,
	SETTING_VERSION_COLUMN,
	SETTING_IGNORE_COLUMNS,
	SETTING_OVERWRITE_COLUMNS,
	SETTING_ON_DELETE,
	SETTING_ON_NEW_COLUMN,
	SETTING_ON_MISSING_COLUMN,
	SETTING_PARTITION_BY,
	SETTING_SURROGATE_COLUMN,

	/* Options of a merge, which may be stored as its defaults */
	SETTING_MODE,
	SETTING_DATE_COLUMN,
	SETTING_OP_COLUMN,
	SETTING_ORDER_BY,
	SETTING_MAX_DELETE_RATIO,
	SETTING_ON_STALE,
	SETTING_DELETE_VALUES,
	SETTING_KEEP_IF_NULL,
	SETTING_UNCHANGED_VALUE,
	SETTING_ON_BAD_KEY,

	/* What zipper has learned from sources and rows */
	SETTING_TRACKED_COLUMNS,
	SETTING_STEERING_COLUMNS, /* untracked, since they first came as a date, op or order column */
	SETTING_PATCHED_COLUMNS,  /* what the bits of the ledger's columns_set stand for; only grows */
	SETTING_SOURCE_PERIOD,	  /* which period columns the sources have */
	SETTING_SOURCE_NAMESAKES, /* zipper's own columns that the source had before any load */
	SETTING_CORRECTED_UNTIL,  /* the latest end of a correction, as a TimestampTz */
	SETTING_TIME_ZONE_GIVEN,
	SETTING_TOOL_COLUMNS, /* which zipper fills in place of the tool that made the table */
	SETTING_END_STEP,	  /* microseconds from an inclusive end with a time to the next start */
	SETTING_DATE_SPELLING,
	SETTING_DELETED_SPELLING,
	SETTING_FLAG_SPELLING
} Setting;

#define SETTING_COUNT (SETTING_FLAG_SPELLING + 1)

/* The settings up to this one decide what the stored rows mean. */
#define LAST_STRUCTURAL_SETTING SETTING_VERSION_COLUMN

/* What keep_if_null takes in place of a list */
#define ALL_COLUMNS "*"

/* NULL is unset.  In the settings that a call gives, an empty string resets. */
typedef struct Settings
{
	const char *values[SETTING_COUNT];
} Settings;

extern const char *setting_name(Setting setting);
extern const char *setting_value(const Settings *settings, Setting setting);
extern bool setting_is(const Settings *settings, Setting setting, const char *value);
extern List *setting_names(const Settings *settings, Setting setting);
extern List *setting_columns(const Settings *settings, Setting setting, const Table *table);
extern const char *setting_column(const Settings *settings, Setting setting);

extern void setting_give(Settings *settings, Setting setting, const char *text);
extern void setting_store_names(Settings *settings, Setting setting, List *names);
extern void settings_overlay(Settings *settings, const Settings *given);
extern void settings_fill_defaults(Settings *settings);
extern void settings_rename_column(Settings *settings, const char *from, const char *to);
extern void check_mode(const Settings *settings);
extern bool setting_differs(const Settings *left, const Settings *right, Setting setting);
extern bool settings_agree(const Settings *left, const Settings *right, Setting through);

extern char *settings_to_json(const Settings *settings);
extern Settings settings_from_json(Jsonb *json);

#endif
