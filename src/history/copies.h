/*
 * copies.h
 *		Rows whose periods are those of an earlier moment.
 */
#ifndef ZIPPER_COPIES_H
#define ZIPPER_COPIES_H

#include "history/tally.h"

/* What some loads did, taken together */
typedef struct Effects
{
	int64 loads;
	bool has_events;		 /* or corrections, which no source need hold any longer */
	bool does_more_than_add; /* than add keys that a replay would add again */
} Effects;

extern void add_effects(Effects *effects, const Entry *entry);

/*
 * For loads whose changes are missing.  If they can stay in force, prepares for their keys to be
 * loaded again and returns true.  The condition picks the loads' rows "l" in the ledger.
 */
extern bool keep_adding_loads(const History *history, const Effects *effects,
							  const char *is_theirs);

/* Returns whether the periods are those of some entry, and if so brings the log in line. */
extern bool go_back_to_copy(const History *history, const Tally *tally);

#endif
