/*
 * row.h
 *		One row in the fold's memory, and how rows compare.
 */
#ifndef ZIPPER_FOLD_ROW_H
#define ZIPPER_FOLD_ROW_H

#include "executor/tuptable.h"
#include "utils/sortsupport.h"

#include "fold/plan.h"

/* What all rows of one fold share */
typedef struct RowType
{
	const Layout *layout;
	TupleDesc columns;
	SortSupport key_orders;
	SortSupport order_orders;
	MemoryContext context;
} RowType;

/*
 * A row never changes, and is freed when its last holder lets go.  The fold holds a fixed number
 * of them, however many a key has.
 */
typedef struct Row
{
	int holders;
	Datum *values;
	bool *nulls;

	/* The fixed columns that most rows have */
	RowKind kind;
	int flags;
	TimestampTz time;
	TimestampTz exact;
	TimestampTz until;
	int64 sequence;
	int64 hash;
} Row;

extern RowType *row_type(const Layout *layout, TupleDesc columns);
extern Oid column_less_than(TupleDesc columns, int position);

/* These return a row that nobody holds yet. */
extern Row *row_copy_tuple(const RowType *type, MinimalTuple tuple); /* unusable until extracted */
extern Row *row_extract(const RowType *type, Row *row);
extern Row *row_from_values(const RowType *type, Datum *values, bool *nulls);

/* Lets go of what the holder had.  Either may be NULL. */
static inline void
hold(Row **holder, Row *row)
{
	if (row != NULL)
		row->holders++;
	if (*holder != NULL && --(*holder)->holders == 0)
		pfree(*holder);
	*holder = row;
}

static inline bool
is_new(const Row *row)
{
	return row->sequence == NEW_SEQUENCE;
}

static inline bool
has_column(const RowType *type, const Row *row, FixedColumn column)
{
	return !row->nulls[fixed_column(type->layout, column)];
}

extern bool has_null_key(const RowType *type, const Row *row);
extern bool same_key_prefix(const RowType *type, const Row *left, const Row *right, int columns);
extern int compare_keys(const RowType *type, const Row *left, const Row *right);
extern bool same_fields(const RowType *type, const Row *left, const Row *right, int first, int end);
extern bool same_state(const RowType *type, const Row *left, const Row *right, int fields);

extern bool has_order(const RowType *type, const Row *row);
extern int compare_orders(const RowType *type, const Row *left, const Row *right,
						  int *misleading_place);

#endif
