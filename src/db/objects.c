/*
 * objects.c
 *		Names and finds the objects that go with a table, and what is granted on them.
 *
 * A dependency and a comment identify an object: both survive a rename and a dump, and a user's own
 * view of the same name has only the first.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/indexing.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_class.h"
#include "catalog/pg_depend.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_type.h"
#include "commands/comment.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/catcache.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "db/compat.h"
#include "db/objects.h"
#include "db/query.h"
#include "db/relation.h"
#include "db/sqltext.h"

/* A name that must be cut gets a hash of the whole, as another table's may begin alike. */
char *
suffixed_name(const char *name, const char *suffix)
{
	int length = (int) strlen(name);

	if (length + 1 + strlen(suffix) >= NAMEDATALEN)
		suffix = psprintf("%08x_%s", DatumGetUInt32(hash_any((const unsigned char *) name, length)),
						  suffix);
	return makeObjectName(name, NULL, suffix);
}

static List *
dependents_in(Oid dependent_catalog, Oid catalog, Oid object)
{
	Relation depend = table_open(DependRelationId, AccessShareLock);
	List *dependents = NIL;
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple tuple;

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(catalog));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(object));
	scan = systable_beginscan(depend, DependReferenceIndexId, true, NULL, lengthof(keys), keys);
	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		Form_pg_depend dependency = (Form_pg_depend) GETSTRUCT(tuple);

		if (dependency->classid == dependent_catalog)
			dependents = list_append_unique_oid(dependents, dependency->objid);
	}
	systable_endscan(scan);
	table_close(depend, AccessShareLock);
	return dependents;
}

/* InvalidOid if the object is gone.  This takes no lock. */
Oid
owner_of(Oid catalog, Oid object)
{
	return GetSysCacheOid1(get_object_catcache_oid(catalog), get_object_attnum_owner(catalog),
						   ObjectIdGetDatum(object));
}

/* Any role could imitate the comment, so the object must also have the expected owner. */
bool
is_marked(Oid catalog, Oid object, const char *comment, Oid owner)
{
	char *actual = GetComment(object, catalog, 0);

	return actual != NULL && strcmp(actual, comment) == 0 && owner == owner_of(catalog, object);
}

List *
functions_named(Oid schema, const char *name)
{
	CatCList *candidates = SearchSysCacheList1(PROCNAMEARGSNSP, CStringGetDatum(name));
	List *functions = NIL;

	for (int i = 0; i < candidates->n_members; i++)
	{
		Form_pg_proc function = (Form_pg_proc) GETSTRUCT(&candidates->members[i]->tuple);

		if (function->pronamespace == schema)
			functions = lappend_oid(functions, function->oid);
	}
	ReleaseSysCacheList(candidates);
	return functions;
}

Oid
find_function_returning(Oid relid, const char *comment, Oid owner)
{
	ListCell *cell;

	foreach(cell, dependents_in(ProcedureRelationId, TypeRelationId, get_rel_type_id(relid)))
	{
		if (is_marked(ProcedureRelationId, lfirst_oid(cell), comment, owner))
			return lfirst_oid(cell);
	}
	return InvalidOid;
}

static Oid
view_of_rule(Oid rule)
{
	Relation rules = table_open(RewriteRelationId, AccessShareLock);
	HeapTuple tuple = get_catalog_object_by_oid(rules, Anum_pg_rewrite_oid, rule);

	table_close(rules, AccessShareLock);
	return HeapTupleIsValid(tuple) ? ((Form_pg_rewrite) GETSTRUCT(tuple))->ev_class : InvalidOid;
}

Oid
find_view_over(Oid catalog, Oid object, const char *comment, Oid owner)
{
	ListCell *cell;

	foreach(cell, dependents_in(RewriteRelationId, catalog, object))
	{
		Oid view = view_of_rule(lfirst_oid(cell));

		if (is_marked(RelationRelationId, view, comment, owner))
			return view;
	}
	return InvalidOid;
}

/* Whoever owns it */
Oid
find_view_commented(Oid catalog, Oid object, const char *prefix)
{
	ListCell *cell;

	foreach(cell, dependents_in(RewriteRelationId, catalog, object))
	{
		Oid view = view_of_rule(lfirst_oid(cell));
		char *comment = GetComment(view, RelationRelationId, 0);

		if (comment != NULL && strncmp(comment, prefix, strlen(prefix)) == 0)
			return view;
	}
	return InvalidOid;
}

/* Also those on a function that returns its rows, as the readers are before PostgreSQL 15 */
List *
owners_views_on(Oid relid)
{
	Relation table = table_open(relid, NoLock);
	List *views = NIL;
	ListCell *cell;

	foreach(
		cell,
		query_integers(sql_format(
			"SELECT DISTINCT r.ev_class"
			" FROM pg_catalog.pg_depend d, pg_catalog.pg_rewrite r, pg_catalog.pg_class c"
			" WHERE (d.refclassid = 'pg_catalog.pg_class'::pg_catalog.regclass"
			" AND d.refobjid = {table}::pg_catalog.oid"
			" OR d.refclassid = 'pg_catalog.pg_proc'::pg_catalog.regclass AND d.refobjid = ANY (ARRAY("
			"SELECT objid FROM pg_catalog.pg_depend"
			" WHERE refclassid = 'pg_catalog.pg_type'::pg_catalog.regclass"
			" AND refobjid = {row_type}::pg_catalog.oid)))"
			" AND d.classid = 'pg_catalog.pg_rewrite'::pg_catalog.regclass AND r.oid = d.objid"
			" AND c.oid = r.ev_class AND c.relkind = 'v' AND c.relowner = {owner}::pg_catalog.oid",
			SLOT(table, sql_integer(relid)), SLOT(row_type, sql_integer(table->rd_rel->reltype)),
			SLOT(owner, sql_integer(table->rd_rel->relowner)))))
		views = lappend_oid(views, (Oid) lfirst_int(cell));
	table_close(table, NoLock);
	return views;
}

static List *
grants_in_acl(const Acl *acl, Oid view, const char *column)
{
	static const struct
	{
		AclMode bit;
		const char *name;
	} privileges[] = {{ACL_SELECT, "SELECT"},
					  {ACL_INSERT, "INSERT"},
					  {ACL_UPDATE, "UPDATE"},
					  {ACL_DELETE, "DELETE"}};
	List *grants = NIL;

	for (int i = 0; i < ACL_NUM(acl); i++)
	{
		AclItem item = ACL_DAT(acl)[i];
		const char *grantee = item.ai_grantee == ACL_ID_PUBLIC
								  ? "PUBLIC"
								  : quote_identifier(GetUserNameFromId(item.ai_grantee, false));

		for (size_t p = 0; p < lengthof(privileges); p++)
		{
			if (ACLITEM_GET_PRIVS(item) & privileges[p].bit)
				grants = lappend(
					grants, sql_format("GRANT {privilege}{column} ON {view} TO {grantee}{option}",
									   SLOT(privilege, privileges[p].name), SLOT(column, column),
									   SLOT(view, sql_relation(view)), SLOT(grantee, grantee),
									   SLOT(option, ACLITEM_GET_GOPTIONS(item) & privileges[p].bit
														? " WITH GRANT OPTION"
														: "")));
		}
	}
	return grants;
}

static List *
grants_in_row(int cache, HeapTuple tuple, AttrNumber acl_number, Oid view, const char *column)
{
	bool is_null;
	Datum acl = SysCacheGetAttr(cache, tuple, acl_number, &is_null);

	return is_null ? NIL : grants_in_acl(DatumGetAclP(acl), view, column);
}

/* The GRANT statements that give a new view of this name the old one's privileges. */
List *
grants_to_repeat(Oid view, List *remaining_columns)
{
	List *grants = grants_in_row(RELOID, SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(view)),
								 Anum_pg_class_relacl, view, "");
	ListCell *cell;

	foreach(cell, remaining_columns)
	{
		const char *name = ((Column *) lfirst(cell))->name;
		HeapTuple tuple = SearchSysCacheCopyAttName(view, name);

		if (HeapTupleIsValid(tuple))
			grants =
				list_concat(grants, grants_in_row(ATTNAME, tuple, Anum_pg_attribute_attacl, view,
												  psprintf(" (%s)", quote_identifier(name))));
	}
	return grants;
}

/* Default privileges may have granted a new table to others. */
void
revoke_grants(Oid relid, Oid owner)
{
	bool is_null;
	Datum acl = SysCacheGetAttr(RELOID, SearchSysCacheCopy1(RELOID, ObjectIdGetDatum(relid)),
								Anum_pg_class_relacl, &is_null);
	List *grantees = list_make1("PUBLIC");
	Oid *roles;

	if (is_null)
		return;
	for (int i = aclmembers(DatumGetAclP(acl), &roles) - 1; i >= 0; i--)
	{
		if (roles[i] != owner)
			grantees = lappend(grantees, sql_column(NULL, GetUserNameFromId(roles[i], false)));
	}
	query_utility(sql_format("REVOKE ALL ON {table} FROM {grantees}",
							 SLOT(table, sql_relation(relid)), SLOT(grantees, sql_list(grantees))));
}
