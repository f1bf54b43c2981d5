/*
 * request.h
 *		What the sift is asked, and what it answers.
 */
#ifndef ZIPPER_SIFT_REQUEST_H
#define ZIPPER_SIFT_REQUEST_H

#include "datatype/timestamp.h"

#include "db/stage.h"

/*
 * Both queries return, in this order: the key columns and the compared columns, alike in name and
 * type; a boolean, true for a row that must pass; and any further columns, each side its own.
 */
typedef struct SiftRequest
{
	const char *source_query;
	const char *versions_query;
	int key_columns;
	int compared_columns;
	bool keep_lone_versions; /* pass versions whose key the source lacks? */
	RowSink sink; /* if it has a callback, the rows that pass go there and not into stages */
} SiftRequest;

/* For any key, either all rows of both sides are here, or none. */
typedef struct Candidates
{
	Stage *source;
	Stage *versions;
	int64 source_rows;
	int64 dropped_pairs; /* source rows dropped along with their identical version */
} Candidates;

typedef struct SeriesTime
{
	TimestampTz time;
	int64 rows;
} SeriesTime;

typedef struct Series
{
	Stage *rows;	   /* NULL if a sink took them */
	SeriesTime *times; /* ascending */
	int time_count;
} Series;

#endif
