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
	layout->numbers_versions = chance(40);
	layout->has_surrogate = chance(70);
}

static void
choose_feed(Layout *layout)
{
	static const int delta_percents[] = {0, 0, 10, 30, 80};
	static const Spelling date_columns[] = {
		{.type = "date", .date_format = "'%Y-%m-%d'"},
		{.type = "timestamp", .date_format = "'%Y-%m-%d 13:30'"},
		{.type = "text", .date_format = "'%Y-%m-%d'"},
		{.type = "text", .date_format = "'%Y%m%d'"},
		{.type = "integer", .date_format = "%Y%m%d"},
	};

	layout->delta_percent = ONE_OF(delta_percents);
	layout->date_column = ONE_OF(date_columns);
	layout->stored_extras = chance(20) ? random_below(OWN_PERIOD) : 0;
	layout->stores_delta_mode = chance(10);
	layout->stored_ratio = chance(20) ? 0.75 : NO_RATIO;
}

Layout
random_layout(bool greenplum)
{
	static const int key_counts[] = {1, 3, 6, 12, MAX_KEYS};
	static const char *const storages[] = {"heap", "heap", "ao_row", "ao_column"};
	Layout layout = {.greenplum = greenplum};

	/* Greenplum distributes by a hash. */
	layout.key_style = random_below(greenplum ? UNHASHABLE_KEY : KEY_STYLES);
	layout.key_count = ONE_OF(key_counts);
	layout.made_by_zipper = chance(25);
	layout.period = random_period(layout.made_by_zipper);
	if (chance(25))
		layout.partition_by = chance(70) ? "month" : "year";
	if (greenplum)
		layout.storage = ONE_OF(storages);
	layout.purges = chance(12);
	choose_columns(&layout);
	choose_feed(&layout);
	return layout;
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

const char *
settings_sql(const Layout *layout, bool give_open_end, bool give_bound)
{
	const Period *period = &layout->period;
	const char *sql = text("key => '%s', start_column => '%s', end_column => '%s'",
						   keys[layout->key_style].list, period->start_column, period->end_column);

	if (give_open_end)
		append(&sql, ", ", "open_end => '%s'", period->spelling->open_end);
	if (give_bound)
		append(&sql, ", ", "end_inclusive => %s", period->end_inclusive ? "true" : "false");
	if (period->time_zone)
		append(&sql, ", ", "time_zone => '%s'", period->time_zone);
	if (layout->in_source[NOTE])
		append(&sql, ", ", "ignore_columns => '%s'", columns[NOTE].name);
	if (layout->in_source[LEVEL])
		append(&sql, ", ", "overwrite_columns => '%s'", columns[LEVEL].name);
	if (layout->current_flag)
		append(&sql, ", ", "current_column => 'is_current'");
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
