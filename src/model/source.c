/*
 * source.c
 *		The source that a history stores for zipper_load_all.
 *
 * A source is a name, since staging tables are often swapped or made anew.  The relation that first
 * had the name counts only while no other has it.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "db/relation.h"
#include "model/source.h"

PG_FUNCTION_INFO_V1(zipper_find_source);

void
describe_source(StoredSource *source, Oid relid)
{
	Table *table = describe_table(relid);

	source->relid = relid;
	namestrcpy(&source->schema, get_namespace_name(table->schema));
	namestrcpy(&source->name, table->name);
	namestrcpy(&source->owner, GetUserNameFromId(table->owner, false));
}

static Oid
find_source(const NameData *schema, const NameData *name, Oid original)
{
	Oid named = get_relname_relid(NameStr(*name), get_namespace_oid(NameStr(*schema), true));

	if (OidIsValid(named))
		return named;
	return get_rel_name(original) != NULL ? original : InvalidOid;
}

/* The stored source may be NULL. */
bool
is_stored_source(const StoredSource *source, Oid relid)
{
	return source != NULL && find_source(&source->schema, &source->name, source->relid) == relid;
}

/* Looks again once it has the lock, since it may have waited for a swap. */
Oid
lock_stored_source(const StoredSource *source)
{
	Oid locked = InvalidOid;

	for (;;)
	{
		Oid relid = find_source(&source->schema, &source->name, source->relid);

		if (relid == locked || !OidIsValid(relid))
			return relid;
		LockRelationOid(relid, AccessShareLock);
		locked = relid;
	}
}

/* Unlike to_regclass, it never fails, so one history cannot break zipper_tables for all. */
Datum
zipper_find_source(PG_FUNCTION_ARGS)
{
	Oid relid = find_source(PG_GETARG_NAME(0), PG_GETARG_NAME(1), PG_GETARG_OID(2));

	if (!OidIsValid(relid))
		PG_RETURN_NULL();
	PG_RETURN_OID(relid);
}
