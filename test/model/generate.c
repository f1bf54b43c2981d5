#include <stddef.h>

#include "generate.h"
#include "random.h"

/* Leaves room for late days before the first load. */
#define FIRST_DAY 12
#define TOP_RANK (RANK_BASE * RANK_BASE - 1)

static int
within_calendar(int day)
{
	return day < 2 ? 2 : day > DAYS - 2 ? DAYS - 2 : day;
}

static int
day_near_latest(const Model *model, int offset)
{
	int latest = latest_day(model);

	return within_calendar((latest == NO_DAY ? FIRST_DAY : latest) + offset);
}

int
random_day(const Model *model)
{
	return day_near_latest(model, 1 - random_below(chance(70) ? 7 : 25));
}

static void
change_tracked_value(Content *content, const Layout *layout)
{
	int column = random_below(TRACKED_COLUMNS);
	int count = columns[column].value_count;

	/* The same bytes in another column differ only in where the NULLs are. */
	if (content->values[NAME] == SHARED_VALUE && chance(70))
		*content = (Content){.values[TAGS] = SHARED_VALUE};
	else if (content->values[NAME] != SHARED_VALUE && chance(15))
		*content = (Content){.values[NAME] = SHARED_VALUE};
	else if (layout->key_style == NUMERIC_KEY && chance(20))
		content->padded_key = !content->padded_key;
	else
		content->values[column] = (content->values[column] + 1 + random_below(count - 1)) % count;
}

/* Copying a neighbouring day is what makes versions rejoin.  Returns whether the key is present. */
static bool
draw_content(Content *content, const Model *model, int key, int day, int change_percent)
{
	const Chain *chain = &model->chains[key];
	const Content *current = content_on(chain, day);
	const Content *copied = current;
	bool fresh = false;

	if (chance(change_percent) || is_empty(model))
	{
		int next = next_loaded_day(model, day);
		int kind = random_below(11);

		if (kind <= 1)
			copied = NULL;
		else if (kind <= 3)
			copied = content_on(chain, day - 1);
		else if (kind <= 5 && next != FOREVER)
			copied = content_on(chain, next);
		else
			fresh = true;
	}

	/* A feed's delete often carries the values that it deletes. */
	*content = copied ? *copied : current ? *current : (Content){0};
	if (fresh)
		change_tracked_value(content, model->layout);
	for (int column = TRACKED_COLUMNS; column < VALUE_COLUMNS; column++)
		if (chance(30))
			content->values[column] = random_below(columns[column].value_count);
	return copied != NULL || fresh;
}

static void
set_operation(Row *row, Operation operation)
{
	static const char *const upserts[] = {"'I'", "'u'", "'C'", "'r'", "'Insert'", "'UPDATE'"};
	static const char *const deletes[] = {"'D'", "'d'", "'Delete'"};
	static const char *const mistakes[] = {"'x'", "''", "NULL"};

	row->operation = operation;
	row->operation_sql = operation == UPSERT   ? ONE_OF(upserts)
						 : operation == DELETE ? ONE_OF(deletes)
											   : ONE_OF(mistakes);
}

/* Puts the row at a random place, so that the order of a source says nothing. */
static void
add_row(Call *call, Row row)
{
	int place;

	if (call->row_count == MAX_ROWS)
		return;
	place = random_below(call->row_count + 1);
	call->rows[call->row_count++] = call->rows[place];
	call->rows[place] = row;
}

/* Adds rows for the same key that the call's options should pass over. */
static void
add_decoys(Call *call, const Layout *layout, const Row *row)
{
	Row other = *row;
	Row decoy;

	change_tracked_value(&other.content, layout);
	if (call->extras & OP_COLUMN)
		set_operation(&other, chance(50) ? UPSERT : DELETE);

	if ((call->extras & ORDER_COLUMNS) && chance(10))
		add_row(call, *row);
	while ((call->extras & ORDER_COLUMNS) && row->rank > 0 && chance(30))
	{
		decoy = chance(50) ? other : *row;
		decoy.rank = random_below(row->rank);
		add_row(call, decoy);
	}
	if ((call->extras & DATE_COLUMN) && call->kind == MERGE_CALL && chance(40))
	{
		decoy = other;
		decoy.day = chance(10) ? NO_DAY : chance(50) ? row->day - 1 : row->day + 1;
		add_row(call, decoy);
	}
	if ((call->extras & OWN_PERIOD) && chance(40))
	{
		bool expired = chance(50);

		decoy = other;
		decoy.valid_from = expired ? NO_DAY : row->day + 1;
		decoy.valid_until = expired ? row->day : NO_DAY;
		add_row(call, decoy);
	}
}

/* Most of these get a call refused; the model says which. */
static void
add_faulty_row(Call *call, const Layout *layout)
{
	Row row = call->rows[random_below(call->row_count)];
	int fault = random_below(4);

	if (fault == 0)
		row.key = NULL_KEY;
	else if (fault == 1 && (call->extras & OP_COLUMN))
		set_operation(&row, BAD_OPERATION);
	else if (fault == 2)
	{
		change_tracked_value(&row.content, layout);
		set_operation(&row, UPSERT);
	}
	add_row(call, row);
}

static void
add_day(Call *call, const Model *model, int day, bool is_delta)
{
	static const int change_percents[] = {0, 15, 30, 30, 60, 100};
	int change_percent = ONE_OF(change_percents);
	int omit_percent = is_delta ? 50 : chance(8) ? 50 + random_below(70) : 0;

	for (int key = 0; key < model->layout->key_count; key++)
	{
		Row row = {.key = key, .day = day};
		bool present = draw_content(&row.content, model, key, day, change_percent);

		if (chance(omit_percent) || (!present && !(call->extras & OP_COLUMN)))
			continue;
		set_operation(&row, present ? UPSERT : DELETE);
		row.rank = random_below(TOP_RANK + 1);
		row.valid_from = chance(50) ? NO_DAY : day - random_below(2);
		row.valid_until = chance(30) ? NO_DAY : chance(50) ? FOREVER : day + 1;
		add_row(call, row);
		add_decoys(call, model->layout, &row);
	}
}

/* Returns whether the rows should be a delta. */
static bool
draw_options(Call *call, const Model *model)
{
	static const double ratios[] = {NO_RATIO, NO_RATIO, NO_RATIO, 1, 1, 1, 0.5, 0.25, 0};
	Mode mode = chance(model->layout->delta_percent) ? DELTA : SNAPSHOT;
	bool mode_is_implied;

	call->extras |= chance(call->kind == BACKFILL_CALL ? 100 : 15) ? DATE_COLUMN : 0;
	call->extras |= mode == DELTA && chance(60) ? OP_COLUMN : 0;
	call->extras |= chance(mode == DELTA ? 50 : 10) ? ORDER_COLUMNS : 0;
	call->extras |= chance(6) ? OWN_PERIOD : 0;
	call->max_delete_ratio = ONE_OF(ratios);

	mode_is_implied = (call->extras & OP_COLUMN) || mode == default_mode(model);
	if (chance(mode_is_implied ? 30 : 93) || call->kind == BACKFILL_CALL)
		call->mode = mode;
	return mode == DELTA;
}

static void
generate_merge(Call *call, const Model *model)
{
	bool is_delta = draw_options(call, model);
	int kind = random_below(100);

	if (kind < 1)
		call->day = FAR_FUTURE;
	else if (kind < 18)
		call->day = day_near_latest(model, 0);
	else if (kind < (is_delta ? 24 : 64))
		call->day = within_calendar(random_day(model) - 2);
	else
		call->day = day_near_latest(model, 1 + random_below(3));
	call->allow_past = chance(call->day < latest_day(model) ? 92 : 20);
	add_day(call, model, call->day, is_delta);
}

static void
generate_backfill(Call *call, const Model *model)
{
	bool is_delta = draw_options(call, model);
	int first = day_near_latest(model, 1 - random_below(is_delta ? 3 : 6));

	for (int day = first; day < first + MAX_BACKFILL_DAYS; day++)
		if (day == within_calendar(day) && chance(70))
			add_day(call, model, day, is_delta);
	call->from_day = chance(20) ? first + 1 : NO_DAY;
	call->to_day = chance(20) ? first + MAX_BACKFILL_DAYS - 2 : NO_DAY;
	call->allow_past = call->reload = chance(25);
}

void
generate_call(Call *call, const Model *model, bool may_backfill)
{
	bool just_adopted = model->adopted_through != NO_DAY && model->load_count == 0;

	*call = (Call){.kind = MERGE_CALL};
	if (chance(just_adopted ? 25 : 7))
		call->kind = ROLLBACK_CALL;
	else if (may_backfill && chance(8))
		call->kind = BACKFILL_CALL;

	if (call->kind == ROLLBACK_CALL)
	{
		call->day = random_day(model);
		call->force = chance(model->adopted_through == NO_DAY ? 30 : 70);
	}
	else if (call->kind == BACKFILL_CALL)
		generate_backfill(call, model);
	else
		generate_merge(call, model);

	if (call->row_count > 0 && chance(7))
		add_faulty_row(call, model->layout);
}
