/*
 * readers.c
 *		What each of the functions and views that read a history is, and how it is found.
 *
 * They use only built-in types and functions, so that they outlive the extension.  That is why
 * <history>_at is overloaded, where zipper's own calls have a type that takes any time.  A literal
 * goes to the overload for text.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "db/compat.h"
#include "db/objects.h"
#include "db/sqltext.h"
#include "history/instant.h"
#include "history/readers.h"
#include "model/asof.h"

/* The comments identify the readers in stored databases, and must not change. */
static const struct
{
	const char *suffix;
	const char *comment;
	const char *arguments;
	Oid time_type; /* of the argument of <history>_at */
} readers[READER_COUNT] = {
	[READER_AS_OF] = {"as_of", "zipper: the versions that are valid on a date", "date timestamp"},
	[READER_BETWEEN] = {"between", "zipper: the versions that are valid on any day of a range",
						"from_date timestamp, to_date timestamp"},
	[READER_AT] = {"at", "zipper: the versions that are valid at an instant",
				   "\"time\" pg_catalog.timestamptz", TIMESTAMPTZOID},
	[READER_AT_TIMESTAMP] = {"at", "zipper: the versions that are valid at a local time",
							 "\"time\" timestamp", TIMESTAMPOID},
	[READER_AT_DATE] = {"at", "zipper: the versions that are valid as a day begins",
						"\"time\" pg_catalog.date", DATEOID},
	[READER_AT_NUMBER] = {"at", "zipper: the versions that are valid as the day YYYYMMDD begins",
						  "\"time\" numeric", NUMERICOID},
	[READER_AT_TEXT] = {"at", "zipper: the versions that are valid at a time given as text",
						"\"time\" pg_catalog.text", TEXTOID},
	[READER_CURRENT] = {"current", "zipper: the open versions"},
	[READER_PERIODS] =
		{"periods", "zipper: all versions, valid from valid_from until the day before valid_until"},
};

bool
reader_is_view(Reader reader)
{
	return reader >= FIRST_VIEW;
}

bool
reader_is_at(Reader reader)
{
	return OidIsValid(readers[reader].time_type);
}

const char *
reader_comment(Reader reader)
{
	return readers[reader].comment;
}

/* This takes no lock and needs no rights, so any table may be asked about. */
Oid
find_reader(Oid relid, Reader reader)
{
	const char *comment = readers[reader].comment;
	Oid owner = owner_of(RelationRelationId, relid);
	Oid view;

	if (!reader_is_view(reader))
		return find_function_returning(relid, comment, owner);
	view = find_view_over(RelationRelationId, relid, comment, owner);
	if (OidIsValid(view))
		return view;
	return find_view_over(ProcedureRelationId, find_reader(relid, READER_BETWEEN), comment, owner);
}

char *
reader_name(const Table *table, Reader reader)
{
	return suffixed_name(table->name, readers[reader].suffix);
}

char *
sql_reader_name(const Table *table, Reader reader)
{
	return quote_qualified_identifier(get_namespace_name(table->schema),
									  reader_name(table, reader));
}

/* With its arguments, if it is a function */
char *
sql_reader_signature(const Table *table, Reader reader)
{
	if (reader_is_view(reader))
		return sql_reader_name(table, reader);
	return sql_format("{name}({arguments})", SLOT(name, sql_reader_name(table, reader)),
					  SLOT(arguments, readers[reader].arguments));
}

char *
sql_live_versions(const History *history, const char *condition)
{
	/* Plain SQL cannot raise an error, but one about a bad cast quotes the text. */
	if (history->fault != NULL)
		condition = sql_format("{fault}::pg_catalog.text::boolean",
							   SLOT(fault, quote_literal_cstr(history->fault)));
	else if (history->deleted != NULL)
		condition = sql_format("{condition} AND NOT {is_tombstone}", SLOT(condition, condition),
							   SLOT(is_tombstone, sql_is_tombstone(history, "h")));
	return sql_format("{history} h WHERE {condition}", SLOT(history, history->table->sql),
					  SLOT(condition, condition));
}

static char *
function_rows(const History *history, Reader reader)
{
	const Period *period = &history->period;

	if (reader == READER_AS_OF)
		return sql_live_versions(history, sql_as_of_day(period, "h", "$1::pg_catalog.date"));
	if (reader == READER_BETWEEN)
		return sql_live_versions(
			history, sql_between_days(period, "h", "$1::pg_catalog.date", "$2::pg_catalog.date"));
	if (reader == READER_AT)
		return sql_live_versions(history, sql_as_of_instant(period, "h", "$1"));
	return sql_format(
		"{at}({instant})", SLOT(at, sql_reader_name(history->table, READER_AT)),
		SLOT(instant, sql_instant_of("$1", readers[reader].time_type, history->zone)));
}

char *
sql_function_body(const History *history, Reader reader)
{
	return sql_format("SELECT * FROM {rows}", SLOT(rows, function_rows(history, reader)));
}

/*
 * Before PostgreSQL 15 a view reads with its owner's rights, but a function that it calls reads
 * with the caller's.  So there the view goes through <history>_between.
 */
char *
sql_view_rows(const History *history, Reader reader)
{
	const char *condition = reader == READER_CURRENT ? sql_is_open(&history->period, "h") : "true";

	if (HAVE_SECURITY_INVOKER_VIEWS)
		return sql_live_versions(history, condition);
	return sql_format(
		"{between}('-infinity'::timestamp, 'infinity'::timestamp) h WHERE {condition}",
		SLOT(between, sql_reader_name(history->table, READER_BETWEEN)), SLOT(condition, condition));
}

Output *
make_output(const Column *column, char *expression)
{
	Output *output = palloc(sizeof(Output));

	output->column = *column;
	output->expression = expression;
	return output;
}

/* Takes the place of a column of that name, as in a history whose own period is so called. */
static List *
add_bound_output(List *outputs, char *name, Oid type, char *bound)
{
	Column column = {.name = name, .declared_type = type, .declared_typmod = -1};

	/* The planner folds this away.  Unlike a cast, it sheds a precision on every server. */
	bound = sql_format("CASE WHEN true THEN {bound} END", SLOT(bound, bound));
	return lappend(list_delete_ptr(outputs, column_named(outputs, name)),
				   make_output(&column, bound));
}

List *
view_outputs(const History *history, Reader reader)
{
	const Period *period = &history->period;
	Oid type = valid_from_type(period);
	List *outputs = NIL;
	ListCell *cell;

	foreach(cell, history->table->columns)
	{
		Column *column = lfirst(cell);

		outputs = lappend(outputs, make_output(column, sql_column("h", column->name)));
	}
	if (reader == READER_PERIODS)
	{
		outputs = add_bound_output(outputs, "valid_from", type, sql_valid_from(period, "h"));
		outputs = add_bound_output(outputs, "valid_until", type, sql_valid_until(period, "h"));
	}
	return outputs;
}
