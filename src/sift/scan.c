/*
 * scan.c
 *		Reads a heap table a page at a time, without the executor.
 *
 * The heap's own scan reads the pages, decides what the snapshot sees, and takes the locks that
 * SERIALIZABLE needs.  Asked for the first tuple of a page, it lists all that are visible there.
 */
#include "postgres.h"

#include "access/heapam.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "db/compat.h"
#include "sift/formula.h"
#include "sift/scan.h"

typedef struct HeldPage
{
	Buffer buffer;
	BlockNumber block;
	int count;
	OffsetNumber offsets[MaxHeapTuplesPerPage]; /* of the visible tuples */
} HeldPage;

typedef struct Scanner
{
	const Leaf *leaf;
	Fingerprinter *fingerprinter;
	EntrySink sink;

	Deformer *deformer;
	List *conditions;
	List *computed_columns;
	bool computes_values; /* as opposed to the flag alone */
	ExprContext *context;

	Batch batch;
	HeapTupleHeader tuples[BATCH_ROWS];
} Scanner;

/* A column after the flag is of no use here, except that a cast may refuse a row of the source. */
static void
prepare_columns(Scanner *scanner)
{
	int flag_column = fingerprinter_recipe(scanner->fingerprinter)->flag_column;
	ListCell *cell;

	scanner->batch.columns = palloc((flag_column + 1) * sizeof(Vector *));
	foreach(cell, scanner->leaf->plan->plan.targetlist)
	{
		TargetEntry *column = lfirst_node(TargetEntry, cell);
		int index = column->resno - 1;
		Formula *formula;

		if (index > flag_column &&
			(scanner->leaf->side == SIDE_VERSIONS || IsA(without_relabeling(column->expr), Var)))
			continue;
		formula = formula_create(column->expr, scanner->deformer);
		if (index <= flag_column)
			scanner->batch.columns[index] = formula_result(formula);
		if (formula_is_computed(formula))
		{
			scanner->computed_columns = lappend(scanner->computed_columns, formula);
			scanner->computes_values |= index != flag_column;
		}
	}
}

static void
prepare_scanner(Scanner *scanner)
{
	TupleDesc descriptor = CreateTupleDescCopyConstr(RelationGetDescr(scanner->leaf->table));
	ListCell *cell;

	scanner->deformer = deformer_create(descriptor);
	foreach(cell, scanner->leaf->plan->plan.qual)
		scanner->conditions =
			lappend(scanner->conditions, formula_create(lfirst(cell), scanner->deformer));
	prepare_columns(scanner);

	scanner->context = CreateStandaloneExprContext();
	scanner->context->ecxt_scantuple =
		ExecStoreAllNullTuple(MakeSingleTupleTableSlot(descriptor, &TTSOpsVirtual));
}

/* Conditions apply in the planner's order, so that none sees a row that an earlier one hides. */
static void
sift_batch(Scanner *scanner)
{
	Selection *selection = &scanner->batch.selection;
	MemoryContext outer = MemoryContextSwitchTo(scanner->context->ecxt_per_tuple_memory);
	ListCell *cell;

	deform_tuples(scanner->deformer, scanner->tuples, selection->count);
	foreach(cell, scanner->conditions)
		formula_filter(lfirst(cell), selection, scanner->context);
	foreach(cell, scanner->computed_columns)
		formula_evaluate(lfirst(cell), selection, scanner->context);
	fingerprint_batch(scanner->fingerprinter, &scanner->batch, scanner->sink);

	MemoryContextSwitchTo(outer);
	ResetExprContext(scanner->context);
}

/*
 * Takes as many of the page's tuples as make a batch, and returns their number.  A value computed
 * from a toasted one may be huge, so no batch has two.
 */
static int
fill_batch(Scanner *scanner, const HeldPage *held, int first)
{
	Page page = BufferGetPage(held->buffer);
	Address page_address = leaf_address(scanner->leaf, held->block, 0);
	int available = Min(held->count - first, BATCH_ROWS);
	bool computes_values = scanner->computes_values;
	Batch *batch = &scanner->batch;
	int count = 0;

	while (count < available)
	{
		OffsetNumber offset = held->offsets[first + count];
		HeapTupleHeader tuple = (HeapTupleHeader) PageGetItem(page, PageGetItemId(page, offset));

		scanner->tuples[count] = tuple;
		batch->addresses[count] = page_address | (Address) offset << ADDRESS_FLAG_BITS;
		batch->selection.rows[count] = (uint8) count;
		count++;
		if (computes_values && (tuple->t_infomask & HEAP_HASEXTERNAL))
			break;
	}
	batch->page = page;
	batch->selection.count = count;
	return count;
}

/* A pin is enough to keep the visible tuples in their places. */
static void
hold_page(HeldPage *held, HeapScanDesc scan)
{
	IncrBufferRefCount(scan->rs_cbuf);
	held->buffer = scan->rs_cbuf;
	held->block = scan->rs_cblock;
	held->count = (int) scan->rs_ntuples;
	memcpy(held->offsets, scan->rs_vistuples, held->count * sizeof(OffsetNumber));

	/* As if each tuple had been asked for, so that the scan goes on to the next page. */
	scan->rs_cindex = scan->rs_ntuples - 1;
}

/* The scan stays a page ahead, which comes into the processor's cache while this one is sifted. */
static void
scan_pages(Scanner *scanner, HeapScanDesc scan)
{
	bool more = heap_getnext(&scan->rs_base, ForwardScanDirection) != NULL;
	HeldPage held;

	Assert(scan->rs_base.rs_flags & SO_ALLOW_PAGEMODE);
	while (more)
	{
		hold_page(&held, scan);
		more = heap_getnext(&scan->rs_base, ForwardScanDirection) != NULL;
		if (more)
			deformer_prefetch(scanner->deformer, BufferGetPage(scan->rs_cbuf));
		for (int done = 0; done < held.count;)
		{
			done += fill_batch(scanner, &held, done);
			sift_batch(scanner);
		}
		ReleaseBuffer(held.buffer);
	}
}

/* Scans the whole table under the active snapshot, or else this process's part of a shared scan. */
void
scan_leaf(const Leaf *leaf, ParallelTableScanDesc shared, Fingerprinter *fingerprinter,
		  EntrySink sink)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper scan", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	Scanner scanner = {.leaf = leaf, .fingerprinter = fingerprinter, .sink = sink};
	TableScanDesc scan = shared ? table_beginscan_parallel(leaf->table, shared)
								: table_beginscan(leaf->table, GetActiveSnapshot(), 0, NULL);

	prepare_scanner(&scanner);
	scan_pages(&scanner, (HeapScanDesc) scan);

	table_endscan(scan);
	FreeExprContext(scanner.context, true);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);
}
