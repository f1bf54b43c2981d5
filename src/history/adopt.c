/*
 * adopt.c
 *		Registers a table as a history, with any rows that it has.
 */
#include "postgres.h"

#include "db/activity.h"
#include "db/query.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/adopt.h"
#include "history/defaults.h"
#include "history/survey.h"
#include "history/verify.h"

static void
refuse_dbt_tombstones(const History *history)
{
	Column *column = find_column(history->dbt_columns, "dbt_is_deleted");

	if (column != NULL && has_rows(history->table, psprintf("%s::pg_catalog.text::boolean",
															sql_column("h", column->name))))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot adopt the dbt_is_deleted rows of \"%s\"", history->table->name),
				 errdetail("They would be read as versions of keys that were deleted."),
				 errhint("Delete those rows: the gap that each leaves says the same.")));
}

/* A column with no default got its values from a source, so a merge must not leave it NULL. */
static void
track_filled_columns(History *history)
{
	List *tracked = list_copy(history->tracked);
	ListCell *cell;

	foreach(cell, list_difference_ptr(history->ordinary, tracked))
	{
		Column *column = lfirst(cell);

		if (!column->has_default &&
			has_rows(history->table,
					 psprintf("NOT %s", sql_is_null(sql_column("h", column->name)))))
			tracked = lappend(tracked, column);
	}
	set_tracked_columns(history, tracked);
}

static Survey
survey_sound_rows(Table *table, Log *log, const Settings *settings, bool force)
{
	Survey survey;

	report_phase("checking the history's rows");
	survey = survey_rows(table, log, settings, force ? TRUST_SETTINGS : REFUSE_DOUBT);
	refuse_dbt_tombstones(survey.history);
	if (survey.chains.faults > 0)
		ereport(
			ERROR,
			(errcode(ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION),
			 errmsg_plural("history \"%s\" has %lld fault", "history \"%s\" has %lld faults",
						   survey.chains.faults, table->name, (long long) survey.chains.faults),
			 errdetail("The first is %s", survey.chains.first_fault),
			 errhint(
				 "List them with zipper_check, mend the rows or the settings, and try again.")));
	report_phase(NULL);
	return survey;
}

static void
forget_loads(Log *log)
{
	if (log->day_count > 0)
		log_unregister(log);
}

static History *
adopt_surveyed_rows(const Survey *survey)
{
	History *history = survey->history;

	forget_loads(history->log);
	track_filled_columns(history);
	log_settings(history->log, &history->settings);
	log_adoption(history->log, survey->chains.latest_day, survey->chains.open_rows);
	return history;
}

/* Text dates are kept in too many ways for any default to be safe. */
static History *
register_empty_table(Table *table, Log *log, const Settings *settings)
{
	History *history = bind_history(table, settings, log);

	if (day_column_is_text(&history->period.end) &&
		(!settings->values[SETTING_OPEN_END] || !settings->values[SETTING_END_INCLUSIVE]))
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("history \"%s\" keeps dates as text, and has no rows to show how", table->name),
			 errhint(
				 "Set open_end and end_inclusive, as in SELECT zipper_register(%s, key => %s, open_end => '9999-99-99', end_inclusive => true).",
				 quote_literal_cstr(table->sql),
				 quote_literal_cstr(setting_value(&history->settings, SETTING_KEY)))));
	log_settings(log, &history->settings);
	return history;
}

/* Starts afresh from the rows, if they are not the ones that the log describes. */
History *
reconcile_with_rows(History *history, bool force)
{
	bool has_any_rows = has_rows(history->table, "true");
	Log *log = history->log;
	Survey survey;

	if (log_describes_rows(history, has_any_rows))
		return history;
	if (log->day_count > 0 && log->writable)
		ereport(NOTICE, (has_any_rows
							 ? errmsg("history \"%s\" was refilled, so its rows are adopted afresh",
									  history->table->name)
							 : errmsg("history \"%s\" was emptied, so its loads are forgotten",
									  history->table->name)));
	if (!has_any_rows)
	{
		forget_loads(log);
		log_settings(log, &history->settings);
		return history;
	}
	survey = survey_sound_rows(history->table, log, &history->settings, force);
	return adopt_surveyed_rows(&survey);
}

static History *
register_table_with_rows(Table *table, Log *log, const Settings *settings, bool force)
{
	Survey survey = survey_sound_rows(table, log, settings, force);

	if (log->day_count > 0 && loads_fit_periods(survey.history))
	{
		log_settings(log, &survey.history->settings);
		return survey.history;
	}
	if (log->has_loads && !force)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("under these settings the rows of \"%s\" would not read back as loaded",
						table->name),
				 errhint("Pass force => true to forget the loads and adopt the rows afresh.")));
	return adopt_surveyed_rows(&survey);
}

/* Registers the table, or changes the settings given.  The source may be NULL. */
History *
register_history(Table *table, Log *log, const Settings *given, const Table *source, bool force)
{
	Settings settings = log->settings;
	History *history;

	settings_overlay(&settings, given);
	default_from_definition(table, source, &settings, &settings);

	if (log->registered && settings_agree(&log->settings, &settings, LAST_STRUCTURAL_SETTING))
	{
		history = bind_history(table, &settings, log);
		log_settings(log, &history->settings);
	}
	else if (has_rows(table, "true"))
		return register_table_with_rows(table, log, &settings, force);
	else
		history = register_empty_table(table, log, &settings);
	return reconcile_with_rows(history, force);
}

static void
require_same_key(const History *history, const Settings *given)
{
	List *columns = setting_columns(given, SETTING_KEY, history->table);

	if (list_difference_ptr(columns, history->key) || list_difference_ptr(history->key, columns))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("history \"%s\" has the key (%s), not (%s)", history->table->name,
							   setting_value(&history->settings, SETTING_KEY),
							   setting_value(given, SETTING_KEY)),
						errhint("Leave out the key, or change it with zipper_register.")));
}

/* A merge needs no set-up: the first one registers the table, but stores none of its options. */
History *
history_to_load(Table *table, Log *log, const Table *source, const Settings *options)
{
	const char *key = setting_value(options, SETTING_KEY);
	Settings given = {.values[SETTING_KEY] = key};
	History *history;

	if (!log->registered)
	{
		default_from_definition(table, source, options, &given);
		return register_history(table, log, &given, source, false);
	}
	history = bind_history(table, &log->settings, log);
	if (key != NULL)
		require_same_key(history, &given);
	return reconcile_with_rows(history, false);
}
