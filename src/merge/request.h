/*
 * request.h
 *		One day's merge, as its stages share it.
 */
#ifndef ZIPPER_REQUEST_H
#define ZIPPER_REQUEST_H

#include "db/stage.h"
#include "model/mapping.h"

/* Gives the day's rows of a source that was read ahead, with the source's column names. */
typedef Stage *(*DayFetcher)(Staging *staging, DateADT day, void *state);

typedef struct MergeRequest
{
	Oid history;
	Oid source;
	DateADT day;
	Settings options; /* as given in the call */
	bool allow_past;
	bool allow_future;
	DayFetcher fetch_day; /* NULL to read the source itself */
	void *fetch_state;
} MergeRequest;

/* A merge sets the history's state from "day" up to "until". */
typedef struct Merge
{
	const MergeRequest *request;
	History *history;
	Settings options; /* the call's, over the history's defaults */
	Mapping *mapping;
	DateADT day;
	DateADT until; /* the next loaded day, or NO_LATER_DAY */
	bool is_delta;
	Staging *staging;
} Merge;

extern Merge *begin_merge(const MergeRequest *request, bool writes);
extern Merge *begin_comparison(History *history);
extern void end_merge(Merge *merge);
extern List *distribution_fields(const Merge *merge);

#endif
