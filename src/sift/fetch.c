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
#include "sift/feed.h"
#include "sift/fetch.h"

#define LEAST_SORT_KB 64

typedef struct Cursor
{
	Tuplesortstate *addresses;
	int flag_column;
	Address address;
	bool at_end;
} Cursor;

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
emit(const Cursor *cursor, Input *input, TupleTableSlot *row)
{
	row->tts_values[cursor->flag_column] = BoolGetDatum((cursor->address & ADDRESS_UNMATCHED) != 0);
	row->tts_isnull[cursor->flag_column] = false;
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
		emit(cursor, input, row);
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

/* The slot keeps its page pinned, and the next tuple is often on the same one. */
static void
fetch_tuple(Relation table, HeapTuple tuple, TupleTableSlot *slot)
{
	BlockNumber block = ItemPointerGetBlockNumber(&tuple->t_self);
	bool is_same_page = !TTS_EMPTY(slot) && ItemPointerGetBlockNumber(&slot->tts_tid) == block;
	Buffer buffer =
		is_same_page ? ((BufferHeapTupleTableSlot *) slot)->buffer : pin_page(table, block);
	Page page = BufferGetPage(buffer);
	ItemId item = PageGetItemId(page, ItemPointerGetOffsetNumber(&tuple->t_self));

	if (!ItemIdIsNormal(item))
		elog(ERROR, "a tuple in block %u of \"%s\" is gone", block, RelationGetRelationName(table));
	tuple->t_data = (HeapTupleHeader) PageGetItem(page, item);
	tuple->t_len = ItemIdGetLength(item);
	ExecStoreBufferHeapTuple(tuple, slot, buffer);
	if (!is_same_page)
		ReleaseBuffer(buffer);
}

static void
fetch_from_leaf(Cursor *cursor, Input *input, const Leaf *leaf, ExprContext *context)
{
	TupleTableSlot *stored = table_slot_create(leaf->table, NULL);
	TupleTableSlot *row = MakeSingleTupleTableSlot(input->columns, &TTSOpsVirtual);
	ProjectionInfo *projection =
		ExecBuildProjectionInfo(leaf->plan->plan.targetlist, context, row, NULL, NULL);
	HeapTupleData tuple = {.t_tableOid = RelationGetRelid(leaf->table)};

	context->ecxt_scantuple = stored;
	for (; is_in_leaf(cursor, leaf, &tuple.t_self); advance(cursor))
	{
		fetch_tuple(leaf->table, &tuple, stored);
		emit(cursor, input, ExecProject(projection));
		ResetExprContext(context);
	}
	ExecDropSingleTupleTableSlot(row);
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
fetch_rows(Input *const *inputs, int input_count, int flag_column, Store *store,
		   Tuplesortstate *addresses)
{
	ExprContext *context = CreateStandaloneExprContext();
	Cursor cursor = {addresses, flag_column};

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
