/*
 * bulkupdate.c
 *		Runs an UPDATE of rows whose addresses are known, without a join.
 *
 * The statement is analyzed as usual, which supplies casts and the privileges to check.  Of each
 * row of its stage only the address is kept, and the columns that the assignments read.  These
 * changes are then made in the order in which the table's rows lie.
 */
#include "postgres.h"

#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"
#include "utils/snapmgr.h"
#include "utils/tuplesort.h"

#include "db/bulk.h"
#include "db/compat.h"
#include "db/query.h"
#include "db/stage.h"
#include "db/target.h"

#define ADDRESS_COLUMN 1

typedef struct Updater
{
	BulkWriter writer;
	PlannedStmt *plan;
	List *assignments; /* TargetEntries, which read the change as their inner row */

	/* A change is the address as a number, and then these columns of the stage. */
	int address_position;
	List *kept_positions;
	TupleTableSlot *change;
	Tuplesortstate *changes;
} Updater;

static void
add_change(BulkWriter *writer, TupleTableSlot *row)
{
	Updater *updater = (Updater *) writer;
	TupleTableSlot *change = ExecClearTuple(updater->change);
	int count = 1;
	ListCell *cell;

	change->tts_values[0] = Int64GetDatum(
		itemptr_encode((ItemPointer) DatumGetPointer(row->tts_values[updater->address_position])));
	change->tts_isnull[0] = false;
	foreach(cell, updater->kept_positions)
	{
		change->tts_values[count] = row->tts_values[lfirst_int(cell)];
		change->tts_isnull[count++] = row->tts_isnull[lfirst_int(cell)];
	}
	tuplesort_puttupleslot(updater->changes, ExecStoreVirtualTuple(change));
}

/* Makes the whole new row out of the old one and a change. */
static ProjectionInfo *
new_row_projection(const Updater *updater, const Target *target)
{
	TupleDesc columns = RelationGetDescr(target->table);
	List *values = NIL;

	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);
		TargetEntry *assignment = get_tle_by_resno(updater->assignments, column->attnum);
		Expr *value = assignment ? assignment->expr : NULL;

		if (column->attisdropped)
			value = (Expr *) makeNullConst(INT4OID, -1, InvalidOid);
		else if (value == NULL)
			value = (Expr *) makeVar(linitial_int(updater->plan->resultRelations), column->attnum,
									 column->atttypid, column->atttypmod, column->attcollation, 0);
		values = lappend(values, makeTargetEntry(value, column->attnum, NULL, false));
	}
	return ExecBuildProjectionInfo(values, CreateExprContext(target->estate),
								   table_slot_create(target->table, &target->estate->es_tupleTable),
								   NULL, NULL);
}

/* A row that keeps its values in a unique index cannot clash with another. */
static bool
stays_unique(const Updater *updater, const IndexInfo *index)
{
	if (!index->ii_Unique || !index->ii_ReadyForInserts || index->ii_Expressions != NIL ||
		index->ii_Predicate != NIL || index->ii_ExclusionOps != NULL)
		return false;
	for (int i = 0; i < index->ii_NumIndexKeyAttrs; i++)
	{
		if (get_tle_by_resno(updater->assignments, index->ii_IndexAttrNumbers[i]) != NULL)
			return false;
	}
	return true;
}

/* Hides from the executor the indexes that need no check, and returns their positions. */
static List *
take_over_unchecked_indexes(const Updater *updater, const ResultRelInfo *info)
{
	List *positions = NIL;

	for (int i = 0; i < info->ri_NumIndices; i++)
	{
		if (!stays_unique(updater, info->ri_IndexRelationInfo[i]))
			continue;
		info->ri_IndexRelationInfo[i]->ii_ReadyForInserts = false;
		positions = lappend_int(positions, i);
	}
	return positions;
}

static void
index_without_check(const Target *target, int position, TupleTableSlot *row)
{
	IndexInfo *index = target->info->ri_IndexRelationInfo[position];
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];

	FormIndexDatum(index, row, target->estate, values, nulls);
	index_insert(target->info->ri_IndexRelationDescs[position], values, nulls, &row->tts_tid,
				 target->table, UNIQUE_CHECK_NO, false, index);
}

static void
replace_row(const Target *target, ItemPointer address, TupleTableSlot *row, List *unchecked)
{
	TU_UpdateIndexes needs_entries;
	ListCell *cell;

	target_check_row(target, row);
	simple_table_tuple_update(target->table, address, row, GetActiveSnapshot(), &needs_entries);
	if (needs_entries == TU_None)
		return;
	insert_index_entries(target->info, row, target->estate, needs_entries != TU_All);
	foreach(cell, needs_entries == TU_All ? unchecked : NIL)
		index_without_check(target, lfirst_int(cell), row);
}

static uint64
make_changes(const Updater *updater, const Target *target)
{
	EState *estate = target->estate;
	ProjectionInfo *new_row = new_row_projection(updater, target);
	ExprContext *context = new_row->pi_exprContext;
	List *unchecked = take_over_unchecked_indexes(updater, target->info);
	TupleTableSlot *old_row = table_slot_create(target->table, &estate->es_tupleTable);
	TupleTableSlot *change =
		ExecInitExtraTupleSlot(estate, updater->change->tts_tupleDescriptor, &TTSOpsMinimalTuple);
	MemoryContext outer = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	uint64 written = 0;

	context->ecxt_scantuple = old_row;
	context->ecxt_innertuple = change;
	while (tuplesort_gettupleslot(updater->changes, true, false, change, NULL))
	{
		ItemPointerData address;

		CHECK_FOR_INTERRUPTS();
		slot_getallattrs(change);
		itemptr_decode(&address, DatumGetInt64(change->tts_values[0]));
		if (!table_tuple_fetch_row_version(target->table, &address, GetActiveSnapshot(), old_row))
			continue;
		replace_row(target, &address, ExecProject(new_row), unchecked);
		ResetExprContext(context);
		written++;
	}
	MemoryContextSwitchTo(outer);
	return written;
}

static uint64
finish_updating(BulkWriter *writer)
{
	Updater *updater = (Updater *) writer;
	Target target = target_open(updater->plan, written_table(updater->plan));
	uint64 written;

	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();
	tuplesort_performsort(updater->changes);
	written = make_changes(updater, &target);
	PopActiveSnapshot();
	target_close(&target);
	tuplesort_end(updater->changes);
	return written;
}

/* The number, in a change, of this column of the stage.  It is added to the change if need be. */
static AttrNumber
keep_column(Updater *updater, List **columns, Var *column)
{
	int position = column->varattno - 1;
	AttrNumber number = ADDRESS_COLUMN;
	ListCell *cell;

	if (!list_member_int(updater->kept_positions, position))
	{
		updater->kept_positions = lappend_int(updater->kept_positions, position);
		*columns = lappend(*columns, column);
	}
	foreach(cell, updater->kept_positions)
	{
		number++;
		if (lfirst_int(cell) == position)
			break;
	}
	return number;
}

/* Points the assignments at the columns of a change, and returns those columns. */
static TupleDesc
describe_changes(Updater *updater, const Query *query)
{
	List *columns = list_make1(makeNullConst(INT8OID, -1, InvalidOid));
	ListCell *cell;

	updater->assignments = (List *) expression_planner((Expr *) query->targetList);
	foreach(cell, pull_var_clause((Node *) updater->assignments, 0))
	{
		Var *column = lfirst_node(Var, cell);

		if (column->varno == query->resultRelation)
			continue;
		column->varattno = keep_column(updater, &columns, column);
		column->varno = INNER_VAR;
	}
	return ExecTypeFromExprList(columns);
}

/*
 * Under an older snapshot a row may have been changed since, and only the executor reports that as
 * it should.
 */
BulkWriter *
begin_bulk_update(const char *sql, QueryEnvironment *stages, int address_position)
{
	Query *query = query_analyze(sql, stages);
	PlannedStmt *plan = IsolationUsesXactSnapshot() ? NULL : plan_of_plain_write(query, sql);
	Updater *updater;
	TupleDesc columns;

	if (plan == NULL)
		return NULL;
	elog(DEBUG1, "zipper runs by address: %s", sql);

	updater = palloc(sizeof(Updater));
	*updater = (Updater){{add_change, finish_updating}, plan, .address_position = address_position};
	columns = describe_changes(updater, query);
	updater->change = MakeSingleTupleTableSlot(columns, &TTSOpsVirtual);
	updater->changes =
		tuplesort_begin_heap(columns, 1, &(AttrNumber){ADDRESS_COLUMN}, &(Oid){Int8LessOperator},
							 &(Oid){InvalidOid}, &(bool){false}, stage_memory_kb(), NULL, 0);
	return &updater->writer;
}
