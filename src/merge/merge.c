/*
 * merge.c
 *		Folds one day into a history.
 *
 * A new day, a rerun, a correction and a late day are all this one operation: set the history's
 * state from the day up to the next loaded one.
 */
#include "postgres.h"

#include "db/activity.h"
#include "history/create.h"
#include "merge/candidates.h"
#include "merge/guards.h"
#include "merge/merge.h"
#include "merge/write.h"

static List *
new_columns(const Mapping *mapping)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, mapping->tracked)
	{
		Field *field = lfirst(cell);

		if (field->is_new)
			columns = lappend(columns, field->target);
	}
	return columns;
}

/* Adding a column makes readers wait, so it is left until the merge is sure to go ahead. */
static void
follow_source_columns(const Merge *merge)
{
	List *added = new_columns(merge->mapping);
	Settings settings = merge->history->settings;

	if (added != NIL)
		add_history_columns(merge->history, added);
	setting_store_names(&settings, SETTING_TRACKED_COLUMNS,
						column_names(field_targets(merge->mapping->tracked)));
	log_settings(merge->history->log, &settings);
}

Counts
merge_day(const MergeRequest *request)
{
	Merge *merge = begin_merge(request, true);
	Candidates candidates;
	Changes *changes;

	guard_range(merge);
	guard_mode(merge);
	guard_date(merge);
	guard_flags(merge);
	guard_closings(merge);

	candidates = candidates_of_day(merge);
	report_phase("classifying");
	changes = stage_changes(merge, &candidates);
	guard_deletes(merge, changes);

	report_phase("writing");
	follow_source_columns(merge);
	write_changes(merge, &candidates, changes);
	log_load(merge->history->log, merge->day, merge->is_delta, &changes->counts);

	end_merge(merge);
	return changes->counts;
}
