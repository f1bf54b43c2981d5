/*
 * merge.c
 *		Loads one batch of statements into a history.
 *
 * A merge, a late day, a feed's events, a backfill and a correction are all this one operation.
 * They differ only in the statements that they bring.
 */
#include "postgres.h"

#include "db/activity.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/columns.h"
#include "history/evidence.h"
#include "merge/consume.h"
#include "merge/dialect.h"
#include "merge/entries.h"
#include "merge/foldplan.h"
#include "merge/guards.h"
#include "merge/merge.h"
#include "merge/purge.h"
#include "merge/refusals.h"
#include "merge/rows.h"
#include "merge/tallies.h"
#include "merge/testimony.h"
#include "merge/versions.h"
#include "merge/write.h"
#include "model/moment.h"

/* On Greenplum each segment may report a refusal.  Sort them, so that the error is repeatable. */
static void
stop_at_refusal(const Merge *merge, const Batch *batch, const Stage *refusals)
{
	if (refusals != NULL)
		report_refusal(
			merge, batch,
			query_first_row(
				sql_format(
					"SELECT * FROM {refusals} e ORDER BY hash DESC, ROW({key}) IS NOT NULL, {key} LIMIT 1",
					SLOT(refusals, refusals->from),
					SLOT(key, sql_list(staged_values("e", merge->mapping->key)))),
				merge->staging->environment));
}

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

/* Adding a column makes readers wait, so it is left until the load is sure to go ahead. */
static void
follow_source_columns(const Merge *merge, const Batch *batch)
{
	List *added = new_columns(merge->mapping);
	Settings settings = merge->history->settings;

	if (added != NIL)
		add_history_columns(merge->history, added);
	remember_mapping(merge->mapping, &settings);
	/* A correction's source does not show which period columns the usual source has. */
	if (batch->kind == LOAD_CORRECTION)
		settings.values[SETTING_SOURCE_PERIOD] =
			merge->history->settings.values[SETTING_SOURCE_PERIOD];
	if (batch->kind == LOAD_CORRECTION && batch->until != END_OF_TIME)
		settings.values[SETTING_CORRECTED_UNTIL] =
			psprintf(INT64_FORMAT, Max(batch->until, latest_correction_end(merge)));
	if (batch->kind == LOAD_EVENTS)
		setting_store_names(&settings, SETTING_PATCHED_COLUMNS, patched_columns(merge));
	log_settings(merge->history->log, &settings);
}

static void
log_batch(const Merge *merge, const Batch *batch, List *records, const Written *written)
{
	LoadRecord *array = palloc(list_length(records) * sizeof(LoadRecord));
	int count = 0;
	ListCell *cell;

	foreach(cell, records)
		array[count++] = *(LoadRecord *) lfirst(cell);
	record_loads(merge->history, array, count, written);
	if (batch->kind == LOAD_CORRECTION)
		log_remembered(merge->history->log,
					   batch->until != END_OF_TIME
						   ? batch->until
						   : Max(batch->from, merge->history->log->latest.exact));
}

/*
 * New versions are written last, unless nothing can tell: there is no stored version to edit, or
 * they start after all the stored ones, and that is enough for every unique index.  The guards
 * count a scope's keys in the table, and so must not find new ones there.
 */
static bool
can_insert_first(const Merge *merge, const Gathered *gathered)
{
	const History *history = merge->history;

	if (history->scope != NIL)
		return false;
	return timeline_lacks_versions(gathered->timeline) ||
		   (is_after_all_loads(merge, gathered->since) &&
			ignores_order_of_writes(
				history->table, list_make2(linitial(history->period.columns), history->surrogate)));
}

typedef struct Folding
{
	const Merge *merge;
	const Gathered *gathered;
} Folding;

/* A purge sorts through the staged edits, and a new column is added only after the fold. */
static BulkWriter *
choose_writer(EditKind kind, const Stage *edits, void *state)
{
	const Folding *folding = state;

	if (kind < EDIT_DELETE || folding->gathered->plan->purges ||
		new_columns(folding->merge->mapping) != NIL ||
		(kind == EDIT_INSERT && !can_insert_first(folding->merge, folding->gathered)))
		return NULL;
	return begin_writing_in_bulk(folding->merge, kind, edits);
}

List *
load_batch(const Merge *merge, const Batch *batch, Counts *total)
{
	Gathered gathered;
	Edits *edits;
	List *tallies;
	List *records;
	ListCell *cell;

	guard_flags(merge);
	gathered = gather(merge, batch);
	report_phase("folding");
	edits = timeline_fold(gathered.timeline, gathered.plan, choose_writer,
						  &(Folding){merge, &gathered});
	stop_at_refusal(merge, batch, edits->stages[EDIT_REFUSAL]);
	tallies = read_tallies(merge, batch, &gathered, edits);
	guard_early_rows(merge, batch, tallies);
	guard_deletes(merge, batch, tallies);
	mention_differences(merge, tallies);
	mention_empty_moment(merge, batch, tallies);
	records = records_of_tallies(merge, batch, tallies);
	foreach(cell, tallies)
		add_counts(total, &((LoadTally *) lfirst(cell))->counts);

	report_phase("writing");
	if (records == NIL && edits->writers[EDIT_INSERT] != NULL)
		elog(ERROR, "a load inserted versions, but has nothing to log");
	if (records != NIL)
	{
		Load load = new_load(merge, batch, batch->moment.instant);
		List *witnesses;
		Written written;

		follow_source_columns(merge, batch);
		witnesses = choose_witnesses(merge, edits);
		written = write_edits(merge, edits);
		load.flags |= total->deleted > 0 ? LOAD_DELETED_KEYS : 0;
		write_entries(merge, edits, &load);
		mark_purged_events(merge, edits);
		written.has_witnesses = leave_witnesses(merge, witnesses);
		log_batch(merge, batch, records, &written);
	}

	if (merge->request->consume)
		consume_source(merge, batch, gathered.statements, edits, total->rejected);
	return records;
}

static Counts
load_and_end(Merge *merge, const Batch *batch)
{
	Counts total = {0};

	load_batch(merge, batch, &total);
	end_merge(merge);
	return total;
}

Counts
merge_source(const Request *request, Datum date)
{
	Merge *merge = begin_merge(request, false);
	Batch batch = batch_of_moment(merge, read_moment(date, merge->history));

	guard_mode(merge);
	guard_moment(merge, &batch);
	return load_and_end(merge, &batch);
}

Counts
apply_events(const Request *request, const Datum *from_date, const Datum *to_date)
{
	Merge *merge = begin_feed(request);
	Batch batch = batch_of_range(merge, from_date, to_date);

	batch.kind = LOAD_EVENTS;
	return load_and_end(merge, &batch);
}

Counts
correct_history(const Request *request, Datum from_date, const Datum *to_date)
{
	Merge *merge = begin_correction_of(request);
	Batch batch = batch_of_range(merge, &from_date, to_date);

	batch.kind = LOAD_CORRECTION;
	batch.has_moment = true;
	batch.moment = read_moment(from_date, merge->history);
	guard_moment(merge, &batch);
	batch.moment.instant = batch.from;
	if (batch.until > merge->history->period.last_time)
		batch.until = END_OF_TIME;
	return load_and_end(merge, &batch);
}
