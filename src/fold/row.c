/*
 * row.c
 *		One row in the fold's memory, and how rows compare.
 */
#include "postgres.h"

#include <ctype.h>

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/typcache.h"

#include "db/compat.h"
#include "db/image.h"
#include "fold/row.h"

Oid
column_less_than(TupleDesc columns, int position)
{
	return lookup_type_cache(TupleDescAttr(columns, position)->atttypid, TYPECACHE_LT_OPR)->lt_opr;
}

static SortSupport
prepare_orders(TupleDesc columns, int first, int count)
{
	SortSupport orders = palloc0(count * sizeof(SortSupportData));

	for (int i = 0; i < count; i++)
	{
		orders[i].ssup_cxt = CurrentMemoryContext;
		orders[i].ssup_collation = TupleDescAttr(columns, first + i)->attcollation;
		orders[i].ssup_nulls_first = true;
		PrepareSortSupportFromOrderingOp(column_less_than(columns, first + i), &orders[i]);
	}
	return orders;
}

RowType *
row_type(const Layout *layout, TupleDesc columns)
{
	RowType *type = palloc(sizeof(RowType));

	type->layout = layout;
	type->columns = columns;
	type->key_orders = prepare_orders(columns, 0, layout->key);
	type->order_orders = prepare_orders(columns, order_column(layout, 0), layout->order);
	type->context = CurrentMemoryContext;
	return type;
}

static inline int64
wide_column(const RowType *type, const Row *row, FixedColumn column, int64 if_null)
{
	int position = fixed_column(type->layout, column);

	return row->nulls[position] ? if_null : DatumGetInt64(row->values[position]);
}

/* The row, its arrays and its copy of the tuple are one allocation. */
static Size
tuple_offset(const RowType *type)
{
	return MAXALIGN(sizeof(Row) + type->columns->natts * (sizeof(Datum) + sizeof(bool)));
}

Row *
row_copy_tuple(const RowType *type, MinimalTuple tuple)
{
	Row *row = MemoryContextAlloc(type->context, tuple_offset(type) + tuple->t_len);

	memcpy((char *) row + tuple_offset(type), tuple, tuple->t_len);
	return row;
}

Row *
row_extract(const RowType *type, Row *row)
{
	MinimalTuple copy = (MinimalTuple) ((char *) row + tuple_offset(type));
	HeapTupleData tuple = {.t_len = copy->t_len + MINIMAL_TUPLE_OFFSET,
						   .t_data = (HeapTupleHeader) ((char *) copy - MINIMAL_TUPLE_OFFSET)};

	row->holders = 0;
	row->values = (Datum *) (row + 1);
	row->nulls = (bool *) (row->values + type->columns->natts);
	heap_deform_tuple(&tuple, type->columns, row->values, row->nulls);

	row->kind = DatumGetInt32(row->values[fixed_column(type->layout, AT_KIND)]);
	row->flags = DatumGetInt32(row->values[fixed_column(type->layout, AT_FLAGS)]);
	row->time = wide_column(type, row, AT_TIME, BEGINNING_OF_TIME);
	row->exact = wide_column(type, row, AT_EXACT, row->time);
	row->until = wide_column(type, row, AT_UNTIL, BEGINNING_OF_TIME);
	row->sequence = wide_column(type, row, AT_SEQUENCE, NEW_SEQUENCE);
	row->hash = wide_column(type, row, AT_HASH, 0);
	return row;
}

Row *
row_from_values(const RowType *type, Datum *values, bool *nulls)
{
	MinimalTuple tuple = heap_form_minimal_tuple(type->columns, values, nulls, 0);
	Row *row = row_extract(type, row_copy_tuple(type, tuple));

	pfree(tuple);
	return row;
}

bool
has_null_key(const RowType *type, const Row *row)
{
	return memchr(row->nulls, true, type->layout->key) != NULL;
}

bool
same_key_prefix(const RowType *type, const Row *left, const Row *right, int columns)
{
	for (int i = columns - 1; i >= 0; i--)
	{
		if (ApplySortComparator(left->values[i], left->nulls[i], right->values[i], right->nulls[i],
								&type->key_orders[i]) != 0)
			return false;
	}
	return true;
}

int
compare_keys(const RowType *type, const Row *left, const Row *right)
{
	int result = 0;

	for (int i = 0; result == 0 && i < type->layout->key; i++)
		result = ApplySortComparator(left->values[i], left->nulls[i], right->values[i],
									 right->nulls[i], &type->key_orders[i]);
	return result;
}

/* Compares the bytes of the values, and does not use the equality of their types. */
bool
same_fields(const RowType *type, const Row *left, const Row *right, int first, int end)
{
	if (left == right || first == end)
		return true;
	if ((left->flags | right->flags) & VERSION_LACKS_VALUES)
		return false;
	for (int field = first; field < end; field++)
	{
		int i = field_column(type->layout, field);

		if (!same_image(left->values[i], left->nulls[i], right->values[i], right->nulls[i],
						TupleDescAttr(type->columns, i)))
			return false;
	}
	return true;
}

/* A key's state is a row with its values, or NULL while it is absent. */
bool
same_state(const RowType *type, const Row *left, const Row *right, int fields)
{
	if (left == NULL || right == NULL)
		return left == right;
	return same_fields(type, left, right, 0, fields);
}

bool
has_order(const RowType *type, const Row *row)
{
	return memchr(row->nulls + order_column(type->layout, 0), false, type->layout->order) != NULL;
}

/* Do they first differ within numbers of unequal length, perhaps hexadecimal as in an LSN? */
static bool
differ_in_unequal_numbers(const char *left, const char *right)
{
	static const char digits[] = "0123456789ABCDEFabcdef";
	size_t start = 0;

	while (left[start] != '\0' && left[start] == right[start])
		start++;
	while (start > 0 && isxdigit((unsigned char) left[start - 1]))
		start--;
	left += start;
	right += start;
	return isxdigit((unsigned char) *left) && isxdigit((unsigned char) *right) &&
		   strspn(left, digits) != strspn(right, digits) &&
		   (strcspn(left, "0123456789") < strspn(left, digits) ||
			strcspn(right, "0123456789") < strspn(right, digits));
}

/* '999' sorts after '1000', and '10:05Z' after '10:05.25Z'. */
static bool
text_order_misleads(Oid type, Datum left, Datum right)
{
	char *left_text;
	char *right_text;

	if (type != TEXTOID && type != BPCHAROID)
		return false;
	left_text = TextDatumGetCString(DirectFunctionCall1(rtrim1, left));
	right_text = TextDatumGetCString(DirectFunctionCall1(rtrim1, right));
	if (strlen(left_text) == strlen(right_text))
		return false;
	return (isdigit((unsigned char) *left_text) && isdigit((unsigned char) *right_text)) ||
		   differ_in_unequal_numbers(left_text, right_text);
}

/* NULL is least.  Sets the place of the column that decides, if it may mislead; else -1. */
int
compare_orders(const RowType *type, const Row *left, const Row *right, int *misleading_place)
{
	*misleading_place = -1;
	for (int place = 0; place < type->layout->order; place++)
	{
		int i = order_column(type->layout, place);
		int result = ApplySortComparator(left->values[i], left->nulls[i], right->values[i],
										 right->nulls[i], &type->order_orders[place]);

		if (result == 0)
			continue;
		if (!left->nulls[i] && !right->nulls[i] &&
			text_order_misleads(TupleDescAttr(type->columns, i)->atttypid, left->values[i],
								right->values[i]))
			*misleading_place = place;
		return result;
	}
	return 0;
}
