/*
 * tally.h
 *		Sums over the periods of a history's versions.
 */
#ifndef ZIPPER_TALLY_H
#define ZIPPER_TALLY_H

#include "db/query.h"
#include "model/history.h"

typedef struct Tally
{
	int64 versions;
	int64 open_keys;
	uint64 digest;
	TimestampTz latest_bound; /* leaves out planned ones, which lie after the latest load */
} Tally;

/* Reads the versions "h" that meet the condition. */
extern Tally tally_versions(const History *history, const char *condition);

/* What the sums would gain if these versions lost their bounds after the last instant */
extern Tally tally_rollback(const History *history, TimestampTz last, const char *condition,
							PlanStyle style);

/* The period's end, or else its start; BEGINNING_OF_TIME if neither lies before the limit */
extern TimestampTz last_bound_before(TimestampTz start, TimestampTz until, TimestampTz limit);

/* Bounds from this time on were not made by a load. */
extern TimestampTz planned_from(const History *history);

/* A condition on the version "h" */
extern char *sql_starts_at(const History *history, TimestampTz start);

/* An unreadable bound counts as the earliest. */
extern TimestampTz bound_at(const TupleTableSlot *row, int column);

#endif
