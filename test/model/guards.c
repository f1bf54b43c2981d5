#include <stddef.h>

#include "guards.h"

static bool
is_later(const Statement *mark, const Statement *load)
{
	return mark->time > load->time ||
		   (mark->time == load->time && is_earlier_in_day(load->moment, mark->moment));
}

/*
 * zipper does not know which keys a plain delta spoke of, so nothing can be put before one.
 * A snapshot can, if a later snapshot ends its reach by the time of that delta.
 */
static bool
precedes_plain_delta(const Timeline *coverage, const Statement *load)
{
	Time reach = FOREVER;

	FOR_EACH_STATEMENT(mark, coverage)
		if (load->origin == BY_SNAPSHOT && mark->origin == BY_SNAPSHOT && mark->time > load->time &&
			mark->time < reach)
			reach = mark->time;
	FOR_EACH_STATEMENT(mark, coverage)
		if (mark->origin == BY_PLAIN_DELTA && is_later(mark, load) && mark->time < reach &&
			is_in_force(coverage, mark))
			return true;
	return false;
}

/* Within one time, only a later snapshot is sure to make a load late. */
static bool
is_late(const Timeline *coverage, const Statement *load, bool zipper_refused)
{
	FOR_EACH_STATEMENT(mark, coverage)
		if (is_later(mark, load) && (zipper_refused || mark->time > load->time ||
									 (mark->origin == BY_SNAPSHOT && is_in_force(coverage, mark))))
			return true;
	return false;
}

/* Whatever the call allows, what follows such a statement could not be worked out. */
static bool
is_out_of_reach(const Model *model, int scope, const Statement *statement)
{
	return statement->time < model->adopted_through || statement->time < model->pruned_before ||
		   precedes_plain_delta(&model->coverage[scope], statement);
}

/* Of the pruned past, zipper keeps only some ordered events. */
static bool
is_known_repeat(const Model *model, const Timeline *timeline, const Statement *statement,
				bool zipper_refused)
{
	if (statement->time < model->pruned_before && (statement->rank == 0 || zipper_refused))
		return false;
	return is_repeat(timeline, statement);
}

static void
guard_rows(const char **refusals, const Model *model, const Batch *batch, bool zipper_refused)
{
	FOR_EACH_ENTRY(entry, batch)
	{
		const Timeline *timeline;

		if (entry->rejected || entry->is_moot)
			continue;
		timeline = &model->timelines[entry->key];
		if (is_out_of_reach(model, scope_of(model->layout, entry->key), &entry->statement) &&
			!is_known_repeat(model, timeline, &entry->statement, zipper_refused) &&
			(zipper_refused ||
			 !(timeline->voids_stale_rows && is_stale(timeline, &entry->statement))))
			refuse(refusals, WRONG_STATE);
	}
}

void
guard_times(const char **refusals, const Model *model, const Batch *batch, bool zipper_refused)
{
	const Call *call = batch->call;
	bool allow_past = call->allow_past || call->kind != MERGE_CALL;
	Statement load = {.origin = batch->origin, .moment = batch->moment};

	if (call->moment.exact == FAR_FUTURE)
		refuse(refusals, FUTURE_DATE);
	if (batch->moment.exact == NO_TIME)
	{
		guard_rows(refusals, model, batch, zipper_refused);
		if (call->kind != MERGE_CALL)
			return;
		load.moment.exact = upper_bound(&model->layout->period.clock, call->moment) - 1;
	}
	load.time = cut(&model->layout->period.clock, load.moment.exact);
	for (int scope = 0; scope < MAX_SCOPES; scope++)
	{
		if (batch->moment.exact != NO_TIME)
			load.moment = batch->scope_moments[scope];
		if (covers(batch, scope) && (zipper_refused || !is_revisited(batch, scope)) &&
			(is_out_of_reach(model, scope, &load) ||
			 (!allow_past && is_late(&model->coverage[scope], &load, zipper_refused)) ||
			 (model->layout->purges && load.time < latest_time(model, scope))))
			refuse(refusals, WRONG_STATE);
	}
}

void
guard_order(const char **refusals, const Model *before, const Model *after, const Batch *batch)
{
	if (before->layout->applies_stale_rows || batch->call->ignores_stale_rows)
		return;
	for (int key = 0; key < MAX_KEYS; key++)
		FOR_EACH_STATEMENT(statement, &after->timelines[key])
			if (is_stale(&after->timelines[key], statement) &&
				(statement->serial >= before->next_serial ||
				 !is_stale(&before->timelines[key], statement)))
				refuse(refusals, BAD_DATA);
}

/* How many of the keys that one model has at one time another lacks at another */
static int
keys_lacking(const Model *before, Time then, const Model *after, Time now, int scope)
{
	int count = 0;

	for (int key = 0; key < MAX_KEYS; key++)
		count += in_scope(before, key, scope) && content_at(&before->chains[key], then) &&
				 !content_at(&after->chains[key], now);
	return count;
}

/* A key is rejected with its greatest row, whatever lesser ones it has. */
static bool
has_rows(const Batch *batch, int scope, bool counts_rejected)
{
	FOR_EACH_ENTRY(entry, batch)
		if ((counts_rejected || !greatest_entry(batch, entry->key)->rejected) &&
			scope_of(batch->layout, entry->key) == scope)
			return true;
	return false;
}

static bool
was_loaded(const Timeline *coverage, Time time)
{
	FOR_EACH_STATEMENT(mark, coverage)
		if (mark->time == time && mark->origin != BY_EVENT)
			return true;
	return false;
}

/* Leaves out the keys that are skipped, or kept by a later event of the same time. */
static int
keys_spoken_of(const Model *before, const Model *after, const Batch *batch, int scope, Time time)
{
	int count = 0;

	for (int key = 0; key < MAX_KEYS; key++)
	{
		const Entry *entry = greatest_entry(batch, key);

		count += in_scope(before, key, scope) && content_at(&before->chains[key], time) &&
				 (entry ? !entry->rejected : !content_at(&after->chains[key], time));
	}
	return count;
}

/* A rerun is measured by the keys of the time before, if that has any. */
static bool
is_mass_delete(const Model *before, const Model *after, const Batch *batch, int scope)
{
	const Layout *layout = before->layout;
	Time time = cut(&layout->period.clock, batch->moment.exact);
	bool is_rerun =
		was_loaded(&before->coverage[scope], time) && keys_at(before, scope, time - 1) > 0;
	Time yardstick = is_rerun ? time - 1 : time;
	int held = is_rerun ? keys_at(before, scope, yardstick)
						: keys_spoken_of(before, after, batch, scope, time);
	int deleted = keys_lacking(before, time, after, time, scope);
	int lacking = keys_lacking(before, yardstick, after, time, scope);
	double ratio = batch->call->max_delete_ratio == NO_RATIO ? layout->stored_ratio
															 : batch->call->max_delete_ratio;

	if (deleted == 0)
		return false;
	if (batch->origin != BY_SNAPSHOT)
		return ratio != NO_RATIO && ratio < 1 &&
			   deleted > ratio * keys_at(before, scope, FAR_FUTURE);
	/* Rejected rows make a snapshot less than empty only if some key stays. */
	if (ratio == NO_RATIO && held < 10 && has_rows(batch, scope, lacking < held))
		return false;
	return lacking > (ratio == NO_RATIO ? 0.5 : ratio) * held;
}

void
guard_deletes(const char **refusals, const Model *before, const Model *after, const Batch *batch)
{
	for (int scope = 0; scope < MAX_SCOPES; scope++)
		if (batch->moment.exact != NO_TIME && covers(batch, scope) &&
			is_mass_delete(before, after, batch, scope))
			refuse(refusals, BAD_DATA);
}

static bool
has_event_at(const Timeline *timeline, Time time)
{
	FOR_EACH_STATEMENT(statement, timeline)
		if (statement->time == time && statement->origin == BY_EVENT)
			return true;
	return false;
}

/* No source could bring one back.  A merge may still rerun a plain date. */
void
guard_adopted_versions(const char **refusals, const Model *before, const Model *after,
					   const Batch *batch)
{
	Time time = before->adopted_through;

	if (time == NO_TIME || batch->call->allow_past || batch->call->reload ||
		(batch->call->kind == MERGE_CALL && time == start_of_day(time)))
		return;
	for (int key = 0; key < MAX_KEYS; key++)
		FOR_EACH_VERSION(version, &before->chains[key])
			if (version->start == time && !has_event_at(&before->timelines[key], time) &&
				!same_tracked(content_at(&before->chains[key], time),
							  content_at(&after->chains[key], time)))
				refuse(refusals, WRONG_STATE);
}

/* The ledger shows that an event deletes, but not whether an unremembered row undid that. */
static bool
is_known_delete(const Model *model, int key, const Statement *statement)
{
	FOR_EACH_STATEMENT(other, &model->timelines[key])
		if (other->time == statement->time && other->origin == BY_DECREE)
			return false;
	FOR_EACH_STATEMENT(mark, &model->coverage[scope_of(model->layout, key)])
		if (mark->time == statement->time &&
			(mark->origin == BY_PLAIN_DELTA || mark->origin == BY_DECREE))
			return false;
	return statement->origin == BY_EVENT && statement->sent.absent;
}

/* Whether a state has a value from an old statement, which the history did not show */
static bool
uncovers(const Model *model, int key, const State *state, const States *before)
{
	const Statement *shown_last = state_at(before, state->time).last;

	/* The key's spelling and the overwritten column are the last statement's, whatever it keeps. */
	if (state->present && state->last->serial < model->next_serial &&
		(shown_last == NULL || shown_last->serial != state->last->serial))
		return true;
	for (int column = 0; column < TRACKED_COLUMNS; column++)
	{
		const Statement *setter = state->setters[column];
		const Statement *shown;

		if (setter == NULL || setter->serial >= model->next_serial ||
			is_known_delete(model, key, setter))
			continue;
		shown = state_at(before, setter->time).setters[column];
		if (shown == NULL || shown->serial != setter->serial)
			return true;
	}
	return false;
}

static bool
has_partial_update(const Timeline *timeline, Time time)
{
	FOR_EACH_STATEMENT(statement, timeline)
		if (statement->time == time && statement->sent.as_before != 0)
			return true;
	return false;
}

/* Whether a delete no longer counts that had purged the key, or hidden values that are needed */
static bool
withdraws_delete(const Model *model, int key, const Timeline *after)
{
	const Timeline *before = &model->timelines[key];

	FOR_EACH_STATEMENT(old, before)
		if (old->origin == BY_EVENT && old->sent.absent && is_in_force(before, old) &&
			(model->layout->purges || has_partial_update(before, old->time) ||
			 (!is_known_delete(model, key, old) && has_partial_update(after, old->time))))
			FOR_EACH_STATEMENT(same, after)
				if (same->serial == old->serial && !is_in_force(after, same))
					return true;
	return false;
}

/* Whether something new passes a snapshot that skipped the key, on its way to a plain delta */
static bool
passes_skip(const Model *before, const Timeline *after, int key)
{
	const Timeline *coverage = &before->coverage[scope_of(before->layout, key)];
	bool has_news = false;

	FOR_EACH_STATEMENT(statement, after)
	{
		FOR_EACH_STATEMENT(mark, coverage)
			if (has_news && statement->silent && mark->origin == BY_PLAIN_DELTA &&
				mark->time >= statement->time && is_in_force(coverage, mark))
				return true;
		has_news |= statement->news_serial >= before->next_serial;
	}
	return false;
}

/* Whether a partial update comes to build on a plain delta, which may have spoken of its key */
static bool
builds_on_hidden_delta(const Model *before, const Timeline *after, int key)
{
	const Timeline *coverage = &before->coverage[scope_of(before->layout, key)];
	const Timeline *timeline = &before->timelines[key];

	FOR_EACH_STATEMENT(old, timeline)
		FOR_EACH_STATEMENT(same, after)
		{
			if (same->serial != old->serial || old->origin != BY_EVENT ||
				!is_in_force(timeline, old) || is_in_force(after, same))
				continue;
			FOR_EACH_STATEMENT(mark, coverage)
				if (mark->time == old->time && mark->origin == BY_PLAIN_DELTA &&
					is_in_force(coverage, mark) && has_partial_update(after, old->time))
					return true;
		}
	return false;
}

/* Whether an unordered event outlasts a later plain delta, which may have spoken of its key */
static bool
outlasts_delta(const Model *before, const Model *after, int key)
{
	const Timeline *old = &before->coverage[scope_of(before->layout, key)];
	const Timeline *new = &after->coverage[scope_of(before->layout, key)];
	const Timeline *timeline = &after->timelines[key];

	FOR_EACH_STATEMENT(delta, old)
		FOR_EACH_STATEMENT(same, new)
		{
			if (same->serial != delta->serial || delta->origin != BY_PLAIN_DELTA ||
				delta->moment.has_time_of_day || !is_in_force(old, delta) || is_in_force(new, same))
				continue;
			FOR_EACH_STATEMENT(event, timeline)
				if (event->origin == BY_EVENT && event->time == delta->time && event->rank == 0 &&
					event->serial < delta->serial && !event->sent.absent &&
					is_in_force(timeline, event))
					return true;
		}
	return false;
}

bool
needs_unstored_values(const Model *before, const Model *after)
{
	for (int key = 0; key < before->layout->key_count; key++)
	{
		States old;
		States new;

		if (withdraws_delete(before, key, &after->timelines[key]) ||
			passes_skip(before, &after->timelines[key], key) ||
			outlasts_delta(before, after, key) ||
			builds_on_hidden_delta(before, &after->timelines[key], key))
			return true;
		FOR_EACH_STATEMENT(statement, &after->timelines[key])
			if (statement->time == before->pruned_before && statement->claim.as_before != 0)
				return true;
		fold(&before->timelines[key], &old);
		fold(&after->timelines[key], &new);
		for (int i = 0; i < new.length; i++)
			if (uncovers(before, key, &new.states[i], &old))
				return true;
	}
	return false;
}
