/*
 * resume.c
 *		Carries new statements past a corrected stretch of time, to where the loads count again.
 *
 * The version at a correction's end holds what the loads had said by then.  A statement that comes
 * later, for a time before that end, changes what they say, and so must change that version too.
 */
#include "postgres.h"

#include "fold/patch.h"
#include "fold/resume.h"

/* Until it ends, a correction hides what was set before it last fixed the key's values. */
typedef struct OpenCorrection
{
	int64 sequence;
	TimestampTz fixed_at;
} OpenCorrection;

static void
mark_fields(Fold *fold, const Row *event, bool is_carried)
{
	Carried *carried = &fold->carried;
	const Patch *patch = patch_of(fold, event);

	carried->has_any = false;
	for (int field = 0; field < all_fields(fold->type->layout); field++)
	{
		if (sets_field(patch, field))
		{
			carried->fields[field] = is_carried;
			carried->set_at[field] = fold->step.time;
		}
		carried->has_any |= carried->fields[field];
	}
}

static void
leave_corrections(Carried *carried)
{
	list_free_deep(carried->corrections);
	carried->corrections = NIL;
}

void
carry_new(Fold *fold, const Row *event, Row *values)
{
	Carried *carried = &fold->carried;

	mark_fields(fold, event, true);
	hold(&carried->values, state_after(fold, carried->values, event, values));
	if (sets_every_field(fold, event))
		leave_corrections(carried);
}

/* The version at the correction's end has this statement's values already. */
void
carry_stored(Fold *fold, const Row *event)
{
	if (fold->carried.has_any)
		mark_fields(fold, event, false);
}

static OpenCorrection *
open_correction(Fold *fold, int64 sequence)
{
	MemoryContext outer;
	OpenCorrection *correction;
	ListCell *cell;

	foreach(cell, fold->carried.corrections)
	{
		if (((OpenCorrection *) lfirst(cell))->sequence == sequence)
			return lfirst(cell);
	}
	outer = MemoryContextSwitchTo(fold->type->context);
	correction = palloc(sizeof(OpenCorrection));
	correction->sequence = sequence;
	fold->carried.corrections = lappend(fold->carried.corrections, correction);
	MemoryContextSwitchTo(outer);
	return correction;
}

void
pass_fixed_entry(Fold *fold, const Row *entry)
{
	OpenCorrection *correction = open_correction(fold, entry->sequence);

	correction->fixed_at = entry->time;
	if (entry->flags & ENTRY_ENDS_CORRECTION)
	{
		fold->carried.corrections = list_delete_ptr(fold->carried.corrections, correction);
		pfree(correction);
	}
}

static bool
carries_every_field(const Fold *fold)
{
	return memchr(fold->carried.fields, false, compared_fields(fold->type->layout)) == NULL;
}

/* Would a new snapshot matter at a correction's end, even if it changes nothing at its own time? */
bool
has_more_to_carry(const Fold *fold)
{
	return fold->plan->may_meet_corrections &&
		   (!carries_every_field(fold) || fold->carried.corrections != NIL);
}

/* The carried fields that no correction hides */
static bool *
resuming_fields(const Fold *fold)
{
	const Carried *carried = &fold->carried;
	bool *resumes = palloc(all_fields(fold->type->layout) * sizeof(bool));
	TimestampTz since = BEGINNING_OF_TIME;
	ListCell *cell;

	foreach(cell, carried->corrections)
		since = Max(since, ((OpenCorrection *) lfirst(cell))->fixed_at);
	for (int field = 0; field < all_fields(fold->type->layout); field++)
		resumes[field] = carried->fields[field] && carried->set_at[field] >= since;
	return resumes;
}

/* Call this with the stored state in the step. */
void
resume_after_correction(Fold *fold)
{
	const Layout *layout = fold->type->layout;
	Step *step = &fold->step;
	const bool *resumes = fold->carried.has_any ? resuming_fields(fold) : NULL;

	if (resumes == NULL || memchr(resumes, true, all_fields(layout)) == NULL)
		return;
	step->has_news = true;
	for (int field = 0; field < all_fields(layout); field++)
	{
		if (resumes[field])
			step->origins[field] = FROM_ELSEWHERE;
	}
	hold(&step->state, memchr(resumes, false, compared_fields(layout)) == NULL
						   ? fold->carried.values
						   : mixed_state(fold, resumes, fold->carried.values, step->state));
}

void
forget_carried(Fold *fold)
{
	Carried *carried = &fold->carried;

	if (carried->has_any)
		mark_fields(fold, NULL, false);
	hold(&carried->values, NULL);
	leave_corrections(carried);
}
