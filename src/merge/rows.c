/*
 * rows.c
 *		Select lists in the fold's layout, and conditions on such rows.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "db/sqltext.h"
#include "db/values.h"
#include "merge/rows.h"

Layout
merge_layout(const Merge *merge)
{
	const Mapping *mapping = merge->mapping;

	return (Layout){list_length(merge->history->scope), list_length(mapping->key),
					list_length(mapping->tracked),		list_length(mapping->overwritten),
					list_length(mapping->ignored),		list_length(order_columns(merge))};
}

List *
scope_fields(const Merge *merge)
{
	return list_truncate(list_copy(merge->mapping->key), list_length(merge->history->scope));
}

/*
 * The ledger's order columns for this call, including any that have yet to be added.  Remembered
 * events keep their order even if this call has a shorter one or none, so the ledger's further
 * order columns follow.  They are NULL in the call's own rows.
 */
List *
order_columns(const Merge *merge)
{
	List *columns = ledger_order_columns(merge->ledger, merge->mapping->order);
	Column *further;

	while (merge->ledger != NULL &&
		   (further = column_named(merge->ledger->columns,
								   psprintf("order_%d", list_length(columns) + 1))) != NULL)
		columns = lappend(columns, further);
	return columns;
}

char *
order_alias(int place)
{
	return psprintf("order%d", place + 1);
}

static void
describe_column(TupleDesc columns, int position, const char *name, Oid type, Oid collation)
{
	TupleDescInitEntry(columns, (AttrNumber) (position + 1), name, type, -1, 0);
	TupleDescInitEntryCollation(columns, (AttrNumber) (position + 1), collation);
}

TupleDesc
timeline_columns(const Merge *merge)
{
	Layout layout = merge_layout(merge);
	TupleDesc columns = CreateTemplateTupleDesc(order_column(&layout, layout.order));
	int count = 0;
	ListCell *cell;

	foreach(cell, merge->mapping->all)
	{
		Field *field = lfirst(cell);

		describe_column(columns, field_column(&layout, count++), field->alias, field->target->type,
						field->target->collation);
	}
	for (FixedColumn column = 0; column < FIXED_COLUMNS; column++)
		describe_column(columns, fixed_column(&layout, column), fixed_column_name(column),
						fixed_column_type(column), get_typcollation(fixed_column_type(column)));
	count = 0;
	foreach(cell, order_columns(merge))
	{
		Column *column = lfirst(cell);

		describe_column(columns, order_column(&layout, count), order_alias(count), column->type,
						column->collation);
		count++;
	}
	return columns;
}

char *
sql_row(const Merge *merge, const RowSql *row)
{
	Layout layout = merge_layout(merge);
	TupleDesc columns = timeline_columns(merge);
	const char **values = palloc0(columns->natts * sizeof(char *));
	List *items = NIL;
	int count = 0;
	ListCell *cell;

	foreach(cell, row->fields)
		values[field_column(&layout, count++)] = lfirst(cell);
	values[fixed_column(&layout, AT_SIFT_FLAG)] = "false";
	values[fixed_column(&layout, AT_KIND)] = sql_integer(row->kind);
	values[fixed_column(&layout, AT_FLAGS)] = "0";
	for (FixedColumn column = 0; column < FIXED_COLUMNS; column++)
	{
		if (row->fixed[column] != NULL)
			values[fixed_column(&layout, column)] =
				psprintf("(%s)::%s", row->fixed[column], sql_type(fixed_column_type(column), -1));
	}
	count = 0;
	foreach(cell, row->order)
		values[order_column(&layout, count++)] = lfirst(cell);

	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);
		Oid collation = column->attcollation == get_typcollation(column->atttypid)
							? InvalidOid
							: column->attcollation;

		items = lappend(items,
						psprintf("%s AS %s",
								 values[i]
									 ? values[i]
									 : sql_collate(sql_constant(NULL, column->atttypid), collation),
								 NameStr(column->attname)));
	}
	return sql_list(items);
}

List *
staged_values(const char *alias, List *fields)
{
	List *values = NIL;
	ListCell *cell;

	foreach(cell, fields)
		values = lappend(values, sql_column(alias, ((Field *) lfirst(cell))->alias));
	return values;
}

/* NULL for a column that the history has yet to get. */
List *
stored_values(List *fields)
{
	List *values = NIL;
	ListCell *cell;

	foreach(cell, fields)
	{
		Field *field = lfirst(cell);

		values = lappend(values, field->is_new ? NULL : column_value("h", field->target));
	}
	return values;
}

char *
sql_same_key(List *values, const char *stage, List *fields)
{
	List *conditions = NIL;
	ListCell *value;
	ListCell *cell;

	forboth(value, values, cell, fields)
	{
		Field *field = lfirst(cell);

		conditions = lappend(conditions, sql_equal(lfirst(value), sql_column(stage, field->alias),
												   field->target->type));
	}
	return sql_all(conditions);
}

char *
describe_fields(const Merge *merge, List *fields, const TupleTableSlot *row)
{
	return describe_key(field_targets(fields), row->tts_values, row->tts_isnull,
						merge->clock->zone);
}

List *
constants_of_row(const Merge *merge, List *fields, const TupleTableSlot *row)
{
	List *constants = NIL;
	ListCell *cell;

	foreach(cell, fields)
	{
		int i = list_length(constants);
		Oid type = ((Field *) lfirst(cell))->target->type;

		constants =
			lappend(constants,
					sql_constant(row->tts_isnull[i]
									 ? NULL
									 : value_to_text(row->tts_values[i], type, merge->clock->zone),
								 type));
	}
	return constants;
}

Datum
fixed_value(const Merge *merge, const TupleTableSlot *row, FixedColumn column)
{
	Layout layout = merge_layout(merge);

	return fixed_value_of(&layout, row, column);
}
