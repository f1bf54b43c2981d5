/*
 * period.h
 *		On which days a version is valid.
 */
#ifndef ZIPPER_PERIOD_H
#define ZIPPER_PERIOD_H

#include "model/day.h"
#include "model/settings.h"

/* How the open_end setting spells the two values that text cannot */
#define OPEN_END_NULL "null"
#define OPEN_END_EMPTY "''"

typedef struct Period
{
	DayColumn start;
	DayColumn end;
	bool inclusive;
	const char *open_end; /* as the end column's type prints it, or NULL */
	bool open_sorts_last; /* after every real end? */
	DateADT first_day;	  /* the range of days that the columns can tell apart */
	DateADT last_day;
} Period;

extern Period period_from_settings(const Table *table, const Settings *settings);
extern void period_to_settings(const Period *period, Settings *settings);
extern char *open_end_setting(const char *open_end);
extern DateADT nearest_day_in_range(const Period *period, DateADT day);

/* Conditions on the row with this alias.  A "day" is a SQL expression of type date. */
extern char *sql_is_open(const Period *period, const char *alias);
extern char *sql_starts_by(const Period *period, const char *alias, const char *day);
extern char *sql_lasts_through(const Period *period, const char *alias, const char *day);
extern char *sql_closed_after(const Period *period, const char *alias, const char *day);
extern char *sql_valid_between(const Period *period, const char *alias, const char *from_day,
							   const char *to_day);
extern char *sql_valid_between_any(const Period *period, const char *alias, const char *from_day,
								   const char *to_day);
extern char *sql_valid_on(const Period *period, const char *alias, DateADT day);
extern char *sql_starts_on(const Period *period, const char *alias, DateADT day);
extern char *sql_closed_on(const Period *period, const char *alias, DateADT day);
extern char *sql_source_row_counts(const Period *period, const DayColumn *start,
								   const DayColumn *end, const char *alias, DateADT day);

/* Values for the two columns, and the days that they stand for */
extern char *sql_start_value(const Period *period, DateADT day);
extern char *sql_start_after(const Period *period, DateADT day, const char *previous_end);
extern char *sql_end_value(const Period *period, DateADT until);
extern char *sql_valid_from(const Period *period, const char *alias);
extern char *sql_valid_until(const Period *period, const char *alias);
extern Timestamp period_end_margin(const Period *period, Timestamp local_end);

#endif
