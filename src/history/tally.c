/*
 * tally.c
 *		Sums over the periods of a history's versions.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "history/tally.h"

/* The columns of the rows that sql_select_periods selects */
enum
{
	PERIOD_START,
	PERIOD_UNTIL,
	PERIOD_IS_TOMBSTONE,
	PERIOD_VERSIONS
};

typedef struct Tallying
{
	Tally tally;
	TimestampTz planned_from;
} Tallying;

typedef struct Undoing
{
	Tally change;
	TimestampTz last;
} Undoing;

TimestampTz
planned_from(const History *history)
{
	return next_grain(&history->period.clock, history->log->latest.time);
}

TimestampTz
last_bound_before(TimestampTz start, TimestampTz until, TimestampTz limit)
{
	if (until < limit)
		return until;
	return start < limit ? start : BEGINNING_OF_TIME;
}

TimestampTz
bound_at(const TupleTableSlot *row, int column)
{
	return row->tts_isnull[column] ? BEGINNING_OF_TIME
								   : DatumGetTimestampTz(row->tts_values[column]);
}

/* The first condition lets an index skip the key's earlier versions. */
char *
sql_starts_at(const History *history, TimestampTz start)
{
	const Period *period = &history->period;

	return sql_format("NOT {starts_earlier} AND {start} = {time}",
					  SLOT(starts_earlier, sql_starts_by(period, "h", add_to_time(start, -1))),
					  SLOT(start, sql_version_start(period, "h")), SLOT(time, sql_instant(start)));
}

/* Grouping by the columns as they are stored means that each period is read only once. */
static char *
sql_group_by_period(const History *history)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, history->period.columns)
		columns = lappend(columns, sql_column("h", ((Column *) lfirst(cell))->name));
	if (history->deleted != NULL)
		columns = lappend(columns, sql_column("h", history->deleted->name));
	return sql_format("GROUP BY {columns}", SLOT(columns, sql_list(columns)));
}

static char *
sql_select_periods(const History *history, const char *condition)
{
	const Period *period = &history->period;
	/* At finer grains few versions share a period, and grouping would only cost. */
	bool groups = period->clock.grain == GRAIN_DAY;

	return sql_format("SELECT {start}, {until}, ({is_tombstone}) IS TRUE, {versions}"
					  " FROM {history} h WHERE {condition} {grouping}",
					  SLOT(start, sql_version_start(period, "h")),
					  SLOT(until, sql_version_until(period, "h")),
					  SLOT(is_tombstone, sql_is_tombstone(history, "h")),
					  SLOT(versions, groups ? "pg_catalog.count(*)" : "1::bigint"),
					  SLOT(history, history->table->sql), SLOT(condition, condition),
					  SLOT(grouping, groups ? sql_group_by_period(history) : ""));
}

/* Adds the row's versions as if they lasted until this time.  A sign of -1 takes them off. */
static void
add_versions(Tally *tally, const TupleTableSlot *row, TimestampTz until, int sign)
{
	int64 versions = sign * DatumGetInt64(row->tts_values[PERIOD_VERSIONS]);

	tally->versions += versions;
	if (until == END_OF_TIME && !DatumGetBool(row->tts_values[PERIOD_IS_TOMBSTONE]))
		tally->open_keys += versions;
	tally->digest += period_hash(bound_at(row, PERIOD_START), until) * (uint64) versions;
}

static void
tally_period(TupleTableSlot *row, void *state)
{
	Tallying *tallying = state;
	Tally *tally = &tallying->tally;
	TimestampTz until = bound_at(row, PERIOD_UNTIL);

	add_versions(tally, row, until, 1);
	tally->latest_bound =
		Max(tally->latest_bound,
			last_bound_before(bound_at(row, PERIOD_START), until, tallying->planned_from));
}

Tally
tally_versions(const History *history, const char *condition)
{
	Tallying tallying = {{.latest_bound = BEGINNING_OF_TIME}, planned_from(history)};

	query_each_row(sql_select_periods(history, condition), NULL, tally_period, &tallying);
	return tallying.tally;
}

static void
undo_period(TupleTableSlot *row, void *state)
{
	Undoing *undoing = state;

	add_versions(&undoing->change, row, bound_at(row, PERIOD_UNTIL), -1);
	if (bound_at(row, PERIOD_START) <= undoing->last)
		add_versions(&undoing->change, row, END_OF_TIME, 1);
}

Tally
tally_rollback(const History *history, TimestampTz last, const char *condition, PlanStyle style)
{
	char *select = sql_select_periods(history, condition);
	Undoing undoing = {.last = last};

	query_execute(query_plan(select, NULL, style), select, NULL, undo_period, &undoing);
	return undoing.change;
}
