/*
 * evidence.h
 *		What the log keeps in order to know the table's rows again.
 */
#ifndef ZIPPER_EVIDENCE_H
#define ZIPPER_EVIDENCE_H

#include "history/tally.h"

/* What became of the rows that zipper wrote last, from the least to the most like a copy */
typedef enum Rewrite
{
	REWRITE_NONE,	 /* some are still there */
	REWRITE_TRUSTED, /* by a vacuum, a dump and restore, or a change of a column */
	REWRITE_UNKNOWN, /* by an UPDATE, or in storage that does not tell */
	REWRITE_REFILL
} Rewrite;

/* Cheap, and false if the rows may have been replaced since the log's last entry */
extern bool evidence_holds(const History *history);

/* Were the rows inserted anew into the same table, as opposed to edited, rewritten or moved? */
extern bool was_refilled(const History *history);

extern Rewrite find_rewrite(const History *history);

/* The sampled version's end, or else its start; BEGINNING_OF_TIME if both are planned */
extern TimestampTz sample_bound(const History *history, const Sample *sample);

/* These change only the Log struct, for its next entry to store. */
extern void take_totals_of(const History *history, const Tally *all_versions);
extern void renew_evidence(const History *history, TimestampTz latest_bound);

/* 0 if there is no ledger */
extern int64 last_ledger_sequence(const History *history);

/* Fails unless the ledger has a row with this sequence number or a greater one. */
extern void require_ledger_through(const History *history, int64 sequence);

/* Follows an adoption, so that the next call need not read the rows again. */
extern void record_baseline(const History *history);
extern void record_tallied_baseline(const History *history, const Tally *tally);

/* Logs a call's loads, oldest first, with what it takes to find their changes again. */
extern void record_loads(const History *history, LoadRecord *loads, int count,
						 const Written *written);

#endif
