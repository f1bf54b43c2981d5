/*
 * segment.c
 *		Folds the keys of one Greenplum segment, at the coordinator's request.
 *
 * Anyone may call the function with anything, so the plan is not trusted, and the tables must be
 * the caller's own temporary ones.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/snapmgr.h"

#include "db/compat.h"
#include "db/result.h"
#include "db/rights.h"
#include "db/stage.h"
#include "fold/sort.h"

PG_FUNCTION_INFO_V1(zipper_fold_segment);

static void
require_usable(bool is_usable)
{
	if (!is_usable)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("invalid arguments for zipper_internal.fold_segment")));
}

static bool
is_whole_plan(const FoldPlan *plan)
{
	return VARSIZE(plan) >= fold_plan_size(0) && plan->load_count >= 0 &&
		   VARSIZE(plan) == fold_plan_size(plan->load_count) &&
		   memchr(plan->zone, '\0', sizeof(plan->zone)) != NULL && pg_tzset(plan->zone) != NULL &&
		   plan->grain >= GRAIN_DAY && plan->grain <= GRAIN_MICROSECOND;
}

static Relation
open_stage(Oid relid)
{
	Relation stage;

	require_ownership(relid);
	stage = table_open(relid, AccessShareLock);
	require_usable(stage->rd_rel->relkind == RELKIND_RELATION &&
				   stage->rd_rel->relpersistence == RELPERSISTENCE_TEMP);
	return stage;
}

static void
sort_stage(FoldSort *sort, Oid relid, TupleDesc columns)
{
	Relation stage = open_stage(relid);
	TableScanDesc scan = table_beginscan(stage, GetActiveSnapshot(), 0, NULL);
	TupleTableSlot *row = table_slot_create(stage, NULL);

	require_usable(have_same_types(RelationGetDescr(stage), columns));
	while (table_scan_getnextslot(scan, ForwardScanDirection, row))
	{
		CHECK_FOR_INTERRUPTS();
		fold_sort_add(row, sort);
	}
	ExecDropSingleTupleTableSlot(row);
	table_endscan(scan);
	table_close(stage, NoLock);
}

static void
return_edit(TupleTableSlot *edit, void *result)
{
	result_add(result, edit->tts_values, edit->tts_isnull);
}

/* fold_segment(plan, tables), of which the first has the columns that all must have */
Datum
zipper_fold_segment(PG_FUNCTION_ARGS)
{
	/* The copy is aligned. */
	const FoldPlan *plan = (FoldPlan *) PG_GETARG_BYTEA_P_COPY(0);
	Datum *tables;
	int count;
	Relation first;
	TupleDesc columns;
	ResultSet result;
	FoldSort *sort;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(1), REGCLASSOID, sizeof(Oid), true, 'i', &tables, NULL,
					  &count);
	require_usable(count > 0);
	first = open_stage(DatumGetObjectId(tables[0]));
	columns = CreateTupleDescCopy(RelationGetDescr(first));
	table_close(first, NoLock);
	require_usable(is_whole_plan(plan) && layout_describes(&plan->layout, columns));

	result = result_begin_with(fcinfo, columns, query_memory_kb());
	sort = fold_sort_begin(plan, columns);
	for (int i = 0; i < count; i++)
		sort_stage(sort, DatumGetObjectId(tables[i]), columns);
	fold_sorted(sort, plan, return_edit, &result);
	return (Datum) 0;
}
