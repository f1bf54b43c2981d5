/*
 * ends.c
 *		What a table's rows say about their ends: whether they are inclusive, and by which step.
 */
#include "postgres.h"

#include "history/ends.h"

static bool
is_midnight(TimestampTz instant, pg_tz *zone)
{
	return instant == start_of_day(local_day(instant, zone), zone);
}

/* A longer distance is more likely the time for which a key was deleted. */
static bool
could_be_step(const Period *period, int64 distance)
{
	Grain grain = period->clock.grain;

	return distance > 0 &&
		   (distance <= USECS_PER_SEC || (grain != GRAIN_DAY && distance == grain_length(grain)));
}

/* For an end that no other version follows on its own day */
static void
weigh_last_end_of_day(EndSigns *signs, pg_tz *zone, TimestampTz start, TimestampTz end,
					  TimestampTz next_start)
{
	TimestampTz next_day = start_of_day(local_day(end, zone) + 1, zone);

	if (next_start < next_day)
		return;
	if (end == next_day - USECS_PER_SEC)
	{
		signs->last_of_day.at_last_second++;
		signs->before_next_day.at_last_second += next_start == next_day;
	}
	else if (is_midnight(end, zone))
	{
		signs->last_of_day.at_midnight++;
		signs->before_next_day.at_midnight += next_start == next_day;
		signs->whole_days += is_midnight(start, zone);
		signs->inclusive += next_start == next_day;
	}
}

/* Only an inclusive end finer than a day could come to lie before such a start. */
void
weigh_start(EndSigns *signs, const Period *period, TimestampTz start)
{
	int64 room;

	if (period->clock.grain == GRAIN_DAY || TIMESTAMP_NOT_FINITE(start))
		return;
	room = Min(next_grain(&period->clock, start), start + USECS_PER_DAY) - start;
	if (signs->least_room == 0 || room < signs->least_room)
		signs->least_room = room;
}

void
weigh_end(EndSigns *signs, const Period *period, TimestampTz start, TimestampTz end,
		  TimestampTz next_start)
{
	pg_tz *zone = period->clock.zone;

	signs->closed_rows++;
	if (TIMESTAMP_NOT_FINITE(end))
		return;
	if (start == end && (period->clock.grain != GRAIN_DAY || is_midnight(end, zone)))
		signs->inclusive++;
	if (next_start == end)
	{
		signs->exclusive++;
		return;
	}
	if (!TIMESTAMP_NOT_FINITE(next_start) && could_be_step(period, next_start - end))
	{
		signs->inclusive++;
		if (signs->least_step == 0 || next_start - end < signs->least_step)
			signs->least_step = next_start - end;
	}
	else if (!signs->has_second_before_grain)
		signs->has_second_before_grain = next_grain(&period->clock, end) == end + USECS_PER_SEC;
	weigh_last_end_of_day(signs, zone, start, end, next_start);
}

bool
could_have_step(const EndSigns *signs, int64 step)
{
	if (step == USECS_PER_DAY)
		return signs->whole_days == signs->closed_rows;
	return (signs->least_step == 0 || signs->least_step == step) &&
		   (signs->last_of_day.at_last_second == 0 || step == USECS_PER_SEC);
}

bool
find_end_step(const EndSigns *signs, const DayEnds *day_ends, int64 *step)
{
	*step = signs->least_step;
	if (*step > USECS_PER_SEC)
		return true;
	if (day_ends->at_midnight > 0)
	{
		*step = USECS_PER_DAY;
		return signs->whole_days == signs->closed_rows;
	}
	if (*step == 0 && signs->has_second_before_grain)
		*step = USECS_PER_SEC;
	return day_ends->at_last_second == 0 || *step == USECS_PER_SEC;
}
