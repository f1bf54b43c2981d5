#include <stddef.h>

#include "batch.h"

static bool
is_in_own_period(const Row *row, Time time)
{
	return row->valid_from <= time && (row->valid_until == NO_TIME || time < row->valid_until);
}

static Claim
claim_of(const Layout *layout, const Row *row, Origin origin)
{
	Claim claim = {.absent = row->operation == DELETE, .content = row->content};

	if (!layout->in_source[LEVEL])
		claim.content.values[LEVEL] = 0;
	if (origin <= BY_SNAPSHOT || claim.absent)
		return claim;
	for (int column = 0; column < TRACKED_COLUMNS; column++)
		if (row->content.values[column] == 0)
			claim.as_before |= layout->keep_if_null & 1u << column;
	if (row->has_placeholder)
	{
		claim.as_before |= 1u << NAME;
		claim.content.values[NAME] = 0;
	}
	return claim;
}

static bool
skips_bad_keys(const Batch *batch)
{
	return batch->layout->skips_bad_keys && batch->call->kind != CORRECT_CALL;
}

static void
reject(Batch *batch, Entry *entry, const char *sqlstate)
{
	entry->rejected = true;
	if (!skips_bad_keys(batch))
		refuse(&batch->refusals, sqlstate);
}

static void
read_row(Batch *batch, const Layout *layout, const Row *row)
{
	Statement statement = {.origin = batch->origin, .irreplaceable = batch->call->consume};
	Entry *entry;

	statement.moment = batch->moment.exact == NO_TIME ? row->moment : batch->moment;
	statement.time = cut(&layout->period.clock, statement.moment.exact);
	statement.rank = batch->call->extras & ORDER_COLUMNS ? row->rank : 0;
	statement.sent = claim_of(layout, row, batch->origin);
	if (!is_in_own_period(row, statement.time))
		return;

	entry = &batch->entries[batch->length++];
	*entry = (Entry){.key = row->key, .row = row, .statement = statement};
	batch->scopes |= 1u << scope_of(layout, row->key);
	if (row->key == NULL_KEY)
		reject(batch, entry, NULL_VALUE);
	if (row->operation == BAD_OPERATION)
		refuse(&batch->refusals, BAD_DATA);
}

static bool
outdoes(const Statement *later, const Statement *statement)
{
	return later->time == statement->time && later->sent.as_before == 0 &&
		   compare_events(statement, later) < 0;
}

/* Whether a row of the batch corrects the statement, or makes it void */
static bool
is_undone_by(const Batch *batch, int key, const Statement *statement, bool voids_stale_rows)
{
	FOR_EACH_ENTRY(entry, batch)
	{
		const Statement *row = &entry->statement;

		if (entry->key != key || row->origin != BY_EVENT)
			continue;
		if (events_tie(row, statement) && !same_claim(&row->sent, &statement->sent))
			return true;
		if (voids_stale_rows && row->time < statement->time && 0 < statement->rank &&
			statement->rank < row->rank)
			return true;
	}
	return false;
}

/* An event adds nothing if it is a repeat, or void. */
static bool
is_idle(const Timeline *timeline, const Statement *statement)
{
	return statement->origin == BY_EVENT &&
		   (is_repeat(timeline, statement) ||
			(timeline->voids_stale_rows && is_stale(timeline, statement)));
}

/* A plain delta without a time of day comes after the unordered rows of earlier calls. */
static bool
adds_to(const Statement *statement, const Statement *old)
{
	return statement->origin == BY_PLAIN_DELTA && !statement->moment.has_time_of_day &&
		   old->rank == 0;
}

static bool
precedes_snapshot(const Batch *batch, const Timeline *timeline, const Statement *statement)
{
	FOR_EACH_STATEMENT(old, timeline)
		if (batch->origin > BY_SNAPSHOT && old->origin == BY_SNAPSHOT &&
			old->time == statement->time && is_in_force(timeline, old) &&
			is_earlier_in_day(statement->moment, old->moment))
			return true;
	return false;
}

static bool
is_outdone(const Model *model, const Batch *batch, const Entry *entry)
{
	const Timeline *timeline = &model->timelines[entry->key];
	const Statement *statement = &entry->statement;

	FOR_EACH_ENTRY(other, batch)
		if (other->key == entry->key && outdoes(&other->statement, statement) &&
			!is_idle(timeline, &other->statement) &&
			!precedes_snapshot(batch, timeline, &other->statement) &&
			!is_undone_by(batch, entry->key, &other->statement, timeline->voids_stale_rows))
			return true;
	FOR_EACH_STATEMENT(old, timeline)
		if (batch->origin > BY_SNAPSHOT && old->time == statement->time &&
			is_in_force(timeline, old) && old->origin == BY_EVENT && outdoes(old, statement) &&
			!adds_to(statement, old) &&
			!is_undone_by(batch, entry->key, old, timeline->voids_stale_rows))
			return true;
	return precedes_snapshot(batch, timeline, statement);
}

static bool
has_rival(const Batch *batch, const Entry *entry)
{
	const Call *call = batch->call;
	bool takes_copies = skips_bad_keys(batch) || (call->extras & ORDER_COLUMNS) ||
						(batch->origin == BY_EVENT && call->kind != MERGE_CALL);

	FOR_EACH_ENTRY(other, batch)
		if (other != entry && other->key == entry->key &&
			compare_events(&entry->statement, &other->statement) == 0 &&
			!(takes_copies && same_claim(&entry->statement.sent, &other->statement.sent)))
			return true;
	return false;
}

void
read_rows(Batch *batch, const Layout *layout, const Call *call, Origin origin, Moment moment,
		  Time from, Time until)
{
	bool is_dated = call->extras & DATE_COLUMN;

	*batch = (Batch){.layout = layout, .call = call, .origin = origin, .moment = moment};
	for (int scope = 0; scope < MAX_SCOPES; scope++)
		batch->scope_moments[scope] = moment;
	if (!layout->has_scopes || call->scope != NO_SCOPE)
		batch->scopes = 1u << (layout->has_scopes ? call->scope : 0);

	FOR_EACH_ROW(row, call)
	{
		if (call->scope != NO_SCOPE && scope_of(layout, row->key) != call->scope)
			continue;
		if (is_dated && row->moment.exact == NO_TIME)
			refuse(&batch->refusals, NULL_VALUE);
		else if (!is_dated || (from <= row->moment.exact && row->moment.exact < until))
			read_row(batch, layout, row);
	}
}

void
reject_duplicates(Batch *batch, const Model *model)
{
	FOR_EACH_ENTRY(entry, batch)
	{
		if (entry->rejected || !covers(batch, scope_of(batch->layout, entry->key)) ||
			!has_rival(batch, entry))
			continue;
		entry->is_moot = !skips_bad_keys(batch) && is_outdone(model, batch, entry);
		if (!entry->is_moot)
			reject(batch, entry, DUPLICATE_KEY);
	}
}

/* That of a row which the call reads from one time until another, or NO_MOMENT */
Moment
moment_of_rows(const Model *model, const Call *call, Time from, Time until)
{
	FOR_EACH_ROW(row, call)
		if (from <= row->moment.exact && row->moment.exact < until &&
			in_scope(model, row->key, call->scope) &&
			is_in_own_period(row, cut(&model->layout->period.clock, row->moment.exact)))
			return row->moment;
	return NO_MOMENT;
}

void
read_merge(Batch *batch, const Model *model, const Call *call)
{
	const Clock *clock = &model->layout->period.clock;
	Mode mode = call->extras & OP_COLUMN ? DELTA : call->mode ? call->mode : default_mode(model);
	Time from = lower_bound(clock, call->moment);
	Time until = upper_bound(clock, call->moment);
	Moment moment = call->moment;
	Origin origin = mode != DELTA				   ? BY_SNAPSHOT
					: call->extras & ORDER_COLUMNS ? BY_EVENT
												   : BY_PLAIN_DELTA;

	/* A delta's rows count from their own times, which within one grain are drawn alike. */
	if (mode == DELTA && (call->extras & DATE_COLUMN))
	{
		if (until - from > clock->grain)
		{
			origin = BY_EVENT;
			moment = NO_MOMENT;
		}
		else if (model->layout->dating->holds_times &&
				 moment_of_rows(model, call, from, until).exact != NO_TIME)
			moment = moment_of_rows(model, call, from, until);
	}
	read_rows(batch, model->layout, call, origin, moment, from, until);
	reject_duplicates(batch, model);
	if (mode == MODE_NOT_GIVEN)
		refuse(&batch->refusals, WRONG_STATE);
	if (mode == MODE_NOT_GIVEN && (model->layout->keep_if_null || model->layout->has_placeholder))
		refuse(&batch->refusals, BAD_OPTION);
}

Time
time_of_batch(const Layout *layout, const Batch *batch)
{
	Time time = lower_bound(&layout->period.clock,
							batch->call->kind == MERGE_CALL ? batch->call->moment : batch->moment);

	FOR_EACH_ENTRY(entry, batch)
		if (entry->statement.time > time)
			time = entry->statement.time;
	return time;
}

bool
covers(const Batch *batch, int scope)
{
	return batch->scopes & 1u << scope;
}

bool
is_revisited(const Batch *batch, int scope)
{
	return batch->revisited & 1u << scope;
}

/* Of a key's rows in a snapshot the greatest counts.  NULL if it has none. */
const Entry *
greatest_entry(const Batch *batch, int key)
{
	const Entry *greatest = NULL;

	FOR_EACH_ENTRY(entry, batch)
		if (entry->key == key &&
			(greatest == NULL || entry->statement.rank > greatest->statement.rank))
			greatest = entry;
	return greatest;
}

/* The snapshot that was loaded is taken to have had the row, if it lacked or skipped the key. */
static void
add_late_key(Model *model, const Batch *batch, int key, const Statement *late)
{
	bool is_thinned = batch->thinned & 1u << scope_of(model->layout, key);
	Timeline *timeline = &model->timelines[key];
	Statement *snapshot = NULL;

	FOR_EACH_STATEMENT(other, timeline)
		if (other->time == late->time && other->origin == BY_SNAPSHOT &&
			(other->silent || is_in_force(timeline, other)))
			snapshot = other;
	if (snapshot == NULL || late->silent)
		return;
	if (snapshot->silent ||
		(!is_thinned && !late->sent.absent && !content_at(&model->chains[key], late->time)))
	{
		snapshot->silent = false;
		snapshot->news = late->sent;
		snapshot->news_serial = model->next_serial++;
		FOR_EACH_STATEMENT(other, timeline)
			if (other == snapshot || (other->time == late->time && other->origin == BY_DECREE))
				other->claim = late->sent;
	}
}

/* A backfill that reads a loaded time again leaves alone what zipper_correct has set since. */
static bool
undoes_correction(const Model *model, const Batch *batch, int key, Time time)
{
	FOR_EACH_STATEMENT(other, &model->timelines[key])
		if (other->time == time && other->origin == BY_SNAPSHOT && other->corrected &&
			other->moment.exact >= batch->scope_moments[scope_of(model->layout, key)].exact &&
			(other->silent || is_in_force(&model->timelines[key], other)))
			return batch->call->kind == BACKFILL_CALL && !batch->call->reload;
	return false;
}

/*
 * Whether a plain delta of the snapshot's time may have said what the key holds, or another
 * snapshot did that is not simply earlier in the day
 */
static bool
was_spoken_of(const Model *model, int key, const Statement *snapshot)
{
	Time time = snapshot->time;
	const Timeline *coverage = &model->coverage[scope_of(model->layout, key)];

	FOR_EACH_STATEMENT(mark, coverage)
		if (mark->time == time && mark->origin == BY_PLAIN_DELTA && is_in_force(coverage, mark))
			return true;
	FOR_EACH_STATEMENT(other, &model->timelines[key])
		if (other->time == time && other->origin == BY_SNAPSHOT && !other->silent &&
			is_in_force(&model->timelines[key], other) &&
			!is_earlier_in_day(other->moment, snapshot->moment))
			return true;
	return false;
}

/* Unlike a version, this has the overwritten values of the last statement. */
static Claim
claim_in_force(const Timeline *timeline, Time time)
{
	States states;
	State state;

	fold(timeline, &states);
	state = state_at(&states, time);
	return claim_to_hold(state.present ? &state.content : NULL);
}

/*
 * A snapshot says one thing of every key that it covers: its row, or that it is absent.  Of one
 * that it skips it says nothing, or else repeats the load that it replaces.
 */
static void
state_snapshot(Model *model, const Batch *batch, int key)
{
	Statement statement = {.origin = BY_SNAPSHOT, .sent.absent = true};
	const Entry *greatest = greatest_entry(batch, key);

	statement.moment = batch->scope_moments[scope_of(model->layout, key)];
	statement.time = cut(&model->layout->period.clock, batch->moment.exact);
	if (greatest != NULL)
	{
		statement.sent = greatest->statement.sent;
		statement.silent = greatest->rejected;
	}
	statement.corrected = undoes_correction(model, batch, key, statement.time);
	if (statement.corrected && is_revisited(batch, scope_of(model->layout, key)))
		return;
	statement.news = statement.sent;
	statement.news_serial = statement.silent ? -1 : model->next_serial;
	if (statement.corrected ||
		(statement.silent && !is_revisited(batch, scope_of(model->layout, key)) &&
		 was_spoken_of(model, key, &statement)))
	{
		statement.silent = false;
		statement.is_echo = true;
		statement.sent = claim_in_force(&model->timelines[key], statement.time);
	}
	if (is_revisited(batch, scope_of(model->layout, key)))
		add_late_key(model, batch, key, &statement);
	else
		state(model, &model->timelines[key], statement);
}

static bool
has_event_between(const Timeline *timeline, const Statement *first, const Statement *last)
{
	FOR_EACH_STATEMENT(event, timeline)
		if (event->origin == BY_EVENT && event->time == first->time &&
			compare_events(first, event) < 0 && compare_events(event, last) <= 0)
			return true;
	return false;
}

/* An event without a time of day adds to the plain deltas that came before it. */
static void
follow_plain_deltas(Timeline *timeline, const Statement *event)
{
	FOR_EACH_STATEMENT(delta, timeline)
		if (delta->origin == BY_PLAIN_DELTA && delta->time == event->time &&
			compare_events(event, delta) < 0 && is_in_force(timeline, delta) &&
			!has_event_between(timeline, event, delta))
			delta->moment = event->moment;
}

/* A rollback needs force for a row that was consumed, or that corrected another. */
static void
state_row(Model *model, Timeline *timeline, const Timeline *before, Statement statement)
{
	/* It repeats an event that the same call corrects, wherever the two rows lie in the source. */
	bool repeats = is_repeat(before, &statement) || is_repeat(timeline, &statement);

	/* A plain delta without a time of day adds to all the unordered rows that came before it. */
	FOR_EACH_STATEMENT(earlier, timeline)
		if (statement.origin == BY_PLAIN_DELTA && !statement.moment.has_time_of_day &&
			earlier->time == statement.time && earlier->moment.exact > statement.moment.exact)
			statement.moment.exact = earlier->moment.exact;

	FOR_EACH_STATEMENT(earlier, timeline)
		if (events_tie(earlier, &statement))
		{
			earlier->irreplaceable |= statement.irreplaceable;
			statement.irreplaceable |= !repeats;
		}
	if (repeats)
		return;
	if (statement.origin == BY_EVENT && !statement.moment.has_time_of_day)
		follow_plain_deltas(timeline, &statement);
	state(model, timeline, statement);
}

/* NO_TIME if the scope has no row, or only rejected ones */
static Time
latest_row_time(const Batch *batch, int scope)
{
	Time time = NO_TIME;

	FOR_EACH_ENTRY(entry, batch)
		if (!entry->rejected && scope_of(batch->layout, entry->key) == scope &&
			entry->statement.time > time)
			time = entry->statement.time;
	return time;
}

static void
mark_coverage(Model *model, const Batch *batch, int scope, Moment moment)
{
	Timeline *coverage = &model->coverage[scope];
	Statement mark = {.origin = batch->origin, .moment = moment};

	/* An empty delta keeps no earlier statement out. */
	mark.is_empty_load =
		batch->origin > BY_SNAPSHOT && batch->length == 0 && !model->layout->has_scopes;
	if (mark.is_empty_load)
		mark.origin = BY_EVENT;
	mark.outlasts_events = latest_row_time(batch, scope) == NO_TIME;
	mark.by_backfill = batch->call->kind == BACKFILL_CALL;
	mark.time = cut(&model->layout->period.clock, moment.exact);
	if (!is_repeat(coverage, &mark))
		state(model, coverage, mark);
	FOR_EACH_STATEMENT(same, coverage)
		if (events_tie(same, &mark))
		{
			same->is_empty_load &= mark.is_empty_load;
			same->outlasts_events |= mark.outlasts_events;
		}
}

void
state_batch(Model *model, const Batch *batch)
{
	const Layout *layout = model->layout;
	int first_new = model->next_serial;

	for (int key = 0; key < layout->key_count; key++)
	{
		const Timeline before = model->timelines[key];

		if (!covers(batch, scope_of(layout, key)))
			continue;
		if (batch->origin == BY_SNAPSHOT)
			state_snapshot(model, batch, key);
		FOR_EACH_ENTRY(entry, batch)
			if (batch->origin != BY_SNAPSHOT && entry->key == key && !entry->rejected &&
				!entry->is_moot)
				state_row(model, &model->timelines[key], &before, entry->statement);
		refold(model, key, first_new);
	}

	for (int scope = 0; scope < MAX_SCOPES; scope++)
		if (covers(batch, scope) && !is_revisited(batch, scope) &&
			(batch->moment.exact != NO_TIME ||
			 (batch->call->kind == MERGE_CALL && latest_row_time(batch, scope) == NO_TIME)))
			mark_coverage(model, batch, scope,
						  batch->moment.exact != NO_TIME ? batch->scope_moments[scope]
														 : batch->call->moment);
	FOR_EACH_ENTRY(entry, batch)
		if (batch->moment.exact == NO_TIME && !entry->rejected)
			mark_coverage(model, batch, scope_of(layout, entry->key), entry->statement.moment);
	for (int scope = 0; layout->has_scopes && scope < MAX_SCOPES; scope++)
		if (batch->call->kind == MERGE_CALL || has_statements_since(model, scope, first_new))
			keep_latest_mark(model, scope, latest_row_time(batch, scope) + 1);
}

/* Without scopes the log says which load is the latest, and its time counts rejected rows too. */
void
mark_rejected_rows(Model *model, const Batch *batch, Time logged)
{
	FOR_EACH_ENTRY(entry, batch)
	{
		Statement mark = {.origin = BY_EVENT,
						  .time = logged,
						  .moment = entry->statement.moment,
						  .is_empty_load = true};

		if (batch->moment.exact == NO_TIME && !model->layout->has_scopes && entry->rejected &&
			entry->statement.time == logged && !is_repeat(&model->coverage[0], &mark))
			state(model, &model->coverage[0], mark);
	}
}
