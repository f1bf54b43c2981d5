/*
 * diff.c
 *		zipper_diff and zipper_diff_dates: list inserts, updates and deletes.
 */
#include "postgres.h"

#include "commands/arguments.h"
#include "merge/diff.h"

PG_FUNCTION_INFO_V1(zipper_diff);
PG_FUNCTION_INFO_V1(zipper_diff_dates);

Datum
zipper_diff(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	MergeRequest request = merge_arguments(&call);
	ResultSet result = result_begin(fcinfo);

	request.day = day_argument(&call, "date");
	diff_day(&request, &result);
	return 0;
}

Datum
zipper_diff_dates(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	Oid history = table_argument(&call, "history");
	DateADT from_day = day_argument(&call, "from_date");
	DateADT to_day = day_argument(&call, "to_date");
	ResultSet result = result_begin(fcinfo);

	diff_dates(history, from_day, to_day, &result);
	return 0;
}
