/*
 * day.h
 *		Every way that a column can spell a day.
 */
#ifndef ZIPPER_DAY_H
#define ZIPPER_DAY_H

#include "pgtime.h"
#include "utils/date.h"
#include "utils/timestamp.h"

#include "db/relation.h"

/* These stand for a day that is absent, and sort before and after all real ones. */
#define NO_EARLIER_DAY DATEVAL_NOBEGIN
#define NO_LATER_DAY DATEVAL_NOEND

#define DASHED_PATTERN "YYYY-MM-DD"
#define COMPACT_PATTERN "YYYYMMDD"

typedef enum Spelling
{
	SPELLED_AS_DATE,
	SPELLED_AS_TIMESTAMP,
	SPELLED_AS_TIMESTAMPTZ,
	SPELLED_DASHED,
	SPELLED_COMPACT,
	SPELLED_AS_NUMBER
} Spelling;

typedef struct DayColumn
{
	const Column *column;
	Spelling spelling;
	pg_tz *zone;
} DayColumn;

extern DayColumn day_column(const Table *table, const Column *column, const char *pattern,
							pg_tz *zone);
extern bool day_column_is_text(const DayColumn *column);
extern bool day_column_is_timed(const DayColumn *column);
extern bool day_column_is_digits(const DayColumn *column);

extern DateADT make_day(int year, int month, int day);
extern DateADT local_day(TimestampTz instant, pg_tz *zone);
extern DateADT day_of_timestamp(Timestamp timestamp);
extern char *day_text(DateADT day);
extern const char *day_pattern(const char *text);
extern char *without_dashes(const char *dashed);
extern bool is_all_nines(const char *text);

/* In these, a "day" is a SQL expression of type date. */
extern char *sql_day(DateADT day);
extern char *sql_day_plus(const char *day, int days);
extern char *sql_spell_day(const DayColumn *column, const char *day);
extern char *sql_stored_day(const DayColumn *column, const char *value);
extern char *sql_checked_day(const DayColumn *column, const char *value);

extern char *sql_reads_as(const DayColumn *column, const char *value, DateADT day);
extern char *sql_falls_on(const DayColumn *column, const char *value, DateADT day);

extern char *sql_readable(const DayColumn *column, const char *value);
extern Oid readable_type(const DayColumn *column);
extern bool read_local_time(const DayColumn *column, Datum readable, Timestamp *local);

#endif
