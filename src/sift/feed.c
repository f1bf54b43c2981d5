/*
 * feed.c
 *		Reads an input through the executor.
 *
 * A view or a foreign table might answer differently if asked again.  So each row is kept in the
 * store, and its offset there is its place.
 */
#include "postgres.h"

#include "access/htup_details.h"

#include "db/compat.h"
#include "sift/feed.h"

typedef struct Feeder
{
	const Input *input;
	Store *store;
	Fingerprinter *fingerprinter;
	EntrySink sink;
	int column_count;
	Batch batch;
} Feeder;

/* Returns its place. */
static uint64
keep_row(const Feeder *feeder, TupleTableSlot *row)
{
	MinimalTuple tuple;

	if (feeder->store == NULL)
	{
		feeder->input->emit(row, feeder->input->emit_state);
		return 0;
	}
	tuple = ExecCopySlotMinimalTuple(row);
	return store_append(feeder->store, tuple, tuple->t_len);
}

/* A row's values last only until the next, so it makes a batch by itself. */
static void
feed_row(TupleTableSlot *row, void *state)
{
	Feeder *feeder = state;

	for (int i = 0; i < feeder->column_count; i++)
	{
		feeder->batch.columns[i]->values[0] = row->tts_values[i];
		feeder->batch.columns[i]->nulls[0] = row->tts_isnull[i];
	}
	feeder->batch.addresses[0] = make_address(feeder->input->side, keep_row(feeder, row));
	fingerprint_batch(feeder->fingerprinter, &feeder->batch, feeder->sink);
}

/* Without a store, every row passes at once. */
void
feed_input(const Input *input, Store *store, Fingerprinter *fingerprinter, EntrySink sink)
{
	Feeder feeder = {
		.input = input,
		.store = store,
		.fingerprinter = fingerprinter,
		.sink = sink,
		.column_count = fingerprinter_recipe(fingerprinter)->flag_column + 1,
		.batch.selection.count = 1,
	};

	feeder.batch.columns = palloc(feeder.column_count * sizeof(Vector *));
	for (int i = 0; i < feeder.column_count; i++)
		feeder.batch.columns[i] = palloc(sizeof(Vector));
	query_execute(input->plan, input->query, input->stages, feed_row, &feeder);
}

/* The slot must be for minimal tuples.  The row is allocated in the current memory context. */
void
feed_recall(Store *store, Address address, TupleTableSlot *slot)
{
	MinimalTuple tuple;
	uint32 length;

	store_read(store, address_place(address), &length, sizeof(length));
	tuple = palloc(length);
	store_read(store, address_place(address), tuple, length);
	ExecStoreMinimalTuple(tuple, slot, false);
}
