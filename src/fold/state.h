/*
 * state.h
 *		Where the fold stands: in a scope, a key, a step and a group of ties.
 *
 * A "step" is one cut time of one key.  Its statements are applied in order, and the state after
 * the last holds until the next step.
 */
#ifndef ZIPPER_FOLD_STATE_H
#define ZIPPER_FOLD_STATE_H

#include "lib/stringinfo.h"
#include "utils/hsearch.h"

#include "fold/marks.h"
#include "fold/reconcile.h"

/* Where a field's value in the step came from */
typedef enum Origin
{
	FROM_ELSEWHERE, /* the step before, or a new statement */
	FROM_STORED,	/* an earlier load set it, so the stored version has it */
	FROM_NOWHERE	/* the stored value came from a statement that no longer counts */
} Origin;

/* What decides whether a remembered event counts.  A sequence of 0 stands for no event. */
typedef struct Standing
{
	int64 sequence;
	bool is_void;
} Standing;

/* The rows that tie in key, time and order.  The new ones come first. */
typedef struct Ties
{
	Row *position; /* any of them, or NULL if the group is over */
	Row *first;	   /* of the new ones, or NULL */
	int64 count;
	bool differ;
	List *receipts; /* Rows, one for each receipt, while they may yet be rejected */
	int64 hash;
	bool is_repeat;
	bool corrects;
	Standing incomparable; /* of an overruled entry that they may or may not repeat */
} Ties;

/* A key's rows in one snapshot */
typedef struct SnapshotRows
{
	TimestampTz instant;
	int64 count;
	int64 rejected;
	bool is_rejected; /* were those with the greatest order rejected? */
} SnapshotRows;

typedef struct Step
{
	bool is_open;
	TimestampTz time;
	TimestampTz start; /* later than the time if an adopted version has a bound within the grain */
	const Mark *mark;

	/* What was there before this call */
	bool was_stored; /* just before the step */
	bool has_stored_bound;
	bool is_explained; /* a load or an entry accounts for such a bound */
	bool had_statement;
	bool had_event;
	bool had_other_order;	  /* some event did, so which came last is not known */
	int64 fixed_sequence;	  /* of the correction or adoption that fixed it, or 0 */
	int64 corrected_sequence; /* the same, leaving out a correction that only ends here */
	HTAB *overruled;		  /* see repeats.c; NULL if there are none */
	int fewest_columns;		  /* that the hash of any of those covers */
	Row *skipped;			  /* the entry which says that the mark's snapshot skipped the key */

	/* What this call brings */
	SnapshotRows snapshot;
	bool was_in_outdone_snapshot;
	bool takes_snapshot;
	bool is_spoken_of;
	bool has_news;
	bool restores;		  /* a repeat has brought the values of a version that is gone */
	bool is_early;		  /* see note_if_early */
	bool is_only_checked; /* its rows may have come in a plain delta, and must change nothing */
	Row *tie;			  /* differing rows that nothing has outdone so far */
	int64 tie_count;
	int64 event_counts[OUTCOME_UNCHANGED + 1];

	/* The result so far */
	bool has_begun;
	Row *state;
	uint8 *origins;	   /* an Origin for each field */
	Row *without_news; /* what it would be without the step's new statements */
} Step;

/* The greatest order of a key at one time */
typedef struct Greatest
{
	Row *of_all;
	Row *of_new;
} Greatest;

typedef struct Key
{
	Row *row; /* any of its rows, or NULL between keys */
	TimestampTz reached;
	Row *state;
	bool had_version; /* stored, before the time reached; so no purge has come since */
	bool has_news;
	TimestampTz last_news; /* the time of the last step that had any */
	TimestampTz lost_in;   /* the time of the load that last took it away */

	/* The sift drops a snapshot's row that repeats the one before, so the last one is kept. */
	Row *in_snapshot;
	bool is_as_in_snapshot;

	Row *correction;   /* in force at the time reached, or NULL */
	Outcome corrected; /* the first change that it made */
	Greatest earlier;
	Greatest now;
} Key;

/* What the key's new statements have set, and no stored one has set again */
typedef struct Carried
{
	bool *fields;
	bool has_any;
	TimestampTz *set_at; /* for each of those fields */
	Row *values;		 /* NULL after a delete */
	List *corrections;	 /* those that have been met since, and not ended */
} Carried;

/* The fields that the last partial update set.  The next often sets the same. */
typedef struct Patch
{
	StringInfoData columns_set;
	bool *sets;
	bool sets_all; /* of those that are compared */
} Patch;

typedef struct Fold
{
	const FoldPlan *plan;
	Clock clock;
	const RowType *type;
	Emitter *emitter;
	Reconciler reconciler;
	MemoryContext row_context;

	MemoryContext scope_context;
	Row *scope; /* any of its rows, or NULL before the first */
	PlannedLoad *scope_loads;
	int scope_load_count;
	Marks *marks; /* NULL until the scope's loads are all there */

	Key key;
	Carried carried;
	Patch *patch;
	Step step;
	Ties ties;
} Fold;

/*
 * The entry for a skipped key has no values to hash.  Its hash column holds a sequence instead:
 * that of another snapshot of the grain which did speak of the key, or 0 if none did.  NEW_SEQUENCE
 * there stands for the call that wrote the entry.  The entry's uncut time is that snapshot's too.
 */
static inline int64
stand_in_sequence(const Row *skip)
{
	return skip->hash == NEW_SEQUENCE ? skip->sequence : skip->hash;
}

static inline Standing
standing_of(const Row *entry)
{
	return (Standing){entry->sequence, (entry->flags & ENTRY_IS_VOID) != 0};
}

/* The last snapshot that spoke of the key at the step's time, before this call */
static inline Load
last_snapshot(const Step *step)
{
	const Row *skip = step->skipped;

	if (skip == NULL)
		return step->mark->snapshot;
	return (Load){skip->time, skip->exact, stand_in_sequence(skip), LOAD_SNAPSHOT,
				  LOAD_HAS_TIME_OF_DAY};
}

/* The time of the load that counts a statement of this time */
static inline TimestampTz
load_time(const Fold *fold, TimestampTz time)
{
	pg_tz *zone = fold->clock.zone;

	if (fold->plan->tallying == TALLY_BY_DAY)
		return start_of_day(local_day(time, zone), zone);
	return fold->plan->tallying == TALLY_BY_TIME ? time : BEGINNING_OF_TIME;
}

static inline void
count_in_step(Fold *fold, Outcome outcome, int64 count)
{
	if (count != 0)
		tally(fold->emitter, load_time(fold, fold->step.time), outcome, count);
}

#endif
