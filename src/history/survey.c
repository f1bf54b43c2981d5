/*
 * survey.c
 *		Reads a table's conventions from its rows.
 *
 * A wrong guess here would put every later version a day off, or open a second row beside one that
 * was not seen to be open.  So doubt is an error that names the setting which decides.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "db/query.h"
#include "db/sqltext.h"
#include "db/values.h"
#include "history/survey.h"
#include "model/flag.h"
#include "model/tools.h"

/* An end this far ahead marks an open row; a nearer one might be a contract's. */
#define FAR_FUTURE_DAYS 3650

/* One kind of sign must outnumber the other this many times over. */
#define CLEAR_MAJORITY 10

#define MAX_OPEN_ENDS_SHOWN 5

typedef struct OpenEnds
{
	const History *history;
	MemoryContext context;
	List *settings; /* each as the open_end setting would spell it, commonest first */
	List *descriptions;
	char *unreadable; /* one end that is far ahead as text, but no date */
} OpenEnds;

/* The value of some row that matches a regular expression, as text, or NULL. */
static char *
sample_value(const Table *table, const Column *column, const char *expression)
{
	TupleTableSlot *row = query_first_row(
		sql_format(
			"SELECT {column}::pg_catalog.text FROM {history} h"
			" WHERE {column}::pg_catalog.text COLLATE pg_catalog.\"C\" ~ {expression} LIMIT 1",
			SLOT(column, sql_column("h", column->name)), SLOT(history, table->sql),
			SLOT(expression, quote_literal_cstr(expression))),
		NULL);

	return row ? TextDatumGetCString(row->tts_values[0]) : NULL;
}

static void
read_flag_spelling(const History *history, const Column *flag, Settings *settings, Setting setting)
{
	char *value = flag ? sample_value(history->table, flag, "") : NULL;

	if (value != NULL)
		settings->values[setting] = flag_spelling_of(value);
}

static void
read_spellings(const History *history, Settings *settings)
{
	const Period *period = &history->period;
	const DayColumn *dates = day_column_is_text(&period->start) ? &period->start : &period->end;
	char *value;

	if (day_column_is_text(dates) &&
		(value = sample_value(history->table, dates->column,
							  "^([0-9]{8}|[0-9-]{10}([ T][0-9:]{8}([.][0-9]+)?)?)$")) != NULL)
		settings->values[SETTING_DATE_SPELLING] = day_pattern(value);
	read_flag_spelling(history, history->flag, settings, SETTING_FLAG_SPELLING);
	read_flag_spelling(history, history->deleted, settings, SETTING_DELETED_SPELLING);
}

/* Among texts with a time of day, an open end often has none. */
static bool
could_mark_open_rows(const DayColumn *end, const char *text)
{
	return *text == '\0' || is_all_nines(text) ||
		   (end->spelling == SPELLED_WITH_TIME && day_pattern(text) != NULL && text[4] == '-');
}

static void
note_open_end(TupleTableSlot *row, void *state)
{
	OpenEnds *ends = state;
	const DayColumn *end = &ends->history->period.end;
	int64 rows = DatumGetInt64(row->tts_values[1]);
	MemoryContext outer;
	TimestampTz instant;
	char *value = NULL;

	if (!row->tts_isnull[0])
	{
		value = day_column_is_digits(end)
					? digits_text(end, row->tts_values[0])
					: value_to_text(row->tts_values[0], end->column->type, end->zone);
		/* Other unreadable ends are faults. */
		if (!read_stored_time(end, row->tts_values[0], &instant) &&
			!could_mark_open_rows(end, value))
		{
			ends->unreadable = MemoryContextStrdup(ends->context, value);
			return;
		}
	}
	outer = MemoryContextSwitchTo(ends->context);
	ends->settings = lappend(ends->settings, open_end_setting(value));
	ends->descriptions =
		lappend(ends->descriptions, psprintf("%s (" INT64_FORMAT " %s)", open_end_setting(value),
											 rows, rows == 1 ? "row" : "rows"));
	MemoryContextSwitchTo(outer);
}

/* The ends that look like marks of an open row. */
static OpenEnds
find_open_ends(const History *history)
{
	const Period *period = &history->period;
	DayColumn column = end_as_stored(period);
	char *end = sql_stored_end(period, "h");
	DateADT far_future = local_day(GetCurrentTimestamp(), history->zone) + FAR_FUTURE_DAYS;
	OpenEnds ends = {history, CurrentMemoryContext};
	char *is_blank = period->range ? sql_format("pg_catalog.upper_inf({range})",
												SLOT(range, column_value("h", period->range)))
					 : day_column_is_text(&column)
						 ? sql_format("{end} IS NULL OR {end} = ''", SLOT(end, end))
						 : sql_format("{end} IS NULL", SLOT(end, end));

	query_each_row(
		sql_format("SELECT {end}, pg_catalog.count(*) FROM {history} h WHERE {is_blank} OR {is_far}"
				   " GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {most}",
				   SLOT(end, end), SLOT(history, history->table->sql), SLOT(is_blank, is_blank),
				   SLOT(is_far, sql_time_is_from(&column, end,
												 start_of_day(far_future + 1, history->zone))),
				   SLOT(most, sql_integer(MAX_OPEN_ENDS_SHOWN))),
		NULL, note_open_end, &ends);
	return ends;
}

static void
doubt_open_end(const OpenEnds *ends)
{
	const History *history = ends->history;

	if (ends->settings == NIL && ends->unreadable != NULL)
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_DATETIME_FORMAT),
			 errmsg("cannot read the end \"%s\" in history \"%s\"", ends->unreadable,
					history->table->name),
			 errhint(
				 "Spell all its dates as YYYY-MM-DD, or all as YYYYMMDD.  If this end marks open rows, set open_end to it.")));
	ereport(ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("cannot tell which rows of \"%s\" are open", history->table->name),
			 ends->settings
				 ? errdetail("Several values of column \"%s\" look like open ends: %s.",
							 history->period.end.column->name, sql_list(ends->descriptions))
				 : errdetail("No value of column \"%s\" is NULL or far in the future.",
							 history->period.end.column->name),
			 errhint("Give all open rows one end, and set open_end to it with zipper_register.")));
}

static void
check_open_end(const OpenEnds *ends)
{
	const History *history = ends->history;
	const char *setting = setting_value(&history->settings, SETTING_OPEN_END);
	ListCell *cell;

	foreach(cell, ends->settings)
	{
		if (strcmp(lfirst(cell), setting) != 0)
			ereport(
				ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("the rows of \"%s\" contradict open_end %s", history->table->name, setting),
				 errdetail("These ends look like open ones: %s.", sql_list(ends->descriptions)),
				 errhint(
					 "Give all open rows one end, and set open_end to it with zipper_register.")));
	}
}

static void
read_open_end(const History *history, Settings *settings, Caution caution)
{
	OpenEnds ends;

	if (settings->values[SETTING_OPEN_END] != NULL && caution != REFUSE_DOUBT)
		return;
	ends = find_open_ends(history);
	/* A range needs no row to show its usual open end. */
	if (ends.settings == NIL && history->period.range != NULL)
		return;
	if (settings->values[SETTING_OPEN_END] != NULL)
		check_open_end(&ends);
	else if (list_length(ends.settings) != 1 && caution != GUESS_FREELY)
		doubt_open_end(&ends);
	else if (ends.settings != NIL)
		settings->values[SETTING_OPEN_END] = linitial(ends.settings);
}

static char *
describe_signs(const EndSigns *signs)
{
	return psprintf(
		"Closed versions: " INT64_FORMAT
		".  Ending just where the next starts, as exclusive ones do: " INT64_FORMAT
		".  Ending the day before the next or on their own first day, as inclusive ones do: " INT64_FORMAT
		".",
		signs->closed_rows, signs->exclusive, signs->inclusive);
}

/* Either kind of sign can mislead: a key deleted for a day looks like an inclusive end. */
static bool
read_inclusive(const Survey *survey, Caution caution)
{
	const EndSigns *signs = &survey->chains.ends;
	const Period *period = &survey->history->period;
	int64 most = Max(signs->inclusive, signs->exclusive);
	int64 fewest = Min(signs->inclusive, signs->exclusive);
	bool is_clear = most > 0 && most >= fewest * CLEAR_MAJORITY;
	bool default_serves = signs->closed_rows == 0 && !day_column_is_text(&period->end);
	/* If the rows have faults under either kind of end, reporting those helps the user more. */
	bool is_faulty = survey->chains.faults > 0 && signs->inclusive == 0;

	if (!is_clear && !default_serves && !is_faulty && caution != GUESS_FREELY)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("cannot tell whether the ends in \"%s\" are inclusive",
					survey->history->table->name),
			 errdetail("%s", describe_signs(signs)),
			 errhint(
				 "Set end_inclusive with zipper_register: true if an end is a version's last valid day, false if it is the day after.")));
	return signs->inclusive > signs->exclusive;
}

static void
check_inclusive(const Survey *survey)
{
	const EndSigns *signs = &survey->chains.ends;
	bool inclusive = survey->history->period.inclusive;
	int64 in_favour = inclusive ? signs->inclusive : signs->exclusive;
	int64 against = inclusive ? signs->exclusive : signs->inclusive;

	if (against > 0 && against >= in_favour * CLEAR_MAJORITY)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("the rows of \"%s\" contradict end_inclusive %s", survey->history->table->name,
					inclusive ? "true" : "false"),
			 errdetail("%s", describe_signs(signs)),
			 errhint(
				 "Correct end_inclusive with zipper_register, or pass force => true there if it is right.")));
}

static Survey
walk_with_settings(Table *table, Log *log, const Settings *settings)
{
	History *history = bind_history(table, settings, log);

	return (Survey){history, walk_chains(history, false, NULL, NULL)};
}

static void
refuse_varying_steps(const History *history)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		 errmsg("the inclusive ends of \"%s\" do not all have one step", history->table->name),
		 errdetail(
			 "Some seem to take in a whole day, or its last second, and others do not.  Only a grain of a day can read both."),
		 errhint("Move each closed end to the same step before the next start, such as one %s.",
				 setting_value(&history->settings, SETTING_GRAIN))));
}

/* At a finer grain, an end at midnight is like any other, unless the next start says otherwise. */
static DayEnds
ends_of_days(const Survey *survey, Caution caution)
{
	const Log *log = survey->history->log;

	if (survey->history->period.clock.grain == GRAIN_DAY ||
		(log->registered && grain_from_settings(&log->settings) == GRAIN_DAY))
		return survey->chains.ends.last_of_day;
	return caution == TRUST_SETTINGS ? (DayEnds){0} : survey->chains.ends.before_next_day;
}

/*
 * Where no version directly follows another, the shortest absence of a key looks like a step.  Real
 * steps below a second are nearly always powers of ten, so a trusted grain overrules any other.
 */
static bool
is_short_absence(int64 distance, Grain grain, Caution caution)
{
	int64 power = 1;

	if (caution == REFUSE_DOUBT || distance <= grain_length(grain) || distance >= USECS_PER_SEC)
		return false;
	while (power < distance)
		power *= 10;
	return power != distance;
}

/*
 * A known step stays while it suits the grain and the rows.  With none known and none to be seen,
 * new ends lie one grain before the next start.
 */
static const char *
read_end_step(const Survey *survey, const char *known, Caution caution)
{
	const EndSigns *signs = &survey->chains.ends;
	Grain grain = survey->history->period.clock.grain;
	int64 known_step = known ? strtoll(known, NULL, 10) : 0;
	DayEnds day_ends = ends_of_days(survey, caution);
	int64 step;

	if (known != NULL && known_step <= grain_length(grain) && could_have_step(signs, known_step))
		return known;
	if (signs->closed_rows == 0)
		return NULL;
	if (find_end_step(signs, &day_ends, &step))
		return step == 0 || is_short_absence(step, grain, caution) ? known : sql_integer(step);
	if (grain != GRAIN_DAY && caution != GUESS_FREELY)
		refuse_varying_steps(survey->history);
	return NULL;
}

/*
 * A version that starts within a grain may end with that grain, and a longer step would put the end
 * before the start.  Where no row shows the step, a shorter one will do.
 */
static const char *
fit_step_to_starts(const Survey *survey, const char *setting, Caution caution)
{
	const EndSigns *signs = &survey->chains.ends;
	const History *history = survey->history;
	int64 step = setting ? strtoll(setting, NULL, 10) : grain_length(history->period.clock.grain);
	int64 shorter = signs->least_room >= USECS_PER_SEC ? USECS_PER_SEC : 1;

	/* A step longer than the grain is refused in any case. */
	if (signs->least_room == 0 || step <= signs->least_room ||
		step > grain_length(history->period.clock.grain) || caution == GUESS_FREELY)
		return setting;
	if (signs->least_step != 0)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("the inclusive ends of \"%s\" are too coarse for its starts",
					history->table->name),
			 errdetail("A version that starts within one %s could come to end before it starts.",
					   setting_value(&history->settings, SETTING_GRAIN)),
			 errhint("Move each closed end to one %s before the next start.",
					 shorter == 1 ? "microsecond" : "second")));
	return sql_integer(shorter);
}

/* Until the rows have shown how they spell times, text may seem too coarse for the grain. */
static History *
bind_by_day(Table *table, Log *log, const Settings *settings)
{
	Settings by_day = *settings;

	by_day.values[SETTING_GRAIN] = NULL;
	return bind_history(table, &by_day, log);
}

/* Completes the settings from the rows.  The caller decides what faults mean. */
Survey
survey_rows(Table *table, Log *log, const Settings *given, Caution caution)
{
	Settings settings = *given;
	const char *known_step;
	Survey survey;

	read_spellings(bind_by_day(table, log, &settings), &settings);
	read_open_end(bind_by_day(table, log, &settings), &settings, caution);
	default_to_tool_ends(&settings);
	known_step = settings.values[SETTING_END_STEP];
	settings.values[SETTING_END_STEP] = NULL;

	survey = walk_with_settings(table, log, &settings);
	if (survey.history->period.range != NULL)
		return survey;
	if (given->values[SETTING_END_INCLUSIVE] != NULL && caution == REFUSE_DOUBT)
		check_inclusive(&survey);
	if (settings.values[SETTING_END_INCLUSIVE] == NULL && read_inclusive(&survey, caution))
		settings.values[SETTING_END_INCLUSIVE] = "true";
	if (!setting_is(&settings, SETTING_END_INCLUSIVE, "true"))
		return survey;
	if (day_column_is_timed(&survey.history->period.end))
		settings.values[SETTING_END_STEP] =
			fit_step_to_starts(&survey, read_end_step(&survey, known_step, caution), caution);
	if (survey.history->period.inclusive && settings.values[SETTING_END_STEP] == NULL)
		return survey;
	return walk_with_settings(table, log, &settings);
}
