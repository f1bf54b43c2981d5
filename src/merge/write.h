/*
 * write.h
 *		Applies the fold's edits to the history.
 */
#ifndef ZIPPER_MERGE_WRITE_H
#define ZIPPER_MERGE_WRITE_H

#include "fold/timeline.h"
#include "merge/request.h"

/* For the fold to write new versions as it finds them.  NULL if the table does not allow that. */
extern Inserter *begin_inserting_versions(const Merge *merge);

extern Written write_edits(const Merge *merge, Edits *edits);

#endif
