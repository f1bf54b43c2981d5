/*
 * queries.c
 *		zipper_changes and zipper_create_join_view: questions that are hard to put in SQL.
 */
#include "postgres.h"

#include "utils/varlena.h"

#include "commands/arguments.h"
#include "db/sqltext.h"
#include "history/changes.h"
#include "history/follow.h"
#include "history/join.h"
#include "history/open.h"

PG_FUNCTION_INFO_V1(zipper_changes);
PG_FUNCTION_INFO_V1(zipper_create_join_view);

Datum
zipper_changes(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	ResultSet result = result_begin(fcinfo);
	History *history = open_registered_history(table_argument(&call, "history"), USE_TO_READ);
	const Clock *clock = &history->period.clock;
	Jsonb *key = is_given(&call, "key") ? DatumGetJsonbP(required_argument(&call, "key")) : NULL;
	TimestampTz from = BEGINNING_OF_TIME;
	TimestampTz until = END_OF_TIME;

	if (is_given(&call, "from_date"))
		from = cut_time(clock, moment_argument(&call, "from_date", history).instant);
	if (is_given(&call, "to_date"))
		until = end_of_range(clock, from, moment_argument(&call, "to_date", history));

	list_changes(history, key, from, until, &result);
	end_reading();
	return 0;
}

/* An argument that lists Columns of the history, or else those with these names */
static List *
columns_argument(const Call *call, const char *name, const History *history, List *names)
{
	List *columns = NIL;
	ListCell *cell;

	if (is_given(call, name) && !SplitIdentifierString(text_argument(call, name), ',', &names))
		ereport(
			ERROR,
			(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			 errmsg("invalid value for %s: \"%s\"", name, text_argument(call, name)),
			 errhint("Separate column names by commas, and put unusual ones in double quotes.")));
	foreach(cell, names)
		columns = lappend(columns, require_column(history->table, lfirst(cell), name));
	return columns;
}

Datum
zipper_create_join_view(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	RangeVar *name = name_argument(&call, "name");
	History *left = open_registered_history(table_argument(&call, "left_history"), USE_TO_READ);
	History *right = open_registered_history(table_argument(&call, "right_history"), USE_TO_READ);
	List *right_columns = columns_argument(&call, "right_columns", right, column_names(right->key));
	List *left_columns = columns_argument(&call, "left_columns", left, column_names(right_columns));
	Oid view;

	if (left_columns == NIL || list_length(left_columns) != list_length(right_columns))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("cannot join columns (%s) of \"%s\" to columns (%s) of \"%s\"",
						sql_identifiers(column_names(left_columns)), left->table->name,
						sql_identifiers(column_names(right_columns)), right->table->name),
				 errhint("Give as many left_columns as right_columns, which default to the right "
						 "history's key.")));
	refuse_moved_dates(left);
	refuse_moved_dates(right);
	view = create_join_view(name, left, right, left_columns, right_columns);
	end_reading();
	end_reading();
	PG_RETURN_OID(view);
}
