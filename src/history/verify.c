/*
 * verify.c
 *		Whether the load log still describes the table's rows.
 *
 * A table can be truncated, refilled or restored without zipper hearing of it.  Its files then
 * change, which is cheap to see; only then are its rows compared with the log.
 */
#include "postgres.h"

#include "db/query.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/verify.h"

typedef struct Comparison
{
	const History *history;
	int64 open_rows;
	bool saw_last_change;
	bool saw_unloaded_day;
} Comparison;

static void
note_boundary(Comparison *comparison, TupleTableSlot *row, int column, bool is_end)
{
	const Period *period = &comparison->history->period;
	const Log *log = comparison->history->log;
	Timestamp local;
	DateADT day;

	if (row->tts_isnull[column] ||
		!read_local_time(is_end ? &period->end : &period->start, row->tts_values[column], &local))
	{
		comparison->saw_unloaded_day = true;
		return;
	}
	if (is_end && !TIMESTAMP_NOT_FINITE(local))
		local += period_end_margin(period, local);
	day = day_of_timestamp(local);
	comparison->saw_last_change |= day == log->last_change;
	comparison->saw_unloaded_day |= day > log->adopted_through && log_day(log, day) == NULL;
}

static void
compare_period(TupleTableSlot *row, void *state)
{
	Comparison *comparison = state;

	note_boundary(comparison, row, 0, false);
	if (DatumGetBool(row->tts_values[2]))
		comparison->open_rows += DatumGetInt64(row->tts_values[3]);
	else
		note_boundary(comparison, row, 1, true);
}

/* Versions start and end only on loaded days, and as many are open as the last load left. */
bool
loads_fit_periods(const History *history)
{
	const Period *period = &history->period;
	const Log *log = history->log;
	char *start = sql_column("h", period->start.column->name);
	char *end = sql_column("h", period->end.column->name);
	Comparison comparison = {history};

	query_each_row(
		psprintf("SELECT %s, %s, %s IS TRUE, pg_catalog.count(*) FROM %s h GROUP BY %s, %s",
				 sql_readable(&period->start, start), sql_readable(&period->end, end),
				 sql_is_open(period, "h"), history->table->sql, start, end),
		NULL, compare_period, &comparison);

	if (comparison.saw_unloaded_day || log->day_count == 0)
		return false;
	/* A purge erases the traces of earlier loads, and a rollback does not bring them back. */
	if (purges_deleted_keys(history))
		return comparison.open_rows <= log_latest(log)->keys;
	return comparison.open_rows == log_latest(log)->keys &&
		   (comparison.saw_last_change || log->last_change == NO_EARLIER_DAY);
}

static bool
log_counts_keys(const Log *log)
{
	for (int i = 0; i < log->day_count; i++)
	{
		if (log->days[i].keys > 0)
			return true;
	}
	return false;
}

static bool
has_same_files(const History *history)
{
	return history->log->storage_stamp == storage_stamp(history->table->relid);
}

bool
log_describes_rows(const History *history, bool has_any_rows)
{
	const Log *log = history->log;

	if (!log_counts_keys(log) && log->adopted_through == NO_EARLIER_DAY)
		return !has_any_rows;
	if (has_any_rows)
		return has_same_files(history) || loads_fit_periods(history);
	/* After a rollback the log counts keys that later loads purged. */
	if (purges_deleted_keys(history))
		return log_latest(log)->keys == 0 || has_same_files(history);
	/* Merging the last adopted day again may have removed every row. */
	return !log_counts_keys(log) && has_same_files(history);
}
