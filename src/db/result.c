/*
 * result.c
 *		Returns rows from a SQL-callable function.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "miscadmin.h"

#include "db/result.h"

static TupleDesc
result_columns(FunctionCallInfo fcinfo)
{
	TupleDesc columns;

	if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
		elog(ERROR, "return type must be a row type");
	return columns;
}

/* The function then returns 0.  The executor compares the columns with those declared for it. */
ResultSet
result_begin_with(FunctionCallInfo fcinfo, TupleDesc columns, int memory_kb)
{
	ReturnSetInfo *call = (ReturnSetInfo *) fcinfo->resultinfo;
	MemoryContext outer;

	if (call == NULL || !IsA(call, ReturnSetInfo) || !(call->allowedModes & SFRM_Materialize) ||
		call->expectedDesc == NULL)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("set-valued function called in context that cannot accept a set")));

	outer = MemoryContextSwitchTo(call->econtext->ecxt_per_query_memory);
	call->returnMode = SFRM_Materialize;
	call->setDesc = CreateTupleDescCopy(columns);
	call->setResult = tuplestore_begin_heap((call->allowedModes & SFRM_Materialize_Random) != 0,
											false, memory_kb);
	MemoryContextSwitchTo(outer);
	return (ResultSet){call->setResult, call->setDesc};
}

/* For a function whose columns are its OUT parameters. */
ResultSet
result_begin(FunctionCallInfo fcinfo)
{
	return result_begin_with(fcinfo, result_columns(fcinfo), work_mem);
}

void
result_add(ResultSet *result, Datum *values, bool *nulls)
{
	tuplestore_putvalues(result->rows, result->columns, values, nulls);
}

/* One row, for a function whose output columns are all bigint. */
Datum
result_of_numbers(FunctionCallInfo fcinfo, const int64 *numbers)
{
	TupleDesc columns = BlessTupleDesc(result_columns(fcinfo));
	Datum *values = palloc(columns->natts * sizeof(Datum));
	bool *nulls = palloc0(columns->natts * sizeof(bool));

	for (int i = 0; i < columns->natts; i++)
		values[i] = Int64GetDatum(numbers[i]);
	return HeapTupleGetDatum(heap_form_tuple(columns, values, nulls));
}
