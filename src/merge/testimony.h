/*
 * testimony.h
 *		Leaves witnesses of a load that changes values and no period.
 */
#ifndef ZIPPER_MERGE_TESTIMONY_H
#define ZIPPER_MERGE_TESTIMONY_H

#include "fold/timeline.h"
#include "merge/request.h"

/* Call the first before the edits are written, and the second after the ledger's entries are. */
extern List *choose_witnesses(const Merge *merge, const Edits *edits);
extern bool leave_witnesses(const Merge *merge, List *witnesses);

#endif
