/*
 * marks.h
 *		The times at which loads spoke of a scope's keys without naming them in the ledger.
 */
#ifndef ZIPPER_FOLD_MARKS_H
#define ZIPPER_FOLD_MARKS_H

#include "fold/edits.h"

/* What this call does with its snapshot of a time */
typedef enum SnapshotUse
{
	USE_NOTHING,
	USE_ALL,
	USE_LATE_KEYS,	 /* a backfill meets a time that was loaded */
	USE_SKIPPED_KEYS /* only keys that a later snapshot of the same cut time skipped */
} SnapshotUse;

/* All the loads of one cut time.  A Load whose sequence is 0 is absent. */
typedef struct Mark
{
	TimestampTz time;
	bool is_adoption;

	Load snapshot;			 /* the one in force */
	int64 previous_sequence; /* of the snapshot that it replaced */
	int64 undated_sequence;	 /* of the last snapshot with no time of day */
	int64 fresh_sequence;	 /* of the last snapshot that was more than a backfill's rereading */
	bool had_backfill;
	bool was_thinned; /* a merge has deleted keys since that backfill */

	Load plain_delta; /* the latest that no snapshot has replaced */
	Load timed_delta; /* the same, of those with a time of day */
	bool had_plain_delta;

	bool predates_ledger; /* only version 1.0 loaded it */

	PlannedLoad new_load;
	TimestampTz new_instant; /* that its rows have in "until" */
	SnapshotUse use;

	/* The position of the next mark of each kind, counting this one; else the count of marks */
	int next_old;
	int next_new;
	int next_barrier; /* has a snapshot or a plain delta */
} Mark;

typedef struct Marks
{
	const FoldPlan *plan;
	Clock clock;
	Mark *all; /* in time order, and then one at END_OF_TIME */
	int count;
	Load latest;
	const Mark *last_plain_delta;
	const Mark *last_before_ledger;
} Marks;

/* Why a statement cannot be taken */
typedef struct Obstacle
{
	bool exists;
	Refusal refusal;
	TimestampTz time;
} Obstacle;

extern Marks *marks_create(const FoldPlan *plan, const PlannedLoad *scope_loads,
						   int scope_load_count);
extern const Mark *mark_after(const Marks *marks, TimestampTz time);
extern const Mark *mark_at(const Marks *marks, TimestampTz time);

extern bool mark_is_old(const Mark *mark);
extern bool is_closed_before_ledger(const Marks *marks, const Mark *mark);
extern bool may_hide_deletes(const Marks *marks, const Mark *mark);
extern bool snapshot_replaces(const Load *snapshot, const Load *statement);
extern Obstacle obstacle_to_time(const FoldPlan *plan, TimestampTz time, TimestampTz exact);
extern Obstacle obstacle_to_statement(const Marks *marks, const Load *statement);
extern Obstacle obstacle_to_load(const Marks *marks, const Mark *mark);

#endif
