/*
 * gather.h
 *		Gathers what the fold needs: the statements, and what is known of their keys.
 */
#ifndef ZIPPER_MERGE_GATHER_H
#define ZIPPER_MERGE_GATHER_H

#include "fold/timeline.h"
#include "merge/request.h"

typedef struct Gathered
{
	Timeline *timeline;
	FoldPlan *plan;
	TimestampTz since;	/* no statement is earlier, unless the history has had no load */
	Stage *statements;	/* NULL if they were not staged */
	int64 dropped_rows; /* rows that the sift found unchanged */
} Gathered;

extern Gathered gather(const Merge *merge, const Batch *batch);

#endif
