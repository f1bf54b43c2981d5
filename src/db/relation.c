/*
 * relation.c
 *		What the catalogs say about a user's table.
 */
#include "postgres.h"

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/pg_am.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_inherits.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "utils/formatting.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "db/compat.h"
#include "db/query.h"
#include "db/relation.h"
#include "db/sqltext.h"

static Column *
describe_column(Relation relation, Form_pg_attribute attribute)
{
	Column *column = palloc0(sizeof(Column));

	column->name = pstrdup(NameStr(attribute->attname));
	column->number = attribute->attnum;
	column->declared_type = attribute->atttypid;
	column->declared_typmod = column->typmod = attribute->atttypmod;
	column->type = getBaseTypeAndTypmod(attribute->atttypid, &column->typmod);
	column->collation = attribute->attcollation;
	column->is_generated = attribute->attgenerated != '\0';
	column->is_always_identity = attribute->attidentity == ATTRIBUTE_IDENTITY_ALWAYS;

	if (attribute->attidentity != '\0')
		column->has_default = column->default_varies = true;
	else if (attribute->atthasdef || column->type != column->declared_type)
	{
		Node *value = build_column_default(relation, attribute->attnum);

		column->has_default = value != NULL;
		column->default_varies = contain_mutable_functions(value);
	}
	return column;
}

/* The definition then holds until the transaction ends. */
Table *
describe_table(Oid relid)
{
	Relation relation = relation_open(relid, AccessShareLock);
	Table *table = palloc0(sizeof(Table));

	table->relid = relid;
	table->name = pstrdup(RelationGetRelationName(relation));
	table->sql = sql_relation(relid);
	table->kind = relation->rd_rel->relkind;
	table->is_temporary = relation->rd_rel->relpersistence == RELPERSISTENCE_TEMP;
	table->has_children = relation->rd_rel->relhassubclass;
	table->owner = relation->rd_rel->relowner;
	table->schema = RelationGetNamespace(relation);

	for (int i = 0; i < RelationGetNumberOfAttributes(relation); i++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(relation), i);

		if (!attribute->attisdropped)
			table->columns = lappend(table->columns, describe_column(relation, attribute));
	}
	relation_close(relation, NoLock);
	return table;
}

/* The column of exactly this name, or NULL. */
Column *
column_named(List *columns, const char *name)
{
	ListCell *cell;

	foreach(cell, columns)
	{
		Column *column = lfirst(cell);

		if (strcmp(column->name, name) == 0)
			return column;
	}
	return NULL;
}

static char *
fold_case(const char *name)
{
	return str_tolower(name, strlen(name), DEFAULT_COLLATION_OID);
}

/* The column of this name, else the only one so named in another letter case, else NULL. */
Column *
find_column(List *columns, const char *name)
{
	Column *found = column_named(columns, name);
	char *wanted;
	ListCell *cell;

	if (found != NULL)
		return found;

	wanted = fold_case(name);
	foreach(cell, columns)
	{
		Column *column = lfirst(cell);
		char *folded = fold_case(column->name);
		bool matches = strcmp(folded, wanted) == 0;

		pfree(folded);
		if (matches && found != NULL)
			return NULL;
		if (matches)
			found = column;
	}
	return found;
}

Column *
require_column(const Table *table, const char *name, const char *named_by)
{
	Column *column = find_column(table->columns, name);

	if (column == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN),
				 errmsg("column \"%s\" of \"%s\" does not exist", name, table->name),
				 errdetail("Its columns are %s.", sql_identifiers(column_names(table->columns))),
				 errhint("Set %s to a column that exists.", named_by)));
	return column;
}

List *
column_names(List *columns)
{
	List *names = NIL;
	ListCell *cell;

	foreach(cell, columns)
		names = lappend(names, ((Column *) lfirst(cell))->name);
	return names;
}

/* As its base type, so that a NULL can stand in for it whatever its domain demands. */
char *
column_value(const char *alias, const Column *column)
{
	char *reference = sql_column(alias, column->name);

	if (column->type == column->declared_type)
		return reference;
	return psprintf("%s::%s", reference, sql_type(column->type, -1));
}

/* For CREATE TABLE and ADD COLUMN, without constraints or default. */
char *
column_definition(const Column *column, bool keep_domain)
{
	Oid type = keep_domain ? column->declared_type : column->type;
	int32 typmod = keep_domain ? column->declared_typmod : column->typmod;

	return sql_collate(psprintf("%s %s", quote_identifier(column->name), sql_type(type, typmod)),
					   column->collation == get_typcollation(type) ? InvalidOid
																   : column->collation);
}

/* Copies of the pg_index rows of a table's valid, whole indexes. */
static List *
usable_indexes(Oid relid)
{
	Relation relation = relation_open(relid, NoLock);
	List *indexes = NIL;
	ListCell *cell;

	foreach(cell, RelationGetIndexList(relation))
	{
		HeapTuple tuple = SearchSysCacheCopy1(INDEXRELID, ObjectIdGetDatum(lfirst_oid(cell)));

		if (HeapTupleIsValid(tuple) && ((Form_pg_index) GETSTRUCT(tuple))->indisvalid &&
			heap_attisnull(tuple, Anum_pg_index_indpred, NULL))
			indexes = lappend(indexes, GETSTRUCT(tuple));
	}
	relation_close(relation, NoLock);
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
	replaced = query_integers(psprintf(
		"SELECT c.oid FROM pg_catalog.pg_class c, (VALUES %s) latest (relid, file) WHERE %s AND %s",
		sql_list(files), "c.oid" OP(=) "latest.relid::pg_catalog.oid",
		"c.relfilenode" OP(<>) "latest.file::pg_catalog.oid"));
	if (replaced != NIL)
		ereport(ERROR,
				(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
				 errmsg("table \"%s\" was truncated or rewritten after this transaction began",
						get_rel_name((Oid) linitial_int(replaced))),
				 errhint("Try again.")));
}

/* The condition calls the table "h". */
bool
has_rows(const Table *table, const char *condition)
{
	char *select = psprintf("SELECT true FROM %s h WHERE %s LIMIT 1", table->sql, condition);

	/* Greenplum 7.0 crashes as it plans to read such a table, if append-optimized and indexed. */
	if (table->kind == RELKIND_PARTITIONED_TABLE && !has_subclass(table->relid))
		return false;
	return query_first_row(select, NULL) != NULL;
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

/* Follows a write that should have left none of these rows, given as a FROM and a WHERE clause. */
void
require_no_rows_skipped(const Table *table, const char *rows, QueryEnvironment *stages)
{
	if (may_skip_writes(table) &&
		query_number(psprintf("SELECT pg_catalog.count(*) FROM %s", rows), stages) > 0)
		ereport(ERROR, (errcode(ERRCODE_TRIGGERED_ACTION_EXCEPTION),
						errmsg("a write to \"%s\" left some of its rows as they were", table->name),
						errhint("Look for a trigger or rule on it that skips or diverts rows.")));
}
