/*
 * write.h
 *		Applies a day's changes to the history.
 */
#ifndef ZIPPER_WRITE_H
#define ZIPPER_WRITE_H

#include "merge/changes.h"

extern void write_changes(const Merge *merge, const Candidates *candidates, Changes *changes);

#endif
