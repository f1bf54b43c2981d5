/*
 * views.c
 *		zipper_create_views and zipper_create_as_of_view: the ways to read a history.
 */
#include "postgres.h"

#include "commands/arguments.h"
#include "history/follow.h"
#include "history/open.h"
#include "history/views.h"

PG_FUNCTION_INFO_V1(zipper_create_views);
PG_FUNCTION_INFO_V1(zipper_create_as_of_view);

Datum
zipper_create_views(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	History *history = open_registered_history(table_argument(&call, "history"), USE_TO_ADMINISTER);

	recheck_moved_dates(history);
	create_readers(history);
	end_reading();
	PG_RETURN_VOID();
}

Datum
zipper_create_as_of_view(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	Oid relid = table_argument(&call, "history");
	RangeVar *name = is_given(&call, "name") ? name_argument(&call, "name") : NULL;
	History *history = open_registered_history(relid, USE_TO_READ);
	Moment moment = moment_argument(&call, "date", history);
	DateADT day = local_day(moment.instant, history->zone);
	Oid view;

	if (day < make_day(1, 1, 1) || day > make_day(9999, 12, 31))
		ereport(ERROR, (errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
						errmsg("date %s is out of range for a view", day_text(day)),
						errhint("For the open versions, read the history's _current view.")));
	refuse_moved_dates(history);
	view = create_as_of_view(history, moment, name);
	end_reading();
	PG_RETURN_OID(view);
}
