/*
 * day.c
 *		Every way that a column can spell a day.
 *
 * Conditions spell the day and leave the column bare, so that its indexes and partitions serve.
 * The spelling is immutable SQL, which the planner folds to a constant, and uses only built-in
 * functions, so that the views outlive the extension.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/datetime.h"

#include "db/sqltext.h"
#include "model/day.h"

PG_FUNCTION_INFO_V1(zipper_read_day);

#define DIGITS "0123456789"

static bool
spelling_of_type(Oid type, const char *pattern, Spelling *spelling)
{
	if (type == DATEOID)
		*spelling = SPELLED_AS_DATE;
	else if (type == TIMESTAMPOID)
		*spelling = SPELLED_AS_TIMESTAMP;
	else if (type == TIMESTAMPTZOID)
		*spelling = SPELLED_AS_TIMESTAMPTZ;
	else if (type == INT4OID || type == INT8OID || type == NUMERICOID)
		*spelling = SPELLED_AS_NUMBER;
	else if (type == TEXTOID || type == VARCHAROID || type == BPCHAROID)
		*spelling =
			pattern && strcmp(pattern, COMPACT_PATTERN) == 0 ? SPELLED_COMPACT : SPELLED_DASHED;
	else
		return false;
	return true;
}

/* The pattern matters only for text.  With none, text is dashed if it has room for that. */
DayColumn
day_column(const Table *table, const Column *column, const char *pattern, pg_tz *zone)
{
	DayColumn result = {.column = column, .zone = zone};

	if (pattern == NULL && column->typmod == (int32) strlen(COMPACT_PATTERN) + VARHDRSZ)
		pattern = COMPACT_PATTERN;
	if (!spelling_of_type(column->type, pattern, &result.spelling))
		ereport(ERROR,
				(errcode(ERRCODE_DATATYPE_MISMATCH),
				 errmsg("column \"%s\" of \"%s\" has type %s, which cannot hold a date",
						column->name, table->name, format_type_be(column->type)),
				 errhint("Use a column of type date, timestamp, timestamptz, text or integer.")));
	return result;
}

bool
day_column_is_text(const DayColumn *column)
{
	return column->spelling == SPELLED_DASHED || column->spelling == SPELLED_COMPACT;
}

bool
day_column_is_timed(const DayColumn *column)
{
	return column->spelling == SPELLED_AS_TIMESTAMP || column->spelling == SPELLED_AS_TIMESTAMPTZ;
}

/* Such a column can hold values that are no date at all. */
bool
day_column_is_digits(const DayColumn *column)
{
	return day_column_is_text(column) || column->spelling == SPELLED_AS_NUMBER;
}

DateADT
make_day(int year, int month, int day)
{
	return date2j(year, month, day) - POSTGRES_EPOCH_JDATE;
}

static Timestamp
local_time(TimestampTz instant, pg_tz *zone)
{
	struct pg_tm fields;
	fsec_t fraction;
	int seconds_west;

	if (TIMESTAMP_NOT_FINITE(instant) ||
		timestamp2tm(instant, &seconds_west, &fields, &fraction, NULL, zone) != 0)
		return instant;
	return instant - seconds_west * USECS_PER_SEC;
}

DateADT
day_of_timestamp(Timestamp timestamp)
{
	return DatumGetDateADT(DirectFunctionCall1(timestamp_date, TimestampGetDatum(timestamp)));
}

DateADT
local_day(TimestampTz instant, pg_tz *zone)
{
	return day_of_timestamp(local_time(instant, zone));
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

/* Which of the two patterns a text has the look of, or NULL. */
const char *
day_pattern(const char *text)
{
	size_t year_digits = strspn(text, DIGITS);

	if (year_digits == 8 && text[8] == '\0')
		return COMPACT_PATTERN;
	if (year_digits == 4 && text[4] == '-' && strspn(text + 5, DIGITS) == 2 && text[7] == '-' &&
		strspn(text + 8, DIGITS) == 2 && text[10] == '\0')
		return DASHED_PATTERN;
	return NULL;
}

/* From the one pattern to the other. */
char *
without_dashes(const char *dashed)
{
	return psprintf("%.4s%.2s%.2s", dashed, dashed + 5, dashed + 8);
}

/* The customary open end that is no date. */
bool
is_all_nines(const char *text)
{
	return strcmp(text, "9999-99-99") == 0 || strcmp(text, "99999999") == 0;
}

/* Reads either pattern.  The server's own input would take many more, and guess by DateStyle. */
static bool
parse_day(const char *text, DateADT *day)
{
	int number = 0;
	int year;
	int month;

	if (day_pattern(text) == NULL)
		return false;
	for (const char *next = text; *next; next++)
		number = *next == '-' ? number : number * 10 + (*next - '0');

	year = number / 10000;
	month = number / 100 % 100;
	if (year < 1 || month < 1 || month > MONTHS_PER_YEAR || number % 100 < 1 ||
		number % 100 > day_tab[isleap(year)][month - 1])
		return false;
	*day = make_day(year, month, number % 100);
	return true;
}

Datum
zipper_read_day(PG_FUNCTION_ARGS)
{
	char *value = text_to_cstring(PG_GETARG_TEXT_PP(0));
	DateADT day = NO_LATER_DAY;

	if (!parse_day(value, &day) && !is_all_nines(value))
		ereport(ERROR, (errcode(ERRCODE_INVALID_DATETIME_FORMAT),
						errmsg("value \"%s\" of column \"%s\" is not a date", value,
							   text_to_cstring(PG_GETARG_TEXT_PP(1))),
						errhint("Spell it YYYY-MM-DD or YYYYMMDD, or convert it in a view.")));
	PG_RETURN_DATEADT(day);
}

char *
sql_day(DateADT day)
{
	return sql_constant(day_text(day), DATEOID);
}

char *
sql_day_plus(const char *day, int days)
{
	return psprintf("(%s" OP(+) "%d)", day, days);
}

static char *
sql_zone(const DayColumn *column)
{
	return sql_constant(pg_get_timezone_name(column->zone), TEXTOID);
}

static char *
sql_day_number(const char *day)
{
	return psprintf(
		"((pg_catalog.date_part('year', %s)" OP(*) "10000)" OP(+) "(pg_catalog.date_part('month', %s)" OP(
				*) "100)" OP(+) "pg_catalog.date_part('day', %s))::integer",
		day, day, day);
}

/* to_char would be shorter, but is not immutable. */
static char *
sql_day_digits(const char *day, Spelling spelling)
{
	char *compact = psprintf("pg_catalog.lpad(%s::pg_catalog.text, 8, '0')", sql_day_number(day));

	if (spelling == SPELLED_COMPACT)
		return compact;
	return psprintf("pg_catalog.overlay(pg_catalog.overlay(%s, '-', 7, 0), '-', 5, 0)", compact);
}

/* The value that the column holds for the start of a day. */
char *
sql_spell_day(const DayColumn *column, const char *day)
{
	const char *value = day;

	if (column->spelling == SPELLED_AS_TIMESTAMPTZ)
		value = psprintf("pg_catalog.timezone(%s, %s::timestamp)", sql_zone(column), day);
	else if (column->spelling == SPELLED_AS_NUMBER)
		value = sql_day_number(day);
	else if (day_column_is_text(column))
		value = sql_day_digits(day, column->spelling);
	else if (column->spelling == SPELLED_AS_DATE)
		return pstrdup(day);
	return psprintf("%s::%s", value, sql_type(column->column->type, -1));
}

/* The day of a value that is known to be readable.  Both patterns are so under any DateStyle. */
char *
sql_stored_day(const DayColumn *column, const char *value)
{
	if (column->spelling == SPELLED_AS_TIMESTAMPTZ)
		value = psprintf("pg_catalog.timezone(%s, %s)", sql_zone(column), value);
	return psprintf("%s::pg_catalog.date", sql_readable(column, value));
}

/* The day of a source's value, which may be in either pattern, or in none: an error. */
char *
sql_checked_day(const DayColumn *column, const char *value)
{
	if (!day_column_is_digits(column))
		return sql_stored_day(column, value);
	return psprintf("zipper_internal.read_day(%s, %s)", sql_readable(column, value),
					quote_literal_cstr(column->column->name));
}

static char *
sql_is_within(const DayColumn *column, const char *value, DateADT day)
{
	return psprintf("(%s" OP(>=) "%s AND %s" OP(<) "%s)", value,
					sql_spell_day(column, sql_day(day)), value,
					sql_spell_day(column, sql_day(day + 1)));
}

/* Text that is meant for this day: either pattern, whatever follows it, or a common misspelling. */
static char *
sql_looks_like(const DayColumn *column, const char *value, DateADT day)
{
	DayColumn dashed = {column->column, SPELLED_DASHED};
	DayColumn compact = {column->column, SPELLED_COMPACT};
	List *lookalikes = NIL;
	int year;
	int month;
	int number;

	j2date(day + POSTGRES_EPOCH_JDATE, &year, &month, &number);
	for (const char *mark = "-/."; *mark; mark++)
		lookalikes =
			lappend(lookalikes, psprintf("%d%c%02d%c%02d, %d%c%d%c%d", year, *mark, month, *mark,
										 number, year, *mark, month, *mark, number));
	return psprintf("(%s OR %s OR %s" OP(=) "ANY ('{%s}'::%s[]))",
					sql_is_within(&dashed, value, day), sql_is_within(&compact, value, day), value,
					sql_list(lookalikes), sql_type(column->column->type, -1));
}

/* Reads every row's date. */
char *
sql_reads_as(const DayColumn *column, const char *value, DateADT day)
{
	return psprintf("%s" OP(=) "%s", sql_checked_day(column, value), sql_day(day));
}

/* Lets an index or partitions find a day's rows, and so passes over most unreadable values. */
char *
sql_falls_on(const DayColumn *column, const char *value, DateADT day)
{
	if (day_column_is_text(column))
		return psprintf("(%s AND %s)", sql_looks_like(column, value, day),
						sql_reads_as(column, value, day));
	if (day_column_is_timed(column))
		return sql_is_within(column, value, day);
	return psprintf("%s" OP(=) "%s", value, sql_spell_day(column, sql_day(day)));
}

/* A value as read_local_time takes it. */
char *
sql_readable(const DayColumn *column, const char *value)
{
	return day_column_is_digits(column) ? psprintf("%s::pg_catalog.text", value) : pstrdup(value);
}

Oid
readable_type(const DayColumn *column)
{
	return day_column_is_digits(column) ? TEXTOID : column->column->type;
}

static Timestamp
midnight_of(DateADT day)
{
	if (day == NO_EARLIER_DAY)
		return DT_NOBEGIN;
	return day >= TIMESTAMP_END_JULIAN - POSTGRES_EPOCH_JDATE ? DT_NOEND : day * USECS_PER_DAY;
}

/* False unless it is a date in the column's own pattern: the two do not sort together. */
static bool
read_digits(const DayColumn *column, const char *text, DateADT *day)
{
	return parse_day(text, day) && (text[4] == '-') == (column->spelling == SPELLED_DASHED);
}

/* The wall-clock time that a value stands for, or false if it is unreadable. */
bool
read_local_time(const DayColumn *column, Datum readable, Timestamp *local)
{
	DateADT day;

	if (column->spelling == SPELLED_AS_TIMESTAMP)
		*local = DatumGetTimestamp(readable);
	else if (column->spelling == SPELLED_AS_TIMESTAMPTZ)
		*local = local_time(DatumGetTimestampTz(readable), column->zone);
	else if (column->spelling == SPELLED_AS_DATE)
		*local = midnight_of(DatumGetDateADT(readable));
	else if (read_digits(column, TextDatumGetCString(readable), &day))
		*local = midnight_of(day);
	else
		return false;
	return true;
}
