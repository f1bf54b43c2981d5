/*
 * ends.h
 *		What a table's rows say about their ends: whether they are inclusive, and by which step.
 */
#ifndef ZIPPER_ENDS_H
#define ZIPPER_ENDS_H

#include "model/period.h"

/* Counts of the ends that could take in the rest of their day */
typedef struct DayEnds
{
	int64 at_last_second; /* 23:59:59 */
	int64 at_midnight;
} DayEnds;

/* None of this depends on the setting end_inclusive. */
typedef struct EndSigns
{
	int64 closed_rows;
	int64 exclusive;
	int64 inclusive;

	int64 least_step; /* from an end to a start that could touch it, or 0 if none does */

	int64 least_room; /* from a start to the next grain, where a load could end it, or 0 */

	bool has_second_before_grain;

	DayEnds last_of_day;	 /* no version follows them on their own day */
	DayEnds before_next_day; /* and one starts as the next day does */
	int64 whole_days;		 /* versions that start and end at midnight */
} EndSigns;

extern void weigh_start(EndSigns *signs, const Period *period, TimestampTz start);

/* Takes a closed version's stored times, and the start of the key's next or END_OF_TIME. */
extern void weigh_end(EndSigns *signs, const Period *period, TimestampTz start, TimestampTz end,
					  TimestampTz next_start);

extern bool could_have_step(const EndSigns *signs, int64 step);

/*
 * Returns whether all inclusive ends lie the same step before the next start, and sets *step, which
 * is 0 if the rows do not show it. day_ends counts the ends that take in their whole day.
 */
extern bool find_end_step(const EndSigns *signs, const DayEnds *day_ends, int64 *step);

#endif
