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
is_plain_table(Relation table, CmdType command)
{
	const FormData_pg_class *form = table->rd_rel;

	return form->relkind == RELKIND_RELATION && form->relam == HEAP_TABLE_AM_OID &&
		   !form->relispartition && !form->relhassubclass && table->rd_rules == NULL &&
		   !has_triggers_for(table->trigdesc, command) &&
		   !has_generated_columns(RelationGetDescr(table)) &&
		   !has_mutable_checks(RelationGetDescr(table)->constr);
}

/* Analysis has already locked the table. */
bool
writes_plain_table(const Query *query)
{
	Relation table;
	bool is_plain;

	if (ON_GREENPLUM || query->returningList != NIL || query->hasModifyingCTE ||
		query->onConflict != NULL)
		return false;
	table = table_open(rt_fetch(query->resultRelation, query->rtable)->relid, NoLock);
	is_plain = is_plain_table(table, query->commandType);
	table_close(table, NoLock);
	return is_plain;
}

PlannedStmt *
plan_of_plain_write(const Query *query, const char *sql)
{
	PlannedStmt *plan;

	if (!writes_plain_table(query))
		return NULL;
	/* Planning scribbles on its input. */
	plan =
		linitial_node(PlannedStmt, query_plans((Query *) copyObjectImpl(query), sql, PLAN_FREELY));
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
