/*
 * prepare.c
 *		zipper_prepare: makes ahead the ledger and the partitions that loads would make.
 *
 * It also runs on subscribers, whose rows may lag behind their log, so it does not compare the two.
 */
#include "postgres.h"

#include "commands/arguments.h"
#include "history/open.h"
#include "history/partitions.h"
#include "model/ledger.h"

PG_FUNCTION_INFO_V1(zipper_prepare);

/* The Columns of order_by, whose types only a source shows */
static List *
order_argument(const Call *call, const History *history)
{
	Settings options = history->settings;
	Settings given = settings_arguments(call);
	Oid source = InvalidOid;

	settings_overlay(&options, &given);
	if (setting_value(&options, SETTING_ORDER_BY) == NULL)
		return NIL;
	if (is_given(call, "source"))
		source = table_argument(call, "source");
	else if (history->log->source != NULL)
		source = lock_stored_source(history->log->source);
	if (!OidIsValid(source))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("history \"%s\" has no stored source", history->table->name),
						errhint("Pass a source that has the columns of order_by.")));
	return setting_columns(&options, SETTING_ORDER_BY,
						   open_source_table(source, history->table->relid));
}

static bool
has_dates(const Call *call)
{
	return is_given(call, "from_date") || is_given(call, "to_date");
}

static void
require_both_dates(const Call *call)
{
	if (!is_given(call, "from_date") || !is_given(call, "to_date"))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("from_date and to_date must be given together"),
						errhint("Pass the first and the last date that you expect to load.")));
}

static void
prepare_dates(const Call *call, const History *history)
{
	TimestampTz from = moment_argument(call, "from_date", history).instant;
	TimestampTz until =
		end_of_range(&history->period.clock, from, moment_argument(call, "to_date", history));

	if (TIMESTAMP_NOT_FINITE(from) || TIMESTAMP_NOT_FINITE(until))
		ereport(ERROR, (errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
						errmsg("cannot make partitions for an infinite range of dates"),
						errhint("Pass the first and the last date that you expect to load.")));
	if (makes_partitions(history))
		prepare_partitions(history, from, until);
}

/* An adoption may need a ledger too, for which the table's key is enough. */
static History *
history_argument(const Call *call)
{
	Table *table = open_history_table(table_argument(call, "history"), USE_TO_ADMINISTER);
	Log *log = begin_reading(table, USE_TO_ADMINISTER);
	Settings given = settings_arguments(call);
	List *key = setting_columns(&given, SETTING_KEY, table);
	History *history;

	if (log->registered || key == NIL || has_dates(call))
	{
		require_registered(table, log);
		return bind_history(table, &log->settings, log);
	}
	history = palloc(sizeof(History));
	*history = (History){.table = table, .log = log, .key = key};
	return history;
}

Datum
zipper_prepare(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	History *history = history_argument(&call);

	if (has_dates(&call))
		require_both_dates(&call);
	prepare_ledger(history, order_argument(&call, history));
	if (has_dates(&call))
		prepare_dates(&call, history);
	end_reading();
	PG_RETURN_VOID();
}
