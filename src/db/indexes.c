/*
 * indexes.c
 *		Builds a table's indexes after its first rows are in, which is quicker than row by row.
 *
 * Rebuilding shuts out readers until the transaction ends.  No lock for it is ever waited for, so
 * it is done only if nobody else is using the table.  It changes no definition and runs index
 * expressions as the table's owner, so whoever may fill the table may do it.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "catalog/partition.h"
#include "miscadmin.h"
#include "storage/lmgr.h"

#include "db/compat.h"
#include "db/indexes.h"
#include "db/objects.h"
#include "db/query.h"

#define LEAST_BUILD_MEMORY_KB 1024

/* Takes all the locks or none. */
static bool
try_to_lock(List *relations)
{
	int locked = 0;

	while (locked < list_length(relations) &&
		   ConditionalLockRelationOid(list_nth_oid(relations, locked), AccessExclusiveLock))
		locked++;
	if (locked == list_length(relations))
		return true;
	while (locked > 0)
		UnlockRelationOid(list_nth_oid(relations, --locked), AccessExclusiveLock);
	return false;
}

/*
 * The caller has each of the table's indexes open.  After true it may leave rows out of them, and
 * must then close them and call rebuild_indexes().
 *
 * The owner's views are locked too, and so is a partition's parent.  Otherwise a reader could hold
 * one while it waits for the table, and deadlock with a later load in this transaction that adds a
 * column to both.
 */
bool
try_to_postpone_indexes(Relation table, const Relation *indexes, int count)
{
	Oid relid = RelationGetRelid(table);
	Oid whole = table->rd_rel->relispartition ? get_partition_parent(relid, false) : relid;
	List *relations = list_make2_oid(whole, relid);

	/* Conflicts with serializable readers are detected only as index entries are inserted. */
	if (count == 0 || IsolationIsSerializable())
		return false;
	for (int i = 0; i < count; i++)
	{
		/* A rebuild would make an invalid index valid, and refuses one that a query has open. */
		if (!indexes[i]->rd_index->indisvalid || indexes[i]->rd_refcnt > 1)
			return false;
		relations = lappend_oid(relations, RelationGetRelid(indexes[i]));
	}
	return try_to_lock(list_concat(relations, owners_views_on(whole)));
}

/* Takes a quarter of the memory, since the caller's stages still hold theirs. */
void
rebuild_indexes(Oid relid)
{
	Relation table = table_open(relid, NoLock);
	int level = NewGUCNestLevel();
	ListCell *cell;

	set_nested_option("maintenance_work_mem",
					  psprintf("%d", Max(maintenance_work_mem / 4, LEAST_BUILD_MEMORY_KB)));
	foreach(cell, RelationGetIndexList(table))
	{
		CommandCounterIncrement();
		rebuild_index(lfirst_oid(cell), table->rd_rel->relpersistence);
	}
	AtEOXact_GUC(true, level);
	table_close(table, NoLock);
}
