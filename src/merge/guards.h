/*
 * guards.h
 *		Refuses merges that are probably mistakes, or whose result cannot be known.
 */
#ifndef ZIPPER_GUARDS_H
#define ZIPPER_GUARDS_H

#include "merge/changes.h"

extern void guard_range(const Merge *merge);
extern void guard_mode(const Merge *merge);
extern void guard_date(const Merge *merge);
extern void guard_closings(const Merge *merge);
extern void guard_flags(const Merge *merge);
extern void guard_deletes(const Merge *merge, const Changes *changes);

#endif
