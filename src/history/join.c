/*
 * join.c
 *		Makes a view of two histories on one timeline.
 *
 * The view has a row for each pair of versions that overlap, and one with NULLs on the right for
 * each stretch of a left version that no right one covers.  Like the readers, it uses only built-in
 * functions and reads with its caller's rights.
 */
#include "postgres.h"

#include "access/stratnum.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "db/compat.h"
#include "db/query.h"
#include "db/rights.h"
#include "db/sqltext.h"
#include "history/bounds.h"
#include "history/join.h"
#include "history/readers.h"
#include "history/views.h"

typedef struct Side
{
	const char *name;  /* "left" or "right" */
	const char *alias; /* of its versions in the view's query */
	const History *history;
	List *joined; /* the Columns that the join compares */
	List *shown;  /* those in the view, the joined ones included */
} Side;

/* Does the column describe a version's own period, which the view's rows do not share? */
static bool
is_about_period(const History *history, const Column *column)
{
	return list_member_ptr(history->period.columns, column) || column == history->flag ||
		   column == history->deleted || list_member_ptr(history->tool_columns, column);
}

static Side
describe_side(const char *name, const char *alias, const History *history, List *joined)
{
	Side side = {name, alias, history, joined};
	ListCell *cell;

	foreach(cell, history->table->columns)
	{
		if (!is_about_period(history, lfirst(cell)) || list_member_ptr(joined, lfirst(cell)))
			side.shown = lappend(side.shown, lfirst(cell));
	}
	return side;
}

/* Inside the query a column goes by its side and number, so that no name of a user's can clash. */
static char *
inner_name(const Side *side, const Column *column)
{
	return psprintf("%s%d", side->alias, column->number);
}

static char *
sql_inner_names(const Side *side, List *columns)
{
	List *names = NIL;
	ListCell *cell;

	foreach(cell, columns)
		names = lappend(names, inner_name(side, lfirst(cell)));
	return sql_list(names);
}

/* Adds the side's columns to the view's.  One whose name is taken gets the side's name in front. */
static List *
add_view_names(List *names, const Side *side, List *reserved)
{
	List *taken = list_concat(list_copy(names), list_copy(reserved));
	List *own = column_names(side->shown);
	ListCell *cell;

	foreach(cell, own)
	{
		char *name = lfirst(cell);

		if (position_of_name(taken, name) >= 0)
		{
			name = psprintf("%s_%s", side->name, name);
			name[pg_mbcliplen(name, (int) strlen(name), NAMEDATALEN - 1)] = '\0';
			if (position_of_name(names, name) >= 0 || position_of_name(own, name) >= 0)
				ereport(ERROR, (errcode(ERRCODE_DUPLICATE_COLUMN),
								errmsg("column \"%s\" of \"%s\" has no free name in the view",
									   (char *) lfirst(cell), side->history->table->name),
								errdetail("Its own name is taken, and so is \"%s\".", name),
								errhint("Rename one of those columns.")));
		}
		names = lappend(names, name);
	}
	return names;
}

static List *
view_names(const Side *left, const Side *right)
{
	List *bounds = list_make2("valid_from", "valid_until");

	return list_concat(add_view_names(add_view_names(NIL, left, bounds), right, bounds), bounds);
}

/* An equality that the indexes of both types serve, as between integer and bigint, or InvalidOid */
static Oid
shared_equality(Oid left_type, Oid right_type)
{
	const TypeCacheEntry *left = lookup_type_cache(left_type, TYPECACHE_BTREE_OPFAMILY);
	const TypeCacheEntry *right = lookup_type_cache(right_type, TYPECACHE_BTREE_OPFAMILY);

	if (!OidIsValid(left->btree_opf) || left->btree_opf != right->btree_opf ||
		(left_type != right_type && get_typtype(left->btree_opintype) == TYPTYPE_PSEUDO))
		return InvalidOid;
	return get_opfamily_member(left->btree_opf, left->btree_opintype, right->btree_opintype,
							   BTEqualStrategyNumber);
}

/* The equality of the type "to", if the other type is implicitly cast to it */
static Oid
equality_by_cast(Oid from, Oid to)
{
	if (!can_coerce_type(1, &from, &to, COERCION_IMPLICIT) ||
		!OidIsValid(shared_equality(from, from)))
		return InvalidOid;
	return shared_equality(to, to);
}

static Oid
equality_between(const Column *left, const Column *right)
{
	Oid equality = shared_equality(left->type, right->type);

	if (!OidIsValid(equality))
		equality = equality_by_cast(left->type, right->type);
	if (!OidIsValid(equality))
		equality = equality_by_cast(right->type, left->type);
	if (!OidIsValid(equality))
		ereport(
			ERROR,
			(errcode(ERRCODE_DATATYPE_MISMATCH),
			 errmsg("cannot join column \"%s\" of type %s to column \"%s\" of type %s", left->name,
					format_type_be(left->type), right->name, format_type_be(right->type)),
			 errhint("List left_columns and right_columns in the same order, and with types "
					 "that can be compared and sorted.")));
	return equality;
}

/* As in a foreign key, the right column's collation decides, so that its index serves. */
static char *
sql_joined_are_equal(const Side *left, const Side *right)
{
	List *conditions = NIL;
	ListCell *left_cell;
	ListCell *right_cell;

	forboth(left_cell, left->joined, right_cell, right->joined)
	{
		const Column *from = lfirst(left_cell);
		const Column *to = lfirst(right_cell);
		char *value = inner_name(left, from);
		StringInfoData condition;

		if (OidIsValid(from->collation) && from->collation != to->collation)
			value = sql_format("({value})", SLOT(value, sql_collate(value, to->collation)));
		initStringInfo(&condition);
		generate_operator_clause(&condition, value, from->type, equality_between(from, to),
								 inner_name(right, to), to->type);
		conditions = lappend(conditions, condition.data);
	}
	return sql_all(conditions);
}

/* A FROM item for the side's versions, less those that are never valid */
static char *
sql_versions(const Side *side, Oid bound_type)
{
	const Period *period = &side->history->period;

	return sql_format("(SELECT * FROM (SELECT {values}, {start}, {until} FROM {rows})"
					  " versions ({names}, start, until) WHERE start < until) {alias}",
					  SLOT(values, sql_list(column_values("h", side->shown))),
					  SLOT(start, sql_start_as(bound_type, period, "h")),
					  SLOT(until, sql_until_as(bound_type, period, "h")),
					  SLOT(rows, sql_view_rows(side->history, READER_PERIODS)),
					  SLOT(names, sql_inner_names(side, side->shown)), SLOT(alias, side->alias));
}

static char *
sql_nulls(List *columns)
{
	List *nulls = NIL;
	ListCell *cell;

	foreach(cell, columns)
	{
		const Column *column = lfirst(cell);

		nulls = lappend(nulls,
						sql_collate(sql_format("NULL::{type}",
											   SLOT(type, sql_type(column->type, column->typmod))),
									column->collation));
	}
	return sql_list(nulls);
}

/*
 * The right versions that overlap a left one "cover" it, and an empty cover marks its end.  Taken
 * in order of their starts, a gap lies between a cover and the furthest end of those before it.
 * Covers may overlap each other, where the right columns are not a key.
 *
 * The planner carries a filter into a window only if it is on the columns of PARTITION BY, so the
 * joined columns are there beside the key.
 */
static char *
sql_join(const Side *left, const Side *right)
{
	Oid bound_type = common_bound_type(left->history, right->history);
	char *left_versions = sql_versions(left, bound_type);
	char *pairs =
		sql_format("{left} JOIN {right} ON {are_equal} AND r.start < l.until AND l.start < r.until",
				   SLOT(left, left_versions), SLOT(right, sql_versions(right, bound_type)),
				   SLOT(are_equal, sql_joined_are_equal(left, right)));

	return sql_format(
		"SELECT {left}, {right}, GREATEST(l.start, r.start), LEAST(l.until, r.until)"
		" FROM {pairs}"
		" UNION ALL"
		" SELECT {left}, {nulls}, gap_start, gap_until"
		" FROM (SELECT {left}, cover_start AS gap_until,"
		"              GREATEST(start, pg_catalog.max(cover_until) OVER earlier) AS gap_start"
		"       FROM (SELECT {left}, l.start, r.start AS cover_start, r.until AS cover_until"
		"             FROM {pairs}"
		"             UNION ALL"
		"             SELECT {left}, l.start, l.until, l.until FROM {left_versions}) covers"
		"       WINDOW earlier AS (PARTITION BY {left_key}, start ORDER BY cover_start"
		"                          ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)) gaps"
		" WHERE gap_start < gap_until",
		SLOT(left, sql_inner_names(left, left->shown)),
		SLOT(right, sql_inner_names(right, right->shown)), SLOT(nulls, sql_nulls(right->shown)),
		SLOT(pairs, pairs), SLOT(left_versions, left_versions),
		SLOT(left_key, sql_inner_names(left, list_union_ptr(left->history->key, left->joined))));
}

/* Where a view cannot take on its caller's rights, it reads through <history>_between. */
static void
provide_reader(const History *history)
{
	const Table *table = history->table;

	if (OidIsValid(find_reader(table->relid, READER_BETWEEN)) || HAVE_SECURITY_INVOKER_VIEWS)
		return;
	if (!owns_table(table->relid))
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("history \"%s\" lacks the readers that a join view needs on this server",
						table->name),
				 errhint("Its owner can make them: SELECT zipper_create_views(%s).",
						 quote_literal_cstr(table->sql))));
	create_readers(history);
}

/*
 * Where CREATE VIEW would put it.  A search of the path afterwards might find a table of that name,
 * which must not get the view's grant.
 */
static Oid
view_schema(RangeVar *name, const History *left, const History *right)
{
	if (isTempNamespace(left->table->schema) || isTempNamespace(right->table->schema))
		name->relpersistence = RELPERSISTENCE_TEMP;
	return RangeVarGetCreationNamespace(name);
}

Oid
create_join_view(RangeVar *name, const History *left, const History *right, List *left_columns,
				 List *right_columns)
{
	Side left_side = describe_side("left", "l", left, left_columns);
	Side right_side = describe_side("right", "r", right, right_columns);
	Oid schema = view_schema(name, left, right);
	Oid view;

	provide_reader(left);
	provide_reader(right);
	query_utility(sql_format(
		"CREATE VIEW {view} ({columns}) {options} AS {join}",
		SLOT(view, quote_qualified_identifier(get_namespace_name(schema), name->relname)),
		SLOT(columns, sql_identifiers(view_names(&left_side, &right_side))),
		SLOT(options, HAVE_SECURITY_INVOKER_VIEWS ? "WITH (security_invoker = true)" : ""),
		SLOT(join, sql_join(&left_side, &right_side))));

	view = get_relname_relid(name->relname, schema);
	query_utility(sql_format("COMMENT ON VIEW {view} IS"
							 " '" JOIN_VIEW_COMMENT ","
							 " valid from valid_from until just before valid_until';"
							 " GRANT SELECT ON {view} TO PUBLIC",
							 SLOT(view, sql_relation(view))));
	return view;
}
