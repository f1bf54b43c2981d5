/*
 * scopes.c
 *		zipper_scopes: how far each scope has been loaded.
 */
#include "postgres.h"

#include "commands/arguments.h"
#include "db/json.h"
#include "db/result.h"
#include "db/sqltext.h"
#include "history/adopt.h"
#include "history/ledgerrows.h"
#include "history/open.h"
#include "model/ledger.h"
#include "model/scope.h"

PG_FUNCTION_INFO_V1(zipper_scopes);

typedef struct Listing
{
	ResultSet result;
	JsonWriter *scope;
} Listing;

static char *
sql_versions(const History *history)
{
	return sql_format("SELECT NULL::pg_catalog.timestamptz, {is_open} AND NOT {is_tombstone},"
					  " {scope} FROM {history} h",
					  SLOT(is_open, sql_is_open(&history->period, "h")),
					  SLOT(is_tombstone, sql_is_tombstone(history, "h")),
					  SLOT(scope, sql_list(column_values("h", history->scope))),
					  SLOT(history, history->table->sql));
}

static char *
sql_signs_of_scopes(const History *history)
{
	Table *ledger = find_ledger(history);
	List *scope;

	if (ledger == NULL)
		return sql_versions(history);
	scope = ledger_columns_for(history, ledger, history->scope);
	return sql_format(
		"{versions} UNION ALL"
		" SELECT l.time, false, {scope} FROM {ledger} l WHERE {is_load} AND NOT {lacks_scope}",
		SLOT(versions, sql_versions(history)), SLOT(scope, sql_list(column_values("l", scope))),
		SLOT(ledger, ledger->sql), SLOT(is_load, sql_entry_counts_as_load()),
		SLOT(lacks_scope, sql_is_null(column_value("l", linitial(scope)))));
}

/* The adoption, and any load from before the history had scopes, covered every scope. */
static char *
sql_scopes(const History *history)
{
	const Log *log = history->log;
	List *names = NIL;

	for (int i = 1; i <= list_length(history->scope); i++)
		names = lappend(names, psprintf("scope_%d", i));
	return sql_format("SELECT GREATEST(pg_catalog.max(time), {for_all}),"
					  " pg_catalog.count(*) FILTER (WHERE is_open), {names}"
					  " FROM ({signs}) signs (time, is_open, {names})"
					  " GROUP BY {names} ORDER BY {names}",
					  SLOT(for_all, log->load_count > 0
										? sql_instant(log->loads[log->load_count - 1].time)
										: "NULL"),
					  SLOT(names, sql_list(names)), SLOT(signs, sql_signs_of_scopes(history)));
}

static void
list_scope(TupleTableSlot *row, void *state)
{
	Listing *listing = state;
	Datum values[] = {write_json(listing->scope, row->tts_values + 2, row->tts_isnull + 2),
					  row->tts_values[0], row->tts_values[1]};
	bool nulls[] = {false, row->tts_isnull[0], false};

	result_add(&listing->result, values, nulls);
}

Datum
zipper_scopes(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	History *history = open_registered_history(table_argument(&call, "history"), USE_TO_READ);
	Listing listing;

	require_scopes(history);
	history = agree_with_rows(history, false);
	listing = (Listing){result_begin(fcinfo), json_writer(history->scope, history->zone)};
	begin_ledger_access(history);
	query_each_row(sql_scopes(history), NULL, list_scope, &listing);
	end_ledger_access();
	end_reading();
	return (Datum) 0;
}
