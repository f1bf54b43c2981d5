/*
 * backfill.h
 *		Merges each outstanding date of a dated source.
 */
#ifndef ZIPPER_BACKFILL_H
#define ZIPPER_BACKFILL_H

#include "merge/request.h"

typedef struct BackfillRequest
{
	MergeRequest merge; /* but for its day */
	DateADT from_day;
	DateADT to_day;
	bool reload;
	bool may_commit;
} BackfillRequest;

extern void backfill(const BackfillRequest *request);

#endif
