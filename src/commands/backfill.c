/*
 * backfill.c
 *		zipper_backfill: merges each outstanding date of a dated source.
 */
#include "postgres.h"

#include "nodes/parsenodes.h"

#include "commands/arguments.h"
#include "merge/backfill.h"

PG_FUNCTION_INFO_V1(zipper_backfill);

Datum
zipper_backfill(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	BackfillRequest request = {.merge = merge_arguments(&call),
							   .from_day = NO_EARLIER_DAY,
							   .to_day = NO_LATER_DAY,
							   .reload = flag_argument(&call, "reload")};

	if (is_given(&call, "from_date"))
		request.from_day = day_argument(&call, "from_date");
	if (is_given(&call, "to_date"))
		request.to_day = day_argument(&call, "to_date");
	if (request.from_day > request.to_day)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("from_date %s is after to_date %s", day_text(request.from_day),
							   day_text(request.to_day)),
						errhint("Give the earlier date first.")));

	request.may_commit = fcinfo->context && IsA(fcinfo->context, CallContext) &&
						 !castNode(CallContext, fcinfo->context)->atomic;
	backfill(&request);
	PG_RETURN_VOID();
}
