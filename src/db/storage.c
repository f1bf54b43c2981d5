/*
 * storage.c
 *		How a user's table is stored and indexed, and whether it holds rows.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/relation.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/catalog.h"
#include "catalog/pg_am.h"
#include "catalog/pg_inherits.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "db/compat.h"
#include "db/query.h"
#include "db/sqltext.h"
#include "db/storage.h"

#define MOST_LISTED_ROWS 200000

/* Copies of the pg_index tuples of a table that the caller has locked */
List *
index_tuples(Oid relid)
{
	Relation relation = relation_open(relid, NoLock);
	List *tuples = NIL;
	ListCell *cell;

	foreach(cell, RelationGetIndexList(relation))
	{
		HeapTuple tuple = SearchSysCacheCopy1(INDEXRELID, ObjectIdGetDatum(lfirst_oid(cell)));

		if (HeapTupleIsValid(tuple))
			tuples = lappend(tuples, tuple);
	}
	relation_close(relation, NoLock);
	return tuples;
}

/* The pg_index rows of a table's valid indexes, less the partial ones */
static List *
usable_indexes(Oid relid)
{
	List *indexes = NIL;
	ListCell *cell;

	foreach(cell, index_tuples(relid))
	{
		HeapTuple tuple = lfirst(cell);

		if (((Form_pg_index) GETSTRUCT(tuple))->indisvalid &&
			heap_attisnull(tuple, Anum_pg_index_indpred, NULL))
			indexes = lappend(indexes, GETSTRUCT(tuple));
	}
	return indexes;
}

List *
primary_key_columns(const Table *table)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, usable_indexes(table->relid))
	{
		Form_pg_index index = lfirst(cell);

		for (int i = 0; index->indisprimary && i < index->indnkeyatts; i++)
		{
			char *name = get_attname(table->relid, index->indkey.values[i], false);

			columns = lappend(columns, column_named(table->columns, name));
		}
	}
	return columns;
}

static bool
is_partitioned_by(const Table *table, const Column *column)
{
	Relation relation = relation_open(table->relid, NoLock);
	PartitionKey key = RelationGetPartitionKey(relation);
	bool found = key != NULL && key->partattrs[0] == column->number;

	relation_close(relation, NoLock);
	return found;
}

static bool
begins_with(Form_pg_index index, List *columns)
{
	ListCell *cell;

	foreach(cell, columns)
	{
		bool is_there = false;

		for (int i = 0; i < Min(index->indnkeyatts, list_length(columns)); i++)
			is_there |= index->indkey.values[i] == ((Column *) lfirst(cell))->number;
		if (!is_there)
			return false;
	}
	return true;
}

/* Does an index begin with these columns, in any order, followed by "next" if that is given? */
bool
has_index_on(const Table *table, List *columns, const Column *next)
{
	int count = list_length(columns);
	ListCell *cell;

	foreach(cell, usable_indexes(table->relid))
	{
		Form_pg_index index = lfirst(cell);

		if (begins_with(index, columns) &&
			(next == NULL ||
			 (index->indnkeyatts > count && index->indkey.values[count] == next->number)))
			return true;
	}
	return false;
}

/* Can partitions or an index find the rows that hold one value of this column? */
bool
can_seek_by(const Table *table, const Column *column)
{
	ListCell *cell;

	foreach(cell, usable_indexes(table->relid))
	{
		if (((Form_pg_index) lfirst(cell))->indkey.values[0] == column->number)
			return true;
	}
	return is_partitioned_by(table, column);
}

/*
 * The pg_class rows of a table and its descendants, less those that only route rows.  They are read
 * without locks, which for thousands of partitions would cost more than the rest of a small merge.
 */
static List *
leaf_classes(Oid relid)
{
	List *leaves = NIL;
	ListCell *cell;

	foreach(cell, find_all_inheritors(relid, NoLock, NULL))
	{
		HeapTuple tuple = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(lfirst_oid(cell)));

		if (HeapTupleIsValid(tuple) &&
			((Form_pg_class) GETSTRUCT(tuple))->relkind != RELKIND_PARTITIONED_TABLE)
			leaves = lappend(leaves, GETSTRUCT(tuple));
	}
	return leaves;
}

/* False for a view, and for a table that is foreign in whole or in part. */
bool
is_stored_here(const Table *table, bool in_heaps)
{
	ListCell *cell;

	foreach(cell, leaf_classes(table->relid))
	{
		Form_pg_class leaf = lfirst(cell);

		if (!RELKIND_HAS_STORAGE(leaf->relkind) || (in_heaps && leaf->relam != HEAP_TABLE_AM_OID))
			return false;
	}
	return true;
}

/* Changes when any part of the table is truncated, rewritten, restored, attached or detached. */
int64
storage_stamp(Oid relid)
{
	uint64 stamp = 0;
	ListCell *cell;

	foreach(cell, leaf_classes(relid))
		stamp +=
			DatumGetUInt64(hash_uint32_extended(((Form_pg_class) lfirst(cell))->relfilenode, 0));
	return (int64) (stamp >> 1);
}

/*
 * Did an UPDATE write the heap's row at this address, rather than an INSERT?  Greenplum's
 * coordinator has no rows to look at, and so says no.
 */
bool
came_from_update(Oid relid, BlockNumber block, OffsetNumber offset)
{
	Relation relation;
	TupleTableSlot *row;
	ItemPointerData address;
	bool is_update;

	if (ON_GREENPLUM)
		return false;
	relation = relation_open(relid, AccessShareLock);
	row = table_slot_create(relation, NULL);
	ItemPointerSet(&address, block, offset);
	is_update = table_tuple_fetch_row_version(relation, &address, SnapshotAny, row) &&
				(ExecFetchSlotHeapTuple(row, false, NULL)->t_data->t_infomask & HEAP_UPDATED);
	ExecDropSingleTupleTableSlot(row);
	relation_close(relation, NoLock);
	return is_update;
}

/*
 * TRUNCATE and a rewriting ALTER TABLE leave nothing for an older snapshot to see.  A transaction
 * that keeps one snapshot would take such a table for an empty one, so it has to start again.
 */
void
require_storage_unchanged(List *relids)
{
	List *files = NIL;
	List *replaced;
	ListCell *cell;

	if (!IsolationUsesXactSnapshot() || relids == NIL)
		return;
	foreach(cell, relids)
	{
		HeapTuple tuple = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(lfirst_oid(cell)));

		if (HeapTupleIsValid(tuple))
			files = lappend(files, psprintf("(%u, %u)", lfirst_oid(cell),
											((Form_pg_class) GETSTRUCT(tuple))->relfilenode));
	}

	/* Unlike the cache, a query sees the catalog as the snapshot does. */
	replaced = query_integers(
		sql_format("SELECT c.oid FROM pg_catalog.pg_class c, (VALUES {files}) latest (relid, file)"
				   " WHERE c.oid = latest.relid::pg_catalog.oid"
				   " AND c.relfilenode <> latest.file::pg_catalog.oid",
				   SLOT(files, sql_list(files))));
	if (replaced != NIL)
		ereport(ERROR,
				(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				 errmsg("table \"%s\" was truncated or rewritten after this transaction began",
						get_rel_name((Oid) linitial_int(replaced))),
				 errhint("Try again.")));
}

/* Greenplum 7.0 crashes as it plans to read such a table, if append-optimized and indexed. */
bool
lacks_partitions(const Table *table)
{
	return table->kind == RELKIND_PARTITIONED_TABLE && !has_subclass(table->relid);
}

/* The condition calls the table "h". */
bool
has_rows(const Table *table, const char *condition)
{
	char *select = sql_format("SELECT true FROM {table} h WHERE {condition} LIMIT 1",
							  SLOT(table, table->sql), SLOT(condition, condition));

	return !lacks_partitions(table) && query_first_row(select, NULL) != NULL;
}

static void
list_address(TupleTableSlot *row, void *list)
{
	ItemPointer address = (ItemPointer) DatumGetPointer(row->tts_values[0]);

	appendStringInfo(list, ",\"(%u,%u)\"", ItemPointerGetBlockNumber(address),
					 ItemPointerGetOffsetNumber(address));
}

/*
 * Finds the rows "h" that meet the condition, so that several statements can reach them for the
 * price of one scan.  The result only narrows a statement that has the condition too.
 */
RowList
list_rows(const Table *table, const char *condition)
{
	StringInfoData list;
	char *select;

	/* An address is unique only within a partition or segment. */
	if (ON_GREENPLUM || table->has_children || table->kind != RELKIND_RELATION)
		return ANY_ROWS;
	select = sql_format("SELECT h.ctid FROM {table} h WHERE {condition} LIMIT {limit}",
						SLOT(table, table->sql), SLOT(condition, condition),
						SLOT(limit, sql_integer(MOST_LISTED_ROWS + 1)));
	initStringInfo(&list);
	if (query_execute(query_plan(select, NULL, PLAN_FREELY), select, NULL, list_address, &list) >
		MOST_LISTED_ROWS)
		return ANY_ROWS;
	return (RowList){sql_format("h.ctid = ANY ({addresses})",
								SLOT(addresses, psprintf("'{%s}'::pg_catalog.tid[]",
														 list.data + Min(list.len, 1)))),
					 PLAN_BY_ADDRESS};
}

static bool
may_skip_writes(const Table *table)
{
	HeapTuple tuple = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(table->relid));
	ListCell *cell;

	foreach(cell, lcons(GETSTRUCT(tuple), leaf_classes(table->relid)))
	{
		Form_pg_class part = lfirst(cell);

		if (part->relhastriggers || part->relhasrules)
			return true;
	}
	return false;
}

/* For INSERT or UPDATE, on any part of the table. */
bool
has_before_row_triggers(const Table *table)
{
	bool found = false;
	ListCell *cell;

	foreach(cell, leaf_classes(table->relid))
	{
		Form_pg_class leaf = lfirst(cell);
		Relation relation;

		if (!leaf->relhastriggers)
			continue;
		relation = relation_open(leaf->oid, AccessShareLock);
		found |= relation->trigdesc != NULL && (relation->trigdesc->trig_insert_before_row ||
												relation->trigdesc->trig_update_before_row);
		relation_close(relation, NoLock);
	}
	return found;
}

static bool
has_key_column_among(const FormData_pg_index *index, List *columns)
{
	ListCell *cell;

	foreach(cell, columns)
	{
		for (int i = 0; lfirst(cell) != NULL && i < index->indnkeyatts; i++)
		{
			if (index->indkey.values[i] == ((Column *) lfirst(cell))->number)
				return true;
		}
	}
	return false;
}

/*
 * Could no trigger, subscriber or constraint tell if rows were inserted before others are updated?
 * The new rows differ from the others in each of these columns.  The list may hold NULLs.
 */
bool
ignores_order_of_writes(const Table *table, List *distinct_columns)
{
	Relation relation = relation_open(table->relid, NoLock);
	bool ignores = relation->trigdesc == NULL && !RelationIsLogicallyLogged(relation);
	ListCell *cell;

	relation_close(relation, NoLock);
	foreach(cell, index_tuples(table->relid))
	{
		Form_pg_index index = (Form_pg_index) GETSTRUCT((HeapTuple) lfirst(cell));

		ignores &= !index->indisexclusion &&
				   (!index->indisunique || has_key_column_among(index, distinct_columns));
	}
	return ignores;
}

/* Call this after a write that should have left none of these rows: "table WHERE condition". */
void
require_no_rows_skipped(const Table *table, const char *rows, QueryEnvironment *stages)
{
	if (may_skip_writes(table) &&
		query_number(sql_format("SELECT pg_catalog.count(*) FROM {rows}", SLOT(rows, rows)),
					 stages) > 0)
		ereport(ERROR, (errcode(ERRCODE_TRIGGERED_ACTION_EXCEPTION),
						errmsg("a write to \"%s\" left some of its rows as they were", table->name),
						errhint("Look for a trigger or rule on it that skips or diverts rows.")));
}
