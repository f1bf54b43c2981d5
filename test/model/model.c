#include <stddef.h>

#include "model.h"
#include "text.h"

#define NULL_IN_KEY "23502"
#define DUPLICATE_KEY "21000"
#define BAD_DATA "22000"
#define FUTURE_DATE "22008"
#define WRONG_STATE "55000"

static void
refuse(const char **refusals, const char *sqlstate)
{
	append(refusals, " or ", "%s", sqlstate);
}

static bool
was_loaded_as(const Model *model, int day, Mode mode)
{
	for (int i = 0; i < model->load_count; i++)
		if (model->loads[i].day == day && model->loads[i].mode == mode)
			return true;
	return false;
}

static bool
is_loaded(const Model *model, int day)
{
	return day == model->adopted_through || was_loaded_as(model, day, SNAPSHOT) ||
		   was_loaded_as(model, day, DELTA);
}

static int
previous_loaded_day(const Model *model, int day)
{
	for (day = day < DAYS ? day - 1 : DAYS; day >= 0; day--)
		if (is_loaded(model, day))
			return day;
	return NO_DAY;
}

int
next_loaded_day(const Model *model, int day)
{
	while (++day < DAYS)
		if (is_loaded(model, day))
			return day;
	return FOREVER;
}

int
latest_day(const Model *model)
{
	return previous_loaded_day(model, DAYS);
}

/* After a delta there is none, unless the table stores one. */
Mode
default_mode(const Model *model)
{
	int latest = latest_day(model);

	if (model->layout->stores_delta_mode)
		return DELTA;
	for (int i = model->load_count - 1; i >= 0; i--)
		if (model->loads[i].day == latest)
			return model->loads[i].mode == DELTA ? MODE_NOT_GIVEN : SNAPSHOT;
	return SNAPSHOT;
}

bool
is_empty(const Model *model)
{
	for (int key = 0; key < MAX_KEYS; key++)
		if (model->chains[key].length > 0)
			return false;
	return true;
}

static bool
counts_on(const Call *call, const Row *row, int day)
{
	if ((call->extras & DATE_COLUMN) && row->day != day)
		return false;
	return !(call->extras & OWN_PERIOD) ||
		   (row->valid_from <= day && (row->valid_until == NO_DAY || day < row->valid_until));
}

static const Content *
content_of(const Row *row)
{
	return row->operation == DELETE ? NULL : &row->content;
}

static void
read_key(Target *target, const Call *call, int day, int key)
{
	const Row *greatest = NULL;
	bool in_doubt = false;

	for (const Row *row = call->rows; row < call->rows + call->row_count; row++)
	{
		if (row->key != key || !counts_on(call, row, day))
			continue;
		if (greatest != NULL && !(call->extras & ORDER_COLUMNS))
			in_doubt = true;
		else if (greatest == NULL || row->rank > greatest->rank)
		{
			greatest = row;
			in_doubt = false;
		}
		else if (row->rank == greatest->rank)
			in_doubt |= !same_tracked(content_of(row), content_of(greatest));
	}
	if (in_doubt)
		refuse(&target->refusals, DUPLICATE_KEY);
	target->mentioned[key] = greatest != NULL || target->mode == SNAPSHOT;
	target->contents[key] = greatest ? content_of(greatest) : NULL;
}

Target
read_source(const Model *model, const Call *call, int day)
{
	Target target = {.mode = call->extras & OP_COLUMN ? DELTA : call->mode};

	if (target.mode == MODE_NOT_GIVEN)
		target.mode = default_mode(model);
	if (target.mode == MODE_NOT_GIVEN)
		refuse(&target.refusals, WRONG_STATE);

	for (const Row *row = call->rows; row < call->rows + call->row_count; row++)
	{
		if (row->key == NULL_KEY && counts_on(call, row, day))
			refuse(&target.refusals, NULL_IN_KEY);
		if (row->operation == BAD_OPERATION && counts_on(call, row, day))
			refuse(&target.refusals, BAD_DATA);
	}
	for (int key = 0; key < MAX_KEYS; key++)
		read_key(&target, call, day, key);
	return target;
}

static Load
count_changes(const Model *model, const Target *target, int day)
{
	Load load = {.day = day, .mode = target->mode};

	for (int key = 0; key < MAX_KEYS; key++)
	{
		const Content *old = content_on(&model->chains[key], day);
		const Content *new = target->contents[key];

		if (!target->mentioned[key])
			continue;
		load.inserted += !old && new;
		load.deleted += old && !new;
		load.updated += old && new && !same_tracked(old, new);
		load.unchanged += old && same_tracked(old, new);
	}
	return load;
}

static int
keys_on(const Model *model, int day)
{
	int count = 0;

	for (int key = 0; key < MAX_KEYS; key++)
		count += content_on(&model->chains[key], day) != NULL;
	return count;
}

/* The day before shows the previous load's keys; where it has none, the day's own must do. */
static bool
is_mass_delete(const Model *model, const Call *call, const Target *target, const Load *load)
{
	int yardstick = keys_on(model, load->day - 1) > 0 ? load->day - 1 : load->day;
	double ratio = call->max_delete_ratio;
	int held = keys_on(model, yardstick);
	int lacking = 0;

	if (load->mode != SNAPSHOT || load->deleted == 0)
		return false;
	for (int key = 0; key < MAX_KEYS; key++)
		lacking += content_on(&model->chains[key], yardstick) && !target->contents[key];

	if (ratio == NO_RATIO)
		ratio = model->layout->stored_ratio;
	if (ratio == NO_RATIO && held < 10 && load->inserted + load->updated + load->unchanged > 0)
		return false;
	return lacking > (ratio == NO_RATIO ? 0.5 : ratio) * held;
}

static bool
past_can_be_known(const Model *model, const Load *load)
{
	return load->mode == SNAPSHOT && !model->layout->purges &&
		   load->day >= model->adopted_through &&
		   was_loaded_as(model, next_loaded_day(model, load->day), SNAPSHOT);
}

static Outcome
merge(Model *model, const Call *call, int day, bool allow_past)
{
	Target target = read_source(model, call, day);
	Load load = count_changes(model, &target, day);
	int until = next_loaded_day(model, day);

	if (day == FAR_FUTURE)
		refuse(&target.refusals, FUTURE_DATE);
	if (until != FOREVER && !(allow_past && past_can_be_known(model, &load)))
		refuse(&target.refusals, WRONG_STATE);
	if (is_mass_delete(model, call, &target, &load))
		refuse(&target.refusals, BAD_DATA);
	if (target.refusals)
		return (Outcome){.refusals = target.refusals};

	for (int key = 0; key < MAX_KEYS; key++)
	{
		if (!target.mentioned[key])
			continue;
		if (model->layout->purges && target.contents[key] == NULL)
			model->chains[key].length = 0;
		else
			paint(&model->chains[key], day, until, target.contents[key]);
	}
	model->loads[model->load_count++] = load;
	return (Outcome){
		.rows = text("%d|%d|%d|%d", load.inserted, load.updated, load.deleted, load.unchanged)};
}

static bool
backfill_takes(const Model *model, const Call *call, int day)
{
	if (day < call->from_day || (call->to_day != NO_DAY && day > call->to_day) ||
		day <= model->adopted_through)
		return false;
	if (is_loaded(model, day) && day != latest_day(model) && !call->reload)
		return false;
	for (int i = 0; i < call->row_count; i++)
		if (call->rows[i].day == day)
			return true;
	return false;
}

/* The days before one that is refused stay merged. */
static Outcome
backfill(Model *model, const Call *call)
{
	Outcome outcome = {0};

	for (int day = 0; day < DAYS && outcome.refusals == NULL; day++)
		if (backfill_takes(model, call, day))
			outcome = merge(model, call, day, true);
	outcome.rows = "";
	return outcome;
}

static bool
rollback_needs_force(const Model *model, int kept)
{
	bool undoes_first_load =
		previous_loaded_day(model, kept + 1) == NO_DAY && latest_day(model) != NO_DAY;

	return undoes_first_load || kept < model->adopted_through;
}

static Outcome
roll_back(Model *model, const Call *call)
{
	int kept = call->day;
	int removed = 0;
	int reopened = 0;
	int loads_kept = 0;

	if (rollback_needs_force(model, kept) && !call->force)
		return (Outcome){.refusals = WRONG_STATE};

	for (Chain *chain = model->chains; chain < model->chains + MAX_KEYS; chain++)
	{
		Version *last;

		for (; chain->length > 0 && chain->versions[chain->length - 1].start > kept; removed++)
			chain->length--;
		if (content_on(chain, kept) == NULL)
			continue;
		last = &chain->versions[chain->length - 1];
		reopened += last->end != FOREVER;
		last->end = FOREVER;
	}

	for (int i = 0; i < model->load_count; i++)
		if (model->loads[i].day <= kept)
			model->loads[loads_kept++] = model->loads[i];
	model->load_count = loads_kept;
	if (kept < model->adopted_through)
		model->adopted_through = is_empty(model) ? NO_DAY : kept;
	return (Outcome){.rows = text("%d|%d", removed, reopened)};
}

Outcome
apply_call(Model *model, const Call *call)
{
	if (call->kind == ROLLBACK_CALL)
		return roll_back(model, call);
	if (call->kind == BACKFILL_CALL)
		return backfill(model, call);
	return merge(model, call, call->day, call->allow_past);
}

/* Forgets the loads, as unregistering does, and dates the history by its rows. */
void
adopt_rows(Model *model)
{
	model->load_count = 0;
	model->adopted_through = NO_DAY;
	for (const Chain *chain = model->chains; chain < model->chains + MAX_KEYS; chain++)
		for (int i = 0; i < chain->length; i++)
		{
			const Version *version = &chain->versions[i];
			int changed = version->end == FOREVER ? version->start : version->end;

			if (changed > model->adopted_through)
				model->adopted_through = changed;
		}
}
