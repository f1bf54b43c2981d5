/* A backfill loads snapshots time by time, and deltas day by day.  Those before a refusal stay. */
#include <stddef.h>

#include "batch.h"

/* What a scope's loads of one time were */
typedef struct Loaded
{
	const Statement *snapshot; /* the one in force */
	bool has_plain_delta;
	bool had_backfill;
	bool was_thinned; /* by a merge, after a backfill */
	bool has_later_delta;
} Loaded;

static Loaded
loads_at(const Timeline *coverage, Time time)
{
	Loaded loaded = {0};
	const Statement *last = NULL;

	FOR_EACH_STATEMENT(mark, coverage)
	{
		if (mark->time != time)
			continue;
		if (mark->origin == BY_SNAPSHOT &&
			(last == NULL || !is_earlier_in_day(mark->moment, last->moment)))
		{
			loaded.was_thinned = !mark->by_backfill && loaded.had_backfill &&
								 (loaded.was_thinned || mark->deleted_keys);
			loaded.had_backfill |= mark->by_backfill;
			last = mark;
		}
		if (!is_in_force(coverage, mark))
			continue;
		if (mark->origin == BY_SNAPSHOT)
			loaded.snapshot = mark;
		loaded.has_plain_delta |= mark->origin == BY_PLAIN_DELTA;
		loaded.has_later_delta |= mark->origin > BY_SNAPSHOT;
	}
	return loaded;
}

/* At day grain, a snapshot that is read again keeps the time of day that it was loaded with. */
static Moment
moment_of_snapshot(const Batch *batch, const Statement *loaded)
{
	if (loaded == NULL || batch->layout->period.clock.grain != DAY ||
		!batch->moment.has_time_of_day)
		return batch->moment;
	if (!loaded->moment.has_time_of_day)
		return loaded->moment;
	if (batch->call->reload ? is_earlier_in_day(batch->moment, loaded->moment)
							: loaded->by_backfill)
		return loaded->moment;
	return batch->moment;
}

/* A time that is new, or the latest, is merged in full.  An older one can only gain keys. */
static void
choose_use(Batch *batch, const Model *model, int scope, Time time)
{
	Loaded loaded = loads_at(&model->coverage[scope], time);
	const Statement *snapshot = loaded.snapshot;
	Moment moment = moment_of_snapshot(batch, snapshot);
	bool is_outdone = snapshot != NULL && is_earlier_in_day(moment, snapshot->moment);
	bool is_new =
		!loaded.has_plain_delta && (snapshot == NULL || snapshot->moment.exact < moment.exact);
	bool is_latest = time == latest_time(model, scope) && !loaded.has_later_delta &&
					 (model->layout->has_scopes || default_mode(model) != MODE_NOT_GIVEN);

	batch->scope_moments[scope] = moment;
	if (!is_outdone && (is_new || is_latest || batch->call->reload))
		return;
	if (is_outdone || loaded.has_plain_delta || model->layout->purges)
		batch->scopes &= ~(1u << scope);
	else
		batch->revisited |= 1u << scope;
	batch->thinned |= (unsigned) loaded.was_thinned << scope;
}

static Outcome
load_part(Model *model, const Call *call, Time from, Time until, int gave_up_at)
{
	Moment moment = moment_of_rows(model, call, from, until);
	Batch batch;

	if (moment.exact == NO_TIME)
		return (Outcome){0};
	read_rows(&batch, model->layout, call, call->is_delta ? BY_EVENT : BY_SNAPSHOT,
			  call->is_delta ? NO_MOMENT : moment, from, until);
	for (int scope = 0; scope < MAX_SCOPES; scope++)
		if (!call->is_delta && covers(&batch, scope))
			choose_use(&batch, model, scope, from);
	reject_duplicates(&batch, model);
	return load_batch(model, &batch, gave_up_at);
}

Outcome
backfill(Model *model, const Call *call, int gave_up_at)
{
	static Model before;
	static Model beyond;
	const Clock *clock = &model->layout->period.clock;
	Time from = lower_bound(clock, call->from);
	Time until = upper_bound(clock, call->to);
	Outcome outcome = {0};

	before = *model;
	for (int slot = 0; slot < SLOTS; slot++)
	{
		Time start = slot_time(clock, slot);
		Time end = call->is_delta ? start_of_day(start) + DAY : start + clock->grain;
		const char *refusals;

		if (start < from || start >= until || start < model->adopted_through ||
			start < model->pruned_before)
			continue;
		refusals = load_part(outcome.refusals ? &beyond : model, call, start,
							 end < until ? end : until, gave_up_at)
					   .refusals;
		if (refusals != NULL && outcome.refusals != NULL)
			refuse(&outcome.later_refusals, refusals);
		else if (refusals != NULL)
		{
			outcome.refusals = refusals;
			beyond = *model;
		}
		from = end;
	}

	/* A later day may outdo a delete that is already there, which then purges nothing. */
	purge_deleted_keys(model, &before);

	/* How it groups its commits decides which rows the changed versions come from. */
	for (int key = 0; key < MAX_KEYS; key++)
		free_changed_versions(&model->chains[key], &before.chains[key], outcome.refusals == NULL);
	outcome.rows = "";
	return outcome;
}
