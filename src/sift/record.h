/*
 * record.h
 *		The form in which the sift keeps a row that it could not fetch again.
 */
#ifndef ZIPPER_SIFT_RECORD_H
#define ZIPPER_SIFT_RECORD_H

#include "executor/tuptable.h"

#include "sift/batch.h"

/* A record starts with its length, and must lie at a MAXALIGNed address. */
typedef uint32 RecordLength;

typedef struct RecordFormat RecordFormat;

extern RecordFormat *record_format(TupleDesc columns);
extern Size record_measure(RecordFormat *format, TupleTableSlot *row);
extern Size record_write(const RecordFormat *format, char *record, Vector **columns, int position);
extern void record_read(const RecordFormat *format, const char *record, TupleTableSlot *row);

#endif
