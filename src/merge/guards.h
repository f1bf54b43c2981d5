/*
 * guards.h
 *		Refuses loads that are probably mistakes.
 */
#ifndef ZIPPER_MERGE_GUARDS_H
#define ZIPPER_MERGE_GUARDS_H

#include "merge/request.h"

extern void guard_mode(const Merge *merge);
extern void guard_moment(const Merge *merge, const Batch *batch);
extern void guard_flags(const Merge *merge);

/* These take a list of LoadTallies. */
extern void mention_empty_moment(const Merge *merge, const Batch *batch, List *tallies);
extern void mention_differences(const Merge *merge, List *tallies);
extern void guard_early_rows(const Merge *merge, const Batch *batch, List *tallies);
extern void guard_deletes(const Merge *merge, const Batch *batch, List *tallies);

#endif
