/*
 * write.h
 *		Applies the fold's edits to the history.
 */
#ifndef ZIPPER_MERGE_WRITE_H
#define ZIPPER_MERGE_WRITE_H

#include "fold/timeline.h"
#include "merge/request.h"

/* A writer for edits that the fold has yet to make, or NULL if they must be staged. */
extern BulkWriter *begin_writing_in_bulk(const Merge *merge, EditKind kind, const Stage *edits);

extern Written write_edits(const Merge *merge, Edits *edits);

#endif
