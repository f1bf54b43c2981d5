/*
 * fetch.c
 *		Turns the addresses that passed back into rows.
 *
 * The snapshot that the scans used is still held, so their tuples are where they were.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#include "db/compat.h"
#include "db/prefetch.h"
#include "sift/feed.h"
#include "sift/fetch.h"

#define LEAST_SORT_KB 64

/* Rows that pass are often one to a page.  Taken several at a time, their cache misses overlap. */
#define ROWS_AT_ONCE 16
#define PREFETCHED_BYTES 192

typedef struct Cursor
{
	Tuplesortstate *addresses;
	Address address;
	bool at_end;
} Cursor;

typedef struct PinnedRow
{
	Address address;
	Buffer buffer;
	HeapTupleData tuple;
} PinnedRow;

Tuplesortstate *
begin_datum_sort(Oid type, Size memory)
{
	Oid less = lookup_type_cache(type, TYPECACHE_LT_OPR)->lt_opr;

	return tuplesort_begin_datum(type, less, InvalidOid, false,
								 Max((int) (memory / 1024), LEAST_SORT_KB), NULL, 0);
}

static void
advance(Cursor *cursor)
{
	Datum value = 0;
	bool is_null;

	CHECK_FOR_INTERRUPTS();
	cursor->at_end = !tuplesort_getdatum(cursor->addresses, true, false, &value, &is_null, NULL);
	if (!cursor->at_end)
		cursor->address = (Address) DatumGetInt64(value);
}

static bool
is_on_side(const Cursor *cursor, Side side)
{
	return !cursor->at_end && address_side(cursor->address) == side;
}

static bool
is_in_leaf(const Cursor *cursor, const Leaf *leaf, ItemPointer tuple)
{
	return is_on_side(cursor, leaf->side) && leaf_locate(cursor->address, tuple) == leaf->number;
}

static void
emit(Input *input, Address address, TupleTableSlot *row)
{
	row->tts_values[input->flag_column] = BoolGetDatum((address & ADDRESS_UNMATCHED) != 0);
	row->tts_isnull[input->flag_column] = false;
	input->passed_rows++;
	input->emit(row, input->emit_state);
}

static void
fetch_from_store(Cursor *cursor, Input *input, Store *store, ExprContext *context)
{
	TupleTableSlot *row = MakeSingleTupleTableSlot(input->columns, &TTSOpsVirtual);
	RecordFormat *format = record_format(input->columns);
	MemoryContext outer = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);

	for (; is_on_side(cursor, input->side); advance(cursor))
	{
		feed_recall(store, format, cursor->address, row);
		emit(input, cursor->address, row);
		ResetExprContext(context);
	}
	MemoryContextSwitchTo(outer);
	ExecDropSingleTupleTableSlot(row);
}

/* Taking the lock waits for any pruning that is under way, and the pin prevents more. */
static Buffer
pin_page(Relation table, BlockNumber block)
{
	Buffer buffer = ReadBuffer(table, block);

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	return buffer;
}

static ItemId
item_of_row(const PinnedRow *row)
{
	return PageGetItemId(BufferGetPage(row->buffer),
						 ItemPointerGetOffsetNumber(&row->tuple.t_self));
}

/* Takes the next few addresses of the leaf, and returns how many.  Rows of one page share a pin. */
static int
pin_rows(Cursor *cursor, const Leaf *leaf, PinnedRow *rows)
{
	PinnedRow *row = rows;

	for (; row < rows + ROWS_AT_ONCE && is_in_leaf(cursor, leaf, &row->tuple.t_self); row++)
	{
		BlockNumber block = ItemPointerGetBlockNumber(&row->tuple.t_self);

		if (row > rows && ItemPointerGetBlockNumber(&row[-1].tuple.t_self) == block)
			row->buffer = row[-1].buffer;
		else
			row->buffer = pin_page(leaf->table, block);
		row->address = cursor->address;
		prefetch_bytes(item_of_row(row), sizeof(ItemIdData));
		advance(cursor);
	}
	return (int) (row - rows);
}

static void
locate_tuple(Relation table, PinnedRow *row)
{
	ItemId item = item_of_row(row);

	if (!ItemIdIsNormal(item))
		elog(ERROR, "a tuple in block %u of \"%s\" is gone", BufferGetBlockNumber(row->buffer),
			 RelationGetRelationName(table));
	row->tuple.t_data = (HeapTupleHeader) PageGetItem(BufferGetPage(row->buffer), item);
	row->tuple.t_len = ItemIdGetLength(item);
	row->tuple.t_tableOid = RelationGetRelid(table);
	prefetch_bytes(row->tuple.t_data, PREFETCHED_BYTES);
}

static void
fetch_from_leaf(Cursor *cursor, Input *input, const Leaf *leaf, ExprContext *context)
{
	TupleTableSlot *stored = table_slot_create(leaf->table, NULL);
	TupleTableSlot *projected = MakeSingleTupleTableSlot(input->columns, &TTSOpsVirtual);
	ProjectionInfo *projection =
		ExecBuildProjectionInfo(leaf->plan->plan.targetlist, context, projected, NULL, NULL);
	PinnedRow rows[ROWS_AT_ONCE];
	int count;

	context->ecxt_scantuple = stored;
	while ((count = pin_rows(cursor, leaf, rows)) > 0)
	{
		for (int i = 0; i < count; i++)
			locate_tuple(leaf->table, &rows[i]);
		for (int i = 0; i < count; i++)
		{
			ExecStoreBufferHeapTuple(&rows[i].tuple, stored, rows[i].buffer);
			emit(input, rows[i].address, ExecProject(projection));
			ResetExprContext(context);
			if (i == count - 1 || rows[i + 1].buffer != rows[i].buffer)
				ReleaseBuffer(rows[i].buffer);
		}
	}
	ExecDropSingleTupleTableSlot(projected);
	ExecDropSingleTupleTableSlot(stored);
}

static void
fetch_from_leaves(Cursor *cursor, Input *input, ExprContext *context)
{
	ItemPointerData tuple;
	ListCell *cell;

	foreach(cell, input->leaves)
	{
		if (is_in_leaf(cursor, lfirst(cell), &tuple))
			fetch_from_leaf(cursor, input, lfirst(cell), context);
	}
}

/* Hands each row to its input's callback, in the order of the addresses. */
void
fetch_rows(Input *const *inputs, int input_count, Store *store, Tuplesortstate *addresses)
{
	ExprContext *context = CreateStandaloneExprContext();
	Cursor cursor = {.addresses = addresses};

	tuplesort_performsort(addresses);
	advance(&cursor);
	for (int side = 0; side < input_count; side++)
	{
		if (inputs[side]->leaves == NIL)
			fetch_from_store(&cursor, inputs[side], store, context);
		else
			fetch_from_leaves(&cursor, inputs[side], context);
	}
	FreeExprContext(context, true);
}
