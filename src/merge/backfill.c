/*
 * backfill.c
 *		Merges each outstanding date of a dated source.
 *
 * Each day is an ordinary merge in its own transaction, so the load log is all that a backfill
 * needs to resume from.
 */
#include "postgres.h"

#include "executor/spi.h"
#include "utils/memutils.h"

#include "db/activity.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/open.h"
#include "merge/backfill.h"
#include "merge/merge.h"
#include "merge/readahead.h"

/* For up to this many days, scanning the source for each is cheaper than copying them. */
#define MOST_DAYS_TO_RESCAN 8

typedef struct Backfill
{
	const BackfillRequest *request;
	List *days; /* as integers */
	ReadAhead *ahead;
} Backfill;

/* The latest loaded day is merged again, since its source may have been incomplete. */
static char *
sql_is_outstanding(const BackfillRequest *request, const Log *log, const char *day)
{
	DateADT first = request->from_day;
	List *loaded = NIL;

	if (log->adopted_through != NO_EARLIER_DAY)
		first = Max(first, log->adopted_through + 1);
	for (int i = 0; !request->reload && i < log->day_count - 1; i++)
		loaded = lappend(loaded, day_text(log->days[i].day));

	return psprintf("%s" OP(>=) "%s AND %s" OP(<=) "%s AND NOT (%s" OP(
						=) "ANY (SELECT pg_catalog.unnest('{%s}'::pg_catalog.date[])))",
					day, sql_day(first), day, sql_day(request->to_day), day, sql_list(loaded));
}

static const DayColumn *
require_date_column(const Merge *merge)
{
	if (merge->mapping->date == NULL)
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("date_column must be given for a backfill"),
						errhint("Name the column of \"%s\" that holds each row's date.",
								merge->mapping->source->name)));
	return merge->mapping->date;
}

/* Grouping first lets the server find the few dates without reading each row's. */
static List *
outstanding_days(const Merge *merge, const char *day, const char *condition)
{
	const Mapping *mapping = merge->mapping;

	return query_integers(psprintf(
		"SELECT DISTINCT %s FROM (SELECT s.%s FROM %s s GROUP BY 1 OFFSET 0) s WHERE %s ORDER BY 1",
		day, quote_identifier(mapping->date->column->name), mapping->source->sql, condition));
}

static void
find_days(Backfill *backfill)
{
	Merge *merge = begin_merge(&backfill->request->merge, true);
	const Table *source = merge->mapping->source;
	const DayColumn *date = require_date_column(merge);
	char *day = sql_checked_day(date, sql_column("s", date->column->name));
	char *condition = sql_is_outstanding(backfill->request, merge->history->log, day);
	bool is_table = is_stored_here(source, false);

	report_phase("finding the source's dates");
	require_storage_unchanged(
		query_plan(psprintf("SELECT FROM %s", source->sql), NULL, PLAN_FREELY)->relationOids);
	renew_snapshot();

	if (is_table)
		backfill->days = outstanding_days(merge, day, condition);
	if (!is_table ||
		(list_length(backfill->days) > MOST_DAYS_TO_RESCAN && !can_seek_by(source, date->column)))
	{
		backfill->ahead = read_ahead(merge->mapping, day, condition);
		backfill->days = read_ahead_days(backfill->ahead);
	}
	end_merge(merge);
}

static void
report_progress(DateADT day, int done, int total, const Counts *counts, TimestampTz started)
{
	int64 seconds = (GetCurrentTimestamp() - started) / done * (total - done) / USECS_PER_SEC;

	ereport(NOTICE,
			(errmsg("%s (%d of %d): %lld inserted, %lld updated, %lld deleted, %lld unchanged",
					day_text(day), done, total, (long long) counts->inserted,
					(long long) counts->updated, (long long) counts->deleted,
					(long long) counts->unchanged),
			 errdetail("Time left: about %d:%02d:%02d.", (int) (seconds / SECS_PER_HOUR),
					   (int) (seconds / SECS_PER_MINUTE % MINS_PER_HOUR),
					   (int) (seconds % SECS_PER_MINUTE))));
}

static void
name_day(void *request)
{
	errcontext("backfilling %s", day_text(((MergeRequest *) request)->day));
}

static Counts
merge_one_day(const Backfill *backfill, DateADT day)
{
	MergeRequest request = backfill->request->merge;
	ErrorContextCallback context = {error_context_stack, name_day, &request};
	Counts counts;

	request.day = day;
	/* The date comes from the source, so it is not mistyped; and a loaded one was asked for. */
	request.allow_past = true;
	request.fetch_day = backfill->ahead ? fetch_day_read_ahead : NULL;
	request.fetch_state = backfill->ahead;

	error_context_stack = &context;
	counts = merge_day(&request);
	error_context_stack = context.previous;
	return counts;
}

static void
merge_days(const Backfill *backfill)
{
	MemoryContext outer = CurrentMemoryContext;
	MemoryContext day_context = AllocSetContextCreate(outer, "zipper day", ALLOCSET_DEFAULT_SIZES);
	TimestampTz started = GetCurrentTimestamp();
	int done = 0;
	ListCell *cell;

	foreach(cell, backfill->days)
	{
		Counts counts;

		MemoryContextSwitchTo(day_context);
		counts = merge_one_day(backfill, lfirst_int(cell));
		if (backfill->request->may_commit)
		{
			SPI_commit();
			SPI_start_transaction();
		}
		report_progress(lfirst_int(cell), ++done, list_length(backfill->days), &counts, started);
		MemoryContextSwitchTo(outer);
		MemoryContextReset(day_context);
	}
}

void
backfill(const BackfillRequest *request)
{
	Backfill state = {request};

	/* Besides allowing commits, this gives a memory context that outlasts them. */
	SPI_connect_ext(request->may_commit ? SPI_OPT_NONATOMIC : 0);
	find_days(&state);
	PG_TRY();
	{
		merge_days(&state);
	}
	PG_CATCH();
	{
		if (state.ahead != NULL)
			abandon_read_ahead(state.ahead);
		PG_RE_THROW();
	}
	PG_END_TRY();

	if (state.ahead != NULL)
		end_read_ahead(state.ahead);
	if (state.days == NIL)
		ereport(NOTICE, (errmsg("the source has no dates to merge")));
	SPI_finish();
}
