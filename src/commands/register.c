/*
 * register.c
 *		zipper_register and zipper_unregister: adopt a table, change its settings, or forget it.
 */
#include "postgres.h"

#include "commands/arguments.h"
#include "history/adopt.h"
#include "history/open.h"
#include "history/partitions.h"
#include "history/rules.h"
#include "history/views.h"
#include "model/ledger.h"
#include "model/mapping.h"

PG_FUNCTION_INFO_V1(zipper_register);
PG_FUNCTION_INFO_V1(zipper_unregister);

Datum
zipper_register(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	Settings given = settings_arguments(&call);
	Table *table = open_history_table(table_argument(&call, "history"), USE_TO_ADMINISTER);
	bool force = flag_argument(&call, "force");
	Table *source = NULL;
	Settings before;
	History *history;
	Log *log;

	if (is_given(&call, "source"))
		source = open_source_table(table_argument(&call, "source"), table->relid);
	log = begin_reading(table, USE_TO_ADMINISTER);
	before = log->settings;
	history = register_history(table, log, &given, source, force);

	if (before.values[SETTING_KEY] != NULL)
		refuse_to_outdate_views(history, &before, force);
	check_mode(&history->settings);
	if (source != NULL)
		steering_columns(source, &history->settings);
	if (source != NULL || given.values[SETTING_IGNORE_COLUMNS] != NULL)
		check_ignored_names(history, source);
	check_combinations(history);
	require_partitions_by_end(history);
	if (source != NULL && (force || !history->log->has_loads))
		remember_namesakes(history, source);
	if (source != NULL)
		log_source(history->log, source->relid);
	refresh_readers(history);
	end_reading();
	PG_RETURN_VOID();
}

Datum
zipper_unregister(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	Table *table = open_history_table(table_argument(&call, "history"), USE_TO_ADMINISTER);
	Log *log = begin_reading(table, USE_TO_ADMINISTER);

	require_registered(table, log);
	forget_ledger(&(History){.table = table, .log = log});
	log_unregister(log);
	end_reading();
	PG_RETURN_VOID();
}
