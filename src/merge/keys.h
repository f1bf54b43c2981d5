/*
 * keys.h
 *		Makes sure that each key occurs once on each side of a merge.
 */
#ifndef ZIPPER_KEYS_H
#define ZIPPER_KEYS_H

#include "merge/request.h"

extern Stage *one_row_per_key(const Merge *merge, Stage *source);
extern void require_one_version_per_key(const Merge *merge, const Stage *versions);
extern void report_faulty_versions(const Merge *merge, TupleTableSlot *key, const char *complaint);

#endif
