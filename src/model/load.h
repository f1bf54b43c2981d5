/*
 * load.h
 *		What is recorded about one load.
 */
#ifndef ZIPPER_LOAD_H
#define ZIPPER_LOAD_H

#include "model/clock.h"

/* A load counts keys, compared with the time before it.  A feed counts its events. */
typedef struct Counts
{
	int64 inserted;
	int64 updated;
	int64 deleted;
	int64 unchanged;
	int64 rejected;
} Counts;

static inline bool
has_changes(const Counts *counts)
{
	return counts->inserted > 0 || counts->updated > 0 || counts->deleted > 0;
}

static inline void
add_counts(Counts *total, const Counts *part)
{
	total->inserted += part->inserted;
	total->updated += part->updated;
	total->deleted += part->deleted;
	total->unchanged += part->unchanged;
	total->rejected += part->rejected;
}

/* The ledger stores these numbers, so they must not change. */
typedef enum LoadKind
{
	LOAD_SNAPSHOT = 0,	  /* spoke of every key in its scope */
	LOAD_PLAIN_DELTA = 1, /* spoke of some keys, but which ones is not remembered */
	LOAD_EVENTS = 2,	  /* a delta or feed whose rows are in the ledger */
	LOAD_LATE_KEYS = 3,	  /* a backfill added keys to an earlier snapshot */
	LOAD_CORRECTION = 4,  /* zipper_correct */
	LOAD_ADOPTION = 5	  /* the rows that the table came with */
} LoadKind;

/* The flags are stored too. */
#define LOAD_HAS_TIME_OF_DAY 0x01
#define LOAD_BY_BACKFILL 0x02
#define LOAD_IS_SCOPED 0x04		/* the ledger says which scopes it covered */
#define LOAD_BEFORE_LEDGER 0x08 /* made by version 1.0 */
#define LOAD_BY_RELOAD 0x10		/* by a backfill that was told to reload */
#define LOAD_DELETED_KEYS 0x20
#define LOAD_CHANGED_IN_PLACE 0x40 /* ends a call that changed rows, but not the digest */
#define LOAD_IS_DOUBTED 0x80 /* not stored: the rows come from a copy that may lack its values */
#define LOAD_CHANGED_VERSIONS 0x100 /* in the log only: ends a call that did more than insert */

/* It holds no pointer, so that it can go to Greenplum's segments as it is. */
typedef struct Load
{
	TimestampTz time;  /* cut to the grain; of its latest row, if the rows have their own times */
	TimestampTz exact; /* the same, uncut */
	int64 sequence;	   /* of its entry in the log, so a later call has a greater one */
	int32 kind;		   /* a LoadKind */
	int32 flags;
} Load;

#endif
