/*
 * bulk.c
 *		Runs an INSERT as COPY would, a page at a time.
 *
 * The statement is planned as usual, which supplies defaults and casts.  The part of the plan that
 * makes the rows then runs as a query, with the whole statement's privilege checks, and its rows
 * are stored from here.  That is done only where nothing could tell the difference.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_am.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteHandler.h"
#include "storage/bufmgr.h"

#include "db/bulk.h"
#include "db/compat.h"
#include "db/indexes.h"
#include "db/query.h"

#define BATCH_ROWS 256
#define BATCH_BYTES (64 * 1024)

/* With fewer rows, building the indexes anew saves too little to make readers wait. */
#define ROWS_WORTH_A_REBUILD 10000

struct Inserter
{
	Relation table;
	ResultRelInfo *target;
	EState *estate;
	uint64 stored_rows;
	bool may_postpone_indexes;
	bool indexes_postponed;

	TupleTableSlot *batch[BATCH_ROWS]; /* the slots are made as needed */
	int batch_rows;
	Size batch_bytes;

	ProjectionInfo *projection; /* of the rows given to inserter_add() */
};

static void
consider_postponing_indexes(Inserter *inserter)
{
	if (!inserter->may_postpone_indexes || inserter->stored_rows < ROWS_WORTH_A_REBUILD)
		return;
	inserter->may_postpone_indexes = false;
	inserter->indexes_postponed = try_to_postpone_indexes(
		inserter->table, inserter->target->ri_IndexRelationDescs, inserter->target->ri_NumIndices);
}

static void
store_batch(Inserter *inserter)
{
	EState *estate = inserter->estate;
	MemoryContext outer = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));

	table_multi_insert(inserter->table, inserter->batch, inserter->batch_rows,
					   estate->es_output_cid, 0, NULL);
	for (int i = 0; i < inserter->batch_rows; i++)
	{
		ResetPerTupleExprContext(estate);
		if (inserter->target->ri_NumIndices > 0 && !inserter->indexes_postponed)
			insert_index_entries(inserter->target, inserter->batch[i], estate);
		ExecClearTuple(inserter->batch[i]);
	}
	MemoryContextSwitchTo(outer);
	inserter->stored_rows += inserter->batch_rows;
	inserter->batch_rows = 0;
	inserter->batch_bytes = 0;
}

static void
add_to_batch(TupleTableSlot *row, void *state)
{
	Inserter *inserter = state;
	EState *estate = inserter->estate;
	TupleTableSlot **slot = &inserter->batch[inserter->batch_rows++];

	if (*slot == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(estate->es_query_cxt);

		*slot = table_slot_create(inserter->table, &estate->es_tupleTable);
		MemoryContextSwitchTo(outer);
	}
	ExecCopySlot(*slot, row);
	(*slot)->tts_tableOid = RelationGetRelid(inserter->table);
	ResetPerTupleExprContext(estate);
	if (RelationGetDescr(inserter->table)->constr != NULL)
		ExecConstraints(inserter->target, *slot, estate);

	inserter->batch_bytes += ExecFetchSlotHeapTuple(*slot, false, NULL)->t_len;
	if (inserter->batch_rows == BATCH_ROWS || inserter->batch_bytes >= BATCH_BYTES)
	{
		store_batch(inserter);
		consider_postponing_indexes(inserter);
	}
}

/* Planning has already locked the table. */
static Relation
open_target(const PlannedStmt *plan)
{
	return table_open(rt_fetch(linitial_int(plan->resultRelations), plan->rtable)->relid, NoLock);
}

static Inserter *
begin_inserting(const PlannedStmt *plan)
{
	Inserter *inserter = palloc0(sizeof(Inserter));
	EState *estate = CreateExecutorState();

	init_range_table(estate, plan);
	estate->es_output_cid = GetCurrentCommandId(true);
	inserter->estate = estate;
	inserter->table = open_target(plan);
	inserter->target = makeNode(ResultRelInfo);
	InitResultRelInfo(inserter->target, inserter->table, linitial_int(plan->resultRelations), NULL,
					  0);
	ExecOpenIndices(inserter->target, false);
	inserter->may_postpone_indexes = RelationGetNumberOfBlocks(inserter->table) == 0;
	return inserter;
}

uint64
inserter_end(Inserter *inserter)
{
	if (inserter->batch_rows > 0)
		store_batch(inserter);
	ExecCloseIndices(inserter->target);
	ExecResetTupleTable(inserter->estate->es_tupleTable, false);
	FreeExecutorState(inserter->estate);
	if (inserter->indexes_postponed)
		rebuild_indexes(inserter->table);
	table_close(inserter->table, NoLock);
	CommandCounterIncrement();
	return inserter->stored_rows;
}

uint64
insert_in_bulk(const PlannedStmt *plan, const char *sql, QueryEnvironment *stages)
{
	PlannedStmt rows = *plan;
	Inserter *inserter = begin_inserting(plan);

	rows.commandType = CMD_SELECT;
	rows.planTree = rows_to_insert((ModifyTable *) plan->planTree);
	rows.resultRelations = NIL;
	query_execute(&rows, sql, stages, add_to_batch, inserter);
	return inserter_end(inserter);
}

Inserter *
inserter_begin(const char *sql, QueryEnvironment *stages)
{
	List *plans = query_plans(sql, stages, PLAN_FREELY);
	PlannedStmt *plan = list_length(plans) == 1 ? linitial(plans) : NULL;
	Inserter *inserter;
	Plan *scan;

	if (plan == NULL || !plan->canSetTag || !can_insert_in_bulk(plan) || plan->subplans != NIL)
		return NULL;
	scan = rows_to_insert((ModifyTable *) plan->planTree);
	if (!IsA(scan, NamedTuplestoreScan) || scan->qual != NIL)
		return NULL;

	elog(DEBUG1, "zipper runs: %s", sql);
	check_plan_permissions(plan);
	inserter = begin_inserting(plan);
	inserter->projection = ExecBuildProjectionInfo(
		scan->targetlist, CreateExprContext(inserter->estate),
		ExecInitExtraTupleSlot(inserter->estate, ExecTypeFromTL(scan->targetlist), &TTSOpsVirtual),
		NULL, NULL);
	return inserter;
}

void
inserter_add(Inserter *inserter, TupleTableSlot *row)
{
	ExprContext *context = inserter->projection->pi_exprContext;

	context->ecxt_scantuple = row;
	add_to_batch(ExecProject(inserter->projection), inserter);
	ResetExprContext(context);
}

/* Foreign keys and deferred unique indexes are triggers too. */
static bool
has_insert_triggers(const TriggerDesc *triggers)
{
	return triggers != NULL &&
		   (triggers->trig_insert_before_row || triggers->trig_insert_after_row ||
			triggers->trig_insert_before_statement || triggers->trig_insert_after_statement);
}

/* A volatile default may query the table, and must then find all earlier rows in it. */
static bool
has_computed_columns(Relation table)
{
	for (int i = 0; i < RelationGetNumberOfAttributes(table); i++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), i);

		if (column->attgenerated != '\0' ||
			(!column->attisdropped &&
			 contain_volatile_functions_not_nextval(build_column_default(table, column->attnum))))
			return true;
	}
	return false;
}

bool
can_insert_in_bulk(const PlannedStmt *plan)
{
	ModifyTable *insert = (ModifyTable *) plan->planTree;
	Relation table;
	bool can;

	if (ON_GREENPLUM || plan->commandType != CMD_INSERT || plan->hasReturning ||
		plan->hasModifyingCTE || !IsA(insert, ModifyTable) ||
		insert->onConflictAction != ONCONFLICT_NONE || insert->withCheckOptionLists != NIL ||
		insert->plan.initPlan != NIL)
		return false;
	table = open_target(plan);
	can = table->rd_rel->relkind == RELKIND_RELATION && table->rd_rel->relam == HEAP_TABLE_AM_OID &&
		  !table->rd_rel->relispartition && !has_insert_triggers(table->trigdesc) &&
		  !has_computed_columns(table) &&
		  list_length(rows_to_insert(insert)->targetlist) == RelationGetNumberOfAttributes(table);
	table_close(table, NoLock);
	return can;
}
