/*
 * layout.c
 *		The columns of the rows that go into the fold and come out of it.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "fold/layout.h"

static const struct
{
	const char *name;
	Oid type;
} fixed_columns[FIXED_COLUMNS] = {
	[AT_SIFT_FLAG] = {"sift_flag", BOOLOID},
	[AT_TIME] = {"time", TIMESTAMPTZOID},
	[AT_KIND] = {"kind", INT4OID},
	[AT_FLAGS] = {"flags", INT4OID},
	[AT_UNTIL] = {"until", TIMESTAMPTZOID},
	[AT_EXACT] = {"exact", TIMESTAMPTZOID},
	[AT_SEQUENCE] = {"sequence", INT8OID},
	[AT_HASH] = {"hash", INT8OID},
	[AT_COLUMNS_SET] = {"columns_set", BYTEAOID},
	[AT_ADDRESS] = {"address", TIDOID},
	[AT_PART] = {"part", OIDOID},
	[AT_WAS_UNTIL] = {"was_until", TIMESTAMPTZOID},
	[AT_UNREADABLE] = {"unreadable", TEXTOID},
};

const char *
fixed_column_name(FixedColumn column)
{
	return fixed_columns[column].name;
}

Oid
fixed_column_type(FixedColumn column)
{
	return fixed_columns[column].type;
}

/* The fold reads values by position, so a layout that did not match would read out of bounds. */
bool
layout_describes(const Layout *layout, TupleDesc columns)
{
	if (layout->scope < 0 || layout->key <= layout->scope || layout->tracked < 0 ||
		layout->overwritten < 0 || layout->ignored < 0 || layout->order < 0 ||
		columns->natts != order_column(layout, layout->order))
		return false;
	for (FixedColumn column = 0; column < FIXED_COLUMNS; column++)
	{
		if (TupleDescAttr(columns, fixed_column(layout, column))->atttypid !=
			fixed_column_type(column))
			return false;
	}
	return true;
}
