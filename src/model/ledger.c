/*
 * ledger.c
 *		The table that remembers what a history's versions cannot show.
 *
 * Only the history's owner has rights on it, so it shows no role a key that the history would not,
 * whatever is granted or revoked later.  zipper's own statements borrow those rights.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_namespace.h"
#include "catalog/pg_type.h"
#include "commands/comment.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/modify.h"
#include "db/objects.h"
#include "db/publication.h"
#include "db/rights.h"
#include "db/sqltext.h"
#include "model/ledger.h"

List *
scope_first(const History *history)
{
	return list_concat(list_copy(history->scope),
					   list_difference_ptr(history->key, history->scope));
}

static Column *
renamed_column(const Column *column, char *name)
{
	Column *copy = palloc(sizeof(Column));

	*copy = *column;
	copy->name = name;
	copy->typmod = -1;
	return copy;
}

/* What the ledger has for these of the key's columns */
static List *
key_copies(const History *history, List *columns)
{
	List *copies = NIL;
	ListCell *cell;

	foreach(cell, columns)
	{
		int position = 0;

		while (list_nth(history->key, position) != lfirst(cell))
			position++;
		copies = lappend(copies, renamed_column(lfirst(cell), psprintf("key_%d", position + 1)));
	}
	return copies;
}

static bool
is_column_for(const Column *column, const Column *wanted)
{
	return column != NULL && column->type == wanted->type && column->collation == wanted->collation;
}

List *
ledger_key_columns(const History *history, const Table *ledger)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, key_copies(history, history->key))
	{
		Column *wanted = lfirst(cell);
		Column *column = column_named(ledger->columns, wanted->name);

		if (!is_column_for(column, wanted))
			ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
							errmsg("ledger \"%s\" does not fit the key of history \"%s\"",
								   ledger->name, history->table->name),
							errhint("Give it the column %s.", column_definition(wanted, false))));
		columns = lappend(columns, column);
	}
	return columns;
}

List *
ledger_columns_for(const History *history, const Table *ledger, List *key_columns)
{
	List *all = ledger_key_columns(history, ledger);
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, key_copies(history, key_columns))
		columns = lappend(columns, column_named(all, ((Column *) lfirst(cell))->name));
	return columns;
}

bool
is_order_column(const Column *column)
{
	return strncmp(column->name, "order_", strlen("order_")) == 0;
}

/* Widens the type, so that calls whose order_by has similar types share one column. */
static Oid
widest_type(Oid type)
{
	if (type == INT2OID || type == INT4OID)
		return INT8OID;
	return type == VARCHAROID ? TEXTOID : type;
}

/* The first name for this place in an order that is free, or has the source's type. */
static Column *
order_column(List *existing, const Column *source, int place)
{
	for (int variant = 1;; variant++)
	{
		char *name =
			variant == 1 ? psprintf("order_%d", place) : psprintf("order_%d_%d", place, variant);
		Column *column = column_named(existing, name);

		if (column == NULL)
		{
			column = renamed_column(source, name);
			column->type = column->declared_type = widest_type(source->type);
			column->number = InvalidAttrNumber;
			return column;
		}
		if (column->type == widest_type(source->type) && column->collation == source->collation)
			return column;
	}
}

/* A column that the ledger lacks has no number.  The ledger may be NULL. */
List *
ledger_order_columns(const Table *ledger, List *order)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, order)
		columns = lappend(columns, order_column(ledger ? ledger->columns : NIL, lfirst(cell),
												list_length(columns) + 1));
	return columns;
}

/* Whole numbers still compare with an order that has been retyped to hold fractions. */
char *
sql_ledger_order(const Table *ledger, const Column *column, int place)
{
	Column *whole = order_column(ledger->columns, &(Column){.type = INT8OID}, place);
	List *values =
		column->number != InvalidAttrNumber ? list_make1(column_value("l", column)) : NIL;

	if ((column->type == NUMERICOID || column->type == FLOAT8OID) &&
		whole->number != InvalidAttrNumber)
		values = lappend(values,
						 psprintf("%s::%s", column_value("l", whole), sql_type(column->type, -1)));
	if (list_length(values) < 2)
		return values ? linitial(values) : NULL;
	return sql_format("COALESCE({values})", SLOT(values, sql_list(values)));
}

/*
 * The history's owner can write the log, and must not be able to name another role's table there.
 */
static bool
is_ledger_of(const Table *table, Oid relid)
{
	char *comment = GetComment(relid, RelationRelationId, 0);

	return get_rel_relkind(relid) == RELKIND_RELATION && comment != NULL &&
		   strcmp(comment, LEDGER_COMMENT) == 0 && describe_table(relid)->owner == table->owner;
}

Table *
find_ledger(const History *history)
{
	Oid relid = history->log->ledger;

	if (!OidIsValid(relid))
		return NULL;
	if (!is_ledger_of(history->table, relid))
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("the ledger of history \"%s\" is gone, or has another owner or comment",
					history->table->name),
			 errhint(
				 "Put it back, or call zipper_unregister and zipper_register to adopt the rows as they are.")));
	return describe_table(relid);
}

static char *
sql_definitions(const char *prefix, List *columns)
{
	List *definitions = NIL;
	ListCell *cell;

	foreach(cell, columns)
		definitions =
			lappend(definitions, psprintf("%s%s", prefix, column_definition(lfirst(cell), false)));
	return sql_list(definitions);
}

/* Greenplum: a key's entries go to the segment that holds its versions. */
static char *
sql_distribution(const History *history)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, greenplum_distribution_key(history->table->relid))
		columns = lappend(columns, column_named(history->key, lfirst(cell)));
	if (list_member_ptr(columns, NULL))
		columns = NIL;
	return greenplum_distributed_by(column_names(key_copies(history, columns)));
}

/* A history that was restored alone, and adopted afresh, may have an old one beside it. */
static char *
free_ledger_name(const Table *table)
{
	char *name = suffixed_name(table->name, "ledger");

	if (OidIsValid(get_relname_relid(name, table->schema)))
		return ChooseRelationName(table->name, NULL, "ledger", table->schema, false);
	return name;
}

Oid
find_stray_ledger(const History *history)
{
	const Table *table = history->table;
	Oid relid = get_relname_relid(suffixed_name(table->name, "ledger"), table->schema);

	return OidIsValid(relid) && relid != history->log->ledger && is_ledger_of(table, relid)
			   ? relid
			   : InvalidOid;
}

static void
require_right_to_create(const Table *table)
{
	if (object_aclcheck(NamespaceRelationId, table->schema, GetUserId(), ACL_CREATE) != ACLCHECK_OK)
		ereport(ERROR,
				(errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				 errmsg("permission denied to create the ledger of history \"%s\"", table->name),
				 errhint("Grant its owner CREATE on schema \"%s\".",
						 get_namespace_name(table->schema))));
}

static Oid
create_ledger(const History *history)
{
	const Table *table = history->table;
	char *name = free_ledger_name(table);
	char *ledger = quote_qualified_identifier(get_namespace_name(table->schema), name);
	Oid relid;

	require_right_to_create(table);
	query_utility(sql_format(
		"CREATE {unlogged} TABLE {ledger} ({key}, time pg_catalog.timestamptz NOT NULL,"
		" exact pg_catalog.timestamptz NOT NULL, sequence bigint NOT NULL, hash bigint,"
		" kind smallint NOT NULL, flags smallint NOT NULL, columns_set pg_catalog.bytea)"
		" USING heap {distribution};"
		" CREATE INDEX ON {ledger} ({indexed}, time);"
		" ALTER TABLE {ledger} REPLICA IDENTITY FULL;"
		" COMMENT ON TABLE {ledger} IS {comment}",
		SLOT(unlogged,
			 get_rel_persistence(table->relid) == RELPERSISTENCE_UNLOGGED ? "UNLOGGED" : ""),
		SLOT(ledger, ledger), SLOT(key, sql_definitions("", key_copies(history, history->key))),
		SLOT(distribution, sql_distribution(history)),
		SLOT(indexed, sql_identifiers(column_names(key_copies(history, scope_first(history))))),
		SLOT(comment, quote_literal_cstr(LEDGER_COMMENT))));
	hand_to_table_owner(table, psprintf("TABLE %s", ledger));
	relid = get_relname_relid(name, table->schema);
	revoke_grants(relid, table->owner);
	return relid;
}

static List *
missing_order_columns(const Table *ledger, List *order)
{
	List *missing = NIL;
	ListCell *cell;

	foreach(cell, ledger_order_columns(ledger, order))
	{
		if (((Column *) lfirst(cell))->number == InvalidAttrNumber)
			missing = lappend(missing, lfirst(cell));
	}
	return missing;
}

/* Returns whether the ledger had to be made, or to gain columns. */
bool
prepare_ledger(const History *history, List *order)
{
	Table *ledger = find_ledger(history);
	List *missing = missing_order_columns(ledger, order);
	FormerRole former;
	Oid relid;

	if (ledger != NULL && missing == NIL)
		return false;

	former = become_table_owner(history->table);
	relid = ledger ? ledger->relid : create_ledger(history);
	if (missing != NIL)
		query_utility(sql_format("ALTER TABLE {ledger} {additions}",
								 SLOT(ledger, sql_relation(relid)),
								 SLOT(additions, sql_definitions("ADD COLUMN ", missing))));
	resume_role(former);
	log_ledger(history->log, relid);
	return true;
}

/* An adoption has no source, and once it is refused the table may have no key either. */
static char *
sql_prepare_call(const History *history, const Table *source, List *order)
{
	char *name = quote_literal_cstr(history->table->sql);

	if (source == NULL)
		return psprintf("SELECT zipper_prepare(%s, key => %s)", name,
						quote_literal_cstr(setting_value(&history->settings, SETTING_KEY)));
	if (order == NIL)
		return psprintf("SELECT zipper_prepare(%s)", name);
	return psprintf("SELECT zipper_prepare(%s, source => %s, order_by => %s)", name,
					quote_literal_cstr(source->sql),
					quote_literal_cstr(sql_identifiers(column_names(order))));
}

static bool
holds_values(const History *history, const Table *ledger, const Column *column)
{
	TupleTableSlot *row;

	begin_ledger_access(history);
	row = query_first_row(sql_format("SELECT 1 FROM {ledger} l WHERE NOT {is_null} LIMIT 1",
									 SLOT(ledger, ledger->sql),
									 SLOT(is_null, sql_is_null(sql_column("l", column->name)))),
						  NULL);
	end_ledger_access();
	return row != NULL;
}

/* Against orders of another type, an old event that comes late would pass for the latest. */
static void
require_comparable_orders(const History *history, const Table *ledger, const Table *source,
						  List *order)
{
	List *columns = ledger_order_columns(ledger, order);

	for (int i = 0; i < list_length(order); i++)
	{
		const Column *given = list_nth(order, i);
		const Column *former = column_named(ledger->columns, psprintf("order_%d", i + 1));

		if (former != NULL && sql_ledger_order(ledger, list_nth(columns, i), i + 1) == NULL &&
			holds_values(history, ledger, former))
			ereport(
				ERROR,
				(errcode(ERRCODE_DATATYPE_MISMATCH),
				 errmsg(
					 "order_by column \"%s\" cannot be compared with the orders in ledger \"%s\"",
					 given->name, ledger->name),
				 errdetail("It has type %s, and they have type %s.",
						   sql_collate(format_type_be(given->type), given->collation),
						   sql_collate(format_type_be(former->type), former->collation)),
				 errhint(
					 "Cast it in a view.  Or, to let new rows count as later than the old ones of their time, run: %s",
					 sql_prepare_call(history, source, order))));
	}
}

Table *
provide_ledger(const History *history, const Table *source, List *order)
{
	Table *ledger = find_ledger(history);

	if (ledger != NULL)
		require_comparable_orders(history, ledger, source, order);
	if (!prepare_ledger(history, order))
		return ledger;
	refuse_if_replicated(history->log->ledger, ledger ? "a ledger's column" : "a ledger",
						 sql_prepare_call(history, source, order));
	return find_ledger(history);
}

void
begin_ledger_access(const History *history)
{
	query_lend_rights(history->log->ledger, history->table->owner);
}

void
end_ledger_access(void)
{
	query_end_loan();
}

static uint64
write_ledger(const History *history, const char *sql)
{
	uint64 rows;

	begin_ledger_access(history);
	rows = query_write(sql, NULL, PLAN_FREELY);
	end_ledger_access();
	return rows;
}

bool
retire_orders(const History *history)
{
	Table *ledger = find_ledger(history);
	bool has_orders = false;
	FormerRole former = become_table_owner(history->table);
	ListCell *cell;

	foreach(cell, ledger ? ledger->columns : NIL)
	{
		Column *column = lfirst(cell);
		char *renaming;

		if (!is_order_column(column) || !isdigit((unsigned char) column->name[strlen("order_")]))
			continue;
		renaming =
			sql_format("ALTER TABLE {ledger} RENAME {column} TO order_former_{number}",
					   SLOT(ledger, ledger->sql), SLOT(column, quote_identifier(column->name)),
					   SLOT(number, sql_integer(column->number)));
		refuse_if_replicated(ledger->relid, "a ledger's column", renaming);
		query_utility(renaming);
		has_orders = true;
	}
	resume_role(former);
	return has_orders;
}

bool
recut_events(const History *history)
{
	Table *ledger = find_ledger(history);

	return ledger != NULL &&
		   write_ledger(
			   history,
			   sql_format(
				   "UPDATE {ledger} l SET time := {time} WHERE kind = {event} AND time <> {time}",
				   SLOT(ledger, ledger->sql),
				   SLOT(time, sql_cut_time(&history->period.clock, "l.exact")),
				   SLOT(event, sql_integer(ENTRY_EVENT)))) > 0;
}

/* Drops the ledger, since the history may have another key by the time it needs one again. */
void
forget_ledger(const History *history)
{
	Log *log = history->log;

	if (!OidIsValid(log->ledger))
		return;
	if (log->writable && is_ledger_of(history->table, log->ledger))
	{
		FormerRole former = become_table_owner(history->table);

		query_utility(sql_format("DROP TABLE {ledger}", SLOT(ledger, sql_relation(log->ledger))));
		resume_role(former);
	}
	log_ledger(log, InvalidOid);
}

static bool
fits_key(const History *history, const Table *ledger)
{
	ListCell *cell;

	foreach(cell, key_copies(history, history->key))
	{
		if (!is_column_for(column_named(ledger->columns, ((Column *) lfirst(cell))->name),
						   lfirst(cell)))
			return false;
	}
	return !column_named(ledger->columns, psprintf("key_%d", list_length(history->key) + 1));
}

/* Subscribers keep their copy of a dropped table, so such a ledger is emptied while it fits. */
void
clear_ledger(const History *history)
{
	Log *log = history->log;

	if (OidIsValid(log->ledger) && log->writable && is_ledger_of(history->table, log->ledger) &&
		is_replicated(log->ledger) && fits_key(history, describe_table(log->ledger)))
		write_ledger(history,
					 sql_format("DELETE FROM {ledger}", SLOT(ledger, sql_relation(log->ledger))));
	else
		forget_ledger(history);
}

void
remember_planned_bounds(const History *history, TimestampTz after)
{
	const Period *period = &history->period;
	List *key = column_values("h", history->key);
	TupleTableSlot *latest;
	char *bounds;

	bounds =
		sql_format("(SELECT {key}, {start} FROM {history} h WHERE NOT {started}"
				   " UNION SELECT {key}, {until} FROM {history} h"
				   " WHERE {ends_later}) planned ({names}, bound)",
				   SLOT(key, sql_list(key)), SLOT(history, history->table->sql),
				   SLOT(start, sql_version_start(period, "h")),
				   SLOT(started, sql_starts_by(period, "h", after)),
				   SLOT(until, sql_version_until(period, "h")),
				   SLOT(ends_later, sql_closed_after(period, "h", after)),
				   SLOT(names, sql_identifiers(column_names(key_copies(history, history->key)))));
	latest = query_first_row(
		sql_format("SELECT pg_catalog.max(bound) FROM {bounds}", SLOT(bounds, bounds)), NULL);
	if (latest->tts_isnull[0])
		return;

	if (history->log->writable)
		write_ledger(
			history,
			sql_format(
				"INSERT INTO {ledger} ({names}, time, exact, sequence, kind, flags)"
				" SELECT {names}, {time}, bound, {sequence}, {kind}, {flags} FROM {bounds}",
				SLOT(ledger, provide_ledger(history, NULL, NIL)->sql),
				SLOT(names, sql_identifiers(column_names(key_copies(history, history->key)))),
				SLOT(time, sql_cut_time(&period->clock, "bound")),
				SLOT(sequence, sql_integer(history->log->sequence)),
				SLOT(kind, sql_integer(ENTRY_FIXED)), SLOT(flags, sql_integer(ENTRY_IRREPLACEABLE)),
				SLOT(bounds, bounds)));
	log_remembered(history->log, DatumGetTimestampTz(latest->tts_values[0]));
}
