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

#include "db/compat.h"
#include "db/query.h"
#include "db/target.h"

/* Planning has already locked it. */
Relation
open_written_table(const PlannedStmt *plan)
{
	return table_open(rt_fetch(linitial_int(plan->resultRelations), plan->rtable)->relid, NoLock);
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

bool
writes_plain_table(const PlannedStmt *plan)
{
	ModifyTable *write = (ModifyTable *) plan->planTree;
	Relation table;
	bool is_plain;

	if (ON_GREENPLUM || !IsA(write, ModifyTable) || list_length(plan->resultRelations) != 1 ||
		plan->hasReturning || plan->hasModifyingCTE || write->withCheckOptionLists != NIL)
		return false;
	table = open_written_table(plan);
	is_plain = table->rd_rel->relkind == RELKIND_RELATION &&
			   table->rd_rel->relam == HEAP_TABLE_AM_OID && !table->rd_rel->relispartition &&
			   !has_triggers_for(table->trigdesc, plan->commandType) &&
			   !has_generated_columns(RelationGetDescr(table));
	table_close(table, NoLock);
	return is_plain;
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

PlannedStmt *
plan_of_plain_write(const char *sql, QueryEnvironment *stages)
{
	List *plans = query_plans(sql, stages, PLAN_FREELY);
	PlannedStmt *plan = list_length(plans) == 1 ? linitial(plans) : NULL;
	Relation table;
	bool stands_alone;

	if (plan == NULL || !writes_plain_table(plan))
		return NULL;
	table = open_written_table(plan);
	stands_alone = table->rd_rules == NULL && !table->rd_rel->relhassubclass &&
				   !has_mutable_checks(RelationGetDescr(table)->constr);
	table_close(table, NoLock);
	if (!stands_alone)
		return NULL;
	check_plan_permissions(plan);
	return plan;
}

Target
target_open(const PlannedStmt *plan)
{
	Target target = {open_written_table(plan), makeNode(ResultRelInfo), CreateExecutorState()};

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
