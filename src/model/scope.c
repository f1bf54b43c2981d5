/*
 * scope.c
 *		A call's scope or key, given as a jsonb object.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "db/query.h"
#include "db/sqltext.h"
#include "db/values.h"
#include "model/scope.h"

static void
refuse_object(const History *history, List *columns, Jsonb *object, const char *argument)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
		 errmsg("%s %s does not fit history \"%s\"", argument,
				JsonbToCString(NULL, &object->root, (int) VARSIZE(object)), history->table->name),
		 errhint("Give an object with a value for each of these columns, and no other: %s.",
				 sql_identifiers(column_names(columns)))));
}

static char *
json_text(JsonbValue *value)
{
	Jsonb *json;

	if (value->type == jbvString)
		return pnstrdup(value->val.string.val, value->val.string.len);
	if (value->type == jbvNumeric)
		return DatumGetCString(
			DirectFunctionCall1(numeric_out, NumericGetDatum(value->val.numeric)));
	json = JsonbValueToJsonb(value);
	return JsonbToCString(NULL, &json->root, (int) VARSIZE(json));
}

/* An array or a composite is spelled as to_jsonb spells it, which the server can read back. */
static Datum
value_with_parts(const Column *column, const char *json)
{
	return query_first_row(
			   sql_format("SELECT v FROM pg_catalog.jsonb_to_record({object}) AS given (v {type})",
						  SLOT(object, sql_constant(psprintf("{\"v\": %s}", json), JSONBOID)),
						  SLOT(type, sql_type(column->type, -1))),
			   NULL)
		->tts_values[0];
}

/* The value is read here, so that a time without a zone is in the history's zone. */
static char *
text_of_member(const History *history, const Column *column, JsonbValue *member)
{
	Datum value;

	if (column->type == JSONBOID)
		value = JsonbPGetDatum(JsonbValueToJsonb(member));
	else if (member->type == jbvBinary)
		value = value_with_parts(column, json_text(member));
	else
		value = value_from_text(json_text(member), column->type, -1, history->zone);
	return value_to_text(value, column->type, history->zone);
}

/* The object's value for this one of the columns, or NULL. */
static JsonbValue *
member_for(Jsonb *object, List *columns, const Column *column)
{
	JsonbIterator *members = JsonbIteratorInit(&object->root);
	JsonbValue *value = palloc(sizeof(JsonbValue));
	JsonbIteratorToken token;

	while ((token = JsonbIteratorNext(&members, value, true)) != WJB_DONE)
	{
		if (token == WJB_KEY && find_column(columns, json_text(value)) == column)
		{
			JsonbIteratorNext(&members, value, true);
			return value;
		}
	}
	return NULL;
}

/* Any other type would take the spelling of a JSON array for one value. */
static bool
has_parts(Oid type)
{
	return type == JSONBOID || type_is_array(type) || type_is_rowtype(type);
}

List *
texts_of_object(const History *history, List *columns, Jsonb *object, const char *argument)
{
	List *texts = NIL;
	ListCell *cell;

	if (!JB_ROOT_IS_OBJECT(object) || (int) JB_ROOT_COUNT(object) != list_length(columns))
		refuse_object(history, columns, object, argument);
	foreach(cell, columns)
	{
		JsonbValue *value = member_for(object, columns, lfirst(cell));

		if (value == NULL || value->type == jbvNull ||
			(value->type == jbvBinary && !has_parts(((Column *) lfirst(cell))->type)))
			refuse_object(history, columns, object, argument);
		texts = lappend(texts, text_of_member(history, lfirst(cell), value));
	}
	return texts;
}

List *
constants_of_object(const History *history, List *columns, Jsonb *object, const char *argument)
{
	List *texts = texts_of_object(history, columns, object, argument);
	List *constants = NIL;
	ListCell *cell;
	ListCell *text;

	forboth(cell, columns, text, texts)
		constants = lappend(constants, sql_constant(lfirst(text), ((Column *) lfirst(cell))->type));
	return constants;
}

void
require_scopes(const History *history)
{
	if (history->scope == NIL)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("history \"%s\" has no scopes", history->table->name),
				 errhint("Scopes need the setting scope_columns, which zipper_register can set.")));
}

List *
scope_constants(const History *history, Jsonb *scope)
{
	require_scopes(history);
	return constants_of_object(history, history->scope, scope, "scope");
}

char *
sql_has_values(const char *alias, List *columns, List *constants)
{
	List *conditions = NIL;
	ListCell *cell;
	ListCell *constant;

	forboth(cell, columns, constant, constants)
	{
		Column *column = lfirst(cell);

		conditions = lappend(
			conditions, sql_equal(column_value(alias, column), lfirst(constant), column->type));
	}
	return sql_all(conditions);
}

char *
sql_in_scope(const History *history, const char *alias, Jsonb *scope)
{
	return sql_has_values(alias, history->scope, scope_constants(history, scope));
}
