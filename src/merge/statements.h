/*
 * statements.h
 *		The query that turns a source's rows into statements.
 */
#ifndef ZIPPER_MERGE_STATEMENTS_H
#define ZIPPER_MERGE_STATEMENTS_H

#include "merge/request.h"

extern char *sql_statements(const Merge *merge, const Batch *batch);
extern bool has_times_within_days(const Merge *merge);
extern char *sql_count_plain_snapshots(const Stage *sifted);
extern char *sql_times_of_snapshots(const Merge *merge, const Batch *batch);

/* Which rows "s" the batch reads */
extern char *sql_is_in_batch(const Merge *merge, const Batch *batch);

/* Do the rows have times of day that are their own? */
extern bool has_own_times(const Merge *merge, const Batch *batch);

/* An expression for each field, in the history's type */
extern List *source_values(const Merge *merge, List *fields);

#endif
