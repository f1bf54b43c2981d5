/*
 * sort.h
 *		Sorts rows into the order that the fold needs, and feeds it.
 */
#ifndef ZIPPER_FOLD_SORT_H
#define ZIPPER_FOLD_SORT_H

#include "fold/edits.h"

typedef struct FoldSort FoldSort;

extern FoldSort *fold_sort_begin(const FoldPlan *plan, TupleDesc columns);

/* A RowCallback, which also takes a row whose columns are not extracted yet */
extern void fold_sort_add(TupleTableSlot *row, void *state);

extern bool fold_sort_has_versions(const FoldSort *sort);
extern bool fold_sort_has_large_values(const FoldSort *sort);

/* Folds the rows, and ends the sort. */
extern void fold_sorted(FoldSort *sort, const FoldPlan *plan, RowCallback callback, void *state);

#endif
