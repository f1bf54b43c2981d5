/*
 * events.c
 *		Tells a step's new events from repeats, corrections and stale ones.
 *
 * A delta's rows are events here too, whether or not the ledger will remember them.
 */
#include "postgres.h"

#include "fold/count.h"
#include "fold/events.h"
#include "fold/patch.h"
#include "fold/repeats.h"
#include "fold/resume.h"
#include "fold/step.h"

static Load
as_load(const Row *event)
{
	return (Load){event->time, event->exact, event->sequence, LOAD_EVENTS,
				  event->flags & ENTRY_HAS_TIME_OF_DAY ? LOAD_HAS_TIME_OF_DAY : 0};
}

/*
 * A backfill reads every row again, and some were loaded without being remembered: by version 1.0,
 * before the adoption, or by a plain delta that has been replaced since.
 */
bool
backfill_passes_over(Fold *fold, const Row *event)
{
	const Marks *marks = fold->marks;
	const Mark *mark = fold->step.mark;
	const Mark *day = mark_at(marks, load_time(fold, event->time));

	if (is_closed_before_ledger(marks, day))
		return true;
	if (event->exact < fold->plan->adopted_through && (event->flags & ENTRY_HAS_TIME_OF_DAY))
		return true;
	if (mark->had_plain_delta &&
		(mark->plain_delta.sequence == 0 || fold->step.fixed_sequence != 0))
		return true;
	fold->step.is_only_checked = mark->plain_delta.sequence != 0 && mark != marks->last_plain_delta;
	return false;
}

static bool
was_replaced(const Fold *fold, const Row *event)
{
	const Mark *mark = fold->step.mark;
	Load load = as_load(event);
	Load last = last_snapshot(&fold->step);

	return snapshot_replaces(&last, &load) ||
		   (event->sequence < mark->undated_sequence && mark->undated_sequence <= last.sequence);
}

/* Has a snapshot of its cut time, perhaps this call's, replaced the event? */
bool
event_is_replaced(const Fold *fold, const Row *event)
{
	const Mark *mark = fold->step.mark;
	Load load = as_load(event);

	return was_replaced(fold, event) ||
		   (fold->step.takes_snapshot &&
			snapshot_replaces(mark->use == USE_LATE_KEYS ? &mark->snapshot : &mark->new_load.load,
							  &load));
}

/* An event is stale if one at an earlier time has a greater order. */
static bool
is_stale(Fold *fold, const Row *event, const Row *earlier)
{
	int misleading_place;
	int order;

	if (fold->plan->on_stale == STALE_APPLIES || earlier == NULL || !has_order(fold->type, event))
		return false;
	order = compare_orders(fold->type, event, earlier, &misleading_place);
	if (misleading_place >= 0)
		emit_refusal(fold->emitter, REFUSE_TEXT_ORDER, event, 0, misleading_place);
	if (order < 0 && fold->plan->on_stale == STALE_IS_ERROR)
		emit_refusal(fold->emitter, REFUSE_STALE, event, earlier->time, 0);
	return order < 0;
}

/* A step's events come in their order, so the last is the greatest. */
static void
note_order(Fold *fold, Row *event)
{
	if (!has_order(fold->type, event))
		return;
	hold(&fold->key.now.of_all, event);
	if (is_new(event))
		hold(&fold->key.now.of_new, event);
}

void
end_orders_of_step(Key *key)
{
	if (key->now.of_all != NULL)
		hold(&key->earlier.of_all, key->now.of_all);
	if (key->now.of_new != NULL)
		hold(&key->earlier.of_new, key->now.of_new);
	hold(&key->now.of_all, NULL);
	hold(&key->now.of_new, NULL);
}

/* The new events of the step so far have come to nothing. */
static void
outdo_new_events(Step *step)
{
	for (Outcome outcome = 0; outcome < OUTCOME_UNCHANGED; outcome++)
	{
		step->event_counts[OUTCOME_UNCHANGED] += step->event_counts[outcome];
		step->event_counts[outcome] = 0;
	}
	hold(&step->tie, NULL);
}

static bool
is_overruled(const Fold *fold, const Row *entry)
{
	return fold->step.corrected_sequence > entry->sequence || was_replaced(fold, entry);
}

static bool
is_corrected(Fold *fold, const Row *entry)
{
	Ties *ties = &fold->ties;
	Likeness likeness;

	if (ties->first == NULL || ties->differ || !fold->plan->remembers_events)
		return false;
	/* A row that was ignored as stale has never been applied. */
	if ((entry->flags & ENTRY_IS_VOID) && fold->plan->on_stale == STALE_APPLIES &&
		has_order(fold->type, entry))
		return true;
	likeness = compare_with_entry(fold, entry, is_overruled(fold, entry));
	ties->is_repeat |= likeness == EVENT_REPEATS;
	if (likeness == EVENT_IS_INCOMPARABLE)
		ties->incomparable = standing_of(entry);
	return likeness == EVENT_DIFFERS && !(entry->flags & ENTRY_HAS_OTHER_ORDER);
}

/* Returns its flags, which change if a late event makes it stale, or its row is now consumed. */
static int
keep_entry(Fold *fold, Row *entry)
{
	int flags = entry->flags;

	if (!(flags & ENTRY_IS_VOID) && is_stale(fold, entry, fold->key.earlier.of_new))
		flags |= ENTRY_IS_VOID;
	if (fold->plan->consumes && fold->ties.is_repeat)
		flags |= ENTRY_IRREPLACEABLE;
	if (flags != entry->flags)
	{
		forget(fold, entry);
		remember(fold, ENTRY_EVENT, entry, flags, entry->hash);
	}
	return flags;
}

/* The stored version has the result, unless the call has changed what the entry builds on. */
static void
apply_without_news(Fold *fold, const Row *entry)
{
	Row *state = stored_state(&fold->reconciler);

	if (fold->reconciler.differs || fold->carried.has_any)
		state = state_after(fold, fold->step.without_news, entry, state);
	hold(&fold->step.without_news, state);
}

/* Is it certain that nothing but a later event of the step has replaced what an event set? */
static bool
has_only_ordered_events(const Step *step)
{
	return !step->had_other_order && step->fixed_sequence == 0 &&
		   step->mark->plain_delta.sequence == 0;
}

/* Must the history hold what the step's events left?  Not after a purge, prune or adoption. */
static bool
expects_version(const Fold *fold, const Row *entry)
{
	const FoldPlan *plan = fold->plan;
	TimestampTz time = fold->step.time;

	return !(entry->flags & ENTRY_WAS_PURGED) && time > plan->adopted_through &&
		   time >= plan->pruned_before;
}

/* Does the event come again with values for a version that was deleted or edited by hand? */
static bool
repeat_may_restore(const Fold *fold, const Row *entry)
{
	bool brings_values = fold->ties.is_repeat && !(entry->flags & ENTRY_DELETES);
	bool is_missing = fold->reconciler.stored == NULL;
	bool is_reloaded = fold->plan->reloads && fold->step.time > fold->plan->pruned_before;

	return brings_values && (is_missing || is_reloaded) && expects_version(fold, entry) &&
		   has_only_ordered_events(&fold->step);
}

static void
apply_entry(Fold *fold, const Row *entry)
{
	if (repeat_may_restore(fold, entry))
		apply_again(fold, fold->ties.first);
	else
		apply_stored(fold, entry);
	carry_stored(fold, entry);
	if (sets_every_field(fold, entry))
		outdo_new_events(&fold->step);
}

void
take_remembered_event(Fold *fold, Row *entry)
{
	bool counted = !(entry->flags & ENTRY_IS_VOID) && !was_replaced(fold, entry);
	bool counts = counted && !event_is_replaced(fold, entry);

	fold->step.is_explained = fold->step.had_event = true;
	fold->step.had_other_order |= (entry->flags & ENTRY_HAS_OTHER_ORDER) != 0;
	if (is_overruled(fold, entry))
		note_overruled(fold, entry);
	if (is_corrected(fold, entry))
	{
		forget(fold, entry);
		fold->ties.corrects = true;
		counts = false;
	}
	else if (keep_entry(fold, entry) & ENTRY_IS_VOID)
		counts = false;
	else
		note_order(fold, entry);

	if (counted)
	{
		apply_without_news(fold, entry);
		fold->step.restores = false;
	}
	if (counts)
		apply_entry(fold, entry);
	else if (counted)
		withdraw_stored(fold, entry);
}

/*
 * An earlier call's plain delta may have had a later row for the key.  Whether this call's source
 * still has that delta's rows shows only once all keys are counted; see guard_early_rows.
 */
static void
note_if_early(Fold *fold, const Row *event)
{
	const Load *delta = &fold->step.mark->timed_delta;

	if (delta->sequence != 0 && event->exact < delta->exact)
		fold->step.is_early = true;
	else if (sets_every_field(fold, event))
		fold->step.is_early = false;
	if (delta->sequence != 0 && event->exact == delta->exact)
		count_in_step(fold, OUTCOME_REREAD, 1);
}

static void
apply_event(Fold *fold, Row *event)
{
	Step *step = &fold->step;
	Row *before = NULL;

	hold(&before, step->state);
	apply_new(fold, event);
	if (fold->plan->counts_events)
		step->event_counts[outcome_of_change(fold, before, step->state)]++;
	hold(&before, NULL);
	if (step->tie != NULL && sets_every_field(fold, event))
		hold(&step->tie, NULL);
}

/*
 * A repeat must not be applied and a correction must, so only the caller can decide.  If it is a
 * repeat, its present shape is remembered beside the entry, and later calls need not ask.
 */
static void
settle_incomparable(Fold *fold, const Row *event)
{
	Standing standing = fold->ties.incomparable;
	Row repeat = *event;

	if (!fold->plan->expects_repeats)
	{
		emit_refusal(fold->emitter, REFUSE_INCOMPARABLE, event, 0, 0);
		return;
	}
	repeat.sequence = standing.sequence;
	remember(fold, ENTRY_EVENT, &repeat, event->flags | (standing.is_void ? ENTRY_IS_VOID : 0),
			 fold->ties.hash);
	count_in_step(fold, OUTCOME_UNCOMPARED, 1);
	fold->ties.is_repeat = true;
}

/* Call this after the ledger's entries that tie with the event have been taken. */
void
take_new_event(Fold *fold, Row *event)
{
	const FoldPlan *plan = fold->plan;
	Step *step = &fold->step;
	Load load = as_load(event);
	Obstacle obstacle = {false};
	bool is_void;

	if (!fold->ties.is_repeat && !fold->ties.corrects)
		compare_with_overruled(fold);
	if (!fold->ties.is_repeat && !fold->ties.corrects && fold->ties.incomparable.sequence != 0)
		settle_incomparable(fold, event);
	if (fold->ties.is_repeat || step->is_only_checked)
	{
		step->event_counts[OUTCOME_UNCHANGED]++;
		if (!fold->ties.is_repeat)
			apply_new(fold, event);
		return;
	}

	is_void = is_stale(fold, event, fold->key.earlier.of_all);
	if (!is_void)
		note_order(fold, event);
	/* A plain delta was checked as a whole. */
	if (!is_void && plan->remembers_events)
		obstacle = obstacle_to_statement(fold->marks, &load);
	if (obstacle.exists)
		emit_refusal(fold->emitter, obstacle.refusal, event, obstacle.time, 0);

	if (plan->remembers_events)
	{
		remember(fold, ENTRY_EVENT, event,
				 event->flags | (is_void ? ENTRY_IS_VOID : 0) |
					 (plan->consumes || fold->ties.corrects ? ENTRY_IRREPLACEABLE : 0),
				 fold->ties.hash);
		count_in_step(fold, OUTCOME_REMEMBERED, 1);
	}
	else
		note_if_early(fold, event);
	if (is_void || event_is_replaced(fold, event))
		step->event_counts[OUTCOME_UNCHANGED]++;
	else
		apply_event(fold, event);
}
