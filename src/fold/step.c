/*
 * step.c
 *		Works out one key's state at one cut time.
 *
 * Values are stored only in the history.  So an earlier load's statement is applied by taking the
 * fields that it set from the stored version: either it was the last to set them, or a later
 * statement of the step will set them again.
 */
#include "postgres.h"

#include "db/compat.h"
#include "fold/count.h"
#include "fold/patch.h"
#include "fold/resume.h"
#include "fold/step.h"

static void
refuse_at(Fold *fold, TimestampTz time, Refusal refusal, TimestampTz other_time)
{
	Row at_time = *fold->key.row;

	at_time.time = at_time.exact = time;
	emit_refusal(fold->emitter, refusal, &at_time, other_time, fold->step.tie_count);
}

void
refuse_step(Fold *fold, Refusal refusal, TimestampTz other_time)
{
	refuse_at(fold, fold->step.time, refusal, other_time);
}

/* An event's entry has its order and columns_set; any other has only the key. */
static void
emit_entry(Fold *fold, EntryKind kind, const Row *row, int flags, TimestampTz exact, int64 hash)
{
	bool is_event = kind == ENTRY_EVENT;

	if (!fold->plan->lists_differences)
		emit(fold->emitter,
			 &(Edit){EDIT_REMEMBER, kind * KIND_FACTOR + (flags & ~ENTRY_HAS_OTHER_ORDER),
					 .time = fold->step.time, .exact = exact,
					 .sequence = is_event ? row->sequence : NEW_SEQUENCE, .hash = hash,
					 .source = row, .key_only = !is_event});
}

void
remember(Fold *fold, EntryKind kind, const Row *row, int flags, int64 hash)
{
	emit_entry(fold, kind, row, flags, kind == ENTRY_EVENT ? row->exact : fold->step.time, hash);
}

void
forget(Fold *fold, const Row *entry)
{
	if (!fold->plan->lists_differences)
		emit(fold->emitter, &(Edit){EDIT_FORGET, .time = entry->time, .source = entry,
									.key_only = true, .stored = entry});
}

static void
set_state(Fold *fold, const Row *event, Row *values, Origin origin)
{
	Step *step = &fold->step;
	const Patch *patch = values ? patch_of(fold, event) : NULL;
	int fields = all_fields(fold->type->layout);

	if (patch == NULL)
	{
		memset(step->origins, origin, fields);
		hold(&step->state, values);
		return;
	}
	for (int field = 0; field < fields; field++)
	{
		if (patch->sets[field])
			step->origins[field] = origin;
	}
	hold(&step->state, mixed_state(fold, patch->sets, values, step->state));
}

/*
 * A plain delta without a time of day may have set the key after an unordered event.  If the call's
 * snapshot replaces the delta but not the event, the stored version may not be the event's.
 */
static bool
is_uncovered(const Fold *fold, const Row *event)
{
	const Step *step = &fold->step;
	const Load *delta = &step->mark->plain_delta;

	return step->takes_snapshot && step->mark->use == USE_ALL && step->fixed_sequence == 0 &&
		   delta->sequence > event->sequence && !(delta->flags & LOAD_HAS_TIME_OF_DAY) &&
		   !has_order(fold->type, event) && !(event->flags & ENTRY_HAS_OTHER_ORDER);
}

void
apply_stored(Fold *fold, const Row *event)
{
	Step *step = &fold->step;
	bool is_unknown = event != NULL && is_uncovered(fold, event);

	step->had_statement = true;
	/* A delete needs no stored values, unless something of unknown order may have undone it. */
	if (event != NULL && (event->flags & ENTRY_DELETES) &&
		!(event->flags & ENTRY_HAS_OTHER_ORDER) && step->fixed_sequence == 0 &&
		(step->mark->plain_delta.sequence == 0 || is_unknown))
		set_state(fold, event, NULL, FROM_ELSEWHERE);
	else
		set_state(fold, event, stored_state(&fold->reconciler),
				  is_unknown ? FROM_NOWHERE : FROM_STORED);
}

/* A repeated event has the values that the history lacks. */
void
apply_again(Fold *fold, Row *event)
{
	fold->step.had_statement = fold->step.restores = true;
	set_state(fold, event, event, FROM_ELSEWHERE);
}

/* The event no longer counts, so the values that it replaced are needed again, and are gone. */
void
withdraw_stored(Fold *fold, const Row *event)
{
	Step *step = &fold->step;
	const Patch *patch = patch_of(fold, event);
	bool lost_version = (event->flags & ENTRY_DELETES) && !step->takes_snapshot &&
						(fold->plan->purges ||
						 (step->time == fold->plan->pruned_before && fold->key.state == NULL));

	step->had_statement = step->has_news = true;
	for (int field = 0; field < all_fields(fold->type->layout); field++)
	{
		if (sets_field(patch, field) && (step->origins[field] == FROM_STORED || lost_version))
			step->origins[field] = FROM_NOWHERE;
	}
}

void
apply_new(Fold *fold, Row *event)
{
	Row *values = event != NULL && !(event->flags & ENTRY_DELETES) ? event : NULL;

	fold->step.has_news = true;
	set_state(fold, event, values, FROM_ELSEWHERE);
	if (fold->plan->may_meet_corrections && !fold->step.is_only_checked)
		carry_new(fold, event, values);
}

/* Marks the step in the ledger, so that later loads keep the correction and accept its bounds. */
static void
fix_step(Fold *fold, int flags)
{
	if (fold->step.fixed_sequence != NEW_SEQUENCE)
		remember(fold, ENTRY_FIXED, fold->key.row, ENTRY_IRREPLACEABLE | flags, 0);
	fold->step.fixed_sequence = NEW_SEQUENCE;
}

void
begin_correction(Fold *fold, Row *correction)
{
	hold(&fold->key.correction, correction);
	fold->key.corrected = OUTCOME_UNCHANGED;
	fix_step(fold, 0);
}

/* Counts the key by its first change in the range, and not at all if it stays absent. */
void
end_correction(Fold *fold)
{
	Key *key = &fold->key;

	if (key->correction != NULL &&
		(key->corrected != OUTCOME_UNCHANGED || !(key->correction->flags & ENTRY_DELETES)))
		count_in_step(fold, key->corrected, 1);
	hold(&key->correction, NULL);
}

void
open_step(Fold *fold, TimestampTz time)
{
	Step *step = &fold->step;
	Key *key = &fold->key;

	*step = (Step){true, time, time, mark_at(fold->marks, time), .origins = step->origins};
	step->is_explained = mark_is_old(step->mark) ||
						 time <= Max(fold->plan->adopted_through, fold->plan->pruned_before);
	step->was_stored = stored_state(&fold->reconciler) != NULL;
	key->had_version |= step->was_stored;
	key->reached = time;
	if (key->correction != NULL && time == key->correction->until)
	{
		fix_step(fold, ENTRY_ENDS_CORRECTION);
		end_correction(fold);
	}
	else if (key->correction != NULL && mark_is_old(step->mark))
		fix_step(fold, 0);
}

static Row *
corrected_state(const Fold *fold)
{
	return fold->key.correction->flags & ENTRY_DELETES ? NULL : fold->key.correction;
}

/* Does the key's lack of a state at this step come from a delete that the call must act on? */
static bool
is_newly_deleted(Fold *fold)
{
	bool is_stored = stored_state(&fold->reconciler) != NULL;
	/* Any purge would have taken the earlier version too, so this one was deleted by hand. */
	bool is_gap = !is_stored && fold->key.had_version;

	if (fold->key.state == NULL && !is_stored)
		return false;
	return fold->step.has_news || (fold->reconciler.differs && !is_gap);
}

static void
take_effect(Fold *fold, Row *state)
{
	Reconciler *reconciler = &fold->reconciler;
	bool is_purged = fold->plan->purges && state == NULL && is_newly_deleted(fold);

	reconcile_wanted(reconciler, fold->step.start, state);
	if (is_purged)
		reconcile_purge(reconciler, fold->step.start, fold->key.row);
	hold(&fold->key.state, state);
}

/*
 * A stored version starts, or with NULL the last one ends.  An adopted bound may lie anywhere in
 * the grain; what comes before it stays, and the step's statements count from there.
 */
void
move_stored_bound(Fold *fold, TimestampTz bound, Row *version)
{
	Step *step = &fold->step;

	if (bound > step->start)
	{
		if (fold->key.correction != NULL)
			take_effect(fold, corrected_state(fold));
		else if (step->has_stored_bound || step->fixed_sequence != 0)
			take_effect(fold, stored_state(&fold->reconciler));
		step->start = bound;
	}
	step->has_stored_bound = true;
	reconcile_stored(&fold->reconciler, version);
}

/* A backfill that reads a loaded time again must not undo a correction made since. */
static bool
correction_stands(const Fold *fold)
{
	const Mark *mark = fold->step.mark;

	return fold->plan->is_backfill && !fold->plan->reloads && mark->snapshot.sequence != 0 &&
		   mark->snapshot.exact >= mark->new_load.load.exact &&
		   fold->step.corrected_sequence > mark->fresh_sequence;
}

static bool
snapshot_counts(const Fold *fold)
{
	const Step *step = &fold->step;
	const Mark *mark = step->mark;

	if (mark->use == USE_LATE_KEYS && step->skipped == NULL)
		return !mark->was_thinned && fold->key.in_snapshot != NULL &&
			   stored_state(&fold->reconciler) == NULL;
	if (mark->use == USE_SKIPPED_KEYS)
	{
		Load last = last_snapshot(step);

		return !snapshot_replaces(&last, &mark->new_load.load);
	}
	return mark->use != USE_NOTHING;
}

/* The stand-in may be absent.  Its sequence goes in the hash column; see stand_in_sequence. */
static void
remember_skip(Fold *fold, const Load *stand_in)
{
	TimestampTz exact = stand_in->sequence != 0 ? stand_in->exact : fold->step.time;

	emit_entry(fold, ENTRY_SKIPPED, fold->key.row, 0, exact, stand_in->sequence);
}

/*
 * The call's snapshot says nothing of a key that it rejects, which a late statement must know.  But
 * if it replaces a load that may have spoken of the key, it counts as having said the same.
 */
static void
skip_key(Fold *fold)
{
	const Mark *mark = fold->step.mark;
	const Load *load = &mark->new_load.load;
	Load last = last_snapshot(&fold->step);

	if (mark->use == USE_ALL && mark->plain_delta.sequence == 0 &&
		(last.sequence == 0 ||
		 ((last.flags & load->flags & LOAD_HAS_TIME_OF_DAY) && last.exact < load->exact)))
		remember_skip(fold, &last);
}

static void
take_snapshot(Fold *fold)
{
	Step *step = &fold->step;

	if (step->skipped != NULL)
		forget(fold, step->skipped);
	if (step->mark->use == USE_SKIPPED_KEYS)
		remember_skip(fold, &step->mark->new_load.load);
	step->takes_snapshot = step->is_spoken_of = true;
	apply_new(fold, fold->key.in_snapshot);
}

/* A version that ended just at the horizon is gone, so a partial update has nothing to build on. */
static bool
follows_pruned_version(const Fold *fold)
{
	return fold->step.time == fold->plan->pruned_before && fold->step.has_stored_bound &&
		   fold->key.state == NULL;
}

/* Has a new statement of an earlier step changed the state with which the key comes to this one? */
static bool
carries_late_change(const Fold *fold)
{
	/* A tombstone that only holds other values is no change of the key's state. */
	bool stays_absent = fold->key.state == NULL && !fold->step.was_stored;

	return fold->key.has_news && fold->reconciler.differs && !stays_absent;
}

/* Does a snapshot or a correction, old or new, set the key's state whatever it was before? */
static bool
starts_afresh(const Fold *fold)
{
	const Step *step = &fold->step;
	bool has_snapshot = last_snapshot(step).sequence != 0 || step->mark->use == USE_ALL;
	bool is_fixed = fold->key.correction != NULL || step->fixed_sequence != 0;

	return has_snapshot || is_fixed;
}

/* A late change passes a snapshot that skipped its key, and may then run into a plain delta. */
static bool
runs_into_plain_delta(const Fold *fold)
{
	return fold->step.mark->plain_delta.sequence != 0 && carries_late_change(fold) &&
		   !starts_afresh(fold);
}

/* Applies what precedes the step's events: the previous state, earlier loads, the snapshot. */
void
begin_statements(Fold *fold)
{
	Step *step = &fold->step;
	const Mark *mark = step->mark;

	if (step->has_begun)
		return;
	step->has_begun = true;
	if (runs_into_plain_delta(fold) && !fold->plan->lists_differences)
		refuse_at(fold, fold->key.last_news, REFUSE_BEFORE_DELTA, mark->plain_delta.exact);
	set_state(fold, NULL, fold->key.state,
			  follows_pruned_version(fold) ? FROM_NOWHERE : FROM_ELSEWHERE);
	if (last_snapshot(step).sequence != 0 || mark->plain_delta.sequence != 0 || mark->is_adoption ||
		(step->has_stored_bound && step->time <= fold->plan->adopted_through))
	{
		apply_stored(fold, NULL);
		carry_stored(fold, NULL);
	}
	else if (step->fixed_sequence != 0)
	{
		apply_stored(fold, NULL);
		resume_after_correction(fold);
	}
	hold(&step->without_news, step->state);
	if (!snapshot_counts(fold))
		return;
	if (step->snapshot.is_rejected)
		skip_key(fold);
	else if (!correction_stands(fold))
		take_snapshot(fold);
	else if (mark->use == USE_ALL)
		carry_new(fold, fold->key.in_snapshot, fold->key.in_snapshot);
}

static bool
has_lost_values(const Fold *fold)
{
	return memchr(fold->step.origins, FROM_NOWHERE, compared_fields(fold->type->layout)) != NULL;
}

static bool
starts_adopted_version(const Fold *fold)
{
	const Row *stored = fold->reconciler.stored;

	return stored != NULL && stored->exact == fold->step.start && !fold->step.had_event &&
		   stored->exact >= fold->plan->protected_from &&
		   stored->exact <= fold->plan->protected_through;
}

static void
check_news(Fold *fold)
{
	Step *step = &fold->step;
	Obstacle obstacle = {false};

	if (has_lost_values(fold))
		refuse_step(fold, REFUSE_LOST_VALUES, 0);
	if (step->mark->use == USE_LATE_KEYS)
		obstacle = obstacle_to_statement(fold->marks, &step->mark->new_load.load);
	if (obstacle.exists)
		refuse_step(fold, obstacle.refusal, obstacle.time);

	if ((step->is_only_checked || starts_adopted_version(fold)) &&
		outcome_of_change(fold, stored_state(&fold->reconciler), step->state) != OUTCOME_UNCHANGED)
		refuse_step(fold, step->is_only_checked ? REFUSE_GAINED_ROWS : REFUSE_ADOPTED_VERSION, 0);
}

/*
 * Repeated events have left the step in a state that the history lacks, so its version was deleted
 * or edited by hand.  Putting it back is like loading a late event: the same obstacles apply, and
 * one of the repeats is counted as a change.
 */
static void
restore_version(Fold *fold)
{
	Step *step = &fold->step;
	Obstacle obstacle = obstacle_to_statement(
		fold->marks, &(Load){step->time, step->time, NEW_SEQUENCE, LOAD_EVENTS});

	if (obstacle.exists)
		refuse_step(fold, obstacle.refusal, obstacle.time);
	if (!step->has_news)
	{
		step->event_counts[OUTCOME_UNCHANGED]--;
		step->event_counts[outcome_of_change(fold, fold->key.state, step->state)]++;
	}
	step->has_news = true;
}

void
close_step(Fold *fold)
{
	Step *step = &fold->step;
	Key *key = &fold->key;

	begin_statements(fold);
	if (step->tie != NULL)
		emit_refusal(fold->emitter, REFUSE_DUPLICATES, step->tie, 0, step->tie_count);
	if (step->restores && step->state != NULL &&
		outcome_of_change(fold, stored_state(&fold->reconciler), step->state) != OUTCOME_UNCHANGED)
		restore_version(fold);

	if (key->correction != NULL)
	{
		step->has_news = true;
		hold(&step->state, corrected_state(fold));
		if (key->corrected == OUTCOME_UNCHANGED)
			key->corrected = outcome_of_change(fold, stored_state(&fold->reconciler), step->state);
		if (step->had_event || step->fixed_sequence != 0)
			fix_step(fold, 0);
	}
	else if (step->has_stored_bound && !step->is_explained && step->fixed_sequence == 0 &&
			 key->has_news)
		refuse_step(fold, REFUSE_UNLOADED_BOUND, 0);
	else if (step->has_news)
		check_news(fold);
	if (step->is_only_checked || (!step->has_news && !fold->reconciler.differs))
		hold(&step->state, stored_state(&fold->reconciler));

	count_step(fold);
	take_effect(fold, step->state);
	if (step->has_news)
	{
		key->has_news = true;
		key->last_news = step->time;
	}
	if (mark_after(fold->marks, step->time)->next_new < fold->marks->count)
		key->is_as_in_snapshot = same_state(fold->type, key->state, key->in_snapshot,
											compared_fields(fold->type->layout));

	hold(&step->state, NULL);
	hold(&step->without_news, NULL);
	hold(&step->skipped, NULL);
	if (step->overruled != NULL)
		hash_destroy(step->overruled);
	hold(&step->tie, NULL);
	step->is_open = false;
}
