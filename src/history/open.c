/*
 * open.c
 *		The first steps of every command: check rights, lock, take a snapshot, read the log.
 *
 * The order matters.  A lock taken before the rights are checked would let anyone stall a table,
 * and a snapshot taken before the lock would miss the merge that this one waited for.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/catalog.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "db/rights.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/open.h"

static void
require_kind(Oid relid, const char *kinds, const char *role, const char *hint)
{
	char *name = sql_relation(relid);

	if (strchr(kinds, get_rel_relkind(relid)) == NULL)
		ereport(ERROR, (errcode(ERRCODE_WRONG_OBJECT_TYPE), errmsg("%s cannot be a %s", name, role),
						errhint("%s", hint)));
}

Table *
open_history_table(Oid relid, HistoryUse use)
{
	static const char kinds[] = {RELKIND_RELATION, RELKIND_PARTITIONED_TABLE, '\0'};

	require_kind(relid, IsCatalogRelationOid(relid) ? "" : kinds, "history",
				 "A history is a user's table, plain or partitioned.");
	if (use == USE_TO_ADMINISTER)
		require_ownership(relid);
	else if (use == USE_TO_LOAD)
		require_privileges(relid, ACL_SELECT | ACL_INSERT | ACL_UPDATE | ACL_DELETE);
	else
		require_privileges(relid, ACL_SELECT);

	if (use != USE_TO_READ)
	{
		PreventCommandIfReadOnly("a change to a history");
		lock_out_writers(relid);
	}
	return describe_table(relid);
}

/* Is the one the other, or a partition or heir of it? */
static bool
is_part_of(Oid part, Oid whole)
{
	return list_member_oid(find_all_inheritors(whole, NoLock, NULL), part);
}

Table *
open_source_table(Oid relid, Oid history)
{
	static const char kinds[] = {RELKIND_RELATION, RELKIND_PARTITIONED_TABLE, RELKIND_VIEW,
								 RELKIND_MATVIEW,  RELKIND_FOREIGN_TABLE,	  '\0'};

	require_kind(relid, kinds, "source",
				 "A source is a table, view, materialized view or foreign table.");
	if (relid == history)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("\"%s\" cannot be its own source", get_rel_name(relid)),
				 errhint("Pass the history first, then the table that holds the day's rows.")));
	require_some_select(relid);
	if (OidIsValid(history) && (is_part_of(history, relid) || is_part_of(relid, history)))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("source \"%s\" shares rows with history \"%s\"", get_rel_name(relid),
						get_rel_name(history)),
				 errdetail("One of them inherits from the other, or is a partition of it."),
				 errhint("Part them with ALTER TABLE ... NO INHERIT, or use another source.")));
	return describe_table(relid);
}

/* All queries until end_reading share one snapshot. */
Log *
begin_reading(const Table *table, HistoryUse use)
{
	Log *log;

	PushActiveSnapshot(GetTransactionSnapshot());
	if (IsolationUsesXactSnapshot())
		require_storage_unchanged(find_all_inheritors(table->relid, NoLock, NULL));
	log = log_read(table->relid, use != USE_TO_READ);
	if (log->writable && IsolationUsesXactSnapshot())
		log_lock(log);
	return log;
}

/* Only while the history is locked, so that what was read of it still holds. */
void
renew_snapshot(void)
{
	PopActiveSnapshot();
	PushActiveSnapshot(GetTransactionSnapshot());
}

void
end_reading(void)
{
	PopActiveSnapshot();
}

void
require_registered(const Table *table, const Log *log)
{
	if (!log->registered)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("table \"%s\" is not registered as a history", table->name),
						errhint("Register it first: SELECT zipper_register(%s).",
								quote_literal_cstr(table->sql))));
}

/* The caller must call end_reading. */
History *
open_registered_history(Oid relid, HistoryUse use)
{
	Table *table = open_history_table(relid, use);
	Log *log = begin_reading(table, use);

	require_registered(table, log);
	return bind_history(table, &log->settings, log);
}
