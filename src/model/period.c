/*
 * period.c
 *		On which days a version is valid.
 *
 * The rest of zipper thinks in half-open days: a version is valid from one day until another, on
 * which it no longer is.  Only this file knows how a table's bound and open end store that.
 *
 * With times of day, the version in force as a day ends stands for that day.  An inclusive end at
 * midnight, or in a day's last second, takes in the whole day.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "db/sqltext.h"
#include "db/values.h"
#include "model/period.h"

#define DEFAULT_OPEN_END "9999-12-31"
#define ONE_SECOND "'1 second'::pg_catalog.interval"

/* An open end before this year, such as 1900-01-01, is a marker and not a bound. */
#define FIRST_BOUNDING_YEAR 2000

static void
name_open_end(void *setting)
{
	errcontext("reading open_end \"%s\"", (const char *) setting);
	errhint("Set open_end to a value of the end column's type, or to 'null'.");
}

/* Reads the setting as a value of the end column, and prints that in the standard way. */
static char *
parse_open_end(const DayColumn *end, const char *setting)
{
	const char *text = setting ? setting : DEFAULT_OPEN_END;
	const char *pattern = day_pattern(text);
	ErrorContextCallback context = {error_context_stack, name_open_end, unconstify(char *, text)};
	Datum value;

	if (pg_strcasecmp(text, OPEN_END_NULL) == 0)
		return NULL;
	if (strcmp(text, OPEN_END_EMPTY) == 0)
		text = "";
	else if (pattern != NULL && strcmp(pattern, DASHED_PATTERN) == 0 &&
			 (end->spelling == SPELLED_AS_NUMBER || end->spelling == SPELLED_COMPACT))
		text = without_dashes(text);

	error_context_stack = &context;
	value = value_from_text(text, end->column->type, end->column->typmod, end->zone);
	error_context_stack = context.previous;
	return day_column_is_text(end) ? pstrdup(text)
								   : value_to_text(value, end->column->type, end->zone);
}

/* Where the open end sorts among days, or NO_EARLIER_DAY if it does not. */
static DateADT
day_of_open_end(const Period *period)
{
	const DayColumn *end = &period->end;
	Timestamp local;

	if (period->open_end == NULL)
		return NO_EARLIER_DAY;
	if (is_all_nines(period->open_end))
		return NO_LATER_DAY;
	if (read_local_time(end, value_from_text(period->open_end, readable_type(end), -1, end->zone),
						&local))
		return day_of_timestamp(local);
	return NO_EARLIER_DAY;
}

static DayColumn
period_column(const Table *table, const Settings *settings, Setting setting)
{
	const char *open_end = setting_value(settings, SETTING_OPEN_END);
	const char *pattern = open_end ? day_pattern(open_end) : NULL;

	return day_column(
		table, require_column(table, setting_column(settings, setting), setting_name(setting)),
		pattern ? pattern : setting_value(settings, SETTING_DATE_SPELLING),
		pg_tzset(setting_value(settings, SETTING_TIME_ZONE)));
}

Period
period_from_settings(const Table *table, const Settings *settings)
{
	Period period;
	DateADT open_day;

	period.start = period_column(table, settings, SETTING_START_COLUMN);
	period.end = period_column(table, settings, SETTING_END_COLUMN);
	period.inclusive = setting_is(settings, SETTING_END_INCLUSIVE, "true");
	period.open_end = parse_open_end(&period.end, setting_value(settings, SETTING_OPEN_END));

	open_day = day_of_open_end(&period);
	period.open_sorts_last = open_day >= make_day(FIRST_BOUNDING_YEAR, 1, 1);
	/* A number has no leading zeros to make up its eight digits. */
	period.first_day = make_day(period.start.spelling == SPELLED_AS_NUMBER ||
										period.end.spelling == SPELLED_AS_NUMBER
									? 1000
									: 1,
								1, 1);
	period.last_day = make_day(9999, 12, 30);
	if (period.open_sorts_last)
		period.last_day = Min(period.last_day, open_day - 1);
	return period;
}

char *
open_end_setting(const char *open_end)
{
	return pstrdup(open_end == NULL ? OPEN_END_NULL : *open_end ? open_end : OPEN_END_EMPTY);
}

void
period_to_settings(const Period *period, Settings *settings)
{
	bool compact =
		period->start.spelling == SPELLED_COMPACT || period->end.spelling == SPELLED_COMPACT;

	settings->values[SETTING_START_COLUMN] = quote_identifier(period->start.column->name);
	settings->values[SETTING_END_COLUMN] = quote_identifier(period->end.column->name);
	settings->values[SETTING_OPEN_END] = open_end_setting(period->open_end);
	settings->values[SETTING_DATE_SPELLING] = compact ? COMPACT_PATTERN : NULL;
}

static bool
period_is_timed(const Period *period)
{
	return day_column_is_timed(&period->start) && day_column_is_timed(&period->end);
}

static char *
start_of(const Period *period, const char *alias)
{
	return sql_column(alias, period->start.column->name);
}

static char *
end_of(const Period *period, const char *alias)
{
	return sql_column(alias, period->end.column->name);
}

char *
sql_is_open(const Period *period, const char *alias)
{
	if (period->open_end == NULL)
		return psprintf("(%s IS NULL)", end_of(period, alias));
	return psprintf("(%s" OP(=) "%s)", end_of(period, alias), sql_end_value(period, NO_LATER_DAY));
}

/* As a range where it can be, which an index serves. */
static char *
sql_is_closed(const Period *period, const char *alias)
{
	if (!period->open_sorts_last)
		return psprintf("(NOT %s)", sql_is_open(period, alias));
	return psprintf("(%s" OP(<) "%s)", end_of(period, alias), sql_end_value(period, NO_LATER_DAY));
}

/* The version's first day is this one or earlier. */
char *
sql_starts_by(const Period *period, const char *alias, const char *day)
{
	if (day_column_is_timed(&period->start))
		return psprintf("(%s" OP(<) "%s)", start_of(period, alias),
						sql_spell_day(&period->start, sql_day_plus(day, 1)));
	return psprintf("(%s" OP(<=) "%s)", start_of(period, alias),
					sql_spell_day(&period->start, day));
}

static char *
last_second_before(const Period *period, const char *day)
{
	return psprintf("(%s" OP(-) ONE_SECOND ")", sql_spell_day(&period->end, day));
}

static char *
end_reaches(const Period *period, const char *end, const char *day)
{
	char *this_day = sql_spell_day(&period->end, day);
	char *next_day = sql_day_plus(day, 1);

	if (!day_column_is_timed(&period->end))
		return psprintf(period->inclusive ? "%s" OP(>=) "%s" : "%s" OP(>) "%s", end, this_day);
	if (!period->inclusive)
		return psprintf("%s" OP(>=) "%s", end, sql_spell_day(&period->end, next_day));
	return psprintf("(%s" OP(>=) "%s AND (%s" OP(>=) "%s OR %s" OP(=) "%s))", end, this_day, end,
					last_second_before(period, next_day), end, this_day);
}

/* The version's last day is this one or later. */
char *
sql_lasts_through(const Period *period, const char *alias, const char *day)
{
	char *reaches = end_reaches(period, end_of(period, alias), day);

	if (period->open_sorts_last)
		return psprintf("(%s)", reaches);
	return psprintf("(%s OR %s)", sql_is_open(period, alias), reaches);
}

/* The version lasts through this day, but is not open. */
char *
sql_closed_after(const Period *period, const char *alias, const char *day)
{
	return psprintf("(%s AND %s)", end_reaches(period, end_of(period, alias), day),
					sql_is_closed(period, alias));
}

char *
sql_valid_between(const Period *period, const char *alias, const char *from_day, const char *to_day)
{
	return psprintf("(%s AND %s)", sql_starts_by(period, alias, to_day),
					sql_lasts_through(period, alias, from_day));
}

/* NULL stays NULL.  Each call here adds to the planning of every as-of query. */
static const char *
clamp_day(const Period *period, const DayColumn *column, const char *day)
{
	if (day_column_is_digits(column))
		day = psprintf("pg_catalog.date_larger(%s, %s)", day, sql_day(period->first_day));
	if (day_column_is_digits(column) || column == &period->end)
		day = psprintf("pg_catalog.date_smaller(%s, %s)", day, sql_day(period->last_day));
	return day;
}

/* For days that a reader supplies, which may lie beyond the open end, or be infinite. */
char *
sql_valid_between_any(const Period *period, const char *alias, const char *from_day,
					  const char *to_day)
{
	return sql_valid_between(period, alias, clamp_day(period, &period->end, from_day),
							 clamp_day(period, &period->start, to_day));
}

DateADT
nearest_day_in_range(const Period *period, DateADT day)
{
	return Max(Min(day, period->last_day), period->first_day);
}

char *
sql_valid_on(const Period *period, const char *alias, DateADT day)
{
	char *clamped = sql_day(nearest_day_in_range(period, day));

	return sql_valid_between(period, alias, clamped, clamped);
}

/* Valid on the day, and not on the one before. */
char *
sql_starts_on(const Period *period, const char *alias, DateADT day)
{
	return psprintf("(%s AND NOT %s)", sql_valid_on(period, alias, day),
					sql_starts_by(period, alias, sql_day(day - 1)));
}

/* This is the first day on which the version is no longer valid. */
char *
sql_closed_on(const Period *period, const char *alias, DateADT day)
{
	return psprintf("(%s AND NOT %s)", sql_lasts_through(period, alias, sql_day(day - 1)),
					sql_lasts_through(period, alias, sql_day(day)));
}

static char *
sql_null_if(const char *value, const char *compared, const char *marker)
{
	return psprintf("CASE WHEN %s" OP(<>) "%s THEN %s END", compared, marker, value);
}

/* An open end that is only a marker is no bound in a source either, however it is spelled there. */
static char *
source_end_reaches(const Period *period, const DayColumn *end, const char *alias, DateADT day)
{
	bool has_marker = period->open_end != NULL && !period->open_sorts_last;
	DateADT marker_day = day_of_open_end(period);
	char *value = sql_column(alias, end->column->name);
	Column date = {.type = DATEOID};
	Period source = {.end = *end, .inclusive = period->inclusive};

	if (day_column_is_digits(end))
	{
		if (has_marker)
			value = sql_null_if(value, sql_readable(end, value),
								sql_constant(period->open_end, TEXTOID));
		value = sql_checked_day(end, value);
		source.end = (DayColumn){&date, SPELLED_AS_DATE};
	}
	if (has_marker)
		value = sql_null_if(value, sql_stored_day(&source.end, value), sql_day(marker_day));
	return end_reaches(&source, value, sql_day(day));
}

/*
 * Whether a source's own period columns, either of which may be absent, let its row count on a day.
 * They share the history's bound; NULL is no bound.
 */
char *
sql_source_row_counts(const Period *period, const DayColumn *start, const DayColumn *end,
					  const char *alias, DateADT day)
{
	char *has_started = "true";
	char *has_not_ended = end ? source_end_reaches(period, end, alias, day) : "true";

	if (start != NULL)
		has_started =
			psprintf("%s" OP(<=) "%s",
					 sql_checked_day(start, sql_column(alias, start->column->name)), sql_day(day));
	return psprintf("(%s) IS NOT FALSE AND (%s) IS NOT FALSE", has_started, has_not_ended);
}

char *
sql_start_value(const Period *period, DateADT day)
{
	return sql_spell_day(&period->start, sql_day(day));
}

/* The start of the day, unless an adopted version lasts into it.  The end may be NULL. */
char *
sql_start_after(const Period *period, DateADT day, const char *previous_end)
{
	char *midnight = sql_start_value(period, day);

	if (!period_is_timed(period) || period->start.spelling != period->end.spelling)
		return midnight;
	if (period->inclusive)
		previous_end = psprintf("%s" OP(+) ONE_SECOND, previous_end);
	return psprintf("GREATEST(%s, %s)", midnight, previous_end);
}

/* The end of a version that is valid until this day; the open end for NO_LATER_DAY. */
char *
sql_end_value(const Period *period, DateADT until)
{
	if (until == NO_LATER_DAY)
		return sql_constant(period->open_end, period->end.column->type);
	if (!period->inclusive)
		return sql_spell_day(&period->end, sql_day(until));
	if (day_column_is_timed(&period->end))
		return last_second_before(period, sql_day(until));
	return sql_spell_day(&period->end, sql_day(until - 1));
}

char *
sql_valid_from(const Period *period, const char *alias)
{
	return sql_stored_day(&period->start, start_of(period, alias));
}

char *
sql_valid_until(const Period *period, const char *alias)
{
	char *end = end_of(period, alias);
	char *until = sql_stored_day(&period->end, end);

	if (period->inclusive)
		until = psprintf("CASE WHEN %s THEN %s ELSE %s END", end_reaches(period, end, until),
						 sql_day_plus(until, 1), until);
	return psprintf("CASE WHEN %s THEN %s ELSE %s END", sql_is_open(period, alias),
					sql_day(NO_LATER_DAY), until);
}

/* How long after a stored end the next version may start, and still touch it. */
Timestamp
period_end_margin(const Period *period, Timestamp local_end)
{
	if (!period->inclusive)
		return 0;
	return local_end % USECS_PER_DAY == 0 ? USECS_PER_DAY : USECS_PER_SEC;
}
