/*
 * greenplum.c
 *		What is particular to Greenplum.  Each function also has an answer for PostgreSQL.
 */
#include "postgres.h"

#include "db/greenplum.h"
#include "db/sqltext.h"

#ifdef GP_VERSION_NUM

#include "access/htup_details.h"
#include "access/reloptions.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/gp_distribution_policy.h"
#include "catalog/pg_inherits.h"
#include "cdb/cdbdisp_query.h"
#include "cdb/cdbhash.h"
#include "cdb/cdbutil.h"
#include "cdb/cdbvars.h"
#include "cdb/memquota.h"
#include "commands/defrem.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/resource_manager.h"
#include "utils/syscache.h"
#include "utils/workfile_mgr.h"

bool
greenplum_is_segment(void)
{
	return Gp_role == GP_ROLE_EXECUTE;
}

/* An integer expression for the segment that holds a row, without which its ctid is ambiguous */
char *
greenplum_segment_of(const char *alias)
{
	return sql_column(alias, "gp_segment_id");
}

/* A catalog as the segments hold it, for a FROM clause */
char *
greenplum_catalog_of_segments(const char *catalog)
{
	return psprintf("gp_dist_random(%s)", quote_literal_cstr(catalog));
}

/* Without a budget, sorts and joins that spill would fail. */
void
greenplum_budget_query(QueryDesc *query)
{
	if (Gp_role == GP_ROLE_DISPATCH)
		query->plannedstmt->query_mem = ResourceManagerGetQueryMemoryLimit(query->plannedstmt);
}

/*
 * A segment worker keeps the settings that were in force when it started.  Greenplum tells it that
 * they were undone only between statements, and only outside a transaction block.
 */
void
greenplum_dismiss_idle_workers(void)
{
	if (Gp_role == GP_ROLE_DISPATCH)
		cdbcomponent_cleanupIdleQEs(false);
}

/* Sets it for the rest of the transaction, and only in the workers that run DDL. */
void
greenplum_send_search_path(const char *path)
{
	if (Gp_role == GP_ROLE_DISPATCH)
		CdbDispatchCommand(sql_format("SELECT pg_catalog.set_config('search_path', {path}, true)",
									  SLOT(path, quote_literal_cstr(path))),
						   DF_CANCEL_ON_ERROR | DF_NEED_TWO_PHASE | DF_WITH_SNAPSHOT, NULL);
}

/* The segments' counts arrive only as the executor ends. */
uint64
greenplum_rows_processed(QueryDesc *query, uint64 local_rows)
{
	return query->operation == CMD_SELECT ? local_rows : query->es_processed;
}

static List *
own_distribution_key(Oid relid)
{
	GpPolicy *policy = GpPolicyFetch(relid);
	List *names = NIL;

	if (!GpPolicyIsHashPartitioned(policy) || policy->numsegments != getgpsegmentCount() ||
		gp_use_legacy_hashops)
		return NIL;
	for (int i = 0; i < policy->nattrs; i++)
	{
		Oid type = get_atttype(relid, policy->attrs[i]);

		if (policy->opclasses[i] != cdb_default_distribution_opclass_for_type(type))
			return NIL;
		names = lappend(names, get_attname(relid, policy->attrs[i], false));
	}
	return names;
}

/*
 * The names of the columns by whose hash a table is spread, if a new table DISTRIBUTED BY the same
 * values would put each row on the same segment.  Otherwise NIL.  A child can be spread unlike its
 * parent: an external partition is, and so is any while the cluster expands.
 */
List *
greenplum_distribution_key(Oid relid)
{
	List *names = own_distribution_key(relid);
	char *wanted = sql_identifiers(names);
	ListCell *cell;

	foreach(cell, find_all_inheritors(relid, AccessShareLock, NULL))
	{
		if (strcmp(sql_identifiers(own_distribution_key(lfirst_oid(cell))), wanted) != 0)
			return NIL;
	}
	return names;
}

/* From now on the planner takes a table of this backend's own for randomly distributed. */
Node *
greenplum_hide_distribution(Oid relid)
{
	GpPolicy *policy = GpPolicyFetch(relid);

	GpPolicyReplace(relid, createRandomPartitionedPolicy(policy->numsegments));
	CommandCounterIncrement();
	return (Node *) policy;
}

void
greenplum_restore_distribution(Oid relid, Node *hidden)
{
	GpPolicyReplace(relid, (GpPolicy *) hidden);
	CommandCounterIncrement();
}

bool
greenplum_moves_rows(const PlannedStmt *plan)
{
	return plan->numSlices > 1;
}

bool
greenplum_is_replicated(Oid relid)
{
	return GpPolicyIsReplicated(GpPolicyFetch(relid));
}

/*
 * A randomly distributed table cannot have a unique index.  An append-optimized one can, but
 * Greenplum 7.0 then fails to update rows that it updated before.
 */
bool
greenplum_allows_unique_index(Oid relid)
{
	HeapTuple class = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(relid));
	Oid method = ((Form_pg_class) GETSTRUCT(class))->relam;
	const char *name = OidIsValid(method) ? get_am_name(method) : default_table_access_method;

	return GpPolicyIsHashPartitioned(GpPolicyFetch(relid)) && strncmp(name, "ao_", 3) != 0;
}

bool
greenplum_can_distribute_by(Oid type)
{
	return !type_is_enum(type) && OidIsValid(cdb_default_distribution_opclass_for_type(type));
}

static char *
storage_clauses(Oid relid)
{
	HeapTuple class = SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(relid));
	Oid method = ((Form_pg_class) GETSTRUCT(class))->relam;
	bool is_null;
	Datum stored = SysCacheGetAttr(RELOID, class, Anum_pg_class_reloptions, &is_null);
	char *clauses =
		OidIsValid(method) ? psprintf("USING %s", quote_identifier(get_am_name(method))) : "";
	List *options = NIL;
	ListCell *cell;

	if (is_null)
		return clauses;
	foreach(cell, untransformRelOptions(stored))
	{
		DefElem *option = lfirst(cell);

		options = lappend(options, psprintf("%s = %s", quote_identifier(option->defname),
											quote_literal_cstr(defGetString(option))));
	}
	return psprintf("%s WITH (%s)", clauses, sql_list(options));
}

/* The clauses that give a new table this one's storage and distribution, which LIKE does not. */
char *
greenplum_laid_out_like(Oid relid)
{
	Datum distribution = DirectFunctionCall1(pg_get_table_distributedby, ObjectIdGetDatum(relid));

	return psprintf("%s %s", storage_clauses(relid), TextDatumGetCString(distribution));
}

char *
greenplum_distributed_by(List *column_names)
{
	if (column_names == NIL)
		return "DISTRIBUTED RANDOMLY";
	return psprintf("DISTRIBUTED BY (%s)", sql_identifiers(column_names));
}

/* As a work file, it counts against the gp_workfile limits. */
File
greenplum_open_temporary_file(void)
{
	workfile_set *set = workfile_mgr_create_set("zipper", NULL, false);
	File file = OpenTemporaryFile(false, "zipper");

	FileSetIsWorkfile(file);
	RegisterFileWithSet(file, set);
	return file;
}

#else

bool
greenplum_is_segment(void)
{
	return false;
}

char *
greenplum_segment_of(const char *alias)
{
	return "0";
}

char *
greenplum_catalog_of_segments(const char *catalog)
{
	return pstrdup(catalog);
}

void
greenplum_budget_query(QueryDesc *query)
{
}

uint64
greenplum_rows_processed(QueryDesc *query, uint64 local_rows)
{
	return local_rows;
}

List *
greenplum_distribution_key(Oid relid)
{
	return NIL;
}

Node *
greenplum_hide_distribution(Oid relid)
{
	return NULL;
}

void
greenplum_restore_distribution(Oid relid, Node *hidden)
{
}

bool
greenplum_moves_rows(const PlannedStmt *plan)
{
	return false;
}

bool
greenplum_is_replicated(Oid relid)
{
	return false;
}

bool
greenplum_allows_unique_index(Oid relid)
{
	return true;
}

bool
greenplum_can_distribute_by(Oid type)
{
	return false;
}

char *
greenplum_laid_out_like(Oid relid)
{
	return "";
}

char *
greenplum_distributed_by(List *column_names)
{
	return "";
}

void
greenplum_dismiss_idle_workers(void)
{
}

void
greenplum_send_search_path(const char *path)
{
}

File
greenplum_open_temporary_file(void)
{
	return OpenTemporaryFile(false);
}

#endif
