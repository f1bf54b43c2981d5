/* The calls that change what was loaded before. */
#include <stddef.h>

#include "counts.h"
#include "text.h"

static Statement
decree(Time time, const Content *content)
{
	Statement statement = {.origin = BY_DECREE, .time = time, .moment.exact = time};

	statement.sent = claim_to_hold(content);
	return statement;
}

static void
pin(Model *model, int key, Time time, const Content *content, int correction, bool is_end)
{
	Statement statement = decree(time, content);

	statement.correction = correction;
	statement.ends_correction = is_end;

	statement.irreplaceable = true;
	state(model, &model->timelines[key], statement);
}

/* Each statement in the range now gives the new values, and the end of the range the old ones. */
static void
correct_key(Model *model, int key, Claim claim, Time from, Time until)
{
	const Content *content = claim.absent ? NULL : &claim.content;
	bool has_statement[SLOTS] = {0};
	const Clock *clock = &model->layout->period.clock;
	const Timeline *coverage = &model->coverage[scope_of(model->layout, key)];
	int first_new = model->next_serial;

	FOR_EACH_STATEMENT(statement, &model->timelines[key])
		if (from <= statement->time && statement->time < until)
		{
			claim.as_before = content ? statement->sent.as_before : 0;
			statement->claim = claim;
			statement->corrected = has_statement[slot_of(clock, statement->time)] = true;
		}
	/* Nobody knows whether a plain delta spoke of the key, so its replay might undo the correction.
	 */
	FOR_EACH_STATEMENT(mark, coverage)
		if (from <= mark->time && mark->time < until && mark->origin == BY_PLAIN_DELTA &&
			is_in_force(coverage, mark))
			has_statement[slot_of(clock, mark->time)] = true;
	for (int slot = slot_of(clock, from); slot < SLOTS; slot++)
		if (has_statement[slot] || slot_time(clock, slot) == from)
			pin(model, key, slot_time(clock, slot), content, first_new + 1, false);
	if (until != FOREVER)
		pin(model, key, until, content_at(&model->chains[key], until), first_new + 1, true);
	refold(model, key, first_new);
}

Outcome
correct(Model *model, const Call *call)
{
	const Clock *clock = &model->layout->period.clock;
	Time from = lower_bound(clock, call->from);
	const Model before = *model;
	Batch batch;
	Counts counts;

	read_rows(&batch, model->layout, call, BY_DECREE, call->from, NO_TIME, FOREVER);
	reject_duplicates(&batch, model);
	if (from < model->pruned_before && batch.length > 0)
		refuse(&batch.refusals, WRONG_STATE);
	if (batch.refusals)
		return (Outcome){.refusals = batch.refusals};
	FOR_EACH_ENTRY(entry, &batch)
		if (!entry->rejected)
			correct_key(model, entry->key, entry->statement.sent, from,
						upper_bound(clock, call->to));
	counts = count_corrected_keys(&before, model, &batch, from);
	model->loads[model->load_count++] = (Load){from, CORRECTION, counts};
	purge_deleted_keys(model, &before);
	return (Outcome){.rows = shown_counts(counts)};
}

/* An empty delta leaves only its row in the log, and an erasure takes its key's events along. */
static bool
has_left_trace(const Model *model, int scope, const Statement *mark)
{
	if (mark->origin != BY_EVENT || !(model->has_erased || mark->is_empty_load))
		return true;
	for (int key = 0; key < MAX_KEYS; key++)
		FOR_EACH_STATEMENT(statement, &model->timelines[key])
			if (in_scope(model, key, scope) && statement->origin == BY_EVENT &&
				statement->time == mark->time)
				return true;
	return false;
}

/* Of a feed that began earlier, zipper may know only the latest time, which is in the log. */
static bool
undoes_first_load(const Model *model, int scope, Time until, bool zipper_refused)
{
	bool has_mark = false;
	bool keeps_mark = false;
	bool keeps_trace = false;
	bool keeps_load = false;

	for (int each = 0; each < MAX_SCOPES; each++)
		FOR_EACH_STATEMENT(mark, &model->coverage[each])
			if (scope == NO_SCOPE || scope == each)
			{
				has_mark |= has_left_trace(model, each, mark);
				keeps_trace |= mark->time < until && has_left_trace(model, each, mark);
				keeps_mark |= mark->time < until;
			}
	for (int i = 0; i < model->load_count; i++)
		keeps_load |= model->loads[i].time < until;
	if (zipper_refused)
		return !keeps_trace || (!keeps_load && model->adopted_through == NO_TIME);
	return has_mark && !keeps_mark && !keeps_load && model->pruned_before == NO_TIME;
}

static bool
continues_correction(const Timeline *timeline, const Statement *statement, Time until)
{
	FOR_EACH_STATEMENT(pin, timeline)
		if (pin->correction != 0 && pin->correction == statement->correction && pin->time < until)
			return true;
	return false;
}

/* A correction that has begun keeps its bounds, up to the first load that may speak of its key. */
static Time
undone_from(const Model *model, int key, Time until)
{
	const Timeline *timeline = &model->timelines[key];
	Time from = until <= model->adopted_through ? until : FOREVER;

	FOR_EACH_STATEMENT(statement, timeline)
		if (until <= statement->time && statement->time < from &&
			!continues_correction(timeline, statement, until))
			from = statement->time;
	FOR_EACH_STATEMENT(mark, &model->coverage[scope_of(model->layout, key)])
		if (until <= mark->time && mark->time < from && mark->origin != BY_EVENT)
			from = mark->time;
	return from;
}

static bool
rollback_needs_force(const Model *model, int scope, Time until, bool zipper_refused)
{
	for (int key = 0; key < MAX_KEYS; key++)
		FOR_EACH_STATEMENT(statement, &model->timelines[key])
			if (in_scope(model, key, scope) && statement->irreplaceable &&
				statement->time >= undone_from(model, key, until))
				return true;
	return until <= model->adopted_through ||
		   undoes_first_load(model, scope, until, zipper_refused);
}

static void
forget_loads(Model *model, int scope, Time until)
{
	int kept = 0;

	for (int each = 0; each < MAX_SCOPES; each++)
		if (scope == NO_SCOPE || scope == each)
			remove_statements_from(&model->coverage[each], until);
	for (const Load *load = model->loads; load < model->loads + model->load_count; load++)
		if (load->time < until || scope != NO_SCOPE)
			model->loads[kept++] = *load;
	model->load_count = kept;
}

/* The adopted rows say of every key what it held at their latest time. */
static void
mark_adoption(Model *model, Time time)
{
	model->adopted_through = time;
	if (time == NO_TIME)
		return;
	for (int key = 0; key < MAX_KEYS; key++)
		state(model, &model->timelines[key], decree(time, content_at(&model->chains[key], time)));
	for (int scope = 0; scope < MAX_SCOPES; scope++)
		state(model, &model->coverage[scope], decree(time, NULL));
}

/* With no row left to adopt, nothing is known of the keys that were adopted and then purged. */
static void
forget_adoption(Model *model)
{
	model->adopted_through = NO_TIME;
	for (Timeline *timeline = model->timelines; timeline < model->timelines + MAX_KEYS; timeline++)
	{
		int kept = 0;

		FOR_EACH_STATEMENT(statement, timeline)
			if (statement->correction != 0)
				timeline->statements[kept++] = *statement;
		timeline->length = kept;
	}
}

Outcome
roll_back(Model *model, const Call *call, bool zipper_refused)
{
	const Clock *clock = &model->layout->period.clock;
	Time until = upper_bound(clock, call->moment);
	int removed = 0;
	int reopened = 0;

	if (until <= model->pruned_before ||
		(call->scope != NO_SCOPE && until <= model->adopted_through) ||
		(rollback_needs_force(model, call->scope, until, zipper_refused) && !call->force))
		return (Outcome){.refusals = WRONG_STATE};

	for (int key = 0; key < MAX_KEYS; key++)
	{
		Time from = undone_from(model, key, until);

		if (!in_scope(model, key, call->scope))
			continue;
		FOR_EACH_VERSION(version, &model->chains[key])
		{
			removed += version->start >= from;
			reopened += version->start < from && from <= version->end && version->end != FOREVER;
		}
		remove_statements_from(&model->timelines[key], from);
		/* An adopted first tombstone goes, and with it the row that was made up for it. */
		if (from <= model->chains[key].pruned_until)
			model->chains[key].pruned_until = model->timelines[key].length = 0;
		refold(model, key, model->next_serial);
	}
	forget_loads(model, call->scope, until);
	for (int scope = 0; scope < MAX_SCOPES; scope++)
		keep_latest_mark(model, scope, FOREVER);
	model->log_in_doubt |= model->has_erased || model->layout->has_scopes;

	if (until <= model->adopted_through && is_empty(model))
		forget_adoption(model);
	else if (until <= model->adopted_through)
		mark_adoption(model, until - clock->grain);
	return (Outcome){.rows = text("%d|%d", removed, reopened)};
}

/* The statements stay, to show that zipper gets the rest right without them. */
Outcome
prune(Model *model, const Call *call)
{
	Time horizon = lower_bound(&model->layout->period.clock, call->moment);
	int removed = 0;

	if (horizon > latest_time(model, NO_SCOPE))
		horizon = latest_time(model, NO_SCOPE);
	for (int key = 0; key < MAX_KEYS; key++)
	{
		Chain *chain = &model->chains[key];

		FOR_EACH_VERSION(version, chain)
			if (version->end <= horizon)
			{
				chain->pruned_until = version->end;
				chain->pruned_count++;
				removed++;
			}
		refold(model, key, model->next_serial);
	}
	for (int scope = 0; scope < MAX_SCOPES; scope++)
		keep_latest_mark(model, scope, horizon);
	if (horizon > model->pruned_before)
		model->pruned_before = horizon;
	return (Outcome){.rows = text("%d", removed)};
}

/* The snapshots remain, as if they had lacked the key.  Its corrections go with it. */
static void
erase_statements(Timeline *timeline)
{
	int kept = 0;

	FOR_EACH_STATEMENT(statement, timeline)
		if (statement->origin == BY_SNAPSHOT)
		{
			statement->claim = (Claim){.absent = true};
			statement->silent = statement->corrected = false;
			timeline->statements[kept++] = *statement;
		}
	timeline->length = kept;
}

/* A rollback cannot return a scope to a time of which only erased events spoke. */
static void
erase_marks(Model *model, int scope)
{
	Timeline *coverage = &model->coverage[scope];
	int kept = 0;

	FOR_EACH_STATEMENT(mark, coverage)
		if (mark->outlasts_events || has_left_trace(model, scope, mark))
			coverage->statements[kept++] = *mark;
	coverage->length = kept;
}

Outcome
erase(Model *model, const Call *call)
{
	int removed = 0;

	FOR_EACH_ROW(row, call)
	{
		removed += model->chains[row->key].length;
		model->has_erased = true;
		erase_statements(&model->timelines[row->key]);
		refold(model, row->key, model->next_serial);
		erase_marks(model, scope_of(model->layout, row->key));
	}
	return (Outcome){.rows = text("%d", removed)};
}

/* Forgets the loads, as unregistering does, and takes the rows for all that was ever said. */
void
adopt_rows(Model *model)
{
	Time latest = NO_TIME;

	forget_loads(model, NO_SCOPE, NO_TIME);
	model->pruned_before = NO_TIME;
	for (int key = 0; key < MAX_KEYS; key++)
	{
		Timeline *timeline = &model->timelines[key];
		const Version *first = model->chains[key].versions;

		timeline->length = 0;
		model->chains[key].pruned_until = 0;

		/* A pruned chain may begin with a tombstone, which needs a row to take values from. */
		if (model->chains[key].length > 0 && first->is_tombstone)
		{
			state(model, timeline, decree(first->start - 1, &first->content));
			model->chains[key].pruned_until = first->start;
		}
		FOR_EACH_VERSION(version, &model->chains[key])
		{
			Time changed = version->end == FOREVER ? version->start : version->end;

			state(model, timeline,
				  decree(version->start, version->is_tombstone ? NULL : &version->content));
			if (version->end != FOREVER)
				state(model, timeline, decree(version->end, NULL));
			if (changed > latest)
				latest = changed;
		}
	}
	mark_adoption(model, latest);
}
