/*
 * versions.h
 *		The queries that read a history's versions for the fold.
 */
#ifndef ZIPPER_MERGE_VERSIONS_H
#define ZIPPER_MERGE_VERSIONS_H

#include "fold/timeline.h"
#include "merge/lookup.h"
#include "merge/rows.h"

extern bool finds_rows_by_address(const Merge *merge);

/* What the sift compares a load of this time with */
extern char *sql_versions_to_sift(const Merge *merge, TimestampTz time, const KeySet *scopes);

/* All that the fold needs of these keys */
extern void add_versions(const Merge *merge, Timeline *timeline, const KeySet *wanted);

extern bool is_after_all_loads(const Merge *merge, TimestampTz time);
extern bool has_loads_after(const Merge *merge, TimestampTz time);

#endif
