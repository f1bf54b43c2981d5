/*
 * missing.h
 *		Whether versions that a rollback would reopen were deleted by hand.
 */
#ifndef ZIPPER_MISSING_H
#define ZIPPER_MISSING_H

#include "model/history.h"

/*
 * An error's detail, or NULL if no version for the last instant is known to be missing.  The caller
 * found that missing_keys open keys were deleted whole.  Those that surely had such a version are
 * excused.
 */
extern char *describe_missing_versions(const History *history, TimestampTz last, Jsonb *scope,
									   int64 missing_keys);

#endif
