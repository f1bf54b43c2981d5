/*
 * foldplan.c
 *		Tells the fold about a call.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "db/compat.h"
#include "db/image.h"
#include "merge/dialect.h"
#include "merge/entries.h"
#include "merge/foldplan.h"
#include "merge/rows.h"
#include "merge/statements.h"

/*
 * Adopted versions that start at or after this time must not be overwritten, since no source could
 * bring them back.  A merge may still replace one that starts at midnight, just as it would if that
 * date were run again.
 */
static TimestampTz
protected_from(const Merge *merge, const Batch *batch)
{
	TimestampTz through = merge->history->log->adopted_through;
	pg_tz *zone = merge->clock->zone;

	if (merge->request->allow_past || merge->request->reload || merge->only_lists ||
		through == BEGINNING_OF_TIME)
		return END_OF_TIME;
	return add_to_time(start_of_day(local_day(through, zone), zone), batch->has_moment ? 1 : 0);
}

/* Version 1.0 logged only the day of an adoption. */
static TimestampTz
protected_through(const Merge *merge)
{
	const Log *log = merge->history->log;

	for (const Load *load = log->loads; load < log->loads + log->load_count; load++)
	{
		if (load->kind == LOAD_ADOPTION && (load->flags & LOAD_BEFORE_LEDGER))
			return Max(
				log->adopted_through,
				add_to_time(next_grain(&(Clock){merge->clock->zone, GRAIN_DAY}, load->time), -1));
	}
	return log->adopted_through;
}

static void
plan_limits(FoldPlan *plan, const Merge *merge, const Batch *batch)
{
	const History *history = merge->history;
	pg_tz *zone = merge->clock->zone;

	plan->first_time = history->period.first_time;
	plan->last_time = history->period.last_time;
	/* Tomorrow is allowed, as it is today somewhere. */
	plan->future =
		merge->request->allow_future || merge->only_lists || batch->kind == LOAD_CORRECTION
			? END_OF_TIME
			: start_of_day(local_day(GetCurrentTimestamp(), zone) + 2, zone);
	plan->takes_times_of_day = !period_is_timed(&history->period) ||
							   setting_value(&history->settings, SETTING_GRAIN) != NULL;
	plan->protected_from = protected_from(merge, batch);
	plan->protected_through = protected_through(merge);
}

static void
plan_call(FoldPlan *plan, const Merge *merge, const Batch *batch)
{
	const Request *request = merge->request;
	bool ignores_stale = setting_is(&merge->options, SETTING_ON_STALE, "ignore");

	plan->lists_differences = merge->only_lists;
	plan->remembers_events = batch->kind == LOAD_EVENTS;
	plan->counts_events = batch->kind == LOAD_EVENTS && !batch->has_moment;
	plan->is_backfill = request->is_backfill;
	plan->reloads = request->reload;
	plan->allows_past = request->allow_past || request->is_backfill;
	plan->skips_bad_keys = setting_is(&merge->options, SETTING_ON_BAD_KEY, "skip");
	plan->allows_twins =
		plan->skips_bad_keys || plan->counts_events || merge->mapping->order != NIL;
	plan->has_placeholder = setting_value(&merge->options, SETTING_UNCHANGED_VALUE) != NULL;
	plan->reads_replaced_values = merge->only_lists || has_partial_updates(merge) ||
								  plan->has_tombstones || plan->layout.overwritten > 0;
	plan->consumes = request->consume;
	plan->expects_repeats = ignores_stale && !request->consume;
	plan->may_meet_corrections = latest_correction_end(merge) != BEGINNING_OF_TIME;
	if (!checks_staleness(merge, batch))
		plan->on_stale = STALE_APPLIES;
	else
		plan->on_stale = ignores_stale ? STALE_IS_VOID : STALE_IS_ERROR;
	if (request->is_backfill)
		plan->tallying = is_series(batch) ? TALLY_BY_TIME : TALLY_BY_DAY;
}

/* Only the built-in types keep their OIDs through a dump and restore. */
static uint64
add_to_digest(uint64 digest, List *fields, bool are_versioned)
{
	ListCell *cell;

	foreach(cell, fields)
	{
		const Column *column = ((Field *) lfirst(cell))->target;
		char *description =
			psprintf("%s %u %d", column->name,
					 column->type < FirstGenbkiObjectId ? column->type : InvalidOid, are_versioned);

		digest = lasting_hash(digest, CStringGetTextDatum(description), TEXTOID);
	}
	return digest;
}

static void
plan_column_digests(FoldPlan *plan, const Mapping *mapping)
{
	uint64 digest = add_to_digest(0, mapping->key, true);

	for (int tracked = 0; tracked <= plan->layout.tracked; tracked++)
	{
		if (tracked > 0)
			digest =
				add_to_digest(digest, list_make1(list_nth(mapping->tracked, tracked - 1)), true);
		plan->column_digests[tracked] = (uint16) add_to_digest(digest, mapping->overwritten, false);
	}
}

FoldPlan *
plan_fold(const Merge *merge, const Batch *batch)
{
	const History *history = merge->history;
	FoldPlan *plan = palloc0(fold_plan_size(0));
	List *patched = patched_columns(merge);
	int field = 0;
	ListCell *cell;

	plan->layout = merge_layout(merge);
	strlcpy(plan->zone, pg_get_timezone_name(merge->clock->zone), sizeof(plan->zone));
	plan->grain = merge->clock->grain;
	plan->has_numbers = history->version != NULL;
	plan->has_tombstones = history->deleted != NULL;
	plan->purges = purges_deleted_keys(history);
	plan->adopted_through = history->log->adopted_through;
	plan->pruned_before = history->log->pruned_before;
	plan_call(plan, merge, batch);
	plan_limits(plan, merge, batch);
	if (plan->remembers_events)
		plan_column_digests(plan, merge->mapping);
	foreach(cell, merge->mapping->all)
		plan->column_bits[field++] =
			(int16) position_of_name(patched, ((Field *) lfirst(cell))->target->name);
	return plan;
}

/* A delta that spans a day is in the past only once a later day is loaded. */
Load
new_load(const Merge *merge, const Batch *batch, TimestampTz instant)
{
	bool has_time_of_day = batch->has_moment
							   ? batch->moment.has_time_of_day
							   : merge->clock->grain != GRAIN_DAY && is_series(batch) &&
									 date_column_has_times(merge->mapping->date);
	Load load = {cut_time(merge->clock, instant), instant, NEW_SEQUENCE, batch->kind};

	if (batch->kind == LOAD_EVENTS && batch->has_moment && !has_time_of_day &&
		has_own_times(merge, batch))
		load.time = load.exact = cut_time(merge->clock, add_to_time(batch->until, -1));
	load.flags = (has_time_of_day ? LOAD_HAS_TIME_OF_DAY : 0) |
				 (merge->request->is_backfill ? LOAD_BY_BACKFILL : 0) |
				 (merge->request->reload ? LOAD_BY_RELOAD : 0) |
				 (merge->history->scope != NIL ? LOAD_IS_SCOPED : 0);
	return load;
}

FoldPlan *
plan_with_loads(const Merge *merge, const FoldPlan *plan, TimestampTz since,
				const PlannedLoad *news, int count)
{
	const Log *log = merge->history->log;
	FoldPlan *whole = palloc0(fold_plan_size(log->load_count + 1 + count));

	memcpy(whole, plan, fold_plan_size(0));
	for (int i = 0; i < log->load_count; i++)
	{
		/* A backfill must know the day of a row's time, which may have begun a day earlier. */
		if (log->loads[i].time >= add_to_time(since, -2 * USECS_PER_DAY))
			whole->loads[whole->load_count++].load = log->loads[i];
	}
	if (log->latest.kind == LOAD_EVENTS && !(log->latest.flags & LOAD_IS_SCOPED))
		whole->loads[whole->load_count++].load = log->latest;
	for (int i = 0; i < count; i++)
		whole->loads[whole->load_count++] = news[i];
	SET_VARSIZE(whole, fold_plan_size(whole->load_count));
	return whole;
}
