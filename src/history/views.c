/*
 * views.c
 *		Makes, alters and drops the functions and views that read a history.
 *
 * The readers work with their caller's own rights, so they are granted to everyone and show no more
 * than the table does.  They are replaced in place where the server allows, which keeps their
 * grants and whatever users have built on them.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"

#include "db/compat.h"
#include "db/locks.h"
#include "db/objects.h"
#include "db/query.h"
#include "db/rights.h"
#include "db/sqltext.h"
#include "history/readers.h"
#include "history/views.h"
#include "model/asof.h"

/* As ALTER, DROP and COMMENT take it */
static char *
sql_object(Reader reader, const char *name)
{
	return sql_format("{kind} {name}", SLOT(kind, reader_is_view(reader) ? "VIEW" : "FUNCTION"),
					  SLOT(name, name));
}

static char *
sql_existing(Reader reader, Oid object)
{
	return sql_object(reader, reader_is_view(reader) ? sql_relation(object)
													 : format_procedure_qualified(object));
}

static void
follow_table_name(const Table *table, Reader reader, Oid object)
{
	bool is_view = reader_is_view(reader);
	char *name = is_view ? get_rel_name(object) : get_func_name(object);
	Oid schema = is_view ? get_rel_namespace(object) : get_func_namespace(object);

	if (strcmp(name, reader_name(table, reader)) != 0)
		query_utility(sql_format("ALTER {reader} RENAME TO {name}",
								 SLOT(reader, sql_existing(reader, object)),
								 SLOT(name, quote_identifier(reader_name(table, reader)))));
	if (schema != table->schema)
		query_utility(sql_format(
			"ALTER {reader} SET SCHEMA {schema}", SLOT(reader, sql_existing(reader, object)),
			SLOT(schema, quote_identifier(get_namespace_name(table->schema)))));
}

static void
mark_new_reader(const Table *table, Reader reader)
{
	char *object = sql_object(reader, sql_reader_signature(table, reader));

	query_utility(sql_format("COMMENT ON {reader} IS {comment}", SLOT(reader, object),
							 SLOT(comment, quote_literal_cstr(reader_comment(reader)))));
	hand_to_table_owner(table, object);
}

/*
 * The planner inlines such a function only while it is STABLE and has no STRICT, SET or SECURITY
 * DEFINER.  GPORCA never does, but hands the query to the planner for EXECUTE ON MASTER.
 */
static void
build_function(const History *history, Reader reader, Oid existing)
{
	const Table *table = history->table;

	query_utility(sql_format("CREATE {or_replace} FUNCTION {signature} RETURNS SETOF {history}"
							 " LANGUAGE sql STABLE {place} AS {body}",
							 SLOT(or_replace, OidIsValid(existing) ? "OR REPLACE" : ""),
							 SLOT(signature, sql_reader_signature(table, reader)),
							 SLOT(history, table->sql),
							 SLOT(place, ON_GREENPLUM ? "EXECUTE ON MASTER" : "PARALLEL SAFE"),
							 SLOT(body, quote_literal_cstr(sql_function_body(history, reader)))));
	if (!OidIsValid(existing))
		mark_new_reader(table, reader);
}

/* The outputs in an order that can replace the view, or NIL if a column is gone or retyped. */
static List *
outputs_to_replace(Oid view, List *outputs)
{
	List *ordered = NIL;
	ListCell *cell;

	foreach(cell, describe_table(view)->columns)
	{
		Column *old = lfirst(cell);
		Column *new = column_named(outputs, old->name);

		if (new == NULL || new->declared_type != old->declared_type ||
			new->declared_typmod != old->declared_typmod || new->collation != old->collation)
			return NIL;
		ordered = lappend(ordered, new);
	}
	return list_concat(ordered, list_difference_ptr(outputs, ordered));
}

static void
define_view(const Table *table, Reader reader, bool replace, List *outputs, const char *rows)
{
	List *items = NIL;
	ListCell *cell;

	foreach(cell, outputs)
	{
		Output *output = lfirst(cell);

		items = lappend(items, sql_format("{value} AS {name}", SLOT(value, output->expression),
										  SLOT(name, quote_identifier(output->column.name))));
	}
	query_utility(sql_format(
		"CREATE {or_replace} VIEW {view} {options} AS SELECT {columns} FROM {rows}",
		SLOT(or_replace, replace ? "OR REPLACE" : ""), SLOT(view, sql_reader_name(table, reader)),
		SLOT(options, HAVE_SECURITY_INVOKER_VIEWS ? "WITH (security_invoker = true)" : ""),
		SLOT(columns, sql_list(items)), SLOT(rows, rows)));
}

static void
build_view(const History *history, Reader reader, Oid existing)
{
	const Table *table = history->table;
	List *outputs = view_outputs(history, reader);
	List *replacing = OidIsValid(existing) ? outputs_to_replace(existing, outputs) : NIL;
	List *grants = list_make1(
		sql_format("GRANT SELECT ON {view} TO PUBLIC", SLOT(view, sql_reader_name(table, reader))));
	ListCell *cell;

	if (replacing != NIL)
	{
		define_view(table, reader, true, replacing, sql_view_rows(history, reader));
		return;
	}
	if (OidIsValid(existing))
	{
		grants = grants_to_repeat(existing, outputs);
		query_utility(sql_format("DROP VIEW {view}", SLOT(view, sql_relation(existing))));
	}
	define_view(table, reader, false, outputs, sql_view_rows(history, reader));
	mark_new_reader(table, reader);
	foreach(cell, grants)
		query_utility(lfirst(cell));
}

/* The functions that have the reader's name, but that zipper does not know as its own */
static List *
unmarked_functions(const Table *table, Reader reader)
{
	List *namesakes = functions_named(table->schema, reader_name(table, reader));

	for (Reader each = 0; each < FIRST_VIEW; each++)
		namesakes = list_delete_oid(namesakes, find_reader(table->relid, each));
	return namesakes;
}

/* Overloads beside a user's own function would take some of its calls. */
static bool
at_is_taken(const Table *table)
{
	List *namesakes = unmarked_functions(table, READER_AT);

	if (namesakes != NIL)
		ereport(WARNING, (errmsg("reader %s is not made, as another function has that name",
								 sql_reader_name(table, READER_AT)),
						  errhint("Rename or drop that function, then call zipper_create_views.")));
	return namesakes != NIL;
}

/* Adds to the server's own error. */
static void
explain_taken_name(void *unused)
{
	if (geterrcode() == ERRCODE_DUPLICATE_TABLE || geterrcode() == ERRCODE_DUPLICATE_FUNCTION)
		errhint("Rename or drop that object.  It is a reader only with zipper's comment and the "
				"history's owner.");
}

/* Rebuilds the readers before "end" that exist, and makes those of the others that are wanted. */
static void
build_readers(const History *history, int end, bool make_at, bool make_others)
{
	for (int reader = 0; reader < end; reader++)
	{
		Oid existing = find_reader(history->table->relid, reader);

		if (OidIsValid(existing))
			follow_table_name(history->table, reader, existing);
		else if (reader_is_at(reader) ? !make_at : !make_others)
			continue;

		if (reader_is_view(reader))
			build_view(history, reader, existing);
		else
			build_function(history, reader, existing);
	}
}

static List *
reader_views(Oid relid)
{
	List *views = NIL;

	for (Reader reader = FIRST_VIEW; reader < READER_COUNT; reader++)
	{
		Oid view = find_reader(relid, reader);

		if (OidIsValid(view))
			views = lappend_oid(views, view);
	}
	return views;
}

void
create_readers(const History *history)
{
	ErrorContextCallback context = {error_context_stack, explain_taken_name};

	lock_together(reader_views(history->table->relid));
	error_context_stack = &context;
	build_readers(history, READER_COUNT, !at_is_taken(history->table), true);
	error_context_stack = context.previous;
}

/* Brings those that exist into line with the table's name, columns and settings. */
void
refresh_readers(const History *history)
{
	lock_together(reader_views(history->table->relid));
	build_readers(history, READER_COUNT, false, false);
}

/* After an update of the extension.  The views are left, as replacing one waits for its queries. */
void
update_reader_functions(const History *history)
{
	if (OidIsValid(find_reader(history->table->relid, READER_AS_OF)))
		build_readers(history, FIRST_VIEW, !at_is_taken(history->table), false);
}

/*
 * Comes before a statement that locks out the table's queries and then changes its views.  Else a
 * query could hold a view while it waits for the table.
 */
void
lock_with_readers(Oid relid)
{
	List *views = reader_views(relid);

	if (views != NIL)
		lock_together(lcons_oid(relid, views));
}

/*
 * The server will not retype or drop a column that a view reads.  This leaves the views in place
 * but reading none, until refresh_readers or drop_readers later in the same statement.
 */
void
detach_reader_views(const Table *table)
{
	for (Reader reader = FIRST_VIEW; reader < READER_COUNT; reader++)
	{
		Oid view = find_reader(table->relid, reader);
		List *outputs = NIL;
		ListCell *cell;

		if (!OidIsValid(view))
			continue;
		follow_table_name(table, reader, view);
		foreach(cell, describe_table(view)->columns)
		{
			Column *column = lfirst(cell);
			char *null =
				sql_format("NULL::{type}",
						   SLOT(type, sql_type(column->declared_type, column->declared_typmod)));

			outputs = lappend(outputs, make_output(column, sql_collate(null, column->collation)));
		}
		define_view(table, reader, true, outputs,
					sql_format("{history} WHERE false", SLOT(history, table->sql)));
	}
}

void
rename_reader_column(const Table *table, const char *from, const char *to)
{
	ListCell *cell;

	foreach(cell, reader_views(table->relid))
	{
		Oid view = lfirst_oid(cell);

		if (get_attnum(view, from) != InvalidAttrNumber &&
			get_attnum(view, to) == InvalidAttrNumber)
			query_utility(sql_format(
				"ALTER TABLE {view} RENAME COLUMN {from} TO {to}", SLOT(view, sql_relation(view)),
				SLOT(from, quote_identifier(from)), SLOT(to, quote_identifier(to))));
	}
}

/* Views come first, since they depend on the function that they call. */
static List *
sql_existing_readers(Oid relid)
{
	List *readers = NIL;

	for (int reader = READER_COUNT - 1; reader >= 0; reader--)
	{
		Oid object = find_reader(relid, reader);

		if (OidIsValid(object))
			readers = lappend(readers, sql_existing(reader, object));
	}
	return readers;
}

void
hand_readers_to(Oid relid, Oid new_owner)
{
	ListCell *cell;

	foreach(cell, sql_existing_readers(relid))
		hand_to_role(lfirst(cell), new_owner);
}

void
drop_readers(Oid relid)
{
	ListCell *cell;

	foreach(cell, sql_existing_readers(relid))
		query_utility(sql_format("DROP {reader}", SLOT(reader, lfirst(cell))));
}

/* "20260131" of a date, and "20260131_093000" of a time of day */
static char *
name_suffix(const char *iso)
{
	StringInfoData suffix;

	initStringInfo(&suffix);
	for (const char *next = iso; *next != '\0'; next++)
	{
		if (*next == ' ' || *next == '.')
			appendStringInfoChar(&suffix, '_');
		else if (*next != '-' && *next != ':')
			appendStringInfoChar(&suffix, *next);
	}
	return suffix.data;
}

/* An ordinary view, owned by the caller.  By default it is named after the history and time. */
Oid
create_as_of_view(const History *history, Moment moment, RangeVar *name)
{
	const Table *table = history->table;
	const Period *period = &history->period;
	bool is_day = !moment.has_time_of_day || period->clock.grain == GRAIN_DAY;
	DateADT day = local_day(moment.instant, history->zone);
	char *time = is_day
					 ? day_text(day)
					 : format_iso_time(local_time(moment.instant, history->zone), SPACED_PATTERN);
	char *condition = is_day ? sql_as_of_day(period, "h", sql_day(day))
							 : sql_as_of_instant(period, "h", sql_instant(moment.instant));
	Oid view;

	if (name == NULL)
		name = makeRangeVar(get_namespace_name(table->schema),
							suffixed_name(table->name, name_suffix(time)), -1);
	query_utility(
		sql_format("CREATE VIEW {view} AS SELECT * FROM {versions}",
				   SLOT(view, quote_qualified_identifier(name->schemaname, name->relname)),
				   SLOT(versions, sql_live_versions(history, condition))));
	view = RangeVarGetRelid(name, NoLock, false);
	query_utility(sql_format("COMMENT ON VIEW {view} IS '" AS_OF_VIEW_COMMENT " {on} {time}'",
							 SLOT(view, sql_relation(view)), SLOT(on, is_day ? "on" : "at"),
							 SLOT(time, time)));
	return view;
}

static bool
changes_meaning_of_rows(const Settings *before, const Settings *after)
{
	static const Setting read[] = {SETTING_KEY,			  SETTING_START_COLUMN,	 SETTING_END_COLUMN,
								   SETTING_OPEN_END,	  SETTING_END_INCLUSIVE, SETTING_TIME_ZONE,
								   SETTING_PERIOD_COLUMN, SETTING_DELETED_COLUMN};

	for (size_t i = 0; i < lengthof(read); i++)
	{
		if (setting_differs(before, after, read[i]))
			return true;
	}
	return grain_from_settings(before) != grain_from_settings(after);
}

static Oid
find_fixed_view(Oid relid)
{
	Oid view = find_view_commented(RelationRelationId, relid, AS_OF_VIEW_COMMENT);
	Oid between = find_reader(relid, READER_BETWEEN);

	if (!OidIsValid(view))
		view = find_view_commented(RelationRelationId, relid, JOIN_VIEW_COMMENT);
	if (!OidIsValid(view) && OidIsValid(between))
		view = find_view_commented(ProcedureRelationId, between, JOIN_VIEW_COMMENT);
	return view;
}

static char *
find_unmarked_function(const Table *table, Reader reader)
{
	ListCell *cell;

	foreach(cell, unmarked_functions(table, reader))
	{
		if (get_func_rettype(lfirst_oid(cell)) == get_rel_type_id(table->relid))
			return psprintf("function %s", format_procedure_qualified(lfirst_oid(cell)));
	}
	return NULL;
}

static char *
find_unmarked_view(const Table *table, Reader reader)
{
	Oid view = get_relname_relid(reader_name(table, reader), table->schema);

	if (view == find_reader(table->relid, reader) ||
		!list_member_oid(owners_views_on(table->relid), view))
		return NULL;
	return psprintf("view %s", sql_relation(view));
}

/*
 * Describes an object that reads the history and that zipper does not make anew, or returns NULL.
 * Besides as-of views and join views, those are readers that have lost their comment.
 */
static char *
find_fixed_reader(const Table *table)
{
	Oid view = find_fixed_view(table->relid);
	char *found = OidIsValid(view) ? psprintf("view %s", sql_relation(view)) : NULL;

	for (Reader reader = 0; found == NULL && reader < READER_COUNT; reader++)
		found = reader_is_view(reader) ? find_unmarked_view(table, reader)
									   : find_unmarked_function(table, reader);
	return found;
}

void
refuse_to_outdate_views(const History *history, const Settings *before, bool force)
{
	char *reader = find_fixed_reader(history->table);

	if (reader != NULL && changes_meaning_of_rows(before, &history->settings))
		ereport(force ? WARNING : ERROR,
				(errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
				 errmsg("%s depends on the former settings of history \"%s\"", reader,
						history->table->name),
				 errhint("Drop it, and make it again once the settings are changed.")));
}
