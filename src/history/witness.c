/*
 * witness.c
 *		Rows in the ledger that tell whether the history has what a call changed in place.
 *
 * A witness holds a version's hash from before the call and from after it.  A version that has
 * neither was edited or removed since, and proves nothing.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "db/image.h"
#include "db/sqltext.h"
#include "db/values.h"
#include "history/ledgerrows.h"
#include "history/tally.h"
#include "history/witness.h"
#include "model/ledger.h"
#include "model/scope.h"

#define HASH_BITS 32

typedef struct Reading
{
	const History *history;
	MemoryContext context;
	List *witnesses;
} Reading;

/* The hash covers the names, so that after a change of columns it equals no earlier one. */
static uint32
hash_version(const TupleTableSlot *row, List *columns)
{
	uint64 sum = (uint64) DatumGetTimestampTz(row->tts_values[list_length(columns)]) +
				 DatumGetBool(row->tts_values[list_length(columns) + 1]);

	for (int i = 0; i < list_length(columns); i++)
	{
		const Column *column = list_nth(columns, i);
		uint64 name = lasting_hash(0, CStringGetTextDatum(column->name), TEXTOID);

		sum += row->tts_isnull[i] ? name : lasting_hash(name, row->tts_values[i], column->type);
	}
	return (uint32) lasting_hash(0, Int64GetDatum(sum), INT8OID);
}

/* Returns 0 if there is no such version. */
uint32
hash_witnessed_version(const History *history, List *tracked, const Witness *witness)
{
	List *columns = list_concat(list_copy(tracked), history->overwritten);
	List *values = column_values("h", columns);
	TupleTableSlot *row;

	values = lappend(values, sql_version_until(&history->period, "h"));
	values = lappend(values, sql_is_tombstone(history, "h"));
	row = query_first_row(
		sql_format("SELECT {values} FROM {history} h WHERE {has_key} AND {has_start} LIMIT 1",
				   SLOT(values, sql_list(values)), SLOT(history, history->table->sql),
				   SLOT(has_key, sql_has_values("h", scope_first(history), witness->key)),
				   SLOT(has_start, sql_starts_at(history, witness->start))),
		NULL);
	return row != NULL ? hash_version(row, columns) : 0;
}

static char *
sql_key_names(const History *history, const Table *ledger)
{
	return sql_identifiers(column_names(ledger_columns_for(history, ledger, scope_first(history))));
}

static char *
sql_witness(const History *history, const Witness *witness)
{
	return sql_format(
		"({key}, {time}, {start}, {sequence}, {kind}, 0, {hash})",
		SLOT(key, sql_list(witness->key)),
		SLOT(time, sql_instant(cut_time(&history->period.clock, witness->start))),
		SLOT(start, sql_instant(witness->start)), SLOT(sequence, sql_integer(witness->sequence)),
		SLOT(kind, sql_integer(ENTRY_WITNESS)),
		SLOT(hash, sql_integer((int64) ((uint64) witness->before << HASH_BITS | witness->after))));
}

void
store_witnesses(const History *history, const Table *ledger, List *witnesses)
{
	List *rows = NIL;
	ListCell *cell;

	foreach(cell, witnesses)
		rows = lappend(rows, sql_witness(history, lfirst(cell)));
	write_to_ledger(
		history,
		sql_format(
			"INSERT INTO {ledger} ({key}, time, exact, sequence, kind, flags, hash) VALUES {rows}",
			SLOT(ledger, ledger->sql), SLOT(key, sql_key_names(history, ledger)),
			SLOT(rows, sql_list(rows))));
}

static void
collect_witness(TupleTableSlot *row, void *state)
{
	Reading *reading = state;
	const History *history = reading->history;
	MemoryContext outer = MemoryContextSwitchTo(reading->context);
	Witness *witness = palloc0(sizeof(Witness));
	const Datum *value = row->tts_values;
	ListCell *cell;

	foreach(cell, scope_first(history))
	{
		Oid type = ((Column *) lfirst(cell))->type;

		witness->key =
			lappend(witness->key, sql_constant(value_to_text(*value++, type, history->zone), type));
	}
	witness->start = DatumGetTimestampTz(value[0]);
	witness->sequence = DatumGetInt64(value[1]);
	witness->before = (uint32) ((uint64) DatumGetInt64(value[2]) >> HASH_BITS);
	witness->after = (uint32) DatumGetInt64(value[2]);
	reading->witnesses = lappend(reading->witnesses, witness);
	MemoryContextSwitchTo(outer);
}

List *
read_witnesses(const History *history, int64 first_sequence)
{
	Table *ledger = find_ledger(history);
	Reading reading = {history, CurrentMemoryContext};

	if (ledger == NULL)
		return NIL;
	begin_ledger_access(history);
	query_each_row(sql_format("SELECT {key}, exact, sequence, hash FROM {ledger} l"
							  " WHERE kind = {witness} AND sequence >= {first}"
							  " AND pg_catalog.num_nulls({key}, hash) = 0",
							  SLOT(key, sql_key_names(history, ledger)), SLOT(ledger, ledger->sql),
							  SLOT(witness, sql_integer(ENTRY_WITNESS)),
							  SLOT(first, sql_integer(first_sequence))),
				   NULL, collect_witness, &reading);
	end_ledger_access();
	return reading.witnesses;
}

/* If witnesses disagree, one of the rows was set back by hand, and the call still holds. */
Verdict
hear_witnesses(const History *history, List *witnesses, int64 sequence)
{
	Verdict verdict = CHANGE_IS_UNKNOWN;
	ListCell *cell;

	foreach(cell, witnesses)
	{
		const Witness *witness = lfirst(cell);
		uint32 hash;

		if (witness->sequence != sequence)
			continue;
		hash = hash_witnessed_version(history, history->tracked, witness);
		if (hash == witness->after)
			return CHANGE_IS_THERE;
		if (hash == witness->before)
			verdict = CHANGE_IS_MISSING;
	}
	return verdict;
}
