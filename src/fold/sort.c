/*
 * sort.c
 *		Sorts rows into the order that the fold needs, and feeds it.
 *
 * ORDER BY key, time, kind, until, order, exact, sequence DESC; with NULLs first throughout.
 *
 * The versions are sorted apart from the other rows, and merged in afterwards.  They often come in
 * order already, and most keys then have one row in each sort, which spares it the later columns.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"

#include "db/compat.h"
#include "fold/fold.h"
#include "fold/sort.h"
#include "sift/parking.h"

/* Of query_memory_kb() */
#define STATEMENT_SHARES 2
#define VERSION_SHARES 1

#define ROWS_AT_ONCE 16

typedef struct SortedRows
{
	Tuplesortstate *sort;
	Row *batch[ROWS_AT_ONCE + 1]; /* ends with a NULL */
	int next;
} SortedRows;

struct FoldSort
{
	Layout layout;
	Clock clock;
	TupleDesc columns;
	TupleTableSlot *cut_row;
	TupleTableSlot *sorted_row;
	SortedRows statements;
	SortedRows versions;
	bool has_versions;
	Parking *parking;
};

static List *
sort_columns(const Layout *layout)
{
	List *positions = NIL;

	for (int i = 0; i < layout->key; i++)
		positions = lappend_int(positions, i);
	positions = lappend_int(positions, fixed_column(layout, AT_TIME));
	positions = lappend_int(positions, fixed_column(layout, AT_KIND));
	positions = lappend_int(positions, fixed_column(layout, AT_UNTIL));
	for (int place = 0; place < layout->order; place++)
		positions = lappend_int(positions, order_column(layout, place));
	positions = lappend_int(positions, fixed_column(layout, AT_EXACT));
	return lappend_int(positions, fixed_column(layout, AT_SEQUENCE));
}

static Tuplesortstate *
begin_tuplesort(const Layout *layout, TupleDesc columns, int shares)
{
	List *positions = sort_columns(layout);
	int count = list_length(positions);
	AttrNumber *numbers = palloc(count * sizeof(AttrNumber));
	Oid *operators = palloc(count * sizeof(Oid));
	Oid *collations = palloc(count * sizeof(Oid));
	bool *nulls_first = memset(palloc(count * sizeof(bool)), true, count * sizeof(bool));

	for (int i = 0; i < count; i++)
	{
		int position = list_nth_int(positions, i);

		numbers[i] = (AttrNumber) (position + 1);
		operators[i] = column_less_than(columns, position);
		collations[i] = TupleDescAttr(columns, position)->attcollation;
	}
	operators[count - 1] = get_commutator(operators[count - 1]);
	return tuplesort_begin_heap(columns, count, numbers, operators, collations, nulls_first,
								query_memory_kb() * shares, NULL, 0);
}

FoldSort *
fold_sort_begin(const FoldPlan *plan, TupleDesc columns)
{
	FoldSort *sort = palloc0(sizeof(FoldSort));

	sort->layout = plan->layout;
	sort->clock = plan_clock(plan);
	sort->columns = columns;
	sort->cut_row = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
	sort->sorted_row = MakeSingleTupleTableSlot(columns, &TTSOpsMinimalTuple);
	sort->statements.sort = begin_tuplesort(&plan->layout, columns, STATEMENT_SHARES);
	sort->versions.sort = begin_tuplesort(&plan->layout, columns, VERSION_SHARES);
	sort->parking = parking_begin(columns, sort_columns(&plan->layout));
	return sort;
}

/*
 * A row of a series of snapshots has no "until" yet, since the sift may have changed its time.  It
 * does that in the row that it adds where a key vanishes, which counts as a delete.
 */
static bool
complete_series_row(const Layout *layout, Datum *values, bool *nulls)
{
	int until = fixed_column(layout, AT_UNTIL);

	if (DatumGetInt32(values[fixed_column(layout, AT_KIND)]) != ROW_SNAPSHOT || !nulls[until])
		return false;
	values[until] = values[fixed_column(layout, AT_TIME)];
	nulls[until] = nulls[fixed_column(layout, AT_TIME)];
	values[fixed_column(layout, AT_FLAGS)] =
		Int32GetDatum(DatumGetBool(values[fixed_column(layout, AT_MUST_PASS)]) ? ENTRY_DELETES : 0);
	return true;
}

/*
 * Cutting the time here spares each query working it out twice.  The uncut one becomes "exact",
 * where it differs.  Most rows need no change, and a stored tuple is then copied as it is.
 */
void
fold_sort_add(TupleTableSlot *row, void *state)
{
	FoldSort *sort = state;
	int time = fixed_column(&sort->layout, AT_TIME);
	int exact = fixed_column(&sort->layout, AT_EXACT);
	TupleTableSlot *cut = ExecClearTuple(sort->cut_row);
	bool is_version;
	bool is_completed;

	slot_getallattrs(row);
	is_version = DatumGetInt32(fixed_value_of(&sort->layout, row, AT_KIND)) == ROW_VERSION;
	sort->has_versions |= is_version;
	memcpy(cut->tts_values, row->tts_values, sort->columns->natts * sizeof(Datum));
	memcpy(cut->tts_isnull, row->tts_isnull, sort->columns->natts * sizeof(bool));
	is_completed = complete_series_row(&sort->layout, cut->tts_values, cut->tts_isnull);
	if (!cut->tts_isnull[time])
		cut->tts_values[time] =
			TimestampTzGetDatum(cut_time(&sort->clock, DatumGetTimestampTz(row->tts_values[time])));
	if (cut->tts_isnull[exact] && cut->tts_values[time] != row->tts_values[time])
	{
		cut->tts_values[exact] = row->tts_values[time];
		cut->tts_isnull[exact] = false;
	}
	park_large_values(sort->parking, cut->tts_values, cut->tts_isnull);
	if (is_completed || cut->tts_values[time] != row->tts_values[time] ||
		parking_is_used(sort->parking))
		row = ExecStoreVirtualTuple(cut);
	tuplesort_puttupleslot(is_version ? sort->versions.sort : sort->statements.sort, row);
}

bool
fold_sort_has_versions(const FoldSort *sort)
{
	return sort->has_versions;
}

bool
fold_sort_has_large_values(const FoldSort *sort)
{
	return parking_is_used(sort->parking);
}

/* Sorted rows lie anywhere in memory.  Copied several at a time, their cache misses overlap. */
static void
read_batch(FoldSort *sort, const RowType *type, SortedRows *rows)
{
	int count = 0;

	CHECK_FOR_INTERRUPTS();
	while (count < ROWS_AT_ONCE &&
		   tuplesort_gettupleslot(rows->sort, true, false, sort->sorted_row, NULL))
		rows->batch[count++] =
			row_copy_tuple(type, ExecFetchSlotMinimalTuple(sort->sorted_row, NULL));
	for (int i = 0; i < count; i++)
		row_extract(type, rows->batch[i]);
	rows->batch[count] = NULL;
	rows->next = 0;
}

/* The two differ in kind, so the later sort columns never decide. */
static bool
comes_before(const RowType *type, const Row *version, const Row *other)
{
	int order = compare_keys(type, version, other);

	if (order != 0)
		return order < 0;
	return version->time != other->time ? version->time < other->time : version->kind < other->kind;
}

/* NULL after the last. */
static Row *
next_row(FoldSort *sort, const RowType *type)
{
	Row *version = sort->versions.batch[sort->versions.next];
	Row *statement = sort->statements.batch[sort->statements.next];
	bool takes_version =
		version != NULL && (statement == NULL || comes_before(type, version, statement));
	SortedRows *rows = takes_version ? &sort->versions : &sort->statements;

	if (++rows->next == ROWS_AT_ONCE)
		read_batch(sort, type, rows);
	return takes_version ? version : statement;
}

static Row *
with_parked_values(FoldSort *sort, const RowType *type, Row *row)
{
	Row *whole;

	if (!parking_is_used(sort->parking))
		return row;
	restore_parked_values(sort->parking, row->values, row->nulls);
	whole = row_from_values(type, row->values, row->nulls);
	pfree(row);
	return whole;
}

void
fold_sorted(FoldSort *sort, const FoldPlan *plan, RowCallback callback, void *state)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper fold", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	RowType *type = row_type(&plan->layout, sort->columns);
	Fold *fold = fold_begin(plan, type, callback, state);
	Row *row;

	tuplesort_performsort(sort->statements.sort);
	tuplesort_performsort(sort->versions.sort);
	read_batch(sort, type, &sort->statements);
	read_batch(sort, type, &sort->versions);
	while ((row = next_row(sort, type)) != NULL &&
		   fold_row(fold, with_parked_values(sort, type, row)))
		continue;
	fold_end(fold);
	tuplesort_end(sort->statements.sort);
	tuplesort_end(sort->versions.sort);
	parking_end(sort->parking);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);
}
