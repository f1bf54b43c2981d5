#include <string.h>

#include "layout.h"
#include "random.h"

static void
choose_columns(Layout *layout)
{
	static const Flag flags[] = {
		{"boolean", "t", "f"}, {"smallint", "1", "0"}, {"char(1)", "Y", "N"}};

	for (int column = 0; column < VALUE_COLUMNS; column++)
		layout->in_source[column] = layout->in_history[column] =
			column < TRACKED_COLUMNS || chance(40);
	if (!layout->made_by_zipper && chance(20))
		layout->in_history[NOTE] = false;
	if (chance(40))
		layout->current_flag = layout->made_by_zipper ? &flags[0] : &ONE_OF(flags);
	if (!layout->purges && chance(25))
		layout->deleted_flag = layout->made_by_zipper ? &flags[0] : &ONE_OF(flags);
	layout->numbers_versions = chance(40);
	layout->has_surrogate = chance(70);
}

static const Dating *
random_dating(const Clock *clock)
{
	static const Dating datings[] = {
		{"date", "'%Y-%m-%d'", false}, {"text", "'%Y%m%d'", false}, {"integer", "%Y%m%d", false},
		{"text", "'%Y-%m-%d'", true},  {"timestamp", NULL, true},	{"timestamptz", NULL, true},
	};
	const Dating *dating;

	do
		dating = &ONE_OF(datings);
	while ((clock->grain < DAY && !dating->holds_times) ||
		   (clock->zone == NULL && strcmp(dating->type, "timestamptz") == 0));
	return dating;
}

static void
choose_feed(Layout *layout)
{
	static const Dialect dialects[] = {
		{"text",
		 NULL,
		 {"'I'", "'u'", "'C'", "'r'", "'Insert'", "'UPDATE'"},
		 {"'D'", "'d'", "'Delete'"}},
		{"text",
		 "0, gone",
		 {"'1'", "'D'", "'00'", "'x'", "''", "'go'"},
		 {"'0'", "'gone'", "'gone'"}},
		{"boolean",
		 "true",
		 {"false", "false", "false", "false", "false", "false"},
		 {"true", "true", "true"}},
	};
	/* A plain delta bars all earlier events, so most feeds with events have none. */
	static const Habits habits[] = {
		{0, 0, 0, 100},	   {0, 0, 0, 50},  {0, 20, 50, 90},	  {0, 80, 50, 70}, {90, 0, 0, 30},
		{90, 50, 100, 30}, {50, 0, 0, 30}, {50, 40, 100, 50}, {60, 0, 50, 0},  {40, 40, 70, 50}};

	layout->habits = ONE_OF(habits);
	layout->dating = random_dating(&layout->period.clock);
	layout->dialect = chance(70) ? &dialects[0] : &ONE_OF(dialects);
	layout->sources_have_period =
		!layout->made_by_zipper && !layout->period.range_type && chance(10);
	layout->stored_extras = chance(20) ? random_below(EXTRA_COMBINATIONS) : 0;
	layout->stores_delta_mode = chance(10);
	layout->stored_ratio = chance(20) ? 0.75 : NO_RATIO;

	layout->stores_feed_options = chance(50);
	layout->applies_stale_rows = chance(25);
	layout->skips_bad_keys = chance(20);
	if (chance(30))
		layout->keep_if_null = chance(50) ? ALL_TRACKED : 1 + (unsigned) random_below(ALL_TRACKED);
	layout->has_placeholder = chance(15);
}

Layout
random_layout(bool greenplum)
{
	static const int key_counts[] = {1, 3, 3, 6, 6, 12, MAX_KEYS};
	static const char *const storages[] = {"heap", "heap", "ao_row", "ao_column"};
	Layout layout = {.greenplum = greenplum, .has_scopes = chance(20)};

	/* Greenplum distributes by a hash. */
	layout.key_style = random_below(greenplum ? UNHASHABLE_KEY : KEY_STYLES);
	if (layout.has_scopes)
		layout.key_style = COMPOSITE_KEY;
	layout.key_count = ONE_OF(key_counts);
	layout.made_by_zipper = chance(25);
	layout.period = random_period(layout.made_by_zipper);
	if (!layout.period.range_type && chance(20))
		layout.partition_by = chance(70) ? "month" : "year";
	if (greenplum)
		layout.storage = ONE_OF(storages);
	layout.purges = chance(20);
	choose_columns(&layout);
	choose_feed(&layout);
	return layout;
}

int
scope_of(const Layout *layout, int key)
{
	return layout->has_scopes && key >= 0 ? key % MAX_SCOPES : 0;
}

bool
is_append_optimized(const Layout *layout)
{
	return layout->storage != NULL && strcmp(layout->storage, "heap") != 0;
}

void
append_extra_arguments(const char **arguments, int wanted, int stored)
{
	static const struct
	{
		Extra extra;
		const char *option;
		const char *column_list;
	} options[] = {{DATE_COLUMN, "date_column", "dt"},
				   {OP_COLUMN, "op_column", "op"},
				   {ORDER_COLUMNS, "order_by", "major, minor"}};

	for (int i = 0; i < LENGTH(options); i++)
		if ((wanted ^ stored) & options[i].extra)
			append(arguments, ", ", "%s => '%s'", options[i].option,
				   wanted & options[i].extra ? options[i].column_list : "");
}

static const char *
keep_if_null_list(const Layout *layout)
{
	const char *list = NULL;

	for (int column = 0; column < TRACKED_COLUMNS; column++)
		if (layout->keep_if_null & 1u << column)
			append(&list, ", ", "%s", columns[column].name);
	return layout->keep_if_null == ALL_TRACKED ? "*" : list;
}

void
append_feed_options(const char **arguments, const Layout *layout, int extras, bool for_deltas)
{
	if (layout->skips_bad_keys)
		append(arguments, ", ", "on_bad_key => 'skip'");
	if (!for_deltas)
		return;
	if (layout->applies_stale_rows)
		append(arguments, ", ", "on_stale => 'apply'");
	if (layout->dialect->delete_values && (extras & OP_COLUMN))
		append(arguments, ", ", "delete_values => '%s'", layout->dialect->delete_values);
	if (layout->keep_if_null)
		append(arguments, ", ", "keep_if_null => '%s'", keep_if_null_list(layout));
	if (layout->has_placeholder)
		append(arguments, ", ", "unchanged_value => '" PLACEHOLDER "'");
}

static void
append_period_settings(const char **sql, const Period *period, bool give_open_end, bool give_bound)
{
	if (period->range_type)
		append(sql, ", ", "period_column => '" RANGE_COLUMN "'");
	else
		append(sql, ", ", "start_column => '%s', end_column => '%s'", period->start, period->end);
	if (give_open_end)
		append(sql, ", ", "open_end => '%s'", period->spelling->open_end);
	if (give_bound && !period->range_type)
		append(sql, ", ", "end_inclusive => %s", period->end_inclusive ? "true" : "false");
	if (period->spelling->date_format == NULL)
		append(sql, ", ", "grain => '%s'", period->clock.grain_name);
	if (period->clock.zone)
		append(sql, ", ", "time_zone => '%s'", period->clock.zone);
}

const char *
settings_sql(const Layout *layout, bool give_open_end, bool give_bound)
{
	const char *sql = text("key => '%s'", keys[layout->key_style].list);

	append_period_settings(&sql, &layout->period, give_open_end, give_bound);
	if (layout->has_scopes)
		append(&sql, ", ", "scope_columns => 'id'");
	if (layout->in_source[NOTE])
		append(&sql, ", ", "ignore_columns => '%s'", columns[NOTE].name);
	if (layout->in_source[LEVEL])
		append(&sql, ", ", "overwrite_columns => '%s'", columns[LEVEL].name);
	if (layout->current_flag)
		append(&sql, ", ", "current_column => 'is_current'");
	if (layout->deleted_flag)
		append(&sql, ", ", "deleted_column => 'is_deleted'");
	if (layout->numbers_versions)
		append(&sql, ", ", "version_column => 'version'");
	if (layout->purges)
		append(&sql, ", ", "on_delete => 'purge'");
	if (layout->partition_by)
		append(&sql, ", ", "partition_by => '%s'", layout->partition_by);
	if (layout->stores_delta_mode)
		append(&sql, ", ", "mode => 'delta'");
	if (layout->stored_ratio != NO_RATIO)
		append(&sql, ", ", "max_delete_ratio => %g", layout->stored_ratio);
	append_extra_arguments(&sql, layout->stored_extras, 0);
	if (layout->stores_feed_options)
		append_feed_options(&sql, layout, OP_COLUMN, true);
	return sql;
}

/* Half the tables have their values before their key, and in reverse. */
const char *
column_definitions(const Layout *layout, const bool *wanted, bool need_casts)
{
	const Key *key = &keys[layout->key_style];
	bool reversed = chance(50);
	const char *key_sql = NULL;
	const char *values_sql = NULL;

	for (int part = 0; part < key->column_count; part++)
		append(&key_sql, ", ", "%s %s", key->columns[part].name,
			   need_casts ? key->columns[part].castable_type : key->columns[part].type);
	for (int i = 0; i < VALUE_COLUMNS; i++)
	{
		int column = reversed ? VALUE_COLUMNS - 1 - i : i;

		if (wanted[column])
			append(&values_sql, ", ", "%s %s", columns[column].name,
				   need_casts ? columns[column].castable_type : columns[column].type);
	}
	return reversed ? text("%s, %s", values_sql, key_sql) : text("%s, %s", key_sql, values_sql);
}

void
append_extra_definitions(const char **definitions, const Layout *layout, int extras)
{
	if (extras & DATE_COLUMN)
		append(definitions, ", ", "dt %s", layout->dating->type);
	if (extras & OP_COLUMN)
		append(definitions, ", ", "op %s", layout->dialect->type);
	if (extras & ORDER_COLUMNS)
		append(definitions, ", ", "major integer, minor integer");
	if (layout->sources_have_period)
		append(definitions, ", ", "%s", period_definition(&layout->period));
}
