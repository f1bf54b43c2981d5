/*
 * rights.c
 *		Privilege checks, the lock that they guard, and acting as another role.
 *
 * The executor checks each query again.  These checks come first, so that a role cannot lock, or
 * learn the columns of, a table that it has no business with.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/query.h"
#include "db/rights.h"
#include "db/sqltext.h"

#define SAFE_SEARCH_PATH "pg_catalog, pg_temp"

bool
owns_table(Oid relid)
{
	return object_ownercheck(RelationRelationId, relid, GetUserId());
}

void
require_ownership(Oid relid)
{
	if (!owns_table(relid))
		ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
						errmsg("must be owner of table %s", get_rel_name(relid)),
						errhint("Only its owner can change a history's settings and views.")));
}

static void
report_missing_privileges(Oid relid, const char *needed)
{
	ereport(ERROR, (errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
					errmsg("permission denied for table %s", get_rel_name(relid)),
					errhint("This call needs %s on it.", needed)));
}

void
require_privileges(Oid relid, AclMode privileges)
{
	if (pg_class_aclmask(relid, GetUserId(), privileges, ACLMASK_ALL) != privileges)
		report_missing_privileges(
			relid, privileges == ACL_SELECT ? "SELECT" : "SELECT, INSERT, UPDATE and DELETE");
}

/* A grant on some columns will do, if the queries read no others. */
void
require_some_select(Oid relid)
{
	if (pg_class_aclcheck(relid, GetUserId(), ACL_SELECT) != ACLCHECK_OK &&
		pg_attribute_aclcheck_all(relid, GetUserId(), ACL_SELECT, ACLMASK_ANY) != ACLCHECK_OK)
		report_missing_privileges(relid, "SELECT");
}

/*
 * Readers are not blocked.  On Greenplum only a LOCK statement reaches the segments, and it takes
 * the stronger lock that an UPDATE there would take anyway.
 */
void
lock_out_writers(Oid relid)
{
	LockRelationOid(relid, ON_GREENPLUM ? ExclusiveLock : ShareRowExclusiveLock);
	if (!SearchSysCacheExists1(RELOID, ObjectIdGetDatum(relid)))
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_TABLE),
						errmsg("the history was dropped while this call waited for it")));
	if (ON_GREENPLUM)
		query_utility(
			sql_format("LOCK TABLE {table} IN EXCLUSIVE MODE", SLOT(table, sql_relation(relid))));
}

/* Until resume_role, or an error, nothing that the caller controls may run. */
FormerRole
become_role(Oid role)
{
	FormerRole former = {0};

	GetUserIdAndSecContext(&former.role, &former.security_context);
	former.settings_level = NewGUCNestLevel();
	if (role != former.role)
	{
		SetUserIdAndSecContext(role, former.security_context | SECURITY_LOCAL_USERID_CHANGE |
										 SECURITY_RESTRICTED_OPERATION);
		set_nested_option("search_path", SAFE_SEARCH_PATH);
	}
	return former;
}

/* For upkeep that the owner asked for in the settings.  Not needed if the caller owns it. */
FormerRole
become_table_owner(const Table *table)
{
	FormerRole former = become_role(owns_table(table->relid) ? GetUserId() : table->owner);

	/* Greenplum's CREATE INDEX sends the segments a query with an unqualified operator. */
	greenplum_send_search_path(SAFE_SEARCH_PATH);
	former.sent_search_path = true;
	return former;
}

/* The object is as in ALTER: "VIEW v". */
void
hand_to_role(const char *object, Oid role)
{
	query_utility(sql_format("ALTER {object} OWNER TO {role}", SLOT(object, object),
							 SLOT(role, quote_identifier(GetUserNameFromId(role, false)))));
}

/* What zipper has just made for a table belongs with it. */
void
hand_to_table_owner(const Table *table, const char *object)
{
	if (table->owner != GetUserId())
		hand_to_role(object, table->owner);
}

void
resume_role(FormerRole former)
{
	/* A worker started meanwhile would keep the restricted search_path for the caller's code. */
	if (GetUserId() != former.role)
		greenplum_dismiss_idle_workers();
	AtEOXact_GUC(true, former.settings_level);
	SetUserIdAndSecContext(former.role, former.security_context);
	if (former.sent_search_path)
		greenplum_send_search_path(namespace_search_path);
}
