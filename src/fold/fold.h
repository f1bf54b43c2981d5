/*
 * fold.h
 *		Works out each key's versions from what is stored, remembered and new.
 */
#ifndef ZIPPER_FOLD_FOLD_H
#define ZIPPER_FOLD_FOLD_H

#include "fold/edits.h"

typedef struct Fold Fold;

/* The callback gets each edit, in a short-lived memory context. */
extern Fold *fold_begin(const FoldPlan *plan, const RowType *type, RowCallback callback,
						void *state);

/* Takes the rows as sort.c sorts them.  Returns false after a refusal. */
extern bool fold_row(Fold *fold, Row *next);
extern void fold_end(Fold *fold);

#endif
