/*
 * repeats.h
 *		Knows an event that comes again by the hash of its values.
 */
#ifndef ZIPPER_FOLD_REPEATS_H
#define ZIPPER_FOLD_REPEATS_H

#include "fold/state.h"

typedef enum Likeness
{
	EVENT_REPEATS,
	EVENT_DIFFERS,
	EVENT_IS_INCOMPARABLE /* the entry's hash covers columns that have changed since */
} Likeness;

extern int64 hash_event(const Fold *fold, const Row *event);

extern Likeness compare_with_entry(const Fold *fold, const Row *entry, bool is_overruled);

/* For the step's events that tie with no entry */
extern void note_overruled(Fold *fold, const Row *entry);
extern void compare_with_overruled(Fold *fold); /* leaves its finding in the Ties */

#endif
