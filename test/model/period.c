#include <string.h>
#include <time.h>

#include "period.h"
#include "random.h"

/* zipper_create chooses the type itself, and so makes only the first few. */
#define CREATED_SPELLINGS 4

static const Spelling spellings[] = {
	{"date", "%Y-%m-%d", false, "9999-12-31", "9999-12-31"},
	{"date", "%Y-%m-%d", false, "2999-12-31", "2999-12-31"},
	{"date", "%Y-%m-%d", false, "infinity", "infinity"},
	{"text", "%Y-%m-%d", false, "9999-99-99", "9999-99-99"},
	{"date", "%Y-%m-%d", false, "null", "NULL"},
	{"timestamp", "%Y-%m-%d", true, "9999-12-31", "9999-12-31T00:00:00"},
	{"timestamp", "%Y-%m-%d", true, "9999-12-31 23:59:59", "9999-12-31T23:59:59"},
	{"timestamp", "%Y-%m-%d", true, "null", "NULL"},
	{"timestamptz", "%Y-%m-%d", true, "9999-12-31", "9999-12-31T00:00:00"},
	{"timestamptz", "%Y-%m-%d", true, "infinity", "infinity"},
	{"timestamptz", "%Y-%m-%d", true, "null", "NULL"},
	{"varchar(10)", "%Y-%m-%d", false, "9999-12-31", "9999-12-31"},
	{"text", "%Y-%m-%d", false, "null", "NULL"},
	{"text", "%Y%m%d", false, "99991231", "99991231"},
	{"char(8)", "%Y%m%d", false, "99999999", "99999999"},
	{"integer", "%Y%m%d", false, "99991231", "99991231"},
	{"integer", "%Y%m%d", false, "null", "NULL"},
	{"bigint", "%Y%m%d", false, "99999999", "99999999"},
};

Period
random_period(bool as_zipper_creates)
{
	/* 2019-12-15 and 2020-02-15: a new year lies ahead, or a leap day and daylight saving. */
	static const int epochs[] = {18245, 18307};
	static const char *const zones[] = {"UTC", "Asia/Shanghai", "America/New_York"};
	Period period = {.start_column = "start_date", .end_column = "end_date"};

	period.spelling =
		&spellings[random_below(as_zipper_creates ? CREATED_SPELLINGS : LENGTH(spellings))];
	period.end_inclusive = chance(50);
	period.epoch = ONE_OF(epochs);
	if (strcmp(period.spelling->type, "timestamptz") == 0)
		period.time_zone = ONE_OF(zones);
	if (chance(20))
	{
		period.start_column = "\"Since\"";
		period.end_column = "\"to\"";
	}
	return period;
}

const char *
format_day(const Period *period, int day, const char *format)
{
	time_t midnight = (time_t) (period->epoch + day) * 24 * 60 * 60;
	char formatted[32];

	strftime(formatted, sizeof(formatted), format, gmtime(&midnight));
	return text("%s", formatted);
}

const char *
date_literal(const Period *period, int day)
{
	return format_day(period, day, "'%Y-%m-%d'");
}

static const char *
shown_moment(const Period *period, int day, const char *time_of_day)
{
	return text("%s%s", format_day(period, day, period->spelling->date_format),
				period->spelling->has_time ? time_of_day : "");
}

const char *
shown_start(const Period *period, int day)
{
	return shown_moment(period, day, "T00:00:00");
}

const char *
shown_end(const Period *period, int day)
{
	if (day == FOREVER)
		return period->spelling->shown_open_end;
	if (period->end_inclusive)
		return shown_moment(period, day - 1, "T23:59:59");
	return shown_start(period, day);
}

const char *
period_literal(const Period *period, const char *shown)
{
	if (strcmp(shown, "NULL") == 0)
		return shown;
	if (period->time_zone != NULL && strcmp(shown, "infinity") != 0)
		return text("'%s %s'", shown, period->time_zone);
	return text("'%s'", shown);
}

/* JSON spells a date the same under every DateStyle. */
const char *
show_period_sql(const Period *period)
{
	const char *zone = period->time_zone ? text(" AT TIME ZONE '%s'", period->time_zone) : "";

	return text("to_json(%s%s) #>> '{}', to_json(%s%s) #>> '{}'", period->start_column, zone,
				period->end_column, zone);
}
