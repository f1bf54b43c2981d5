/*
 * segment.h
 *		The rows in which a Greenplum segment reports its sift.
 *
 * One statement has one result, so both sides' rows and the verdict share a layout: the columns
 * below, the keys and compared columns, the rest of the source's, and the rest of the versions'.
 */
#ifndef ZIPPER_SIFT_SEGMENT_H
#define ZIPPER_SIFT_SEGMENT_H

#include "sift/input.h"

typedef enum ReportColumn
{
	REPORT_SIDE, /* NULL in the row of the verdict, which alone has the next two */
	REPORT_DROPPED_PAIRS,
	REPORT_MAY_REPEAT,
	REPORT_FIXED_COLUMNS
} ReportColumn;

typedef struct ReportLayout
{
	TupleDesc columns;
	int *positions[SIDES]; /* of each column of each input */
} ReportLayout;

extern ReportLayout report_layout(Input *const *inputs, int shared_columns);

#endif
