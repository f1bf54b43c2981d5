/*
 * clock.c
 *		Instants, and the grain and zone by which a history cuts them.
 *
 * Every function here is monotonic, though a zone's wall clock is not.  The server's own conversion
 * reads a repeated time as its second pass, which would start some days an hour late.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/datetime.h"

#include "db/sqltext.h"
#include "model/clock.h"

#define UNIX_EPOCH_SECONDS ((int64) (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE) * SECS_PER_DAY)

/* Each cache slot covers 2^40 microseconds, about 13 days, so nine years fit without collisions. */
#define MEMO_SLOTS 256
#define MEMO_SLOT_BITS 40

/* A change of a zone's offset.  Offsets are in microseconds east of Greenwich. */
typedef struct Shift
{
	pg_tz *zone;
	TimestampTz known_from; /* there is no other between this and "at" */
	TimestampTz at;			/* END_OF_TIME if the offset never changes again */
	int64 before;
	int64 after;
} Shift;

typedef struct Span
{
	TimestampTz from;
	TimestampTz until;
} Span;

/* Rounds toward the past, also before the epoch. */
static inline int64
round_down(int64 time, int64 unit)
{
	int64 excess = time % unit;

	return time - (excess < 0 ? excess + unit : excess);
}

static Shift
look_up_shift(pg_tz *zone, TimestampTz from)
{
	pg_time_t seconds = round_down(from, USECS_PER_SEC) / USECS_PER_SEC + UNIX_EPOCH_SECONDS;
	pg_time_t boundary;
	long before;
	long after;
	int is_summer;
	int found;

	if (pg_get_timezone_offset(zone, &before))
		return (Shift){zone, BEGINNING_OF_TIME, END_OF_TIME, before * USECS_PER_SEC};

	found =
		pg_next_dst_boundary(&seconds, &before, &is_summer, &boundary, &after, &is_summer, zone);
	if (found < 0)
		elog(ERROR, "could not find the offset of time zone \"%s\"", pg_get_timezone_name(zone));
	if (found == 0 || boundary - UNIX_EPOCH_SECONDS >= END_TIMESTAMP / USECS_PER_SEC)
		return (Shift){zone, from, END_OF_TIME, before * USECS_PER_SEC};
	return (Shift){zone, from, (boundary - UNIX_EPOCH_SECONDS) * USECS_PER_SEC,
				   before * USECS_PER_SEC, after * USECS_PER_SEC};
}

static inline bool
is_next_shift(const Shift *shift, pg_tz *zone, TimestampTz from)
{
	return shift->zone == zone && from >= shift->known_from && from < shift->at;
}

/*
 * The one shift that can affect an instant or a wall-clock time.  Like the server, this assumes
 * that offsets are under a day, and shifts at least two days apart.  Zones are never freed, so the
 * cache may keep pointers to them.
 */
static inline const Shift *
shift_near(pg_tz *zone, int64 time)
{
	static Shift memo[MEMO_SLOTS];
	static Shift *latest = memo;
	TimestampTz from = time - USECS_PER_DAY;

	if (is_next_shift(latest, zone, from))
		return latest;
	latest = &memo[((uint64) from >> MEMO_SLOT_BITS) % MEMO_SLOTS];
	if (!is_next_shift(latest, zone, from))
		*latest = look_up_shift(zone, from);
	return latest;
}

static inline int64
offset_at(const Shift *shift, TimestampTz instant)
{
	return instant < shift->at ? shift->before : shift->after;
}

static inline int64
infinite_if_out_of_range(int64 time)
{
	return time < MIN_TIMESTAMP ? DT_NOBEGIN : time >= END_TIMESTAMP ? DT_NOEND : time;
}

Timestamp
local_time(TimestampTz instant, pg_tz *zone)
{
	if (TIMESTAMP_NOT_FINITE(instant))
		return instant;
	return infinite_if_out_of_range(instant + offset_at(shift_near(zone, instant), instant));
}

/* The latest time that the wall clock has shown by a finite instant */
static Timestamp
latest_local_time(TimestampTz instant, pg_tz *zone)
{
	const Shift *shift = shift_near(zone, instant);

	if (instant < shift->at)
		return instant + shift->before;
	return Max(instant + shift->after, shift->at - 1 + shift->before);
}

Timestamp
first_local_from(TimestampTz instant, pg_tz *zone)
{
	if (TIMESTAMP_NOT_FINITE(instant))
		return instant;
	return infinite_if_out_of_range(latest_local_time(instant - 1, zone) + 1);
}

TimestampTz
instant_of_local(Timestamp local, pg_tz *zone)
{
	const Shift *shift;

	if (TIMESTAMP_NOT_FINITE(local))
		return local;
	shift = shift_near(zone, local);
	if (local - shift->before < shift->at)
		return infinite_if_out_of_range(local - shift->before);
	return infinite_if_out_of_range(Max(local - shift->after, shift->at));
}

TimestampTz
add_to_time(TimestampTz time, int64 microseconds)
{
	Assert(microseconds >= -USECS_PER_DAY && microseconds <= USECS_PER_DAY);
	return TIMESTAMP_NOT_FINITE(time) ? time : infinite_if_out_of_range(time + microseconds);
}

DateADT
make_day(int year, int month, int day)
{
	return date2j(year, month, day) - POSTGRES_EPOCH_JDATE;
}

DateADT
day_of_timestamp(Timestamp local)
{
	if (TIMESTAMP_NOT_FINITE(local))
		return TIMESTAMP_IS_NOBEGIN(local) ? DATEVAL_NOBEGIN : DATEVAL_NOEND;
	return round_down(local, USECS_PER_DAY) / USECS_PER_DAY;
}

/* Dates reach further than timestamps do. */
Timestamp
midnight_of(DateADT day)
{
	if (day < DATETIME_MIN_JULIAN - POSTGRES_EPOCH_JDATE)
		return DT_NOBEGIN;
	return day >= TIMESTAMP_END_JULIAN - POSTGRES_EPOCH_JDATE ? DT_NOEND : day * USECS_PER_DAY;
}

TimestampTz
start_of_day(DateADT day, pg_tz *zone)
{
	return instant_of_local(midnight_of(day), zone);
}

/* A day that has begun does not give way to the one before, even if the clock is set back. */
DateADT
local_day(TimestampTz instant, pg_tz *zone)
{
	return day_of_timestamp(TIMESTAMP_NOT_FINITE(instant) ? instant
														  : latest_local_time(instant, zone));
}

int64
grain_length(Grain grain)
{
	static const int64 lengths[] = {
		[GRAIN_DAY] = USECS_PER_DAY,	   [GRAIN_HOUR] = USECS_PER_HOUR,
		[GRAIN_MINUTE] = USECS_PER_MINUTE, [GRAIN_SECOND] = USECS_PER_SEC,
		[GRAIN_MILLISECOND] = 1000,		   [GRAIN_MICROSECOND] = 1};

	return lengths[grain];
}

/* The first instant after this one at which a clock with this offset shows a whole grain */
static inline TimestampTz
next_whole(TimestampTz instant, int64 offset, int64 length)
{
	return round_down(instant + offset, length) + length - offset;
}

/*
 * A shift by part of a grain leaves pieces, which join a neighbour on their own day.  So no grain
 * is shorter than its length, and an inclusive end never precedes its version's start.
 */
static void
join_pieces(const Clock *clock, Shift shift, TimestampTz instant, Span *grain)
{
	int64 length = grain_length(clock->grain);
	Span joined = {next_whole(shift.at - 1, shift.before, length) - length,
				   next_whole(shift.at - 1, shift.after, length)};
	TimestampTz midnight = start_of_day(local_day(joined.until, clock->zone), clock->zone);

	if (midnight > joined.from && instant < midnight)
		joined = (Span){joined.from - (midnight - joined.from < length ? length : 0), midnight};
	else
	{
		joined.from = Max(joined.from, midnight);
		if (joined.until - joined.from < length)
			joined.until += length;
	}
	if (instant >= joined.from && instant < joined.until)
		*grain = joined;
}

/* A grain under a day starts where the wall clock shows a whole one, so a repeated hour is two. */
static Span
find_grain(const Clock *clock, TimestampTz instant)
{
	const Shift *shift = shift_near(clock->zone, instant);
	int64 length = grain_length(clock->grain);
	TimestampTz until = next_whole(instant, offset_at(shift, instant), length);
	Span grain = {until - length, until};

	if (shift->at > instant - 2 * length && shift->at < instant + 2 * length)
		join_pieces(clock, *shift, instant, &grain);
	return grain;
}

TimestampTz
cut_time(const Clock *clock, TimestampTz instant)
{
	if (TIMESTAMP_NOT_FINITE(instant))
		return instant;
	if (clock->grain == GRAIN_DAY)
		return start_of_day(local_day(instant, clock->zone), clock->zone);
	return infinite_if_out_of_range(find_grain(clock, instant).from);
}

TimestampTz
next_grain(const Clock *clock, TimestampTz instant)
{
	if (TIMESTAMP_NOT_FINITE(instant))
		return instant;
	if (clock->grain == GRAIN_DAY)
		return start_of_day(local_day(instant, clock->zone) + 1, clock->zone);
	return infinite_if_out_of_range(find_grain(clock, instant).until);
}

TimestampTz
end_of_moment(const Clock *clock, Moment moment)
{
	Clock by_days = {clock->zone, GRAIN_DAY};

	return next_grain(moment.has_time_of_day ? clock : &by_days, moment.instant);
}

TimestampTz
end_of_range(const Clock *clock, TimestampTz from, Moment to)
{
	TimestampTz until = end_of_moment(clock, to);

	if (from >= until)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("from_date %s is after to_date %s", time_text(clock, from),
							   time_text(clock, to.instant)),
						errhint("Give the earlier date first.")));
	return until;
}

char *
day_text(DateADT day)
{
	char *text = palloc(MAXDATELEN + 1);
	struct pg_tm fields;

	if (DATE_NOT_FINITE(day))
		EncodeSpecialDate(day, text);
	else
	{
		j2date(day + POSTGRES_EPOCH_JDATE, &fields.tm_year, &fields.tm_mon, &fields.tm_mday);
		EncodeDateOnly(&fields, USE_ISO_DATES, text);
	}
	return text;
}

/* With no zone, the time is a wall clock's, and gets no offset. */
char *
timestamp_text(Timestamp time, pg_tz *zone)
{
	char *text = palloc(MAXDATELEN + 1);
	struct pg_tm fields;
	fsec_t fraction;
	int seconds_west = 0;

	if (TIMESTAMP_NOT_FINITE(time))
		EncodeSpecialTimestamp(time, text);
	else if (timestamp2tm(time, zone ? &seconds_west : NULL, &fields, &fraction, NULL, zone) == 0)
		EncodeDateTime(&fields, fraction, zone != NULL, seconds_west, NULL, USE_ISO_DATES, text);
	else
		ereport(ERROR,
				(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE), errmsg("timestamp out of range")));
	return text;
}

char *
time_text(const Clock *clock, TimestampTz instant)
{
	if (clock->grain == GRAIN_DAY && cut_time(clock, instant) == instant)
		return day_text(local_day(instant, clock->zone));
	return timestamp_text(instant, clock->zone);
}

pg_tz *
zone_named(const char *name)
{
	pg_tz *zone = pg_tzset(name);

	if (zone == NULL)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("time zone \"%s\" not recognized", name)));
	return zone;
}

char *
sql_zone(pg_tz *zone)
{
	return sql_constant(pg_get_timezone_name(zone), TEXTOID);
}

char *
sql_instant(TimestampTz instant)
{
	return sql_constant(timestamp_text(instant, zone_named("GMT")), TIMESTAMPTZOID);
}

char *
sql_cut_time(const Clock *clock, const char *instant)
{
	if (clock->grain == GRAIN_MICROSECOND)
		return pstrdup(instant);
	return sql_format("zipper_internal.cut_time({instant}, {zone}, {grain})",
					  SLOT(instant, instant), SLOT(zone, sql_zone(clock->zone)),
					  SLOT(grain, sql_integer(clock->grain)));
}
