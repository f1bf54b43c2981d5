#include <stdlib.h>
#include <string.h>

#include "generate.h"
#include "lines.h"
#include "random.h"
#include "verify.h"

/* Shows the key and the tracked values; a column's name goes between the two strings. */
static const char *
show_content_sql(const Layout *layout, const char *before, const char *after)
{
	const Key *key = &keys[layout->key_style];
	const char *sql = NULL;

	for (int part = 0; part < key->column_count; part++)
		append(&sql, ", ", "%s%s%s", before, key->columns[part].name, after);
	for (int column = 0; column < TRACKED_COLUMNS; column++)
		append(&sql, ", ", "%s",
			   show_value_sql(text("%s%s%s", before, columns[column].name, after)));
	return sql;
}

static const char *
shown_content(const Layout *layout, int key, const Content *content)
{
	const char *shown = NULL;

	for (int part = 0; part < keys[layout->key_style].column_count; part++)
		append(&shown, "|", "%s",
			   content ? shown_key_part(layout->key_style, key, part, content->padded_key)
					   : "NULL");
	for (int column = 0; column < TRACKED_COLUMNS; column++)
		append(&shown, "|", "%s",
			   content ? columns[column].values[content->values[column]].shown : "NULL");
	return shown;
}

static const char *
show_jsonb_key_sql(const Layout *layout)
{
	const Key *key = &keys[layout->key_style];
	const char *sql = NULL;

	for (int part = 0; part < key->column_count; part++)
		append(&sql, ", ", "(key ->> '%s')::%s", key->columns[part].name,
			   key->columns[part].canonical_type);
	return sql;
}

const char *
history_query(const Layout *layout)
{
	const char *sql =
		text("SELECT %s, %s", show_content_sql(layout, "", ""), show_period_sql(&layout->period));

	if (layout->current_flag)
		append(&sql, ", ", "is_current");
	if (layout->numbers_versions)
		append(&sql, ", ", "version");
	for (int column = TRACKED_COLUMNS; column < VALUE_COLUMNS; column++)
		if (layout->in_history[column])
			append(&sql, ", ", "%s", columns[column].name);
	return text("%s, %s FROM history", sql, layout->has_surrogate ? "surrogate" : "0");
}

/* Extends a row's line by the allowed value that the table has, or else by any allowed one. */
static const char *
settle_value(Version *version, int column, const char *line, const char *rows)
{
	const char *extended = NULL;
	int value;
	int settled = 0;

	for (value = 0; value < columns[column].value_count; value++)
	{
		if (!(version->allowed[column] & 1u << value))
			continue;
		settled = value;
		extended = text("%s%s|", line, columns[column].values[value].shown);
		if (rest_of_line(rows, extended))
			break;
	}
	version->allowed[column] = 1u << settled;
	version->content.values[column] = settled;
	return extended;
}

static const char *
version_line(Model *model, int key, int position, const char *rows)
{
	const Layout *layout = model->layout;
	const Flag *flag = layout->current_flag;
	Version *version = &model->chains[key].versions[position];
	const char *line = text("%s|%s|%s|", shown_content(layout, key, &version->content),
							shown_start(&layout->period, version->start),
							shown_end(&layout->period, version->end));

	if (flag)
		append(&line, "", "%s|", version->end == FOREVER ? flag->yes : flag->no);
	if (layout->numbers_versions)
		append(&line, "", "%d|", position + 1);
	for (int column = TRACKED_COLUMNS; column < VALUE_COLUMNS; column++)
		if (layout->in_history[column])
			line = settle_value(version, column, line, rows);
	if (version->surrogate == 0 && layout->has_surrogate && rest_of_line(rows, line))
		version->surrogate = atol(rest_of_line(rows, line));
	return text("%s%ld", line, version->surrogate);
}

const char *
history_difference(Model *model, const char *rows)
{
	const char *expected = NULL;

	for (int key = 0; key < MAX_KEYS; key++)
		for (int position = 0; position < model->chains[key].length; position++)
			append(&expected, "\n", "%s", version_line(model, key, position, rows));
	return lines_difference(expected, rows);
}

static const char *
shown_day(const Model *model, int day)
{
	return day == NO_DAY ? "NULL" : format_day(&model->layout->period, day, "%Y%m%d");
}

static void
verify_log(PGconn *connection, const Model *model)
{
	const char *expected = NULL;

	for (const Load *load = model->loads; load < model->loads + model->load_count; load++)
		append(&expected, "\n", "%s|%s|%d|%d|%d|%d", shown_day(model, load->day),
			   load->mode == DELTA ? "delta" : "snapshot", load->inserted, load->updated,
			   load->deleted, load->unchanged);
	expect_rows(connection,
				"SELECT to_char(date, 'YYYYMMDD'), mode, inserted, updated, deleted, unchanged "
				"FROM zipper_loads WHERE history = 'history'::regclass",
				expected);
	expect_rows(connection,
				"SELECT to_char(latest_date, 'YYYYMMDD'), to_char(adopted_through, 'YYYYMMDD') "
				"FROM zipper_tables WHERE history = 'history'::regclass",
				text("%s|%s", shown_day(model, latest_day(model)),
					 shown_day(model, model->adopted_through)));
}

/* Gaps are all that even a strict check may find. */
static void
verify_check(PGconn *connection, const Model *model)
{
	bool strict = chance(70);
	const char *expected = NULL;

	for (int key = 0; strict && key < MAX_KEYS; key++)
		for (int i = 1; i < model->chains[key].length; i++)
			if (model->chains[key].versions[i - 1].end < model->chains[key].versions[i].start)
				append(&expected, "\n", "gap|%s", shown_key(model->layout->key_style, key, false));
	expect_rows(connection,
				text("SELECT problem, %s FROM zipper_check('history', strict => %s)",
					 show_jsonb_key_sql(model->layout), strict ? "true" : "false"),
				expected);
}

static void
verify_helper(PGconn *connection, const Model *model, const char *helper, int from, int to)
{
	const char *expected = NULL;

	for (int key = 0; key < MAX_KEYS; key++)
		for (int i = 0; i < model->chains[key].length; i++)
		{
			const Version *version = &model->chains[key].versions[i];

			if (version->start <= to && from < version->end)
				append(&expected, "\n", "%s", shown_content(model->layout, key, &version->content));
		}
	expect_rows(connection,
				text("SELECT %s FROM %s", show_content_sql(model->layout, "", ""), helper),
				expected);
}

static void
verify_random_helper(PGconn *connection, const Model *model)
{
	const Period *period = &model->layout->period;
	int from = random_day(model);
	int to = from + random_below(4);
	const char *first = date_literal(period, from);

	if (chance(10))
		verify_helper(connection, model, "history_current", DAYS, DAYS);
	else if (chance(20))
		verify_helper(
			connection, model,
			text("history_periods WHERE valid_from <= %s AND %s < valid_until", first, first), from,
			from);
	else if (chance(40))
		verify_helper(connection, model,
					  text("history_between(%s, %s)", first, date_literal(period, to)), from, to);
	else
		verify_helper(connection, model, text("history_as_of(%s)", first), from, from);
}

/* Lists the names in alphabetical order, as diff_query does. */
static const char *
changed_columns(const Content *old, const Content *new)
{
	const char *names = NULL;

	if (old == NULL || new == NULL)
		return "NULL";
	if (old->values[AMOUNT] != new->values[AMOUNT])
		append(&names, ",", "%s", columns[AMOUNT].name);
	if (old->padded_key != new->padded_key)
		append(&names, ",", "id");
	if (old->values[NAME] != new->values[NAME])
		append(&names, ",", "%s", columns[NAME].name);
	if (old->values[TAGS] != new->values[TAGS])
		append(&names, ",", "%s", columns[TAGS].name);
	return names;
}

static void
append_change(const char **lines, const Layout *layout, int key, const Content *old,
			  const Content *new)
{
	const char *action = old == NULL ? "insert" : new == NULL ? "delete" : "update";

	if (!same_tracked(old, new))
		append(lines, "\n", "%s|%s|%s|%s|%s", action, shown_key(layout->key_style, key, false),
			   changed_columns(old, new), shown_content(layout, key, old),
			   shown_content(layout, key, new));
}

static const char *
diff_query(const Layout *layout, const char *call)
{
	return text(
		"SELECT action, %s, (SELECT string_agg(c, ',' ORDER BY c) FROM unnest(changed_columns) c), %s, %s FROM %s",
		show_jsonb_key_sql(layout), show_content_sql(layout, "old_row ->> '", "'"),
		show_content_sql(layout, "new_row ->> '", "'"), call);
}

static void
verify_diff_dates(PGconn *connection, const Model *model)
{
	const Layout *layout = model->layout;
	int from = random_day(model);
	int to = random_day(model);
	const char *call = text("zipper_diff_dates('history', %s, %s)",
							date_literal(&layout->period, from), date_literal(&layout->period, to));
	const char *expected = NULL;

	for (int key = 0; key < MAX_KEYS; key++)
		append_change(&expected, layout, key, content_on(&model->chains[key], from),
					  content_on(&model->chains[key], to));
	expect_rows(connection, diff_query(layout, call), expected);
}

void
verify_diff(const Client *client, const Model *model, const Call *call)
{
	Target target = read_source(model, call, call->day);
	Outcome outcome = {.refusals = target.refusals};
	const char *sql =
		diff_query(model->layout, text("zipper_diff(%s)", merge_arguments(client, call)));

	for (int key = 0; key < MAX_KEYS; key++)
		if (target.mentioned[key])
			append_change(&outcome.rows, model->layout, key,
						  content_on(&model->chains[key], call->day), target.contents[key]);
	expect_reply(sql, ask(client->connection, sql), outcome);
}

void
verify_state(PGconn *connection, Model *model)
{
	const char *sql = history_query(model->layout);
	const char *difference = history_difference(model, query(connection, sql));

	if (difference != NULL)
		fail("%s;\n%s", sql, difference);
	verify_log(connection, model);
	verify_check(connection, model);
	verify_diff_dates(connection, model);
	verify_random_helper(connection, model);
}
