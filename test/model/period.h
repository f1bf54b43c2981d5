/* How a table spells the model's days, which are small numbers. */
#ifndef PERIOD_H
#define PERIOD_H

#include <limits.h>
#include <stdbool.h>

#define NO_DAY (-1)
#define FOREVER INT_MAX

typedef struct Spelling
{
	const char *type;
	const char *date_format; /* for strftime */
	bool has_time;
	const char *open_end; /* as the setting is written */
	const char *shown_open_end;
} Spelling;

typedef struct Period
{
	const Spelling *spelling;
	bool end_inclusive;
	const char *time_zone; /* NULL unless the type is timestamptz */
	int epoch;			   /* day 0, in days since 1970 */
	const char *start_column;
	const char *end_column;
} Period;

extern Period random_period(bool as_zipper_creates);

extern const char *format_day(const Period *period, int day, const char *format);
extern const char *date_literal(const Period *period, int day);

/* An end is the first day that a row does not cover, or FOREVER. */
extern const char *shown_start(const Period *period, int day);
extern const char *shown_end(const Period *period, int day);

/* SQL for the value that is shown so, and SQL that shows both period columns. */
extern const char *period_literal(const Period *period, const char *shown);
extern const char *show_period_sql(const Period *period);

#endif
