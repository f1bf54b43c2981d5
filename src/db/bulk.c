/*
 * bulk.c
 *		Lets an INSERT write its rows a page at a time, as COPY does.
 *
 * The statement is planned and started as usual, which checks privileges and supplies defaults and
 * casts.  Only the loop that stores its rows is replaced, and only where nothing could tell.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "catalog/pg_am.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "rewrite/rewriteHandler.h"

#include "db/bulk.h"
#include "db/compat.h"

#define BATCH_ROWS 256
#define BATCH_BYTES (64 * 1024)

typedef struct Batch
{
	ResultRelInfo *target;
	EState *estate;
	TupleTableSlot *slots[BATCH_ROWS]; /* made as needed */
	int rows;
	Size bytes;
} Batch;

static void
flush_batch(Batch *batch)
{
	EState *estate = batch->estate;
	MemoryContext outer = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));

	table_multi_insert(batch->target->ri_RelationDesc, batch->slots, batch->rows,
					   estate->es_output_cid, 0, NULL);
	for (int i = 0; i < batch->rows && batch->target->ri_NumIndices > 0; i++)
	{
		ResetPerTupleExprContext(estate);
		insert_index_entries(batch->target, batch->slots[i], estate);
	}
	MemoryContextSwitchTo(outer);
	estate->es_processed += batch->rows;
	batch->rows = 0;
	batch->bytes = 0;
}

static void
add_to_batch(Batch *batch, TupleTableSlot *row)
{
	Relation table = batch->target->ri_RelationDesc;
	TupleTableSlot **slot = &batch->slots[batch->rows++];

	if (*slot == NULL)
		*slot = table_slot_create(table, &batch->estate->es_tupleTable);
	ExecCopySlot(*slot, row);
	(*slot)->tts_tableOid = RelationGetRelid(table);
	if (RelationGetDescr(table)->constr != NULL)
		ExecConstraints(batch->target, *slot, batch->estate);
	batch->bytes += ExecFetchSlotHeapTuple(*slot, false, NULL)->t_len;
}

static TupleTableSlot *
insert_in_batches(PlanState *node)
{
	ModifyTableState *insert = castNode(ModifyTableState, node);
	Batch batch = {.target = insert->resultRelInfo, .estate = node->state};

	if (batch.target->ri_IndexRelationDescs == NULL)
		ExecOpenIndices(batch.target, false);
	for (;;)
	{
		TupleTableSlot *row = ExecProcNode(rows_to_insert(insert));

		if (TupIsNull(row))
			break;
		CHECK_FOR_INTERRUPTS();
		ResetPerTupleExprContext(batch.estate);
		add_to_batch(&batch, row);
		if (batch.rows == BATCH_ROWS || batch.bytes >= BATCH_BYTES)
			flush_batch(&batch);
	}
	if (batch.rows > 0)
		flush_batch(&batch);
	return NULL;
}

/* Foreign keys and deferred unique indexes work through these too. */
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

void
insert_in_bulk_if_possible(QueryDesc *started)
{
	ModifyTableState *insert = (ModifyTableState *) started->planstate;
	ModifyTable *plan = (ModifyTable *) started->planstate->plan;
	Relation table;

	if (ON_GREENPLUM || started->operation != CMD_INSERT || !IsA(insert, ModifyTableState) ||
		plan->onConflictAction != ONCONFLICT_NONE || plan->withCheckOptionLists != NIL)
		return;
	table = insert->resultRelInfo->ri_RelationDesc;
	if (table->rd_rel->relkind == RELKIND_RELATION && table->rd_rel->relam == HEAP_TABLE_AM_OID &&
		!table->rd_rel->relispartition && !has_insert_triggers(table->trigdesc) &&
		!has_computed_columns(table) &&
		ExecGetResultType(rows_to_insert(insert))->natts == RelationGetNumberOfAttributes(table))
		ExecSetExecProcNode(started->planstate, insert_in_batches);
}
