/*
 * forget.h
 *		Removes statements from the ledger and the log.
 */
#ifndef ZIPPER_FORGET_H
#define ZIPPER_FORGET_H

#include "model/history.h"

/* Does the ledger's row "l" stay, though it lies after the last instant that is kept? */
extern char *sql_entry_stands(const History *history, const Table *ledger, TimestampTz last);

/* Leaves the versions alone, but logs their latest bound, and how many keys they lack. */
extern void forget_statements_after(const History *history, TimestampTz last, Jsonb *scope,
									TimestampTz latest_bound, int64 missing_keys);

/* Call this before the ledger is pruned, so that a rollback still finds how far it was loaded. */
extern void keep_latest_times_before(const History *history, TimestampTz horizon);

#endif
