/*
 * backfill.c
 *		Loads all that is outstanding in a dated source.
 *
 * The whole range is one batch, so that the source is read once and each version is written once,
 * with its final end.  If that fails on the data, the range is halved again and again to find the
 * bad day, and the days before it are committed.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "utils/memutils.h"

#include "db/attempt.h"
#include "db/sqltext.h"
#include "fold/marks.h"
#include "merge/backfill.h"
#include "merge/foldplan.h"
#include "merge/guards.h"
#include "merge/merge.h"
#include "merge/statements.h"

#define SKIPPED_DATES_HINT \
	"To take them in, roll back and backfill again.  Otherwise pass a later from_date."

typedef struct Backfill
{
	const Request *request;
	bool may_commit;
	Clock clock;
	int64 loads_logged;

	/* The part being loaded */
	Batch batch;
	List *records;
} Backfill;

static void
load_part(void *state)
{
	Backfill *backfill = state;
	Merge *merge = begin_feed(backfill->request);
	Counts total = {0};

	guard_mode(merge);
	backfill->records = load_batch(merge, &backfill->batch, &total);
	end_merge(merge);
}

static void
report_loads(Backfill *backfill)
{
	int done = 0;
	ListCell *cell;

	foreach(cell, backfill->records)
	{
		const LoadRecord *record = lfirst(cell);
		const Counts *counts = &record->counts;

		ereport(
			NOTICE,
			(errmsg("%s (%d of %d): %lld inserted, %lld updated, %lld deleted, %lld unchanged%s",
					time_text(&backfill->clock, record->load.time), ++done,
					list_length(backfill->records), (long long) counts->inserted,
					(long long) counts->updated, (long long) counts->deleted,
					(long long) counts->unchanged,
					counts->rejected > 0 ? psprintf(", %lld rejected", (long long) counts->rejected)
										 : "")));
	}
	backfill->loads_logged += done;
}

static void
commit_part(Backfill *backfill)
{
	if (backfill->may_commit)
		commit_and_go_on();
	report_loads(backfill);
}

/* Returns the start of the part's middle day or snapshot, and sets *times to how many it has. */
static TimestampTz
middle_of_part(const Backfill *backfill, int64 *times)
{
	const Batch *batch = &backfill->batch;
	Merge *merge = begin_feed(backfill->request);
	Clock clock = {merge->clock->zone, is_series(batch) ? merge->clock->grain : GRAIN_DAY};
	TupleTableSlot *row = query_first_row(
		sql_format("SELECT time, times FROM (SELECT time,"
				   " pg_catalog.row_number() OVER (ORDER BY time) AS place,"
				   " pg_catalog.count(*) OVER () AS times"
				   " FROM (SELECT DISTINCT {time} AS time FROM {source} s WHERE {in_batch}) days"
				   " WHERE time IS NOT NULL) days WHERE place = (times / 2 + 1)",
				   SLOT(time, sql_cut_time(&clock, sql_row_instant(merge->mapping->date))),
				   SLOT(source, merge->mapping->source->sql),
				   SLOT(in_batch, sql_is_in_batch(merge, batch))),
		NULL);

	end_merge(merge);
	*times = row ? DatumGetInt64(row->tts_values[1]) : 0;
	return row ? DatumGetTimestampTz(row->tts_values[0]) : batch->from;
}

/* Would the same call fail again, because of what some rows hold? */
static bool
is_about_data(const ErrorData *error)
{
	int category = ERRCODE_TO_CATEGORY(error->sqlerrcode);

	return category == ERRCODE_DATA_EXCEPTION || category == ERRCODE_CARDINALITY_VIOLATION ||
		   category == ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION ||
		   category == ERRCODE_PLPGSQL_ERROR || category == ERRCODE_TRIGGERED_ACTION_EXCEPTION ||
		   error->sqlerrcode == ERRCODE_DATATYPE_MISMATCH ||
		   error->sqlerrcode == ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE;
}

/* Returns the time at which to split the part that failed, or raises its error. */
static TimestampTz
split_or_fail(const Backfill *backfill, ErrorData *error)
{
	int64 times = 0;
	TimestampTz middle = is_about_data(error) ? middle_of_part(backfill, &times) : 0;

	if (times > 1 && middle > backfill->batch.from && middle < backfill->batch.until)
		return middle;
	if (times == 1)
		error->context = psprintf("backfilling %s%s%s", time_text(&backfill->clock, middle),
								  error->context ? "\n" : "", error->context ? error->context : "");
	ReThrowError(error);
}

static void
load_range(Backfill *backfill, TimestampTz from, TimestampTz until)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper backfill", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	ErrorData *error = NULL;
	TimestampTz middle = from;

	backfill->batch.from = from;
	backfill->batch.until = until;
	/* Within a transaction block, an error undoes every day in any case. */
	if (backfill->may_commit)
		error = attempt(load_part, backfill);
	else
		load_part(backfill);

	if (error == NULL)
		commit_part(backfill);
	else
		middle = split_or_fail(backfill, error);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);

	if (middle > from)
	{
		load_range(backfill, from, middle);
		load_range(backfill, middle, until);
	}
}

/* The latest time in the range whose mark meets the condition, or BEGINNING_OF_TIME */
static TimestampTz
last_time_where(const Marks *marks, bool (*condition)(const Marks *, const Mark *),
				TimestampTz from, TimestampTz until)
{
	TimestampTz last = BEGINNING_OF_TIME;

	for (const Mark *mark = marks->all; mark->time < until; mark++)
	{
		if (mark->time >= from && condition(marks, mark))
			last = mark->time;
	}
	return last;
}

static void
mention_dates_before_ledger(const Merge *merge, const Batch *batch, const Marks *marks)
{
	TimestampTz skipped =
		last_time_where(marks, is_closed_before_ledger, batch->from, batch->until);

	if (skipped != BEGINNING_OF_TIME && (merge->is_delta || !merge->request->reload))
		ereport(
			NOTICE,
			(errmsg("any late rows are skipped for the dates that version 1.0 loaded, through %s",
					time_text(merge->clock, skipped)),
			 errhint(SKIPPED_DATES_HINT)));
}

static void
mention_closed_snapshots(const Merge *merge, const Batch *batch, const Marks *marks)
{
	TimestampTz skipped = last_time_where(marks, may_hide_deletes, batch->from,
										  Min(batch->until, merge->history->log->latest.time));

	if (skipped != BEGINNING_OF_TIME)
		ereport(NOTICE,
				(marks->plan->purges
					 ? errmsg("any late rows are skipped through %s, as the history purges",
							  time_text(merge->clock, skipped))
					 : errmsg("any late rows are skipped for the dates of plain deltas, through %s",
							  time_text(merge->clock, skipped)),
				 errhint(SKIPPED_DATES_HINT)));
}

/* Names the dates whose late rows the fold will pass over. */
static void
mention_skipped_dates(const Merge *merge, const Batch *batch)
{
	FoldPlan *plan = plan_with_loads(merge, plan_fold(merge, batch), batch->from, NULL, 0);
	Marks *marks = marks_create(plan, NULL, 0);

	mention_dates_before_ledger(merge, batch, marks);
	if (is_series(batch) && !merge->request->reload)
		mention_closed_snapshots(merge, batch, marks);
}

/* Nothing can be loaded into the adopted or pruned past, so its rows are not even read. */
static void
settle_range(Backfill *backfill, const Datum *from_date, const Datum *to_date)
{
	Merge *merge = begin_feed(backfill->request);
	const Log *log = merge->history->log;
	Batch *batch = &backfill->batch;
	TimestampTz horizon = Max(cut_time(merge->clock, log->adopted_through), log->pruned_before);

	*batch = batch_of_range(merge, from_date, to_date);
	batch->kind = merge->is_delta ? LOAD_EVENTS : LOAD_SNAPSHOT;
	if (batch->from < horizon)
	{
		batch->from = horizon;
		ereport(NOTICE, (errmsg("rows before %s are not read, as that past was %s",
								time_text(merge->clock, horizon),
								horizon == log->pruned_before ? "pruned" : "adopted")));
	}
	mention_skipped_dates(merge, batch);
	backfill->clock = *merge->clock;
	end_merge(merge);
}

void
backfill(const Request *request, const Datum *from_date, const Datum *to_date, bool may_commit)
{
	Backfill state = {request, may_commit};

	/* Besides allowing commits, this gives a memory context that outlasts them. */
	SPI_connect_ext(may_commit ? SPI_OPT_NONATOMIC : 0);
	settle_range(&state, from_date, to_date);
	if (state.batch.from < state.batch.until)
		load_range(&state, state.batch.from, state.batch.until);
	if (state.loads_logged == 0)
		ereport(NOTICE, (errmsg("the source has no dates to merge")));
	SPI_finish();
}
