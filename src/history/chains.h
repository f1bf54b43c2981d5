/*
 * chains.h
 *		Walks each key's versions in order, and finds their faults.
 */
#ifndef ZIPPER_CHAINS_H
#define ZIPPER_CHAINS_H

#include "executor/tuptable.h"

#include "model/history.h"

typedef struct Fault
{
	const char *problem;
	const char *detail;
	const char *hint;
	TupleTableSlot *row; /* begins with the key */
} Fault;

typedef void (*FaultCallback)(const Fault *fault, void *state);

typedef struct ChainSummary
{
	int64 open_rows;
	int64 closed_rows;
	DateADT latest_day; /* of any start or closing */

	/* What the rows say about their end bound, whatever the settings do */
	int64 exclusive_signs;
	int64 inclusive_signs;

	int64 faults;
	char *first_fault; /* a sentence or two */
} ChainSummary;

extern ChainSummary walk_chains(const History *history, bool strict, FaultCallback callback,
								void *state);

#endif
