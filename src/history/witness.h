/*
 * witness.h
 *		Rows in the ledger that tell whether the history has what a call changed in place.
 */
#ifndef ZIPPER_WITNESS_H
#define ZIPPER_WITNESS_H

#include "model/history.h"

/* One version that a call changed */
typedef struct Witness
{
	List *key; /* SQL constants, with the scope first */
	TimestampTz start;
	uint32 before; /* see hash_witnessed_version */
	uint32 after;
	int64 sequence; /* of the call's first entry in the log */
} Witness;

typedef enum Verdict
{
	CHANGE_IS_THERE,
	CHANGE_IS_MISSING,
	CHANGE_IS_UNKNOWN
} Verdict;

/* Reads the version as it is now.  The tracked columns are passed, since a load may add some. */
extern uint32 hash_witnessed_version(const History *history, List *tracked, const Witness *witness);

extern void store_witnesses(const History *history, const Table *ledger, List *witnesses);

/* Those of the calls from this one on; none if the history has no ledger */
extern List *read_witnesses(const History *history, int64 first_sequence);

/* What those of the witnesses that belong to one call say of it */
extern Verdict hear_witnesses(const History *history, List *witnesses, int64 sequence);

#endif
