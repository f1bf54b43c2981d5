/*
 * patch.h
 *		Applies partial updates, which set some fields and leave the rest.
 */
#ifndef ZIPPER_FOLD_PATCH_H
#define ZIPPER_FOLD_PATCH_H

#include "fold/state.h"

extern Patch *patch_create(const FoldPlan *plan);

/* These take an event, or NULL for a statement that sets every field. */
extern const Patch *patch_of(const Fold *fold, const Row *event);
extern bool sets_every_field(const Fold *fold, const Row *event);
extern bool set_same_fields(const Fold *fold, const Row *left, const Row *right);

static inline bool
sets_field(const Patch *patch, int field)
{
	return patch == NULL || patch->sets[field];
}

/* The fields that the event sets come from "values".  A NULL state is an absent key. */
extern Row *state_after(const Fold *fold, const Row *before, const Row *event, Row *values);

/* The chosen fields come from the first state, and the rest from the second. */
extern Row *mixed_state(const Fold *fold, const bool *is_chosen, const Row *chosen,
						const Row *rest);

#endif
