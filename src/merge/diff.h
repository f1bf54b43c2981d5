/*
 * diff.h
 *		Lists what differs between a source and a history, or two dates of a history.
 */
#ifndef ZIPPER_DIFF_H
#define ZIPPER_DIFF_H

#include "db/result.h"
#include "merge/request.h"

/* The result's columns are action, key, changed_columns, old_row and new_row. */
extern void diff_day(const MergeRequest *request, ResultSet *result);
extern void diff_dates(Oid relid, DateADT from_day, DateADT to_day, ResultSet *result);

#endif
