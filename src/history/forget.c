/*
 * forget.c
 *		Removes statements from the ledger and the log.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "history/corrections.h"
#include "history/evidence.h"
#include "history/forget.h"
#include "history/ledgerrows.h"
#include "history/planned.h"
#include "model/ledger.h"
#include "model/scope.h"

typedef struct NumberList
{
	Numbers numbers;
	int capacity;
} NumberList;

typedef struct BatchTriage
{
	pg_tz *zone;
	TimestampTz last;

	/* For one scope: the later times at which it has statements, and those of the others */
	bool is_scoped;
	Numbers times;
	HTAB *other_loads;

	NumberList voids;
	Load latest_batch;
} BatchTriage;

static NumberList
begin_numbers(void)
{
	return (NumberList){{palloc(sizeof(int64)), 0}, 1};
}

static void
add_number(NumberList *list, int64 number)
{
	Numbers *numbers = &list->numbers;

	if (numbers->count == list->capacity)
	{
		list->capacity *= 2;
		numbers->values = repalloc(numbers->values, list->capacity * sizeof(int64));
	}
	numbers->values[numbers->count++] = number;
}

static void
collect_number(TupleTableSlot *row, void *list)
{
	add_number(list, DatumGetInt64(row->tts_values[0]));
}

static void
read_scope_times(BatchTriage *triage, const History *history, const Table *ledger, Jsonb *scope)
{
	char *is_later = sql_format("l.time > {last}", SLOT(last, sql_instant(triage->last)));
	char *in_scope = sql_entry_in_scope(history, ledger, scope);
	NumberList times = begin_numbers();

	begin_ledger_access(history);
	query_each_row(sql_format("SELECT DISTINCT time FROM {ledger} l WHERE {is_later} AND {in_scope}"
							  " ORDER BY 1 DESC",
							  SLOT(ledger, ledger->sql), SLOT(is_later, is_later),
							  SLOT(in_scope, in_scope)),
				   NULL, collect_number, &times);
	end_ledger_access();
	triage->times = times.numbers;
	triage->other_loads =
		batches_of_entries(history, ledger,
						   sql_format("{is_later} AND NOT {in_scope}", SLOT(is_later, is_later),
									  SLOT(in_scope, in_scope)));
}

/* A batch is kept if its call also fed other scopes for its time. */
static bool
is_undone(const BatchTriage *triage, const Entry *batch, TimestampTz time)
{
	if (!triage->is_scoped)
		return time > triage->last;
	return time > triage->last && has_number(triage->times, time) &&
		   !is_among_batches(triage->other_loads, batch, time);
}

static bool
triage_batch(const Entry *entry, void *state)
{
	BatchTriage *triage = state;
	Load load;

	if (entry->event != LOGGED_BATCH)
		return true;
	load = entry_load(entry, triage->zone);
	if (!is_undone(triage, entry, load.time))
	{
		if (counts_as_latest(&load) && is_later_load(&load, &triage->latest_batch))
			triage->latest_batch = load;
		return true;
	}
	if (triage->is_scoped)
		add_number(&triage->voids, entry->sequence);
	return true;
}

static BatchTriage
triage_batches(const History *history, const Table *ledger, TimestampTz last, Jsonb *scope)
{
	BatchTriage triage = {.zone = history->zone,
						  .last = last,
						  .is_scoped = scope != NULL,
						  .voids = begin_numbers(),
						  .latest_batch = no_load};

	if (scope != NULL && ledger != NULL)
		read_scope_times(&triage, history, ledger, scope);
	log_walk_back(history->log, triage_batch, &triage);
	return triage;
}

/* The latest of the ledger's rows that meet the condition, as a Load */
static Load
latest_remembered(const History *history, const Table *ledger, const char *condition)
{
	TupleTableSlot *row = first_ledger_row(
		history, sql_format("SELECT time, exact, kind, flags FROM {ledger} l"
							" WHERE {condition} ORDER BY exact DESC LIMIT 1",
							SLOT(ledger, ledger->sql), SLOT(condition, condition)));
	Load load = no_load;
	int flags;

	if (row == NULL)
		return load;
	flags = DatumGetInt16(row->tts_values[3]);
	load.time = DatumGetTimestampTz(row->tts_values[0]);
	load.exact = DatumGetTimestampTz(row->tts_values[1]);
	if (DatumGetInt16(row->tts_values[2]) == ENTRY_LOAD)
	{
		load.kind = flags / KIND_FACTOR == LOAD_SNAPSHOT ? LOAD_SNAPSHOT : LOAD_PLAIN_DELTA;
		load.flags = flags % KIND_FACTOR;
	}
	else
	{
		load.kind = LOAD_EVENTS;
		load.flags = flags & ENTRY_HAS_TIME_OF_DAY ? LOAD_HAS_TIME_OF_DAY : 0;
	}
	load.flags |= history->scope != NIL ? LOAD_IS_SCOPED : 0;
	return load;
}

/*
 * A call leaves a load's row only for the time of its latest event, and a rollback may remove that.
 * So each scope gets another, for the latest of its events that meet the condition.
 */
static void
remember_latest_events(const History *history, const Table *ledger, const char *condition)
{
	List *scope = ledger_columns_for(history, ledger, history->scope);

	if (scope == NIL)
		return;
	write_to_ledger(
		history,
		sql_format("INSERT INTO {ledger} ({scope}, time, exact, sequence, kind, flags)"
				   " SELECT {scope}, pg_catalog.max(time), pg_catalog.max(time),"
				   " pg_catalog.max(sequence) FILTER (WHERE kind = {event}), {load}, {flags}"
				   " FROM {ledger} l WHERE {condition} AND {counts_as_load} AND NOT {lacks_scope}"
				   " GROUP BY {scope} HAVING pg_catalog.max(time) >"
				   " COALESCE(pg_catalog.max(time) FILTER (WHERE kind = {load}), '-infinity')",
				   SLOT(ledger, ledger->sql), SLOT(scope, sql_identifiers(column_names(scope))),
				   SLOT(event, sql_integer(ENTRY_EVENT)), SLOT(load, sql_integer(ENTRY_LOAD)),
				   SLOT(flags, sql_integer(LOAD_EVENTS * KIND_FACTOR + LOAD_IS_SCOPED)),
				   SLOT(condition, condition), SLOT(counts_as_load, sql_entry_counts_as_load()),
				   SLOT(lacks_scope, sql_is_null(column_value("l", linitial(scope))))));
}

/* BEGINNING_OF_TIME if the log has no load by then */
static TimestampTz
latest_logged_by(const History *history, TimestampTz last)
{
	const Log *log = history->log;
	TimestampTz latest = triage_batches(history, NULL, last, NULL).latest_batch.time;

	for (int i = 0; i < log->load_count && log->loads[i].time <= last; i++)
		latest = Max(latest, log->loads[i].time);
	return latest;
}

void
keep_latest_times_before(const History *history, TimestampTz horizon)
{
	Table *ledger = find_ledger(history);
	char *is_old = sql_format("l.time < {horizon}", SLOT(horizon, sql_instant(horizon)));
	Load remainder;

	if (ledger == NULL)
		return;
	remainder =
		latest_remembered(history, ledger, sql_all(list_make2(is_old, sql_entry_counts_as_load())));
	if (remainder.time > latest_logged_by(history, add_to_time(horizon, -1)))
		log_remainder(history->log, &remainder);
	remember_latest_events(history, ledger, is_old);
}

char *
sql_entry_stands(const History *history, const Table *ledger, TimestampTz last)
{
	return sql_any(list_make2(sql_plan_stands(history, ledger, last),
							  sql_correction_stands(history, ledger, last)));
}

void
forget_statements_after(const History *history, TimestampTz last, Jsonb *scope,
						TimestampTz latest_bound, int64 missing_keys)
{
	Log *log = history->log;
	Table *ledger = find_ledger(history);
	BatchTriage triage = triage_batches(history, ledger, last, scope);
	Load remainder = no_load;

	log->latest_batch = triage.latest_batch;
	log->remembered_through = BEGINNING_OF_TIME;
	if (ledger != NULL)
	{
		char *goes = sql_format("l.time > {last} AND {in_scope} AND NOT {stands}",
								SLOT(last, sql_instant(last)),
								SLOT(in_scope, sql_entry_in_scope(history, ledger, scope)),
								SLOT(stands, sql_entry_stands(history, ledger, last)));
		char *stays = sql_format("({goes}) IS NOT TRUE", SLOT(goes, goes));

		delete_from_ledger(history, goes);
		log->remembered_through = latest_remembered(history, ledger, stays).exact;
		remainder = latest_remembered(history, ledger,
									  sql_all(list_make2(stays, sql_entry_counts_as_load())));
		remember_latest_events(history, ledger, sql_entry_in_scope(history, ledger, scope));
	}
	renew_evidence(history, latest_bound);

	if (scope != NULL)
		log_scope_rollback(log, triage.voids.numbers, missing_keys);
	else
		log_rollback(log, last, missing_keys);
	if (remainder.time > log->latest.time)
		log_remainder(log, &remainder);
}
