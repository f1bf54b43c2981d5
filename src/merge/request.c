/*
 * request.c
 *		Opens the tables of a merge, and settles its options.
 */
#include "postgres.h"

#include "db/activity.h"
#include "db/greenplum.h"
#include "history/adopt.h"
#include "history/open.h"
#include "merge/request.h"

static void
settle_options(Merge *merge)
{
	const Settings *given = &merge->request->options;
	Settings *options = &merge->options;

	*options = merge->history->settings;
	/* A full snapshot may be merged into a history that is otherwise kept from a feed. */
	if (setting_is(given, SETTING_MODE, "snapshot"))
		options->values[SETTING_OP_COLUMN] = NULL;
	else if (setting_value(given, SETTING_OP_COLUMN) != NULL)
		options->values[SETTING_MODE] = NULL;
	settings_overlay(options, given);
	check_mode(options);

	merge->is_delta = setting_is(options, SETTING_MODE, "delta") ||
					  setting_value(options, SETTING_OP_COLUMN) != NULL;
}

/* Greenplum: the key's fields that distribute the history; NIL if anything else does. */
List *
distribution_fields(const Merge *merge)
{
	List *fields = NIL;
	ListCell *name;

	foreach(name, greenplum_distribution_key(merge->history->table->relid))
	{
		Field *found = NULL;
		ListCell *cell;

		foreach(cell, merge->mapping->key)
		{
			if (strcmp(((Field *) lfirst(cell))->target->name, lfirst(name)) == 0)
				found = lfirst(cell);
		}
		if (found == NULL)
			return NIL;
		fields = lappend(fields, found);
	}
	return fields;
}

/* Stages lie with the history's rows, where that is possible, so that joins move nothing. */
static Staging *
begin_staging(const Merge *merge)
{
	List *aliases = NIL;
	ListCell *cell;

	foreach(cell, distribution_fields(merge))
		aliases = lappend(aliases, ((Field *) lfirst(cell))->alias);
	return staging_begin(greenplum_distributed_by(aliases));
}

Merge *
begin_merge(const MergeRequest *request, bool writes)
{
	HistoryUse use = writes ? USE_TO_LOAD : USE_TO_READ;
	Merge *merge = palloc0(sizeof(Merge));
	const LoadedDay *next;
	Table *table;
	Table *source;

	report_phase("locking");
	table = open_history_table(request->history, use);
	source = open_source_table(request->source, request->history);

	merge->request = request;
	merge->history = history_to_load(table, begin_reading(table, use), source, &request->options);
	settle_options(merge);
	merge->mapping = map_source(merge->history, source, &merge->options);

	next = log_day_after(merge->history->log, request->day);
	merge->day = request->day;
	merge->until = next ? next->day : NO_LATER_DAY;
	/* Adopted rows may change on any day. */
	if (merge->day < merge->history->log->adopted_through)
		merge->until = merge->day + 1;
	merge->staging = begin_staging(merge);
	return merge;
}

/* For an open history that is to be its own source. */
Merge *
begin_comparison(History *history)
{
	Merge *merge = palloc0(sizeof(Merge));

	merge->history = history;
	merge->mapping = map_history_to_itself(history);
	merge->until = NO_LATER_DAY;
	merge->staging = begin_staging(merge);
	return merge;
}

void
end_merge(Merge *merge)
{
	staging_end(merge->staging);
	end_reading();
	report_phase(NULL);
}
