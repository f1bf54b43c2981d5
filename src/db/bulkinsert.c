/*
 * bulkinsert.c
 *		Runs an INSERT as COPY would, a page at a time.
 *
 * The statement is planned as usual, which supplies defaults and casts.  The part of the plan that
 * makes the rows then runs as a query, with the whole statement's privilege checks, and its rows
 * are stored from here.  That is done only where nothing could tell the difference.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"
#include "storage/bufmgr.h"
#include "utils/lsyscache.h"

#include "db/bulk.h"
#include "db/compat.h"
#include "db/indexes.h"
#include "db/query.h"
#include "db/target.h"

#define BATCH_ROWS 256
#define BATCH_BYTES (64 * 1024)

/* With fewer rows, building the indexes anew saves too little to make readers wait. */
#define ROWS_WORTH_A_REBUILD 10000

typedef struct Inserter
{
	BulkWriter writer;
	Target target;
	uint64 stored_rows;
	bool may_postpone_indexes;
	bool indexes_postponed;

	TupleTableSlot *batch[BATCH_ROWS]; /* the slots are made as needed */
	int batch_rows;
	Size batch_bytes;

	ProjectionInfo *projection; /* of the rows that are given to the writer */
} Inserter;

typedef struct Routing
{
	Oid table;
	List *inserters; /* for the table, or for each of its partitions */
} Routing;

static void
consider_postponing_indexes(Inserter *inserter)
{
	if (!inserter->may_postpone_indexes || inserter->stored_rows < ROWS_WORTH_A_REBUILD)
		return;
	inserter->may_postpone_indexes = false;
	inserter->indexes_postponed = try_to_postpone_indexes(
		inserter->target.table, inserter->target.info->ri_IndexRelationDescs,
		inserter->target.info->ri_NumIndices);
}

static void
store_batch(Inserter *inserter)
{
	EState *estate = inserter->target.estate;
	MemoryContext outer = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));

	table_multi_insert(inserter->target.table, inserter->batch, inserter->batch_rows,
					   estate->es_output_cid, 0, NULL);
	for (int i = 0; i < inserter->batch_rows; i++)
	{
		ResetPerTupleExprContext(estate);
		if (inserter->target.info->ri_NumIndices > 0 && !inserter->indexes_postponed)
			insert_index_entries(inserter->target.info, inserter->batch[i], estate, false);
		ExecClearTuple(inserter->batch[i]);
	}
	MemoryContextSwitchTo(outer);
	inserter->stored_rows += inserter->batch_rows;
	inserter->batch_rows = 0;
	inserter->batch_bytes = 0;
}

static void
add_to_batch(Inserter *inserter, TupleTableSlot *row)
{
	EState *estate = inserter->target.estate;
	TupleTableSlot **slot = &inserter->batch[inserter->batch_rows++];

	if (*slot == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(estate->es_query_cxt);

		*slot = table_slot_create(inserter->target.table, &estate->es_tupleTable);
		MemoryContextSwitchTo(outer);
	}
	target_check_row(&inserter->target, row);
	ExecCopySlot(*slot, row);

	inserter->batch_bytes += ExecFetchSlotHeapTuple(*slot, false, NULL)->t_len;
	if (inserter->batch_rows == BATCH_ROWS || inserter->batch_bytes >= BATCH_BYTES)
	{
		store_batch(inserter);
		consider_postponing_indexes(inserter);
	}
}

static void
project_and_add(BulkWriter *writer, TupleTableSlot *row)
{
	Inserter *inserter = (Inserter *) writer;
	ExprContext *context = inserter->projection->pi_exprContext;

	context->ecxt_scantuple = row;
	add_to_batch(inserter, ExecProject(inserter->projection));
	ResetExprContext(context);
}

static uint64
finish_inserting(BulkWriter *writer)
{
	Inserter *inserter = (Inserter *) writer;
	Oid table = RelationGetRelid(inserter->target.table);

	if (inserter->batch_rows > 0)
		store_batch(inserter);
	target_close(&inserter->target);
	if (inserter->indexes_postponed)
		rebuild_indexes(table);
	return inserter->stored_rows;
}

static Inserter *
begin_inserting(const PlannedStmt *plan, Oid heap)
{
	Inserter *inserter = palloc0(sizeof(Inserter));

	inserter->writer = (BulkWriter){project_and_add, finish_inserting};
	inserter->target = target_open(plan, heap);
	inserter->may_postpone_indexes = RelationGetNumberOfBlocks(inserter->target.table) == 0;
	return inserter;
}

static Plan *
source_of_rows(const PlannedStmt *plan)
{
	return rows_to_insert((ModifyTable *) plan->planTree);
}

static void
add_to_its_heap(TupleTableSlot *row, void *state)
{
	const Routing *routing = state;
	ListCell *cell;

	foreach(cell, routing->inserters)
	{
		const Target *target = &((Inserter *) lfirst(cell))->target;

		ResetPerTupleExprContext(target->estate);
		if (!target->table->rd_rel->relispartition ||
			ExecPartitionCheck(target->info, row, target->estate, false))
		{
			add_to_batch(lfirst(cell), row);
			return;
		}
	}
	ereport(ERROR, (errcode(ERRCODE_CHECK_VIOLATION),
					errmsg("no partition of relation \"%s\" found for row",
						   get_rel_name(routing->table))));
}

/* Returns the number of rows. */
uint64
insert_in_bulk(const PlannedStmt *plan, List *heaps, const char *sql, QueryEnvironment *stages)
{
	PlannedStmt rows = *plan;
	Routing routing = {written_table(plan)};
	uint64 stored_rows = 0;
	ListCell *cell;

	foreach(cell, heaps)
		routing.inserters = lappend(routing.inserters, begin_inserting(plan, lfirst_oid(cell)));
	rows.commandType = CMD_SELECT;
	rows.planTree = source_of_rows(plan);
	rows.resultRelations = NIL;
	query_execute(&rows, sql, stages, add_to_its_heap, &routing);
	foreach(cell, routing.inserters)
		stored_rows += finish_inserting(lfirst(cell));
	return stored_rows;
}

/* A volatile default may query the table, and must then find all earlier rows in it. */
static bool
has_volatile_defaults(Relation table)
{
	for (int i = 0; i < RelationGetNumberOfAttributes(table); i++)
	{
		Form_pg_attribute column = TupleDescAttr(RelationGetDescr(table), i);

		if (!column->attisdropped &&
			contain_volatile_functions_not_nextval(build_column_default(table, column->attnum)))
			return true;
	}
	return false;
}

bool
can_insert_in_bulk(const PlannedStmt *plan)
{
	Relation table;
	bool can;

	if (plan->planTree->initPlan != NIL)
		return false;
	table = table_open(written_table(plan), NoLock);
	can = !has_volatile_defaults(table) &&
		  list_length(source_of_rows(plan)->targetlist) == RelationGetNumberOfAttributes(table);
	table_close(table, NoLock);
	return can;
}

BulkWriter *
begin_bulk_insert(const char *sql, QueryEnvironment *stages)
{
	PlannedStmt *plan = plan_of_plain_write(query_analyze(sql, stages), sql);
	Inserter *inserter;
	EState *estate;
	List *values;

	if (plan == NULL || !can_insert_in_bulk(plan) ||
		!IsA(source_of_rows(plan), NamedTuplestoreScan))
		return NULL;
	elog(DEBUG1, "zipper runs: %s", sql);
	inserter = begin_inserting(plan, written_table(plan));
	estate = inserter->target.estate;
	values = source_of_rows(plan)->targetlist;
	inserter->projection = ExecBuildProjectionInfo(
		values, CreateExprContext(estate),
		ExecInitExtraTupleSlot(estate, ExecTypeFromTL(values), &TTSOpsVirtual), NULL, NULL);
	return &inserter->writer;
}
