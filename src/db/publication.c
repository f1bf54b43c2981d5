/*
 * publication.c
 *		Keeps a load from making what a subscriber of logical replication would lack.
 *
 * DDL is not replicated.  A row for a table or column that the subscriber lacks stops its whole
 * subscription, and with it tables that have nothing to do with zipper.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "replication/slot.h"
#include "utils/builtins.h"

#include "db/publication.h"
#include "db/query.h"
#include "db/sqltext.h"

/* The slot of a standby holds back the catalogs only if that standby has a logical slot. */
static bool
may_serve_subscriber(const ReplicationSlot *slot)
{
	if (SlotIsPhysical(slot))
		return TransactionIdIsValid(slot->data.catalog_xmin);
	return slot->data.database == MyDatabaseId &&
		   strcmp(NameStr(slot->data.plugin), "pgoutput") == 0;
}

/* A slot that is made later waits for this transaction, so its subscriber sees the new table. */
static bool
has_subscribers(void)
{
	bool found = false;

	LWLockAcquire(ReplicationSlotControlLock, LW_SHARED);
	for (int i = 0; i < max_replication_slots && !found; i++)
	{
		const ReplicationSlot *slot = &ReplicationSlotCtl->replication_slots[i];

		found = slot->in_use && may_serve_subscriber(slot);
	}
	LWLockRelease(ReplicationSlotControlLock);
	return found;
}

/*
 * NULL if there is none.  A partition that is published by its root is not listed, and needs no
 * twin.  But a subscriber to all tables is likely a copy, and so partitioned alike.
 */
static char *
find_publication(Oid relid)
{
	TupleTableSlot *row = query_first_row(
		sql_format(
			"SELECT p.pubname::pg_catalog.text"
			" FROM pg_catalog.pg_publication p, pg_catalog.pg_class c"
			" WHERE c.oid = {table} AND c.relpersistence = 'p' AND (p.puballtables OR EXISTS ("
			"  SELECT FROM pg_catalog.pg_get_publication_tables(p.pubname::pg_catalog.text) t"
			"  WHERE t.relid = c.oid OR t.relid = ANY (ARRAY("
			"   SELECT relid::pg_catalog.oid FROM pg_catalog.pg_partition_tree(c.oid)))))"
			" ORDER BY 1 LIMIT 1",
			SLOT(table, sql_constant(sql_integer(relid), OIDOID))),
		NULL);

	return row ? TextDatumGetCString(row->tts_values[0]) : NULL;
}

bool
is_replicated(Oid relid)
{
	return has_subscribers() && find_publication(relid) != NULL;
}

void
refuse_if_replicated(Oid relid, const char *what, const char *statement)
{
	if (is_replicated(relid))
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("cannot add %s to publication \"%s\"", what, find_publication(relid)),
			 errdetail("Subscribers would lack it, and stop applying changes to all tables."),
			 errhint("Run this on each subscriber and then here, and refresh the subscriptions: %s",
					 statement)));
}
