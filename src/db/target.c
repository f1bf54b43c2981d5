/*
 * target.c
 *		The table that a statement writes, opened as the executor would.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_am.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "partitioning/partdesc.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"

#include "db/compat.h"
#include "db/query.h"
#include "db/target.h"

/* Each partition that is written in bulk holds a batch, and a row may be tried against them all. */
#define MOST_PARTITIONS 64

Oid
written_table(const PlannedStmt *plan)
{
	return rt_fetch(linitial_int(plan->resultRelations), plan->rtable)->relid;
}

/* Foreign keys and deferred unique indexes are triggers too. */
static bool
has_triggers_for(const TriggerDesc *triggers, CmdType command)
{
	if (triggers == NULL)
		return false;
	if (command == CMD_INSERT)
		return triggers->trig_insert_before_row || triggers->trig_insert_after_row ||
			   triggers->trig_insert_before_statement || triggers->trig_insert_after_statement;
	return triggers->trig_update_before_row || triggers->trig_update_after_row ||
		   triggers->trig_update_before_statement || triggers->trig_update_after_statement;
}

static bool
has_generated_columns(TupleDesc columns)
{
	for (int i = 0; i < columns->natts; i++)
	{
		if (TupleDescAttr(columns, i)->attgenerated != '\0')
			return true;
	}
	return false;
}

/* Such a check may read the table, and so see in what order and batches its rows are written. */
static bool
has_mutable_checks(const TupleConstr *constraints)
{
	for (int i = 0; constraints != NULL && i < constraints->num_check; i++)
	{
		if (contain_mutable_functions(stringToNode(constraints->check[i].ccbin)))
			return true;
	}
	return false;
}

static bool
could_watch_writes(Relation table, CmdType command)
{
	return table->rd_rules != NULL || has_triggers_for(table->trigdesc, command) ||
		   has_generated_columns(RelationGetDescr(table)) ||
		   has_mutable_checks(RelationGetDescr(table)->constr);
}

static bool
is_plain_heap(Relation table, CmdType command)
{
	return table->rd_rel->relkind == RELKIND_RELATION &&
		   table->rd_rel->relam == HEAP_TABLE_AM_OID && !table->rd_rel->relhassubclass &&
		   !could_watch_writes(table, command);
}

/* A dropped column has a name too, which tells its position. */
static bool
have_same_layout(TupleDesc left, TupleDesc right)
{
	bool are_same = left->natts == right->natts;

	for (int i = 0; are_same && i < left->natts; i++)
		are_same = namestrcmp(&TupleDescAttr(left, i)->attname,
							  NameStr(TupleDescAttr(right, i)->attname)) == 0;
	return are_same;
}

static bool
is_empty_plain_partition(Oid relid, Relation parent)
{
	Relation partition = table_open(relid, RowExclusiveLock);
	bool is_so = is_plain_heap(partition, CMD_INSERT) &&
				 RelationGetNumberOfBlocks(partition) == 0 &&
				 have_same_layout(RelationGetDescr(partition), RelationGetDescr(parent));

	table_close(partition, NoLock);
	return is_so;
}

/* Only the first rows of a partitioned table gain enough to be worth opening all its partitions. */
static List *
empty_plain_partitions(Relation table)
{
	PartitionDesc partitions = RelationGetPartitionDesc(table, true);
	List *relids = NIL;
	ListCell *cell;

	if (partitions->nparts > MOST_PARTITIONS || could_watch_writes(table, CMD_INSERT))
		return NIL;
	/* The last comes first, as a history's open versions are there. */
	for (int i = 0; i < partitions->nparts; i++)
		relids = lcons_oid(partitions->oids[i], relids);
	foreach(cell, relids)
	{
		if (!is_empty_plain_partition(lfirst_oid(cell), table))
			return NIL;
	}
	return relids;
}

/* Analysis has already locked the table. */
List *
plain_heaps_written(const Query *query)
{
	Relation table;
	List *heaps = NIL;

	if (ON_GREENPLUM || query->returningList != NIL || query->hasModifyingCTE ||
		query->onConflict != NULL)
		return NIL;
	table = table_open(rt_fetch(query->resultRelation, query->rtable)->relid, NoLock);
	if (table->rd_rel->relispartition)
		heaps = NIL;
	else if (is_plain_heap(table, query->commandType))
		heaps = list_make1_oid(RelationGetRelid(table));
	else if (table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE &&
			 query->commandType == CMD_INSERT)
		heaps = empty_plain_partitions(table);
	table_close(table, NoLock);
	return heaps;
}

PlannedStmt *
plan_of_plain_write(const Query *query, const char *sql)
{
	PlannedStmt *plan;

	if (!list_member_oid(plain_heaps_written(query),
						 rt_fetch(query->resultRelation, query->rtable)->relid))
		return NULL;
	/* Planning scribbles on its input. */
	plan =
		linitial_node(PlannedStmt, query_plans((Query *) copyObjectImpl(query), sql, PLAN_FREELY));
	check_plan_permissions(plan);
	return plan;
}

Target
target_open(const PlannedStmt *plan, Oid heap)
{
	Target target = {table_open(heap, NoLock), makeNode(ResultRelInfo), CreateExecutorState()};

	CheckCmdReplicaIdentity(target.table, plan->commandType);
	init_range_table(target.estate, plan);
	target.estate->es_output_cid = GetCurrentCommandId(true);
	InitResultRelInfo(target.info, target.table, linitial_int(plan->resultRelations), NULL, 0);
	ExecOpenIndices(target.info, false);
	return target;
}

void
target_check_row(const Target *target, TupleTableSlot *row)
{
	row->tts_tableOid = RelationGetRelid(target->table);
	ResetPerTupleExprContext(target->estate);
	if (RelationGetDescr(target->table)->constr != NULL)
		ExecConstraints(target->info, row, target->estate);
}

/* Later statements see what was written. */
void
target_close(const Target *target)
{
	ExecCloseIndices(target->info);
	ExecResetTupleTable(target->estate->es_tupleTable, false);
	FreeExecutorState(target->estate);
	table_close(target->table, NoLock);
	CommandCounterIncrement();
}
