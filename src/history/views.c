/*
 * views.c
 *		The functions and views that read a history as of a date.
 *
 * All four helpers read with their reader's own rights, so they are granted to everyone and show
 * no more than the table does.  They are replaced in place where the server allows, which keeps
 * their grants and whatever users have built on them.
 */
#include "postgres.h"

#include "access/hash.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"

#include "db/compat.h"
#include "db/objects.h"
#include "db/query.h"
#include "db/rights.h"
#include "db/sqltext.h"
#include "history/views.h"

typedef enum Helper
{
	HELPER_AS_OF,
	HELPER_BETWEEN,
	HELPER_CURRENT,
	HELPER_PERIODS,
	HELPER_COUNT
} Helper;

/* The comments identify the helpers in stored databases, and must not change. */
static const struct
{
	const char *suffix;
	const char *arguments; /* NULL for a view */
	const char *comment;
} helpers[HELPER_COUNT] = {
	{"as_of", "(date timestamp)", "zipper: the versions that are valid on a date"},
	{"between", "(from_date timestamp, to_date timestamp)",
	 "zipper: the versions that are valid on any day of a range"},
	{"current", NULL, "zipper: the open versions"},
	{"periods", NULL,
	 "zipper: all versions, valid from valid_from until the day before valid_until"},
};

#define FIRST_VIEW HELPER_CURRENT

/* A column of a view.  It begins with a Column, so lists of these serve as lists of those. */
typedef struct Output
{
	Column column;
	char *expression;
} Output;

static bool
is_view(Helper helper)
{
	return helper >= FIRST_VIEW;
}

static Oid
find_helper(const Table *table, Helper helper)
{
	const char *comment = helpers[helper].comment;
	Oid view;

	if (!is_view(helper))
		return find_function_returning(table->relid, comment, table->owner);
	view = find_view_over(RelationRelationId, table->relid, comment, table->owner);
	if (OidIsValid(view))
		return view;
	return find_view_over(ProcedureRelationId, find_helper(table, HELPER_BETWEEN), comment,
						  table->owner);
}

/* A name that must be cut gets a hash of the whole, as another table's may begin alike. */
static char *
suffixed_name(const Table *table, const char *suffix)
{
	int length = strlen(table->name);

	if (length + 1 + strlen(suffix) >= NAMEDATALEN)
		suffix = psprintf("%08x_%s",
						  DatumGetUInt32(hash_any((unsigned char *) table->name, length)), suffix);
	return makeObjectName(table->name, NULL, suffix);
}

static char *
helper_name(const Table *table, Helper helper)
{
	return suffixed_name(table, helpers[helper].suffix);
}

static char *
sql_helper_name(const Table *table, Helper helper)
{
	return quote_qualified_identifier(get_namespace_name(table->schema),
									  helper_name(table, helper));
}

/* As ALTER, DROP and COMMENT take it. */
static char *
sql_helper_object(Helper helper, Oid object)
{
	return is_view(helper) ? psprintf("VIEW %s", sql_relation(object))
						   : psprintf("FUNCTION %s", format_procedure_qualified(object));
}

static void
follow_table_name(const Table *table, Helper helper, Oid object)
{
	char *name = is_view(helper) ? get_rel_name(object) : get_func_name(object);
	Oid schema = is_view(helper) ? get_rel_namespace(object) : get_func_namespace(object);

	if (strcmp(name, helper_name(table, helper)) != 0)
		query_utility(psprintf("ALTER %s RENAME TO %s", sql_helper_object(helper, object),
							   quote_identifier(helper_name(table, helper))));
	if (schema != table->schema)
		query_utility(psprintf("ALTER %s SET SCHEMA %s", sql_helper_object(helper, object),
							   quote_identifier(get_namespace_name(table->schema))));
}

static void
mark_new_helper(const Table *table, Helper helper)
{
	char *name = sql_helper_name(table, helper);
	char *object = is_view(helper) ? psprintf("VIEW %s", name)
								   : psprintf("FUNCTION %s%s", name, helpers[helper].arguments);

	query_utility(
		psprintf("COMMENT ON %s IS %s", object, quote_literal_cstr(helpers[helper].comment)));
	hand_to_table_owner(table, object);
}

/*
 * The planner inlines such a function only while it is STABLE and has no STRICT, SET or SECURITY
 * DEFINER.  GPORCA never does, but hands the query to the planner for EXECUTE ON MASTER.
 */
static void
build_function(const History *history, Helper helper, Oid existing)
{
	const Table *table = history->table;
	const Period *period = &history->period;
	const char *from_day = "$1::pg_catalog.date";
	const char *to_day = helper == HELPER_BETWEEN ? "$2::pg_catalog.date" : from_day;
	char *body = psprintf("SELECT * FROM %s h WHERE %s", table->sql,
						  sql_valid_between_any(period, "h", from_day, to_day));

	if (helper == HELPER_BETWEEN)
		body = psprintf("%s AND %s" OP(<=) "%s", body, from_day, to_day);
	query_utility(psprintf("CREATE %s FUNCTION %s%s RETURNS SETOF %s LANGUAGE sql STABLE %s AS %s",
						   OidIsValid(existing) ? "OR REPLACE" : "", sql_helper_name(table, helper),
						   helpers[helper].arguments, table->sql,
						   ON_GREENPLUM ? "EXECUTE ON MASTER" : "PARALLEL SAFE",
						   quote_literal_cstr(body)));
	if (!OidIsValid(existing))
		mark_new_helper(table, helper);
}

static Output *
make_output(const Column *column, char *expression)
{
	Output *output = palloc(sizeof(Output));

	output->column = *column;
	output->expression = expression;
	return output;
}

/* Takes the place of a column of that name, as in a history whose own period is so called. */
static List *
add_day_output(List *outputs, char *name, char *expression)
{
	Column column = {.name = name, .declared_type = DATEOID, .declared_typmod = -1};

	return lappend(list_delete_ptr(outputs, column_named(outputs, name)),
				   make_output(&column, expression));
}

static List *
view_outputs(const History *history, Helper helper)
{
	List *outputs = NIL;
	ListCell *cell;

	foreach(cell, history->table->columns)
	{
		Column *column = lfirst(cell);

		outputs = lappend(outputs, make_output(column, sql_column("h", column->name)));
	}
	if (helper == HELPER_PERIODS)
	{
		outputs = add_day_output(outputs, "valid_from", sql_valid_from(&history->period, "h"));
		outputs = add_day_output(outputs, "valid_until", sql_valid_until(&history->period, "h"));
	}
	return outputs;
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
define_view(const Table *table, Helper helper, bool replace, List *outputs, const char *from)
{
	List *items = NIL;
	ListCell *cell;

	foreach(cell, outputs)
	{
		Output *output = lfirst(cell);

		items = lappend(
			items, psprintf("%s AS %s", output->expression, quote_identifier(output->column.name)));
	}
	query_utility(psprintf("CREATE %s VIEW %s %s AS SELECT %s FROM %s", replace ? "OR REPLACE" : "",
						   sql_helper_name(table, helper),
						   HAVE_SECURITY_INVOKER_VIEWS ? "WITH (security_invoker = true)" : "",
						   sql_list(items), from));
}

/* Where a view would read with its owner's rights, an inlined function in it still does not. */
static char *
view_rows(const History *history, Helper helper)
{
	char *rows = history->table->sql;

	if (!HAVE_SECURITY_INVOKER_VIEWS)
		rows = psprintf("%s('-infinity'::timestamp, 'infinity'::timestamp)",
						sql_helper_name(history->table, HELPER_BETWEEN));
	if (helper == HELPER_PERIODS)
		return psprintf("%s h", rows);
	return psprintf("%s h WHERE %s", rows, sql_is_open(&history->period, "h"));
}

static void
build_view(const History *history, Helper helper, Oid existing)
{
	const Table *table = history->table;
	List *outputs = view_outputs(history, helper);
	List *replacing = OidIsValid(existing) ? outputs_to_replace(existing, outputs) : NIL;
	List *grants =
		list_make1(psprintf("GRANT SELECT ON %s TO PUBLIC", sql_helper_name(table, helper)));
	ListCell *cell;

	if (replacing != NIL)
	{
		define_view(table, helper, true, replacing, view_rows(history, helper));
		return;
	}
	if (OidIsValid(existing))
	{
		grants = grants_to_repeat(existing, outputs);
		query_utility(psprintf("DROP %s", sql_helper_object(helper, existing)));
	}
	define_view(table, helper, false, outputs, view_rows(history, helper));
	mark_new_helper(table, helper);
	foreach(cell, grants)
		query_utility(lfirst(cell));
}

static void
build_helpers(const History *history, bool create_missing)
{
	for (Helper helper = 0; helper < HELPER_COUNT; helper++)
	{
		Oid existing = find_helper(history->table, helper);

		if (OidIsValid(existing))
			follow_table_name(history->table, helper, existing);
		else if (!create_missing)
			continue;

		if (is_view(helper))
			build_view(history, helper, existing);
		else
			build_function(history, helper, existing);
	}
}

void
create_helpers(const History *history)
{
	build_helpers(history, true);
}

/* Brings those that exist into line with the table's name, columns and settings. */
void
refresh_helpers(const History *history)
{
	build_helpers(history, false);
}

/*
 * The server will not retype or drop a column that a view reads.  This leaves the views in place
 * but reading none, until refresh_helpers or drop_helpers later in the same statement.
 */
void
detach_helper_views(const Table *table)
{
	for (Helper helper = FIRST_VIEW; helper < HELPER_COUNT; helper++)
	{
		Oid view = find_helper(table, helper);
		List *outputs = NIL;
		ListCell *cell;

		if (!OidIsValid(view))
			continue;
		follow_table_name(table, helper, view);
		foreach(cell, describe_table(view)->columns)
		{
			Column *column = lfirst(cell);
			char *null =
				psprintf("NULL::%s", sql_type(column->declared_type, column->declared_typmod));

			outputs = lappend(outputs, make_output(column, sql_collate(null, column->collation)));
		}
		define_view(table, helper, true, outputs, psprintf("%s WHERE false", table->sql));
	}
}

void
rename_helper_column(const Table *table, const char *from, const char *to)
{
	for (Helper helper = FIRST_VIEW; helper < HELPER_COUNT; helper++)
	{
		Oid view = find_helper(table, helper);

		if (OidIsValid(view) && get_attnum(view, from) != InvalidAttrNumber &&
			get_attnum(view, to) == InvalidAttrNumber)
			query_utility(psprintf("ALTER TABLE %s RENAME COLUMN %s TO %s", sql_relation(view),
								   quote_identifier(from), quote_identifier(to)));
	}
}

/* Views come first, while the function that leads to them can still be found. */
static void
alter_each_helper(const Table *table, const char *verb, const char *clause)
{
	for (int helper = HELPER_COUNT - 1; helper >= 0; helper--)
	{
		Oid object = find_helper(table, helper);

		if (OidIsValid(object))
			query_utility(psprintf("%s %s %s", verb, sql_helper_object(helper, object), clause));
	}
}

void
hand_helpers_to(const Table *table, Oid new_owner)
{
	alter_each_helper(
		table, "ALTER",
		psprintf("OWNER TO %s", quote_identifier(GetUserNameFromId(new_owner, false))));
}

void
drop_helpers(const Table *table)
{
	alter_each_helper(table, "DROP", "");
}

/* An ordinary view of its maker's.  With no name, it is named after the history and the day. */
Oid
create_as_of_view(const History *history, DateADT day, RangeVar *name)
{
	const Table *table = history->table;
	Oid view;

	if (name == NULL)
		name = makeRangeVar(get_namespace_name(table->schema),
							suffixed_name(table, without_dashes(day_text(day))), -1);
	query_utility(psprintf("CREATE VIEW %s AS SELECT * FROM %s h WHERE %s",
						   quote_qualified_identifier(name->schemaname, name->relname), table->sql,
						   sql_valid_on(&history->period, "h", day)));
	view = RangeVarGetRelid(name, NoLock, false);
	query_utility(psprintf("COMMENT ON VIEW %s IS 'zipper: the versions that are valid on %s'",
						   sql_relation(view), day_text(day)));
	return view;
}
