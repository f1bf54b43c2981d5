/*
 * rollback.c
 *		Undoes the loads after a date.
 */
#include "postgres.h"

#include "db/query.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/rollback.h"

/* Later loads can be repeated from their sources; these usually cannot. */
static void
require_force(const History *history, DateADT keep_through)
{
	const Log *log = history->log;

	if (keep_through < log->days[0].day)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						log->adopted_through != NO_EARLIER_DAY
							? errmsg("rolling \"%s\" back to %s would undo rows adopted through %s",
									 history->table->name, day_text(keep_through),
									 day_text(log->adopted_through))
							: errmsg("rolling \"%s\" back to %s would undo its first load, of %s",
									 history->table->name, day_text(keep_through),
									 day_text(log->days[0].day)),
						errhint("Check the date, and pass force => true if it is right.")));
}

/* The statement must leave no version that meets the condition. */
static int64
undo_versions(const History *history, const char *statement, const char *condition)
{
	const Table *table = history->table;
	uint64 written = query_write(psprintf("%s WHERE %s", statement, condition), NULL, PLAN_FREELY);

	require_no_rows_skipped(table, psprintf("%s h WHERE %s", table->sql, condition), NULL);
	return (int64) written;
}

static int64
remove_later_versions(const History *history, const char *kept_day)
{
	const Period *period = &history->period;

	/* The second condition follows from the first, and prunes partitions. */
	return undo_versions(history, psprintf("DELETE FROM %s h", history->table->sql),
						 psprintf("NOT %s AND %s", sql_starts_by(period, "h", kept_day),
								  sql_lasts_through(period, "h", kept_day)));
}

static int64
reopen_versions(const History *history, const char *kept_day)
{
	const Period *period = &history->period;

	return undo_versions(
		history,
		psprintf("UPDATE %s h SET %s", history->table->sql,
				 sql_set_end(history, sql_end_value(period, NO_LATER_DAY), "true")),
		sql_closed_after(period, "h", kept_day));
}

static void
move_adoption_back(const History *history, DateADT keep_through)
{
	if (has_rows(history->table, "true"))
		log_adoption(history->log, keep_through,
					 query_number(psprintf("SELECT pg_catalog.count(*) FROM %s h WHERE %s",
										   history->table->sql, sql_is_open(&history->period, "h")),
								  NULL));
}

Undone
roll_back(const History *history, DateADT keep_through, bool force)
{
	Log *log = history->log;
	char *kept_day = sql_day(Max(keep_through, history->period.first_day));
	Undone undone = {0, 0};

	if (keep_through >= log_latest_day(log))
		return undone;
	if (!force)
		require_force(history, keep_through);

	undone.removed = remove_later_versions(history, kept_day);
	undone.reopened = reopen_versions(history, kept_day);

	log_rollback(log, keep_through);
	if (keep_through < log->adopted_through)
		move_adoption_back(history, keep_through);
	return undone;
}
