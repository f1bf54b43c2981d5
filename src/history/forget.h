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

#endif
