/*
 * adopt.c
 *		Registers a table as a history, with any rows that it has.
 */
#include "postgres.h"

#include "db/activity.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/adopt.h"
#include "history/defaults.h"
#include "history/evidence.h"
#include "history/readers.h"
#include "history/rules.h"
#include "history/survey.h"
#include "history/verify.h"
#include "model/flag.h"
#include "model/ledger.h"
#include "model/tools.h"

static void
refuse_hidden_tombstones(const History *history)
{
	Column *column = tool_deleted_column(history->tool_columns);

	if (column != NULL && has_rows(history->table, sql_flag_is_set("h", column)))
		ereport(ERROR,
				(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				 errmsg("cannot adopt the %s rows of \"%s\"", column->name, history->table->name),
				 errdetail("They would be read as versions of keys that were deleted."),
				 errhint("Set deleted_column to that column.")));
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
					 sql_format("NOT {is_null}",
								SLOT(is_null, sql_is_null(sql_column("h", column->name))))))
			tracked = lappend(tracked, column);
	}
	set_tracked_columns(history, tracked);
}

static Survey
survey_sound_rows(Table *table, Log *log, const Settings *settings, bool is_trusted)
{
	Survey survey;

	report_phase("checking the history's rows");
	survey = survey_rows(table, log, settings, is_trusted ? TRUST_SETTINGS : REFUSE_DOUBT);
	refuse_hidden_tombstones(survey.history);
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

/* Keeps the settings, which may be new. */
static void
forget_loads(const History *history)
{
	clear_ledger(history);
	if (has_any_load(history->log))
		log_forget_loads(history->log);
	log_settings(history->log, &history->settings);
}

static History *
adopt_surveyed_rows(const Survey *survey)
{
	const ChainSummary *chains = &survey->chains;
	History *history = survey->history;

	track_filled_columns(history);
	forget_loads(history);
	log_adoption(history->log, chains->tally.latest_bound, chains->tally.open_keys);
	if (chains->has_planned_bounds)
		remember_planned_bounds(history, chains->tally.latest_bound);
	if (history->log->writable)
		record_tallied_baseline(history, &chains->tally);
	return history;
}

/* Text dates are kept in too many ways for any default to be safe. */
static History *
bind_empty_table(Table *table, Log *log, Settings *settings)
{
	History *history;

	settings->values[SETTING_END_STEP] = NULL;
	default_to_tool_ends(settings);
	history = bind_history(table, settings, log);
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
	return history;
}

/* Starts afresh from the rows, if they are not the ones that the log describes. */
History *
agree_with_rows(History *history, bool force)
{
	Agreement agreement = compare_log_with_rows(history, force);
	Log *log = history->log;
	Survey survey;

	if (agreement == ROWS_AGREE)
		return history;
	if (has_any_load(log) && log->writable)
		ereport(NOTICE, (agreement == ROWS_ARE_NEW
							 ? errmsg("history \"%s\" was refilled, so its rows are adopted afresh",
									  history->table->name)
							 : errmsg("history \"%s\" was emptied, so its loads are forgotten",
									  history->table->name)));
	if (agreement == ROWS_ARE_GONE)
	{
		forget_loads(history);
		return history;
	}
	survey = survey_sound_rows(history->table, log, &history->settings, force);
	return adopt_surveyed_rows(&survey);
}

/* A ledger holds keys, scopes and cut times, so it does not outlast a change to what those are. */
static bool
outdates_ledger(const History *history, bool force)
{
	static const Setting bases[] = {SETTING_KEY, SETTING_SCOPE_COLUMNS, SETTING_TIME_ZONE};
	const Log *log = history->log;

	for (size_t i = 0; i < lengthof(bases) && log->registered && OidIsValid(log->ledger); i++)
	{
		if (!setting_differs(&log->settings, &history->settings, bases[i]))
			continue;
		if (!force)
			ereport(ERROR,
					(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
					 errmsg("cannot change %s of history \"%s\" and keep its loads",
							setting_name(bases[i]), history->table->name),
					 errdetail("What its ledger remembers depends on that setting."),
					 errhint("Pass force => true to forget the loads and adopt the rows afresh.")));
		return true;
	}
	return false;
}

/* Is deleted_column being unset while it marks rows?  Those would then read as live versions. */
static bool
revives_tombstones(const History *history)
{
	const char *name = setting_column(&history->log->settings, SETTING_DELETED_COLUMN);
	Column *former = name ? column_named(history->table->columns, name) : NULL;

	return former != NULL && former != history->deleted && can_be_flag(former->type) &&
		   has_rows(history->table, sql_flag_is_set("h", former));
}

static History *
register_table_with_rows(Table *table, Log *log, const Settings *settings, bool force)
{
	/* Gaps left by deleted keys could be mistaken for a sign of the other kind of end. */
	bool keeps_ends =
		log->has_loads && settings_agree(&log->settings, settings, SETTING_END_INCLUSIVE);
	Survey survey = survey_sound_rows(table, log, settings, force || keeps_ends);

	if (outdates_ledger(survey.history, force) || !has_any_load(log))
		return adopt_surveyed_rows(&survey);
	if (!revives_tombstones(survey.history) && loads_fit_periods(survey.history))
	{
		History *history;

		log_settings(log, &survey.history->settings);
		history = agree_with_rows(survey.history, force);
		/* The same rows may now read as other times, or as tombstones. */
		record_baseline(history);
		return history;
	}
	if (log->has_loads && !force)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("under these settings the rows of \"%s\" would not read back as loaded",
						table->name),
				 errhint("Pass force => true to forget the loads and adopt the rows afresh.")));
	return adopt_surveyed_rows(&survey);
}

static History *
register_settings(Table *table, Log *log, Settings *settings, bool force)
{
	History *history;

	if (log->registered && settings_agree(&log->settings, settings, LAST_STRUCTURAL_SETTING))
		history = bind_history(table, settings, log);
	else if (has_rows(table, "true"))
		return register_table_with_rows(table, log, settings, force);
	else
		history = bind_empty_table(table, log, settings);

	if (outdates_ledger(history, force))
		forget_loads(history);
	else
		log_settings(log, &history->settings);
	return agree_with_rows(history, force);
}

/*
 * A version that was loaded at 15:00 starts at midnight if the grain was a day.  A row of 10:00
 * would now seem to follow it, so that past is closed to new rows, as an adopted one is.
 */
static void
close_coarser_past(History *history)
{
	Log *log = history->log;
	const Clock *clock = &history->period.clock;
	bool has_moved_times =
		recut_events(history) || cut_time(clock, log->latest.exact) != log->latest.time;
	TimestampTz through = log->latest.exact;

	for (const Load *load = log->loads; load < log->loads + log->load_count; load++)
	{
		has_moved_times |= cut_time(clock, load->exact) != load->time;
		through = Max(through, load->exact);
	}
	if (!has_moved_times)
		return;
	log_adoption(log, through, log->open_keys);
	record_baseline(history);
}

/* Does the new order begin otherwise than the old one, rather than add to it or drop from it? */
static bool
replaces_order(const Settings *before, const Settings *after)
{
	ListCell *old_name;
	ListCell *new_name;

	forboth(old_name, setting_names(before, SETTING_ORDER_BY), new_name,
			setting_names(after, SETTING_ORDER_BY))
	{
		if (pg_strcasecmp(lfirst(old_name), lfirst(new_name)) != 0)
			return true;
	}
	return false;
}

static void
refuse_new_order(const Table *table)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		 errmsg("cannot replace order_by of history \"%s\" and keep comparing with its events",
				table->name),
		 errdetail("Its ledger holds values of the former columns."),
		 errhint(
			 "If the column was only renamed, give it its old name in a view.  Otherwise pass force => true, and new rows will count as later than the old ones of their time.")));
}

static History *
register_table(Table *table, Log *log, Settings *settings, bool force)
{
	Settings before = log->settings;
	History *history;

	refuse_coarser_grain(table, &before, settings);
	history = register_settings(table, log, settings, force);
	if (!force && setting_differs(&before, &history->settings, SETTING_KEY))
		require_room_for_versions(history, &before);
	if (replaces_order(&before, &history->settings) && retire_orders(history) && !force)
		refuse_new_order(table);
	if (log->has_loads && grain_from_settings(&history->settings) > grain_from_settings(&before))
		close_coarser_past(history);
	return history;
}

/* Registers the table, or changes the settings given.  The source may be NULL. */
History *
register_history(Table *table, Log *log, const Settings *given, const Table *source, bool force)
{
	Settings settings = settings_for_table(table, log, given, source, NULL);

	return register_table(table, log, &settings, force);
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

/* With the defaults, its deltas might pass for snapshots, and its tombstones for rows. */
static void
refuse_lost_settings(const History *history)
{
	const Table *table = history->table;

	if (!was_unregistered(history->log) && (OidIsValid(find_reader(table->relid, READER_AS_OF)) ||
											OidIsValid(find_stray_ledger(history))))
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("the settings of history \"%s\" are lost", table->name),
				 errdetail("It has zipper's readers or ledger, but is not in zipper's log."),
				 errhint("Restore the log too, or name the settings again with zipper_register.")));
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
		Settings settings;

		refuse_lost_settings(&(History){.table = table, .log = log});
		settings = settings_for_table(table, log, &given, source, options);
		return register_table(table, log, &settings, false);
	}
	history = bind_history(table, &log->settings, log);
	if (key != NULL)
		require_same_key(history, &given);
	return agree_with_rows(history, false);
}
