/*
 * result.h
 *		Returns rows from a SQL-callable function.
 */
#ifndef ZIPPER_RESULT_H
#define ZIPPER_RESULT_H

#include "fmgr.h"
#include "utils/tuplestore.h"

typedef struct ResultSet
{
	Tuplestorestate *rows;
	TupleDesc columns;
} ResultSet;

extern ResultSet result_begin(FunctionCallInfo fcinfo);
extern ResultSet result_begin_with(FunctionCallInfo fcinfo, TupleDesc columns, int memory_kb);
extern void result_add(ResultSet *result, Datum *values, bool *nulls);
extern Datum result_of_numbers(FunctionCallInfo fcinfo, const int64 *numbers);

#endif
