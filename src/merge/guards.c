/*
 * guards.c
 *		Refuses merges that are probably mistakes, or whose result cannot be known.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "db/storage.h"
#include "merge/guards.h"
#include "merge/keys.h"
#include "merge/versions.h"

#define DEFAULT_MAX_DELETE_RATIO 0.5

/* Below this many keys, losing half of them is no sign of a broken feed. */
#define FEWEST_KEYS_FOR_RATIO 10

typedef struct Shortfall
{
	int64 expected;
	int64 lacking;
} Shortfall;

void
guard_range(const Merge *merge)
{
	const Period *period = &merge->history->period;

	if (merge->day <= period->first_day || merge->day > period->last_day)
		ereport(ERROR, (errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
						errmsg("date %s is out of range for history \"%s\"", day_text(merge->day),
							   merge->history->table->name),
						errdetail("It takes dates from %s to %s.", day_text(period->first_day + 1),
								  day_text(period->last_day)),
						errhint("Check the date; it must lie before the open end.")));
}

/* A delta taken for a snapshot would close every key that did not change that day. */
void
guard_mode(const Merge *merge)
{
	const LoadedDay *latest = log_latest(merge->history->log);

	if (latest != NULL && latest->ended_with_delta && !merge->is_delta &&
		setting_value(&merge->options, SETTING_MODE) == NULL)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("mode must be given, since history \"%s\" was last loaded with a delta",
					merge->history->table->name),
			 errhint(
				 "Pass mode => 'delta' or mode => 'snapshot', or store one with zipper_register.")));
}

/* Why the days after this one cannot be worked out again, or NULL if they can. */
static char *
why_past_is_unknown(const Merge *merge)
{
	const Log *log = merge->history->log;

	if (purges_deleted_keys(merge->history))
		return "The history purges deleted keys, so their past is gone.";
	if (merge->day < log->adopted_through)
		return psprintf(
			"Its rows were adopted through %s, and which days they stand for is unknown.",
			day_text(log->adopted_through));
	if (merge->is_delta)
		return "A delta's changes carry on into later days, which were loaded without them.";
	if (!log_day(log, merge->until)->had_snapshot)
		return psprintf("The next load, of %s, was a delta, which built on what is there now.",
						day_text(merge->until));
	return NULL;
}

static void
guard_past(const Merge *merge)
{
	const Table *table = merge->history->table;
	char *reason = why_past_is_unknown(merge);

	if (reason != NULL || !merge->request->allow_past)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("date %s is before the latest load of history \"%s\", %s", day_text(merge->day),
					table->name, day_text(log_latest_day(merge->history->log))),
			 reason ? errdetail("%s", reason) : 0,
			 reason
				 ? errhint(
					   "Roll back with zipper_rollback(%s, '%s'%s), then merge each day again in order.",
					   quote_literal_cstr(table->sql), day_text(merge->day - 1),
					   merge->day <= merge->history->log->days[0].day ? ", force => true" : "")
				 : errhint("If the date is right, pass allow_past => true.")));
}

void
guard_date(const Merge *merge)
{
	DateADT tomorrow = local_day(GetCurrentTimestamp(), merge->history->zone) + 1;

	if (merge->until != NO_LATER_DAY)
		guard_past(merge);
	if (merge->day > tomorrow && !merge->request->allow_future)
		ereport(ERROR,
				(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				 errmsg("date %s is in the future", day_text(merge->day)),
				 errdetail("Once it is loaded into \"%s\", every date before it is in the past.",
						   merge->history->table->name),
				 errhint("If the date is right, pass allow_future => true.")));
}

static bool
marks_open_rows(const History *history, const Column *column)
{
	const Table *table = history->table;
	char *is_open = psprintf("%s IS TRUE", sql_is_open(&history->period, "h"));

	return !has_rows(table, psprintf("(%s)" OP(<>) "(%s)",
									 sql_says_open(sql_column("h", column->name)), is_open)) &&
		   has_rows(table, is_open) && has_rows(table, psprintf("NOT %s", is_open));
}

/* Left to its default, an adopted table's flag would go on calling closed versions current. */
void
guard_flags(const Merge *merge)
{
	const History *history = merge->history;
	ListCell *cell;

	if (history->log->has_loads || history->flag != NULL)
		return;
	foreach(cell, list_difference_ptr(history->ordinary, field_targets(merge->mapping->all)))
	{
		Column *column = lfirst(cell);

		if (column->has_default && !column->default_varies && marks_open_rows(history, column))
			ereport(
				ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("column \"%s\" of history \"%s\" looks like an is-current flag",
						column->name, history->table->name),
				 errdetail(
					 "It marks the open rows and no others, and the source does not have it."),
				 errhint(
					 "Name it as current_column with zipper_register, or in ignore_columns to leave it alone.")));
	}
}

/*
 * Where the latest day is compared with the open versions alone, one that someone closed at a later
 * date would get another beside it.
 */
void
guard_closings(const Merge *merge)
{
	const History *history = merge->history;
	const Column *end = history->period.end.column;
	TupleTableSlot *key;

	if (!reads_only_open_versions(merge))
		return;
	/* Without the order, the planner would hope to meet such a row early in a full scan. */
	key = query_first_row(psprintf("SELECT %s FROM %s h WHERE %s ORDER BY %s LIMIT 1",
								   sql_stored_fields(merge->mapping->key), history->table->sql,
								   sql_closed_after(&history->period, "h", sql_day(merge->day)),
								   sql_column("h", end->name)),
						  NULL);
	if (key != NULL)
		report_faulty_versions(merge, key, "has a version that is closed after the latest load");
}

/*
 * On a rerun the day's own versions are no yardstick: a snapshot that was wrongly large could not
 * be corrected, and one that was nearly empty could be followed by worse.
 */
static Shortfall
shortfall_from_day_before(const Merge *merge, const Changes *changes)
{
	const Period *period = &merge->history->period;
	const char *table = merge->history->table->sql;
	char *key = sql_stored_fields(merge->mapping->key);
	TupleTableSlot *row = query_first_row(
		psprintf("SELECT pg_catalog.count(b.is_there), pg_catalog.count(b.is_there) FILTER"
				 " (WHERE %s OR (d.is_there IS NULL AND (%s) IS NOT TRUE))"
				 " FROM (SELECT %s, true AS is_there FROM %s h WHERE %s) b"
				 " FULL JOIN (SELECT %s, true AS is_there FROM %s h WHERE %s) d ON %s"
				 " FULL JOIN %s c ON %s",
				 sql_has_action(ACTION_DELETE), sql_has_action(ACTION_INSERT), key, table,
				 sql_valid_on(period, "h", merge->day - 1), key, table, sql_is_of_day(merge),
				 sql_same_key(merge, "b", "d"), changes->stage->from,
				 sql_same_key(merge, "b", "c")),
		merge->staging->environment);

	return (Shortfall){DatumGetInt64(row->tts_values[0]), DatumGetInt64(row->tts_values[1])};
}

static Shortfall
find_shortfall(const Merge *merge, const Changes *changes)
{
	const Counts *counts = &changes->counts;

	if (log_day(merge->history->log, merge->day) != NULL)
	{
		Shortfall shortfall = shortfall_from_day_before(merge, changes);

		if (shortfall.expected > 0)
			return shortfall;
	}
	return (Shortfall){counts->updated + counts->deleted + counts->unchanged, counts->deleted};
}

/* An export that broke off looks just like a day on which most keys were deleted. */
void
guard_deletes(const Merge *merge, const Changes *changes)
{
	const Counts *counts = &changes->counts;
	const char *given = setting_value(&merge->options, SETTING_MAX_DELETE_RATIO);
	double ratio = given ? strtod(given, NULL) : DEFAULT_MAX_DELETE_RATIO;
	int64 source_keys = counts->inserted + counts->updated + counts->unchanged;
	Shortfall shortfall;

	if (merge->is_delta || counts->deleted == 0 || ratio >= 1)
		return;
	shortfall = find_shortfall(merge, changes);
	if (given == NULL && shortfall.expected < FEWEST_KEYS_FOR_RATIO && source_keys > 0)
		return;
	if ((double) shortfall.lacking / (double) shortfall.expected > ratio)
		ereport(
			ERROR,
			(errcode(ERRCODE_DATA_EXCEPTION),
			 errmsg("the snapshot of %s lacks %lld of the %lld keys in history \"%s\"",
					day_text(merge->day), (long long) shortfall.lacking,
					(long long) shortfall.expected, merge->history->table->name),
			 errdetail_plural(
				 "Source \"%s\" has %lld key for that date, and max_delete_ratio is %g.",
				 "Source \"%s\" has %lld keys for that date, and max_delete_ratio is %g.",
				 source_keys, merge->mapping->source->name, (long long) source_keys, ratio),
			 source_keys == 0
				 ? errhint(
					   "Check that the day's rows have arrived.  Only if every key is really gone, pass max_delete_ratio => 1.")
				 : errhint(
					   "If the source holds only changes, pass mode => 'delta'.  If the keys are really gone, pass max_delete_ratio => 1.")));
}
