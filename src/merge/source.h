/*
 * source.h
 *		The query that reads a day's rows from a source, in the history's types.
 */
#ifndef ZIPPER_SOURCE_H
#define ZIPPER_SOURCE_H

#include "merge/request.h"

extern char *sql_select_source(const Merge *merge, const char *from, const char *condition);
extern char *sql_source_of_day(const Merge *merge);
extern void check_source_dates(const Merge *merge);

#endif
