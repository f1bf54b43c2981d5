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

static void
mark_fields(Fold *fold, const Row *event, bool is_carried)
{
	Carried *carried = &fold->carried;
	const Patch *patch = patch_of(fold, event);

	carried->has_any = false;
	for (int field = 0; field < all_fields(fold->type->layout); field++)
	{
		if (sets_field(patch, field))
			carried->fields[field] = is_carried;
		carried->has_any |= carried->fields[field];
	}
}

static void
leave_corrections(Carried *carried)
{
	list_free(carried->corrections);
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
	if (fold->step.corrected_sequence == 0 && sets_every_field(fold, event))
		leave_corrections(&fold->carried);
}

void
pass_fixed_entry(Fold *fold, const Row *entry)
{
	Carried *carried = &fold->carried;
	MemoryContext outer = MemoryContextSwitchTo(fold->type->context);

	if (entry->flags & ENTRY_ENDS_CORRECTION)
		carried->corrections = list_delete_int(carried->corrections, (int) entry->sequence);
	else
		carried->corrections = list_append_unique_int(carried->corrections, (int) entry->sequence);
	MemoryContextSwitchTo(outer);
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

/* Call this with the stored state in the step.  Within another correction, that state stays. */
void
resume_after_correction(Fold *fold)
{
	Carried *carried = &fold->carried;
	Step *step = &fold->step;

	if (!carried->has_any || carried->corrections != NIL)
		return;
	step->has_news = true;
	for (int field = 0; field < all_fields(fold->type->layout); field++)
	{
		if (carried->fields[field])
			step->origins[field] = FROM_ELSEWHERE;
	}
	hold(&step->state, carries_every_field(fold)
						   ? carried->values
						   : mixed_state(fold, carried->fields, carried->values, step->state));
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
