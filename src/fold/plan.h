/*
 * plan.h
 *		What the fold is told about a call.
 */
#ifndef ZIPPER_FOLD_PLAN_H
#define ZIPPER_FOLD_PLAN_H

#include "fold/layout.h"

/* The sequence of a row or load that this call brings, and so the latest */
#define NEW_SEQUENCE PG_INT64_MAX

typedef enum OnStale
{
	STALE_IS_ERROR,
	STALE_IS_VOID,
	STALE_APPLIES
} OnStale;

/* Which statements are counted together, and get one row of the log */
typedef enum Tallying
{
	TALLY_WHOLE_CALL,
	TALLY_BY_TIME,
	TALLY_BY_DAY
} Tallying;

typedef struct PlannedLoad
{
	Load load;
	int64 source_rows; /* of a new load, with those that the sift dropped */
} PlannedLoad;

/* It holds no pointer, so that it goes to Greenplum's segments as a bytea. */
typedef struct FoldPlan
{
	int32 varlena_header;
	Layout layout;

	/* The history */
	char zone[TZ_STRLEN_MAX + 1];
	Grain grain;
	bool has_numbers;
	bool has_tombstones;
	bool purges;
	TimestampTz adopted_through;
	TimestampTz pruned_before;

	/* The call */
	bool lists_differences; /* instead of edits */
	bool remembers_events;
	bool counts_events; /* rather than keys */
	bool is_backfill;
	bool reloads;
	bool allows_past;
	bool allows_twins; /* identical rows of a key */
	bool skips_bad_keys;
	bool reads_replaced_values; /* those of a version that a new row ends */
	bool has_placeholder;		/* then hashes tell a NULL from a value that is kept */
	bool consumes;
	bool expects_repeats; /* and keeps the source, so a row that may be one is taken for one */
	bool may_meet_corrections;
	OnStale on_stale;
	Tallying tallying;

	/* The limits of a statement's uncut time */
	TimestampTz first_time;
	TimestampTz last_time;
	TimestampTz future;
	bool takes_times_of_day;

	/* Adopted versions that start at or after this time are not overwritten. */
	TimestampTz protected_from;
	TimestampTz protected_through;

	/*
	 * Each stands for the names and types of the compared columns, as they were when the history
	 * tracked only so many.  The one at layout.tracked is today's.
	 */
	uint16 column_digests[MaxTupleAttributeNumber];

	/* Each field's bit in a columns_set */
	int16 column_bits[MaxTupleAttributeNumber];

	/* The earlier loads that covered every scope, and without scopes the call's own */
	int32 load_count;
	PlannedLoad loads[FLEXIBLE_ARRAY_MEMBER];
} FoldPlan;

static inline Clock
plan_clock(const FoldPlan *plan)
{
	return (Clock){pg_tzset(plan->zone), plan->grain};
}

static inline Size
fold_plan_size(int load_count)
{
	return offsetof(FoldPlan, loads) + load_count * sizeof(PlannedLoad);
}

#endif
