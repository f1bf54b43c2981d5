/*
 * purge.h
 *		Erases every version of the keys that a load deletes, where on_delete says so.
 */
#ifndef ZIPPER_MERGE_PURGE_H
#define ZIPPER_MERGE_PURGE_H

#include "fold/timeline.h"
#include "merge/request.h"

/* Also drops the pending edits of those versions, and corrects the digest of the periods. */
extern void purge_deleted_keys(const Merge *merge, Edits *edits);

/* Lets a replay tell a purged version from one deleted by hand.  Write the new entries first. */
extern void mark_purged_events(const Merge *merge, const Edits *edits);

#endif
