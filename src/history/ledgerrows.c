/*
 * ledgerrows.c
 *		Queries and conditions on the rows of a history's ledger.
 */
#include "postgres.h"

#include "db/modify.h"
#include "db/sqltext.h"
#include "history/ledgerrows.h"
#include "model/ledger.h"
#include "model/scope.h"

/*
 * Takes the place of the hash of an event's values.  No event is likely to have this one, so the
 * fold does not take the event for a repeat when it comes again, and applies it.
 */
#define UNKNOWN_VALUES_HASH (-1)

/* Identifies a batch in the ledger, where all times of one call have the same sequence */
typedef struct CallTime
{
	int64 sequence;
	TimestampTz time;
} CallTime;

TupleTableSlot *
first_ledger_row(const History *history, const char *select)
{
	TupleTableSlot *row;

	begin_ledger_access(history);
	row = query_first_row(select, NULL);
	end_ledger_access();
	return row;
}

char *
sql_entry_in_scope(const History *history, const Table *ledger, Jsonb *scope)
{
	if (scope == NULL)
		return "true";
	return sql_has_values("l", ledger_columns_for(history, ledger, history->scope),
						  scope_constants(history, scope));
}

char *
sql_entry_key(const History *history, const Table *ledger)
{
	return sql_identifiers(column_names(ledger_key_columns(history, ledger)));
}

char *
sql_entries_share_key(const History *history, const Table *ledger, const char *other)
{
	List *key = ledger_key_columns(history, ledger);

	return sql_has_values("l", key, column_values(other, key));
}

char *
sql_entry_is_of_version(const History *history, const Table *ledger)
{
	return sql_has_values("l", ledger_key_columns(history, ledger),
						  column_values("h", history->key));
}

char *
sql_load_covers_entry(const History *history, const Table *ledger, const char *load)
{
	List *scope = ledger_columns_for(history, ledger, history->scope);

	if (scope == NIL)
		return "false";
	return sql_format(
		"({same_scope} AND {load}.kind = {kind} AND ({load}.flags / {factor}) < {events})",
		SLOT(same_scope, sql_has_values(load, scope, column_values("l", scope))), SLOT(load, load),
		SLOT(kind, sql_integer(ENTRY_LOAD)), SLOT(factor, sql_integer(KIND_FACTOR)),
		SLOT(events, sql_integer(LOAD_EVENTS)));
}

char *
sql_bound_of_each_key(const History *history, const Table *ledger, Jsonb *scope,
					  const char *aggregate, const char *condition)
{
	char *keys = sql_format(
		"(SELECT {names}, pg_catalog.{aggregate}(exact) AS bound FROM {ledger} l"
		" WHERE {in_scope} AND {condition} GROUP BY {names}) l",
		SLOT(names, sql_entry_key(history, ledger)), SLOT(aggregate, aggregate),
		SLOT(ledger, ledger->sql), SLOT(in_scope, sql_entry_in_scope(history, ledger, scope)),
		SLOT(condition, condition));

	if (!first_ledger_row(history, sql_format("SELECT 1 FROM {keys} LIMIT 1", SLOT(keys, keys))))
		return NULL;
	return keys;
}

/* The ledger's counterpart of counts_as_latest */
char *
sql_entry_counts_as_load(void)
{
	return sql_format(
		"(l.kind = {event} OR (l.kind = {load} AND (l.flags / {factor}) < {late_keys}))",
		SLOT(factor, sql_integer(KIND_FACTOR)), SLOT(event, sql_integer(ENTRY_EVENT)),
		SLOT(load, sql_integer(ENTRY_LOAD)), SLOT(late_keys, sql_integer(LOAD_LATE_KEYS)));
}

char *
sql_is_event(const char *alias, bool deletes)
{
	return sql_format("({alias}.kind = {event} AND ({alias}.flags & {mask}) = {flags})",
					  SLOT(alias, alias), SLOT(event, sql_integer(ENTRY_EVENT)),
					  SLOT(mask, sql_integer(ENTRY_IS_VOID | ENTRY_DELETES)),
					  SLOT(flags, sql_integer(deletes ? ENTRY_DELETES : 0)));
}

void
write_to_ledger(const History *history, const char *statement)
{
	if (!history->log->writable)
		return;
	begin_ledger_access(history);
	query_write(statement, NULL, PLAN_FREELY);
	end_ledger_access();
}

void
delete_from_ledger(const History *history, const char *condition)
{
	Table *ledger = find_ledger(history);

	if (ledger != NULL)
		write_to_ledger(history, sql_format("DELETE FROM {ledger} l WHERE {condition}",
											SLOT(ledger, ledger->sql), SLOT(condition, condition)));
}

void
forget_values_of_events(const History *history, const char *condition)
{
	Table *ledger = find_ledger(history);

	if (ledger != NULL)
		write_to_ledger(history,
						sql_format("UPDATE {ledger} l SET hash := {unknown}"
								   " WHERE {condition} AND ({puts} OR {deletes})",
								   SLOT(ledger, ledger->sql),
								   SLOT(unknown, sql_integer(UNKNOWN_VALUES_HASH)),
								   SLOT(condition, condition), SLOT(puts, sql_is_event("l", false)),
								   SLOT(deletes, sql_is_event("l", true))));
}

static void
collect_call_time(TupleTableSlot *row, void *set)
{
	CallTime key = {DatumGetInt64(row->tts_values[0]), DatumGetTimestampTz(row->tts_values[1])};

	hash_search(set, &key, HASH_ENTER, NULL);
}

HTAB *
batches_of_entries(const History *history, const Table *ledger, const char *condition)
{
	HASHCTL options = {
		.keysize = sizeof(CallTime), .entrysize = sizeof(CallTime), .hcxt = CurrentMemoryContext};
	HTAB *batches =
		hash_create("zipper batches", 64, &options, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);

	begin_ledger_access(history);
	query_each_row(sql_format("SELECT DISTINCT sequence, time FROM {ledger} l WHERE {condition}",
							  SLOT(ledger, ledger->sql), SLOT(condition, condition)),
				   NULL, collect_call_time, batches);
	end_ledger_access();
	return batches;
}

bool
is_among_batches(HTAB *batches, const Entry *batch, TimestampTz time)
{
	return hash_search(batches, &(CallTime){batch->first_sequence, time}, HASH_FIND, NULL) != NULL;
}
