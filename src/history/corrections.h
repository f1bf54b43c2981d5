/*
 * corrections.h
 *		Corrections whose range a rollback cuts through.
 */
#ifndef ZIPPER_CORRECTIONS_H
#define ZIPPER_CORRECTIONS_H

#include "model/history.h"

/* Is the ledger's row "l" a bound of such a correction, and one that the rollback leaves? */
extern char *sql_correction_stands(const History *history, const Table *ledger, TimestampTz last);

/*
 * A subquery "l" with the ledger's key columns and each key's last standing "bound", or NULL if the
 * scope has none.
 */
extern char *sql_standing_ends(const History *history, TimestampTz last, Jsonb *scope);

/* Tells the user of the corrections whose ends the rollback cannot keep. */
extern void mention_lost_ends(const History *history, TimestampTz last, Jsonb *scope);

#endif
