/*
 * lookup.c
 *		Finds the few rows that a scan wants among many, through an index.
 *
 * In an old history the open versions are scattered among far more closed ones.  A btree on the end
 * column lists equal values in the order of their pages, so each page is visited once, as in a
 * bitmap scan.  The caller still applies the scan's condition.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/heapam.h"
#include "catalog/pg_am.h"
#include "miscadmin.h"
#include "optimizer/plancat.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "db/compat.h"
#include "db/prefetch.h"
#include "sift/formula.h"
#include "sift/lookup.h"

/* A scan with a worker passes over this many rows while one is looked up. */
#define ROWS_PER_LOOKUP 5

/* A smaller table takes less time to scan than its index takes to open. */
#define FEWEST_PAGES 32

/* The header and line pointers of a page with some sixty tuples */
#define PAGE_HEAD_BYTES 256

struct Lookup
{
	Relation table;
	Oid index_id;
	ScanKeyData key;

	Relation index;
	IndexScanDesc scan;
	ItemPointer next; /* NULL at the end */
};

static bool
is_indexed_column(Expr *expression, Relation index)
{
	Expr *bare = without_relabeling(expression);

	return IsA(bare, Var) && ((Var *) bare)->varattno == index->rd_index->indkey.values[0];
}

/* Can the index serve the condition?  That must be "column IS NULL" or "column op constant". */
static bool
make_key(ScanKey key, Expr *condition, Relation index)
{
	NullTest *test = (NullTest *) condition;
	OpExpr *comparison = (OpExpr *) condition;
	Const *constant;
	int strategy;
	Oid left_type;
	Oid right_type;

	if (IsA(condition, NullTest))
	{
		ScanKeyEntryInitialize(key, SK_ISNULL | SK_SEARCHNULL, 1, InvalidStrategy, InvalidOid,
							   InvalidOid, InvalidOid, 0);
		return test->nulltesttype == IS_NULL && !test->argisrow &&
			   is_indexed_column(test->arg, index);
	}
	if (!IsA(condition, OpExpr) || list_length(comparison->args) != 2 ||
		!is_indexed_column(linitial(comparison->args), index) ||
		!IsA(lsecond(comparison->args), Const))
		return false;

	constant = lsecond(comparison->args);
	strategy = get_op_opfamily_strategy(comparison->opno, index->rd_opfamily[0]);
	if (strategy == InvalidStrategy || constant->constisnull ||
		comparison->inputcollid != index->rd_indcollation[0])
		return false;
	op_input_types(comparison->opno, &left_type, &right_type);
	ScanKeyEntryInitialize(key, 0, 1, (StrategyNumber) strategy, right_type,
						   comparison->inputcollid, get_opcode(comparison->opno),
						   constant->constvalue);
	return true;
}

/* An index built over broken HOT chains is unfit for old snapshots, so it is never used here. */
static bool
is_plain_btree(Relation index)
{
	return index->rd_rel->relam == BTREE_AM_OID && index->rd_index->indnkeyatts == 1 &&
		   index->rd_index->indisvalid && !index->rd_index->indcheckxmin &&
		   RelationGetIndexPredicate(index) == NIL;
}

/* NULL unless an index serves the scan's only condition, and is quicker than the scan. */
Lookup *
lookup_plan(Relation table, const Scan *scan, double expected_rows)
{
	Lookup lookup = {table};
	BlockNumber pages;
	double rows;
	double all_visible;
	ListCell *cell;

	if (list_length(scan->plan.qual) != 1)
		return NULL;
	estimate_rel_size(table, NULL, &pages, &rows, &all_visible);
	if (pages < FEWEST_PAGES || rows < ROWS_PER_LOOKUP * Max(scan->plan.plan_rows, expected_rows))
		return NULL;
	foreach(cell, RelationGetIndexList(table))
	{
		Relation index = index_open(lfirst_oid(cell), AccessShareLock);
		bool serves =
			is_plain_btree(index) && make_key(&lookup.key, linitial(scan->plan.qual), index);

		index_close(index, NoLock);
		lookup.index_id = lfirst_oid(cell);
		if (serves)
			return memcpy(palloc(sizeof(Lookup)), &lookup, sizeof(Lookup));
	}
	return NULL;
}

/* Under the active snapshot */
void
lookup_begin(Lookup *lookup)
{
	lookup->index = index_open(lookup->index_id, NoLock);
	lookup->scan = index_beginscan(lookup->table, lookup->index, GetActiveSnapshot(), NULL, 1, 0);
	index_rescan(lookup->scan, &lookup->key, 1, NULL, 0);
	lookup->next = index_getnext_tid(lookup->scan, ForwardScanDirection);
}

/* Replaces the offsets that the index has with those of the visible tuples that they lead to. */
static void
keep_visible(Relation table, HeldPage *held)
{
	Page page = BufferGetPage(held->buffer);
	Snapshot snapshot = GetActiveSnapshot();
	int kept = 0;

	heap_page_prune_opt(table, held->buffer);
	LockBuffer(held->buffer, BUFFER_LOCK_SHARE);
	for (int i = 0; i < held->count && held->offsets[i] <= PageGetMaxOffsetNumber(page); i++)
	{
		const char *tuple = page + ItemIdGetOffset(PageGetItemId(page, held->offsets[i]));

		prefetch_bytes(tuple, 2 * CACHE_LINE_BYTES);
	}
	for (int i = 0; i < held->count; i++)
	{
		ItemPointerData address;
		HeapTupleData tuple;

		ItemPointerSet(&address, held->block, held->offsets[i]);
		if (!heap_hot_search_buffer(&address, table, held->buffer, snapshot, &tuple, NULL, true))
			continue;
		pgstat_count_heap_fetch(table);
		held->offsets[kept++] = ItemPointerGetOffsetNumber(&address);
	}
	LockBuffer(held->buffer, BUFFER_LOCK_UNLOCK);
	held->count = kept;
}

/* Returns false at the end.  The caller releases the buffer. */
bool
lookup_next_page(Lookup *lookup, HeldPage *held)
{
	if (lookup->next == NULL)
		return false;
	CHECK_FOR_INTERRUPTS();
	held->block = ItemPointerGetBlockNumber(lookup->next);
	held->buffer = ReadBuffer(lookup->table, held->block);
	held->count = 0;

	/* The page's header arrives in the cache while the index is read. */
	prefetch_bytes(BufferGetPage(held->buffer), PAGE_HEAD_BYTES);
	do
	{
		held->offsets[held->count++] = ItemPointerGetOffsetNumber(lookup->next);
		lookup->next = index_getnext_tid(lookup->scan, ForwardScanDirection);
	} while (lookup->next != NULL && ItemPointerGetBlockNumber(lookup->next) == held->block &&
			 held->count < MaxHeapTuplesPerPage);
	keep_visible(lookup->table, held);
	return true;
}

void
lookup_end(Lookup *lookup)
{
	index_endscan(lookup->scan);
	index_close(lookup->index, NoLock);
}
