/*
 * candidates.h
 *		Narrows both sides of a merge to the keys that may have changed.
 */
#ifndef ZIPPER_CANDIDATES_H
#define ZIPPER_CANDIDATES_H

#include "merge/request.h"
#include "sift/sift.h"

typedef enum SiftChoice
{
	SIFT_AUTO,
	SIFT_ON,
	SIFT_OFF
} SiftChoice;

extern int zipper_sift;

extern Candidates find_candidates(const Merge *merge, const char *source, const char *versions);
extern Candidates candidates_of_day(const Merge *merge);

#endif
