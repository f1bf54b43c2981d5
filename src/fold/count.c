/*
 * count.c
 *		Counts, or lists, what a step's new statements did.
 */
#include "postgres.h"

#include "fold/count.h"

Outcome
outcome_of_change(const Fold *fold, const Row *before, const Row *after)
{
	if (same_state(fold->type, before, after, versioned_fields(fold->type->layout)))
		return OUTCOME_UNCHANGED;
	return before == NULL ? OUTCOME_INSERTED : after == NULL ? OUTCOME_DELETED : OUTCOME_UPDATED;
}

static void
list_difference_of_step(Fold *fold, const Row *before, const Row *after)
{
	if (before != NULL)
		emit(fold->emitter, &(Edit){EDIT_OLD_ROW, .source = before});
	emit(fold->emitter,
		 &(Edit){EDIT_NEW_ROW, after ? 0 : ENTRY_DELETES, .source = after ? after : before});
}

/* Compares with what the history would hold at this time without the new statements. */
static void
count_change(Fold *fold)
{
	Step *step = &fold->step;
	Key *key = &fold->key;
	const Row *before = step->has_stored_bound && !step->had_statement
							? stored_state(&fold->reconciler)
							: step->without_news;
	Outcome outcome = outcome_of_change(fold, before, step->state);

	if (fold->plan->counts_events)
	{
		for (Outcome each = 0; each <= OUTCOME_UNCHANGED; each++)
			count_in_step(fold, each, step->event_counts[each]);
	}
	else if (outcome != OUTCOME_UNCHANGED || step->state != NULL)
		count_in_step(fold, outcome, 1);
	if (outcome == OUTCOME_UNCHANGED)
		return;

	/* A later event of this time has kept a key for which the snapshot has no row. */
	if (step->takes_snapshot && key->in_snapshot == NULL && outcome != OUTCOME_DELETED)
		count_in_step(fold, OUTCOME_SURPLUS, -1);
	if (fold->plan->lists_differences)
		list_difference_of_step(fold, before, step->state);
	if (step->is_early)
		count_in_step(fold, OUTCOME_EARLY, 1);
	if (outcome == OUTCOME_DELETED)
	{
		key->lost_in = load_time(fold, step->time);
		count_in_step(fold, OUTCOME_LOST, 1);
	}
	else if (outcome == OUTCOME_INSERTED && key->lost_in == load_time(fold, step->time))
		count_in_step(fold, OUTCOME_LOST, -1);
}

/*
 * A backfill only adds missing keys to a date that is loaded.  Does the source differ from the
 * history for this key, with no event or correction to explain that?
 */
static bool
is_left_differing(const Fold *fold)
{
	const Step *step = &fold->step;

	return step->mark->use == USE_LATE_KEYS && !step->had_event && step->fixed_sequence == 0 &&
		   !step->snapshot.is_rejected && fold->key.in_snapshot != NULL &&
		   outcome_of_change(fold, step->state, fold->key.in_snapshot) != OUTCOME_UNCHANGED;
}

/* The guard of a rerun counts keys in the history.  These are what the call changes about that. */
static void
count_rerun(Fold *fold)
{
	const Step *step = &fold->step;
	bool was_wanted = fold->key.state != NULL;
	bool lacked = step->was_stored && stored_state(&fold->reconciler) == NULL;

	count_in_step(fold, OUTCOME_BROUGHT, was_wanted - step->was_stored);
	count_in_step(fold, OUTCOME_LACKING, (was_wanted && step->state == NULL) - lacked);
}

void
count_step(Fold *fold)
{
	Step *step = &fold->step;

	if (step->is_spoken_of)
		count_change(fold);
	if (step->mark->use != USE_NOTHING && mark_is_old(step->mark))
		count_rerun(fold);
	if (is_left_differing(fold))
		count_in_step(fold, OUTCOME_DIFFERING, 1);
	if (step->was_in_outdone_snapshot && step->takes_snapshot && step->state == NULL)
		count_in_step(fold, OUTCOME_DISCARDED, 1);
}
