/*
 * rollback.c
 *		zipper_rollback: undoes the loads after a date.
 */
#include "postgres.h"

#include "commands/arguments.h"
#include "db/result.h"
#include "history/adopt.h"
#include "history/open.h"
#include "history/rollback.h"

PG_FUNCTION_INFO_V1(zipper_rollback);

Datum
zipper_rollback(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	Oid relid = table_argument(&call, "history");
	DateADT keep_through = day_argument(&call, "keep_through");
	History *history = reconcile_with_rows(open_registered_history(relid, USE_TO_LOAD), false);
	Undone undone = roll_back(history, keep_through, flag_argument(&call, "force"));

	end_reading();
	return result_of_numbers(fcinfo, (int64[]){undone.removed, undone.reopened});
}
