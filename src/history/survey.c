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

/* The value of some row, as text, or NULL. */
static char *
sample_value(const Table *table, const Column *column, const char *condition)
{
	char *value = psprintf("%s::pg_catalog.text", sql_column("h", column->name));
	TupleTableSlot *row = query_first_row(
		psprintf("SELECT %s FROM %s h WHERE %s %s LIMIT 1", value, table->sql, value, condition),
		NULL);

	return row ? TextDatumGetCString(row->tts_values[0]) : NULL;
}

static void
read_spellings(const History *history, Settings *settings)
{
	const Period *period = &history->period;
	const DayColumn *dates = day_column_is_text(&period->start) ? &period->start : &period->end;
	char *value;

	if (day_column_is_text(dates) &&
		(value = sample_value(history->table, dates->column,
							  "COLLATE pg_catalog.\"C\"" OP(~) "'^([0-9]{8}|[0-9-]{10})$'")) !=
			NULL)
		settings->values[SETTING_DATE_SPELLING] = day_pattern(value);
	if (history->flag != NULL &&
		(value = sample_value(history->table, history->flag, "IS NOT NULL")) != NULL)
		settings->values[SETTING_FLAG_SPELLING] = flag_spelling_of(value);
}

static void
note_open_end(TupleTableSlot *row, void *state)
{
	OpenEnds *ends = state;
	const DayColumn *end = &ends->history->period.end;
	int64 rows = DatumGetInt64(row->tts_values[1]);
	MemoryContext outer;
	Timestamp local;
	char *value = NULL;

	if (!row->tts_isnull[0])
	{
		value = value_to_text(row->tts_values[0], readable_type(end), end->zone);
		/* Other unreadable ends are faults. */
		if (*value && !is_all_nines(value) && !read_local_time(end, row->tts_values[0], &local))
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
	const DayColumn *column = &history->period.end;
	char *end = sql_column("h", column->column->name);
	DateADT far_future = local_day(GetCurrentTimestamp(), history->zone) + FAR_FUTURE_DAYS;
	OpenEnds ends = {history, CurrentMemoryContext};
	List *conditions =
		list_make2(psprintf("%s IS NULL", end),
				   psprintf("%s" OP(>) "%s", end, sql_spell_day(column, sql_day(far_future))));

	if (day_column_is_text(column))
		conditions = lappend(conditions, psprintf("%s" OP(=) "''", end));
	query_each_row(psprintf("SELECT %s, pg_catalog.count(*) FROM %s h WHERE %s GROUP BY %s"
							" ORDER BY 2 DESC, 1 LIMIT %d",
							sql_readable(column, column_value("h", column->column)),
							history->table->sql, sql_any(conditions), end, MAX_OPEN_ENDS_SHOWN),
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
	if (settings->values[SETTING_OPEN_END] != NULL)
		check_open_end(&ends);
	else if (list_length(ends.settings) != 1 && caution != GUESS_FREELY)
		doubt_open_end(&ends);
	else if (ends.settings != NIL)
		settings->values[SETTING_OPEN_END] = linitial(ends.settings);
}

static char *
describe_signs(const ChainSummary *chains)
{
	return psprintf(
		"Closed versions: " INT64_FORMAT
		".  Ending just where the next starts, as exclusive ones do: " INT64_FORMAT
		".  Ending the day before the next or on their own first day, as inclusive ones do: " INT64_FORMAT
		".",
		chains->closed_rows, chains->exclusive_signs, chains->inclusive_signs);
}

/* Either kind of sign can mislead: a key deleted for a day looks like an inclusive end. */
static bool
read_inclusive(const Survey *survey, Caution caution)
{
	const ChainSummary *chains = &survey->chains;
	const Period *period = &survey->history->period;
	int64 most = Max(chains->inclusive_signs, chains->exclusive_signs);
	int64 fewest = Min(chains->inclusive_signs, chains->exclusive_signs);
	bool is_clear = most > 0 && most >= fewest * CLEAR_MAJORITY;
	bool default_serves = chains->closed_rows == 0 && !day_column_is_text(&period->end);
	bool is_dbt = survey->history->dbt_columns != NIL;

	if (!is_clear && !default_serves && !is_dbt && caution != GUESS_FREELY)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("cannot tell whether the ends in \"%s\" are inclusive",
					survey->history->table->name),
			 errdetail("%s", describe_signs(chains)),
			 errhint(
				 "Set end_inclusive with zipper_register: true if an end is a version's last valid day, false if it is the day after.")));
	return !is_dbt && chains->inclusive_signs > chains->exclusive_signs;
}

static void
check_inclusive(const Survey *survey)
{
	const ChainSummary *chains = &survey->chains;
	bool inclusive = survey->history->period.inclusive;
	int64 in_favour = inclusive ? chains->inclusive_signs : chains->exclusive_signs;
	int64 against = inclusive ? chains->exclusive_signs : chains->inclusive_signs;

	if (against > 0 && against >= in_favour * CLEAR_MAJORITY)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("the rows of \"%s\" contradict end_inclusive %s", survey->history->table->name,
					inclusive ? "true" : "false"),
			 errdetail("%s", describe_signs(chains)),
			 errhint(
				 "Correct end_inclusive with zipper_register, or pass force => true there if it is right.")));
}

static Survey
walk_with_settings(Table *table, Log *log, const Settings *settings)
{
	History *history = bind_history(table, settings, log);

	return (Survey){history, walk_chains(history, false, NULL, NULL)};
}

/* Completes the settings from the rows.  The caller decides what faults mean. */
Survey
survey_rows(Table *table, Log *log, const Settings *given, Caution caution)
{
	Settings settings = *given;
	Survey survey;

	read_spellings(bind_history(table, &settings, log), &settings);
	read_open_end(bind_history(table, &settings, log), &settings, caution);
	survey = walk_with_settings(table, log, &settings);

	if (settings.values[SETTING_END_INCLUSIVE] != NULL)
	{
		if (caution == REFUSE_DOUBT)
			check_inclusive(&survey);
	}
	else if (read_inclusive(&survey, survey.chains.faults > 0 && survey.chains.inclusive_signs == 0
										 ? GUESS_FREELY
										 : caution))
	{
		settings.values[SETTING_END_INCLUSIVE] = "true";
		survey = walk_with_settings(table, log, &settings);
	}
	return survey;
}
