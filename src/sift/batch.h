/*
 * batch.h
 *		Rows held by column.
 *
 * The sift works through a few dozen rows a column at a time.  It then decides what to do about a
 * type once for all of them, and the processor can overlap the work on one row with the next.
 */
#ifndef ZIPPER_SIFT_BATCH_H
#define ZIPPER_SIFT_BATCH_H

#include "sift/entry.h"

#define BATCH_ROWS 64

typedef struct Vector
{
	Datum values[BATCH_ROWS];
	bool nulls[BATCH_ROWS];
} Vector;

/* The positions in the vectors that no condition has ruled out */
typedef struct Selection
{
	int count;
	uint8 rows[BATCH_ROWS];
} Selection;

typedef struct Batch
{
	const char *area; /* readable memory, of a page at least, that most values are in */
	Size area_size;
	Selection selection;
	Address addresses[BATCH_ROWS];
	Vector **columns; /* the keys, the compared columns, the must-pass flag and any time */
} Batch;

#endif
