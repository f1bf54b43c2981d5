/*
 * merge.c
 *		zipper_merge: folds one day of a source into a history.
 */
#include "postgres.h"

#include "commands/arguments.h"
#include "db/result.h"
#include "merge/merge.h"

PG_FUNCTION_INFO_V1(zipper_merge);

Datum
zipper_merge(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	MergeRequest request = merge_arguments(&call);
	Counts counts;

	request.day = day_argument(&call, "date");
	counts = merge_day(&request);
	return result_of_numbers(
		fcinfo, (int64[]){counts.inserted, counts.updated, counts.deleted, counts.unchanged});
}
