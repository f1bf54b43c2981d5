/*
 * dialect.c
 *		How a feed says that a row deletes its key, or leaves a column as it was.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "db/compat.h"
#include "db/sqltext.h"
#include "merge/dialect.h"

PG_FUNCTION_INFO_V1(zipper_is_delete);
PG_FUNCTION_INFO_V1(zipper_pack_bits);

Datum
zipper_is_delete(PG_FUNCTION_ARGS)
{
	static const char *const upserts[] = {"U", "I", "C", "R", "insert", "update"};
	char *operation = PG_ARGISNULL(0) ? NULL : text_to_cstring(PG_GETARG_TEXT_PP(0));

	if (operation &&
		(pg_strcasecmp(operation, "D") == 0 || pg_strcasecmp(operation, "delete") == 0))
		PG_RETURN_BOOL(true);
	for (size_t i = 0; operation && i < lengthof(upserts); i++)
	{
		if (pg_strcasecmp(operation, upserts[i]) == 0)
			PG_RETURN_BOOL(false);
	}
	ereport(
		ERROR,
		(errcode(ERRCODE_DATA_EXCEPTION),
		 errmsg("value %s of column \"%s\" is not an operation",
				operation ? psprintf("\"%s\"", operation) : "NULL",
				PG_ARGISNULL(1) ? "" : text_to_cstring(PG_GETARG_TEXT_PP(1))),
		 errhint(
			 "Use D or delete for a delete, and I, U, C, R, insert or update for a row.  Or list the values that delete in delete_values.")));
}

static bool
is_text(const Column *column)
{
	return TypeCategory(column->type) == TYPCATEGORY_STRING;
}

/* Text matches in any letter case.  For other types the list is cast, so 'true' matches 't'. */
static char *
sql_is_among(const Column *column, const char *list)
{
	return sql_format(
		is_text(column)
			? "(pg_catalog.lower(pg_catalog.btrim({value}::pg_catalog.text) COLLATE pg_catalog.\"C\") = ANY ({values})) IS TRUE"
			: "({value} = ANY ({values}::{type}[])) IS TRUE",
		SLOT(value, column_value("s", column)), SLOT(type, sql_type(column->type, -1)),
		SLOT(
			values,
			sql_format(
				is_text(column)
					? "pg_catalog.regexp_split_to_array(pg_catalog.lower(pg_catalog.btrim({list}) COLLATE pg_catalog.\"C\"), ' *, *')"
					: "pg_catalog.regexp_split_to_array(pg_catalog.btrim({list}), ' *, *')",
				SLOT(list, sql_constant(list, TEXTOID)))));
}

char *
sql_deletes(const Merge *merge)
{
	const Column *operation = merge->mapping->operation;
	const char *delete_values = setting_value(&merge->options, SETTING_DELETE_VALUES);

	if (operation == NULL)
		return NULL;
	if (delete_values != NULL)
		return sql_is_among(operation, delete_values);
	return sql_format("zipper_internal.is_delete({value}::pg_catalog.text, {name})",
					  SLOT(value, sql_column("s", operation->name)),
					  SLOT(name, quote_literal_cstr(operation->name)));
}

/*
 * The template of a test for unchanged_value, which each type holds in its own way.  NULL if the
 * column's type cannot hold it.
 */
static const char *
placeholder_test(const Column *column)
{
	if (is_text(column) || column->type == XMLOID)
		return "({value}::pg_catalog.text COLLATE pg_catalog.\"C\" = {text}) IS TRUE";
	if (column->type == BYTEAOID)
		return "({value} = pg_catalog.convert_to({text}, 'UTF8')) IS TRUE";
	if (column->type == JSONOID || column->type == JSONBOID)
		return "({value}::pg_catalog.text = pg_catalog.to_json({text})::pg_catalog.text) IS TRUE";
	if (type_is_array(column->type) &&
		TypeCategory(get_element_type(column->type)) == TYPCATEGORY_STRING)
		return "({value}::pg_catalog.text[] = ARRAY[{text}]) IS TRUE";
	return NULL;
}

char *
sql_is_placeholder(const Merge *merge, const Field *field)
{
	const char *placeholder = setting_value(&merge->options, SETTING_UNCHANGED_VALUE);
	const char *test =
		merge->is_delta && placeholder && field->source ? placeholder_test(field->source) : NULL;

	if (test == NULL || list_member_ptr(merge->mapping->key, field))
		return NULL;
	return sql_format(test, SLOT(value, column_value("s", field->source)),
					  SLOT(text, sql_constant(placeholder, TEXTOID)));
}

static List *
value_fields(const Merge *merge)
{
	return list_copy_tail(merge->mapping->all, list_length(merge->mapping->key));
}

static List *
columns_kept_if_null(const Merge *merge)
{
	List *all = field_targets(value_fields(merge));
	List *columns = NIL;
	ListCell *cell;

	if (!merge->is_delta)
		return NIL;
	if (setting_is(&merge->options, SETTING_KEEP_IF_NULL, ALL_COLUMNS))
		return all;
	foreach(cell, setting_names(&merge->options, SETTING_KEEP_IF_NULL))
	{
		Column *column = find_column(all, lfirst(cell));

		if (column == NULL)
			ereport(
				ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN),
				 errmsg("column \"%s\" in keep_if_null is not among the values of history \"%s\"",
						(char *) lfirst(cell), merge->history->table->name),
				 errhint("Name some of these, or give '*': %s.",
						 sql_identifiers(column_names(all)))));
		columns = lappend(columns, column);
	}
	return columns;
}

bool
has_partial_updates(const Merge *merge)
{
	return merge->is_delta && (setting_value(&merge->options, SETTING_KEEP_IF_NULL) != NULL ||
							   setting_value(&merge->options, SETTING_UNCHANGED_VALUE) != NULL);
}

/* The ledger numbers columns by this list, as their own numbers change with a dump. */
List *
patched_columns(const Merge *merge)
{
	List *names = setting_names(&merge->history->settings, SETTING_PATCHED_COLUMNS);
	ListCell *cell;

	foreach(cell, has_partial_updates(merge) ? value_fields(merge) : NIL)
	{
		if (position_of_name(names, ((Field *) lfirst(cell))->target->name) < 0)
			names = lappend(names, ((Field *) lfirst(cell))->target->name);
	}
	return names;
}

static char *
sql_sets(const Merge *merge, const Field *field, bool keeps_null)
{
	char *is_placeholder = sql_is_placeholder(merge, field);
	List *keeps = is_placeholder ? list_make1(is_placeholder) : NIL;

	if (keeps_null)
		keeps =
			lappend(keeps, field->source ? sql_is_null(column_value("s", field->source)) : "true");
	return psprintf("NOT %s", sql_any(keeps));
}

char *
sql_columns_set(const Merge *merge)
{
	List *patched = patched_columns(merge);
	List *kept_if_null = columns_kept_if_null(merge);
	List *bits = NIL;
	ListCell *cell;

	if (!has_partial_updates(merge))
		return NULL;
	while (list_length(bits) < list_length(patched))
		bits = lappend(bits, "false");
	foreach(cell, value_fields(merge))
	{
		Field *field = lfirst(cell);

		lfirst(list_nth_cell(bits, position_of_name(patched, field->target->name))) =
			sql_sets(merge, field, list_member_ptr(kept_if_null, field->target));
	}
	return sql_format("zipper_internal.pack_bits(ARRAY[{bits}]::boolean[])",
					  SLOT(bits, sql_list(bits)));
}

Datum
zipper_pack_bits(PG_FUNCTION_ARGS)
{
	Datum *bits;
	bytea *packed;
	int count;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(0), BOOLOID, 1, true, 'c', &bits, NULL, &count);
	packed = palloc0(VARHDRSZ + BITMAPLEN(count));
	SET_VARSIZE(packed, VARHDRSZ + BITMAPLEN(count));
	for (int i = 0; i < count; i++)
		((uint8 *) VARDATA(packed))[i / BITS_PER_BYTE] |= DatumGetBool(bits[i])
														  << i % BITS_PER_BYTE;
	PG_RETURN_BYTEA_P(packed);
}
