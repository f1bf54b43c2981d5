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
	bool reads_replaced_values;
	TupleDesc columns;
	TupleTableSlot *changed_row;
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
	sort->changed_row = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
	sort->reads_replaced_values = plan->reads_replaced_values;
	sort->sorted_row = MakeSingleTupleTableSlot(columns, &TTSOpsMinimalTuple);
	sort->statements.sort = begin_tuplesort(&plan->layout, columns, STATEMENT_SHARES);
	sort->versions.sort = begin_tuplesort(&plan->layout, columns, VERSION_SHARES);
	sort->parking = parking_begin(columns, sort_columns(&plan->layout));
	return sort;
}

/* Closing a version needs no values, so they are not worth sorting. */
static void
leave_out_values(const Layout *layout, Datum *values, bool *nulls)
{
	Datum *flags = &values[fixed_column(layout, AT_FLAGS)];

	memset(nulls + layout->key, true, layout->tracked);
	memset(nulls + field_column(layout, compared_fields(layout)), true, layout->ignored);
	*flags = Int32GetDatum(DatumGetInt32(*flags) | VERSION_LACKS_VALUES);
}

/* A row of a series has no "until" yet, since the sift may have changed its time. */
static void
complete_series_row(const Layout *layout, Datum *values, bool *nulls, bool is_unmatched)
{
	values[fixed_column(layout, AT_UNTIL)] = values[fixed_column(layout, AT_TIME)];
	nulls[fixed_column(layout, AT_UNTIL)] = nulls[fixed_column(layout, AT_TIME)];
	values[fixed_column(layout, AT_FLAGS)] = Int32GetDatum(is_unmatched ? ENTRY_DELETES : 0);
}

/* Puts what the sift found out into the fold's terms, and returns whether that changed the row. */
static bool
take_sift_flag(const FoldSort *sort, RowKind kind, TupleTableSlot *row)
{
	const Layout *layout = &sort->layout;
	bool is_unmatched = DatumGetBool(fixed_value_of(layout, row, AT_SIFT_FLAG));

	if (kind == ROW_VERSION && is_unmatched && !sort->reads_replaced_values)
		leave_out_values(layout, row->tts_values, row->tts_isnull);
	else if (kind == ROW_SNAPSHOT && row->tts_isnull[fixed_column(layout, AT_UNTIL)])
		complete_series_row(layout, row->tts_values, row->tts_isnull, is_unmatched);
	else
		return false;
	return true;
}

/*
 * Cutting the time here spares each query working it out twice.  The uncut one becomes "exact",
 * where it differs.  Returns whether it does.
 */
static bool
cut_time_of_row(const FoldSort *sort, TupleTableSlot *row)
{
	int time = fixed_column(&sort->layout, AT_TIME);
	int exact = fixed_column(&sort->layout, AT_EXACT);
	Datum uncut = row->tts_values[time];

	if (row->tts_isnull[time])
		return false;
	row->tts_values[time] = TimestampTzGetDatum(cut_time(&sort->clock, DatumGetTimestampTz(uncut)));
	if (row->tts_values[time] == uncut)
		return false;
	if (row->tts_isnull[exact])
		row->tts_values[exact] = uncut;
	row->tts_isnull[exact] = false;
	return true;
}

/* Most rows need no change, and a stored tuple is then copied as it is. */
void
fold_sort_add(TupleTableSlot *row, void *state)
{
	FoldSort *sort = state;
	TupleTableSlot *changed = ExecClearTuple(sort->changed_row);
	RowKind kind;
	bool is_changed;

	slot_getallattrs(row);
	kind = DatumGetInt32(fixed_value_of(&sort->layout, row, AT_KIND));
	memcpy(changed->tts_values, row->tts_values, sort->columns->natts * sizeof(Datum));
	memcpy(changed->tts_isnull, row->tts_isnull, sort->columns->natts * sizeof(bool));
	is_changed = take_sift_flag(sort, kind, changed);
	is_changed |= cut_time_of_row(sort, changed);
	park_large_values(sort->parking, changed->tts_values, changed->tts_isnull);
	if (is_changed || parking_is_used(sort->parking))
		row = ExecStoreVirtualTuple(changed);
	tuplesort_puttupleslot(kind == ROW_VERSION ? sort->versions.sort : sort->statements.sort, row);
	sort->has_versions |= kind == ROW_VERSION;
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
