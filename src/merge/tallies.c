/*
 * tallies.c
 *		Reads the fold's counts, for each scope and time that a call loaded.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "merge/foldplan.h"
#include "merge/rows.h"
#include "merge/tallies.h"

typedef struct Reading
{
	const Merge *merge;
	const Batch *batch;
	MemoryContext context;
	List *tallies;
} Reading;

/*
 * The sift hides most of a snapshot's unchanged keys from the fold, so count them by subtraction.
 */
static Counts
counts_of(const Batch *batch, const int64 *outcomes)
{
	Counts counts = {outcomes[OUTCOME_INSERTED], outcomes[OUTCOME_UPDATED],
					 outcomes[OUTCOME_DELETED], outcomes[OUTCOME_UNCHANGED],
					 outcomes[OUTCOME_REJECTED]};
	int64 rows =
		outcomes[OUTCOME_LOADED] + outcomes[OUTCOME_RELOADED] + outcomes[OUTCOME_REVISITED] - 1;

	if (batch->kind == LOAD_SNAPSHOT)
		counts.unchanged = Max(rows - counts.rejected - outcomes[OUTCOME_SURPLUS] -
								   counts.inserted - counts.updated,
							   0);
	return counts;
}

static void
read_tally(TupleTableSlot *row, void *state)
{
	Reading *reading = state;
	List *scope = scope_fields(reading->merge);
	const Datum *values = row->tts_values + list_length(scope);
	MemoryContext outer = MemoryContextSwitchTo(reading->context);
	LoadTally *tally = palloc0(sizeof(LoadTally));

	tally->scope_number = DatumGetInt64(*values++);
	tally->time = DatumGetTimestampTz(*values++);
	tally->latest.instant = DatumGetTimestampTz(*values++);
	tally->latest.has_time_of_day = DatumGetInt64(*values++) != 0;
	for (Outcome outcome = 0; outcome < OUTCOMES; outcome++)
		tally->outcomes[outcome] = DatumGetInt64(*values++);
	tally->counts = counts_of(reading->batch, tally->outcomes);
	if (scope != NIL && tally->counts.deleted > 0)
	{
		tally->scope = constants_of_row(reading->merge, scope, row);
		tally->scope_text = describe_fields(reading->merge, scope, row);
	}
	reading->tallies = lappend(reading->tallies, tally);
	MemoryContextSwitchTo(outer);
}

List *
read_tallies(const Merge *merge, const Batch *batch, const Gathered *gathered, const Edits *edits)
{
	Reading reading = {merge, batch, CurrentMemoryContext};
	List *scope = staged_values("e", scope_fields(merge));
	List *counts = NIL;

	if (edits->stages[EDIT_TALLY] == NULL)
		return NIL;
	for (Outcome outcome = 0; outcome < OUTCOMES; outcome++)
		counts = lappend(
			counts,
			sql_format("COALESCE(pg_catalog.{total}(e.sequence) FILTER (WHERE e.flags = {outcome}),"
					   " 0)::bigint",
					   SLOT(total, outcome >= OUTCOME_LOADED ? "max" : "sum"),
					   SLOT(outcome, sql_integer(outcome))));
	query_each_row(
		sql_format("SELECT {scope} {scope_number}, e.time, pg_catalog.max(e.exact),"
				   " pg_catalog.max(e.hash), {counts} FROM {tallies} e GROUP BY {scope} e.time"
				   " ORDER BY e.time, 1",
				   SLOT(scope, scope ? psprintf("%s,", sql_list(scope)) : ""),
				   SLOT(scope_number, scope ? psprintf("pg_catalog.dense_rank() OVER (ORDER BY %s)",
													   sql_list(scope))
											: "0::bigint"),
				   SLOT(counts, sql_list(counts)), SLOT(tallies, edits->stages[EDIT_TALLY]->from)),
		merge->staging->environment, read_tally, &reading);
	if (batch->kind == LOAD_PLAIN_DELTA)
		((LoadTally *) linitial(reading.tallies))->counts.unchanged += gathered->dropped_rows;
	return reading.tallies;
}

static void
add_tally(LoadTally *total, const LoadTally *part)
{
	total->latest.instant = Max(total->latest.instant, part->latest.instant);
	total->latest.has_time_of_day |= part->latest.has_time_of_day;
	for (Outcome outcome = 0; outcome < OUTCOMES; outcome++)
		total->outcomes[outcome] += part->outcomes[outcome];
	add_counts(&total->counts, &part->counts);
}

static List *
totals_by_time(List *tallies)
{
	List *totals = NIL;
	ListCell *cell;

	foreach(cell, tallies)
	{
		LoadTally *tally = lfirst(cell);

		if (totals == NIL || ((LoadTally *) llast(totals))->time != tally->time)
			totals = lappend(totals, memcpy(palloc(sizeof(LoadTally)), tally, sizeof(LoadTally)));
		else
			add_tally(llast(totals), tally);
	}
	return totals;
}

/* The tally of a load counts its rows, and one more. */
bool
is_empty_load(const LoadTally *tally)
{
	return tally->outcomes[OUTCOME_LOADED] + tally->outcomes[OUTCOME_RELOADED] == 1;
}

static bool
is_whole_load(const LoadTally *total)
{
	return total->outcomes[OUTCOME_LOADED] + total->outcomes[OUTCOME_RELOADED] > 0;
}

/* A backfill reads its old days again, and logs those that brought something, and the latest. */
static bool
is_worth_logging(const Merge *merge, const Batch *batch, const LoadTally *total)
{
	if (batch->has_moment || is_whole_load(total))
		return true;
	if (batch->kind == LOAD_SNAPSHOT)
		return has_changes(&total->counts);
	return total->latest.instant != BEGINNING_OF_TIME &&
		   (!merge->request->is_backfill || total->outcomes[OUTCOME_REMEMBERED] > 0 ||
			has_changes(&total->counts) ||
			total->latest.instant >= merge->history->log->latest.time);
}

static LoadRecord *
record_of(const Merge *merge, const Batch *batch, const LoadTally *total)
{
	LoadRecord *record = palloc(sizeof(LoadRecord));
	Moment moment = total->latest.instant != BEGINNING_OF_TIME ? total->latest : batch->moment;
	Load *load = &record->load;

	*load = new_load(merge, batch, moment.instant);
	load->exact = moment.instant;
	load->time = cut_time(merge->clock, moment.instant);
	load->flags |= moment.has_time_of_day ? LOAD_HAS_TIME_OF_DAY : 0;
	load->flags |= total->counts.deleted > 0 ? LOAD_DELETED_KEYS : 0;
	if (is_series(batch) && !is_whole_load(total))
		load->kind = LOAD_LATE_KEYS;
	/* An empty delta has nothing to remember, so it need not keep earlier statements out. */
	if (load->kind == LOAD_PLAIN_DELTA && merge->history->scope == NIL && is_empty_load(total))
		load->kind = LOAD_EVENTS;
	record->counts = total->counts;
	record->keys =
		load->kind == LOAD_SNAPSHOT && merge->history->scope == NIL &&
				total->counts.rejected == 0 &&
				!(moment.has_time_of_day && merge->history->log->latest.exact > moment.instant)
			? keys_loaded(&total->counts)
			: -1;
	return record;
}

List *
records_of_tallies(const Merge *merge, const Batch *batch, List *tallies)
{
	LoadTally nothing = {.latest.instant = BEGINNING_OF_TIME};
	List *records = NIL;
	ListCell *cell;

	foreach(cell, tallies == NIL && batch->kind == LOAD_CORRECTION ? list_make1(&nothing)
																   : totals_by_time(tallies))
	{
		if (is_worth_logging(merge, batch, lfirst(cell)))
			records = lappend(records, record_of(merge, batch, lfirst(cell)));
	}
	return records;
}
