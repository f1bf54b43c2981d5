/*
 * chains.h
 *		Walks each key's versions in order, and finds their faults.
 */
#ifndef ZIPPER_CHAINS_H
#define ZIPPER_CHAINS_H

#include "executor/tuptable.h"

#include "history/ends.h"
#include "history/tally.h"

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
	Tally tally; /* its latest_bound is of the starts and closings that are not still to come */
	bool has_planned_bounds;
	EndSigns ends;

	int64 faults;
	char *first_fault; /* a sentence or two */
} ChainSummary;

extern ChainSummary walk_chains(const History *history, bool strict, FaultCallback callback,
								void *state);

#endif
