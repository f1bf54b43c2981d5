/*
 * prune.c
 *		Removes versions for good: the old ones, or those of some keys.
 */
#include "postgres.h"

#include "catalog/partition.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/lsyscache.h"

#include "db/compat.h"
#include "db/modify.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "db/values.h"
#include "history/evidence.h"
#include "history/forget.h"
#include "history/ledgerrows.h"
#include "history/prune.h"
#include "history/views.h"
#include "model/ledger.h"
#include "model/scope.h"

static void
delete_versions(const History *history, const char *condition)
{
	char *rows = sql_format("{history} h WHERE {condition}", SLOT(history, history->table->sql),
							SLOT(condition, condition));

	query_write(sql_format("DELETE FROM {rows}", SLOT(rows, rows)), NULL, PLAN_FREELY);
	require_no_rows_skipped(history->table, rows, NULL);
}

/* Counting what is left instead would hide the versions that were deleted by hand. */
static void
subtract_from_totals(const History *history, const Tally *removed)
{
	history->log->open_keys -= removed->open_keys;
	history->log->evidence.digest -= removed->digest;
	renew_evidence(history, BEGINNING_OF_TIME);
}

/* The planner knows which partitions can hold a version that lasts; the others hold none. */
static List *
ended_partitions(const History *history, const char *lasts)
{
	const Table *table = history->table;
	PlannedStmt *plan;
	List *ended = NIL;
	ListCell *cell;

	if (table->kind != RELKIND_PARTITIONED_TABLE)
		return NIL;
	plan = query_plan(sql_format("SELECT true FROM {history} h WHERE {lasts}",
								 SLOT(history, table->sql), SLOT(lasts, lasts)),
					  NULL, PLAN_FREELY);
	foreach(cell, find_all_inheritors(table->relid, NoLock, NULL))
	{
		if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_RELATION &&
			!list_member_oid(plan->relationOids, lfirst_oid(cell)))
			ended = lappend_oid(ended, lfirst_oid(cell));
	}
	return ended;
}

/* Detaching checks the foreign keys that point at the history, which would forbid a plain DROP. */
static void
drop_partitions(const History *history, List *partitions)
{
	ListCell *cell;

	if (partitions != NIL)
		lock_with_readers(history->table->relid);
	foreach(cell, partitions)
		query_utility(
			sql_format("ALTER TABLE {parent} DETACH PARTITION {partition}; DROP TABLE {partition}",
					   SLOT(parent, sql_relation(get_partition_parent(lfirst_oid(cell), false))),
					   SLOT(partition, sql_relation(lfirst_oid(cell)))));
}

/* Deletes the entries "l" that meet the condition, except the latest of each key or scope. */
static void
keep_latest_entries(const History *history, const Table *ledger, List *columns,
					const char *condition)
{
	List *values = column_values("latest", columns);

	delete_from_ledger(
		history,
		sql_format("{condition} AND EXISTS ("
				   "SELECT FROM (SELECT {columns}, pg_catalog.max(time) AS time FROM {ledger} l"
				   "             WHERE {condition} GROUP BY {columns}) latest"
				   " WHERE {same_key} AND l.time < latest.time)",
				   SLOT(condition, condition),
				   SLOT(columns, sql_identifiers(column_names(columns))), SLOT(ledger, ledger->sql),
				   SLOT(same_key, sql_has_values("l", columns, values))));
}

static char *
sql_is_ordered_event(const Table *ledger)
{
	List *has_order = NIL;
	ListCell *cell;

	foreach(cell, ledger->columns)
	{
		Column *column = lfirst(cell);

		if (is_order_column(column))
			has_order = lappend(
				has_order, sql_format("NOT {is_null}",
									  SLOT(is_null, sql_is_null(sql_column("l", column->name)))));
	}
	return sql_format("l.kind = {event} AND (l.flags & {void}) = 0 AND {has_order}",
					  SLOT(event, sql_integer(ENTRY_EVENT)), SLOT(void, sql_integer(ENTRY_IS_VOID)),
					  SLOT(has_order, sql_any(has_order)));
}

/* Keeps each key's last ordered event, to detect stale ones, and each scope's last load. */
static void
prune_ledger(const History *history, TimestampTz horizon)
{
	Table *ledger = find_ledger(history);
	char *is_old = sql_format("l.time < {horizon}", SLOT(horizon, sql_instant(horizon)));
	char *is_scope_load = "false";
	char *is_ordered;

	if (ledger == NULL)
		return;
	is_ordered = sql_is_ordered_event(ledger);
	if (history->scope != NIL)
	{
		List *scope = ledger_columns_for(history, ledger, history->scope);

		is_scope_load = sql_format("l.kind = {load}", SLOT(load, sql_integer(ENTRY_LOAD)));
		keep_latest_entries(history, ledger, scope, sql_all(list_make2(is_old, is_scope_load)));
	}
	delete_from_ledger(history, sql_format("{is_old} AND NOT ({is_scope_load} OR {is_ordered})",
										   SLOT(is_old, is_old), SLOT(is_scope_load, is_scope_load),
										   SLOT(is_ordered, is_ordered)));
	keep_latest_entries(history, ledger, ledger_key_columns(history, ledger),
						sql_all(list_make2(is_old, is_ordered)));
}

/*
 * The horizon stops at the latest load, since nothing is lost of the times after that.  There may
 * be versions before the last horizon too, if a copy has brought them back.
 */
int64
prune_history(const History *history, Moment before)
{
	Log *log = history->log;
	TimestampTz horizon = Min(cut_time(&history->period.clock, before.instant), log->latest.time);
	char *lasts;
	char *has_ended;
	Tally pruned;

	if (horizon == BEGINNING_OF_TIME)
		return 0;
	lasts = sql_lasts_past(&history->period, "h", horizon);
	has_ended = sql_format("NOT {lasts}", SLOT(lasts, lasts));
	pruned = tally_versions(history, has_ended);
	if (horizon <= log->pruned_before && pruned.versions == 0)
		return 0;
	keep_latest_times_before(history, horizon);
	drop_partitions(history, ended_partitions(history, lasts));
	delete_versions(history, has_ended);
	prune_ledger(history, horizon);

	subtract_from_totals(history, &pruned);
	log_prune(log, horizon);
	return pruned.versions;
}

/* A FROM item with a text column for each of the key's.  Arrays parse much faster than VALUES. */
static char *
sql_listed_keys(const History *history, Jsonb *keys, bool is_array, int count)
{
	int width = list_length(history->key);
	Datum *texts = palloc((Size) width * count * sizeof(Datum));
	List *arrays = NIL;
	List *names = NIL;

	for (int i = 0; i < count; i++)
	{
		Jsonb *key =
			is_array ? JsonbValueToJsonb(getIthJsonbValueFromContainer(&keys->root, i)) : keys;
		List *values = texts_of_object(history, history->key, key, "key");

		for (int column = 0; column < width; column++)
			texts[column * count + i] = CStringGetTextDatum(list_nth(values, column));
	}
	for (int column = 0; column < width; column++)
	{
		ArrayType *array = construct_array(&texts[column * count], count, TEXTOID, -1, false, 'i');
		char *text = value_to_text(PointerGetDatum(array), TEXTARRAYOID, history->zone);

		arrays = lappend(arrays, sql_format("pg_catalog.unnest({array})",
											SLOT(array, sql_constant(text, TEXTARRAYOID))));
		names = lappend(names, psprintf("key_%d", column + 1));
	}
	return sql_format("ROWS FROM ({arrays}) listed ({names})", SLOT(arrays, sql_list(arrays)),
					  SLOT(names, sql_list(names)));
}

static char *
sql_is_listed(const char *alias, List *columns, const char *listed)
{
	List *values = NIL;
	ListCell *cell;

	foreach(cell, columns)
		values = lappend(values, psprintf("listed.key_%d::%s", list_length(values) + 1,
										  sql_type(((Column *) lfirst(cell))->type, -1)));
	return sql_format("EXISTS (SELECT FROM {listed} WHERE {has_key})", SLOT(listed, listed),
					  SLOT(has_key, sql_has_values(alias, columns, values)));
}

static void
refuse_stray_ledger(const History *history)
{
	Oid relid = find_stray_ledger(history);

	if (OidIsValid(relid))
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("table %s may still hold the keys of history \"%s\"", sql_relation(relid),
						history->table->name),
				 errdetail("It was the history's ledger before the history was adopted afresh."),
				 errhint("Drop it, and erase again.")));
}

/* Takes one key as a jsonb object, or an array of them. */
int64
erase_keys(const History *history, Jsonb *keys)
{
	Log *log = history->log;
	Table *ledger = find_ledger(history);
	bool is_array = JB_ROOT_IS_ARRAY(keys) && !JB_ROOT_IS_SCALAR(keys);
	int count = is_array ? (int) JB_ROOT_COUNT(keys) : 1;
	char *listed;
	char *is_listed;
	Tally erased;

	if (count == 0)
		return 0;
	listed = sql_listed_keys(history, keys, is_array, count);
	refuse_stray_ledger(history);
	is_listed = sql_is_listed("h", history->key, listed);
	erased = tally_versions(history, is_listed);
	delete_versions(history, is_listed);
	if (ledger != NULL)
		delete_from_ledger(history,
						   sql_is_listed("l", ledger_key_columns(history, ledger), listed));

	subtract_from_totals(history, &erased);
	log_erasure(log, erased.open_keys);

	ereport(NOTICE,
			(errmsg("a source that still holds an erased key will bring it back into \"%s\"",
					history->table->name)));
	return erased.versions;
}
