/*
 * readahead.h
 *		Reads many days of a source in one pass, and hands them out across transactions.
 */
#ifndef ZIPPER_READAHEAD_H
#define ZIPPER_READAHEAD_H

#include "merge/request.h"

typedef struct ReadAhead ReadAhead;

extern ReadAhead *read_ahead(const Mapping *mapping, const char *day, const char *condition);
extern List *read_ahead_days(const ReadAhead *ahead);
extern Stage *fetch_day_read_ahead(Staging *staging, DateADT day, void *state);
extern void abandon_read_ahead(ReadAhead *ahead);
extern void end_read_ahead(ReadAhead *ahead);

#endif
