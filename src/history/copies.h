/*
 * copies.h
 *		Rows whose periods are those of an earlier moment.
 */
#ifndef ZIPPER_COPIES_H
#define ZIPPER_COPIES_H

#include "history/evidence.h"

/* What some loads did, taken together */
typedef struct Effects
{
	int64 loads;
	bool has_events;		 /* or corrections, which no source need hold any longer */
	bool does_more_than_add; /* than add keys that a replay would add again */
} Effects;

/* What an entry of the log left, and what the loads after it did */
typedef struct PastState
{
	int64 sequence;
	Totals totals;
	Effects later;
} PastState;

extern void add_effects(Effects *effects, const Entry *entry);

/*
 * Can loads whose changes are missing stay in force?  They can if all they did was add keys, which
 * a user may have deleted since.
 */
extern bool only_added_keys_are_missing(const History *history, const Effects *effects);

/* Lets a replay bring those keys back.  The condition picks the loads' rows "l" in the ledger. */
extern void expect_added_keys_again(const History *history, const char *is_theirs);

extern void forget_loads_after(const History *history, const PastState *state);

/* Keeps the loads, but lets a backfill or a feed repeat them. */
extern void doubt_loads_after(const History *history, const PastState *state);

/* If the periods are those of some entry, brings the log in line and returns it; else returns 0. */
extern int64 go_back_to_copy(const History *history, const Tally *tally, Rewrite rewrite);

#endif
