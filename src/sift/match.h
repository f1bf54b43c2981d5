/*
 * match.h
 *		Decides which entries pass.
 */
#ifndef ZIPPER_SIFT_MATCH_H
#define ZIPPER_SIFT_MATCH_H

#include "utils/tuplesort.h"

#include "sift/partition.h"

typedef struct Verdict
{
	int64 dropped_pairs;
	bool may_repeat; /* among the rows that pass */
} Verdict;

extern Verdict match_entries(const Partitioning *partitioning, bool keep_lone_versions, Size memory,
							 Tuplesortstate *passed);

#endif
