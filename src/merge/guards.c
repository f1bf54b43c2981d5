/*
 * guards.c
 *		Refuses loads that are probably mistakes.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "db/storage.h"
#include "merge/foldplan.h"
#include "merge/guards.h"
#include "merge/refusals.h"
#include "merge/rows.h"
#include "merge/statements.h"
#include "merge/tallies.h"
#include "model/flag.h"
#include "model/scope.h"

#define DEFAULT_MAX_DELETE_RATIO 0.5

/* Below this many keys, losing half of them is no sign of a broken feed. */
#define FEWEST_KEYS_FOR_RATIO 10

typedef struct Shortfall
{
	int64 expected;
	int64 lacking;
} Shortfall;

/* A delta taken for a snapshot would close every key that did not change that day. */
void
guard_mode(const Merge *merge)
{
	const Log *log = merge->history->log;

	if (log->has_loads &&
		(log->latest.kind == LOAD_PLAIN_DELTA || log->latest.kind == LOAD_EVENTS) &&
		!merge->is_delta && setting_value(&merge->options, SETTING_MODE) == NULL)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("mode must be given, since history \"%s\" was last loaded with a delta",
					merge->history->table->name),
			 errhint(
				 "Pass mode => 'delta' or mode => 'snapshot', or store one with zipper_register.")));
}

/* The fold would refuse these too, but only after the source has been read, and if it has rows. */
void
guard_moment(const Merge *merge, const Batch *batch)
{
	TimestampTz instant = batch->moment.instant;
	PlannedLoad load = {new_load(merge, batch, instant)};
	FoldPlan *plan = plan_with_loads(merge, plan_fold(merge, batch), load.load.time, &load, 1);
	Obstacle obstacle = obstacle_to_time(plan, cut_time(merge->clock, instant), instant);

	if (!obstacle.exists && merge->history->scope == NIL && batch->kind != LOAD_CORRECTION)
	{
		Marks *marks = marks_create(plan, NULL, 0);

		obstacle = obstacle_to_load(marks, mark_at(marks, load.load.time));
	}
	if (obstacle.exists)
		refuse_time(merge, obstacle.refusal, instant, obstacle.time);
}

static bool
marks_open_rows(const History *history, const Column *column)
{
	const Table *table = history->table;
	char *is_open = psprintf("%s IS TRUE", sql_is_open(&history->period, "h"));

	return !has_rows(table, sql_format("({says_open}) <> ({is_open})",
									   SLOT(says_open, sql_says_yes(sql_column("h", column->name))),
									   SLOT(is_open, is_open))) &&
		   has_rows(table, is_open) && has_rows(table, psprintf("NOT %s", is_open));
}

/* Left to its default, an adopted table's flag would go on calling closed versions current. */
void
guard_flags(const Merge *merge)
{
	const History *history = merge->history;
	ListCell *cell;

	if (history->log->has_loads || history->flag != NULL)
		return;
	foreach(cell, list_difference_ptr(history->ordinary, field_targets(merge->mapping->all)))
	{
		Column *column = lfirst(cell);

		if (column->has_default && !column->default_varies && marks_open_rows(history, column))
			ereport(
				ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("column \"%s\" of history \"%s\" looks like an is-current flag",
						column->name, history->table->name),
				 errdetail(
					 "It marks the open rows and no others, and the source does not have it."),
				 errhint(
					 "Name it as current_column with zipper_register, or in ignore_columns to leave it alone.")));
	}
}

/* With a scope, the condition is hidden from the planner, so that it uses the scope's index. */
static char *
sql_keys_where(const Merge *merge, const LoadTally *tally, const char *condition)
{
	const History *history = merge->history;

	return sql_format(
		"SELECT * FROM (SELECT {key} FROM {history} h WHERE {condition} AND {in_scope}"
		" AND NOT {is_tombstone}) h ({aliases})",
		SLOT(key, sql_list(stored_values(merge->mapping->key))), SLOT(history, history->table->sql),
		SLOT(condition, tally->scope ? sql_opaque(condition) : condition),
		SLOT(in_scope, sql_has_values("h", history->scope, tally->scope)),
		SLOT(is_tombstone, sql_is_tombstone(history, "h")),
		SLOT(aliases, sql_list(staged_values(NULL, merge->mapping->key))));
}

static int64
count_rows(const char *select)
{
	return query_styled_number(
		sql_format("SELECT pg_catalog.count(*) FROM ({select}) counted", SLOT(select, select)),
		NULL, PLAN_WITHOUT_LOOPS);
}

/*
 * A rerun is measured against the time before, not against the run that it replaces.  Otherwise a
 * snapshot that was wrongly large could not be corrected, and one that was nearly empty could be
 * followed by worse.
 */
static Shortfall
shortfall_from_time_before(const Merge *merge, const LoadTally *tally)
{
	const Period *period = &merge->history->period;
	TimestampTz time = cut_time(merge->clock, tally->latest.instant);
	char *before = sql_valid_at(period, "h", add_to_time(time, -1));
	char *after = sql_valid_at(period, "h", add_to_time(next_grain(merge->clock, time), -1));
	List *key = merge->mapping->key;
	char *lacked = sql_format(
		"SELECT FROM ({ended}) e WHERE NOT EXISTS (SELECT FROM ({began}) b WHERE {same_key})",
		SLOT(ended, sql_keys_where(merge, tally, psprintf("%s AND NOT %s", before, after))),
		SLOT(began, sql_keys_where(merge, tally, psprintf("%s AND NOT %s", after, before))),
		SLOT(same_key, sql_same_key(staged_values("e", key), "b", key)));

	return (Shortfall){count_rows(sql_keys_where(merge, tally, before)) +
						   tally->outcomes[OUTCOME_BROUGHT],
					   count_rows(lacked) + tally->outcomes[OUTCOME_LACKING]};
}

static Shortfall
shortfall_of_snapshot(const Merge *merge, const LoadTally *tally)
{
	const Counts *counts = &tally->counts;
	Shortfall shortfall = {0};

	if (tally->outcomes[OUTCOME_RELOADED] > 0)
		shortfall = shortfall_from_time_before(merge, tally);
	if (shortfall.expected > 0)
		return shortfall;
	return (Shortfall){counts->updated + counts->deleted + counts->unchanged, counts->deleted};
}

static char *
describe_load(const Merge *merge, const LoadTally *tally)
{
	char *time = time_text(merge->clock, cut_time(merge->clock, tally->latest.instant));

	return tally->scope ? psprintf("%s for scope %s", time, tally->scope_text) : time;
}

/* An export that broke off looks just like a day on which most keys were deleted. */
static void
guard_snapshot(const Merge *merge, const LoadTally *tally, double ratio, bool is_given)
{
	Shortfall shortfall = shortfall_of_snapshot(merge, tally);
	int64 source_keys = keys_loaded(&tally->counts);
	/* Rejected rows count only if they keep some key from closing, as a NULL key does not. */
	bool is_empty = source_keys == 0 &&
					(tally->counts.rejected == 0 || shortfall.lacking == shortfall.expected);

	if (!is_given && shortfall.expected < FEWEST_KEYS_FOR_RATIO && !is_empty)
		return;
	if ((double) shortfall.lacking / (double) shortfall.expected > ratio)
		ereport(
			ERROR,
			(errcode(ERRCODE_DATA_EXCEPTION),
			 errmsg("the snapshot of %s lacks %lld of the %lld keys in history \"%s\"",
					describe_load(merge, tally), (long long) shortfall.lacking,
					(long long) shortfall.expected, merge->history->table->name),
			 errdetail_plural(
				 "Source \"%s\" has %lld key for that date, and max_delete_ratio is %g.",
				 "Source \"%s\" has %lld keys for that date, and max_delete_ratio is %g.",
				 source_keys, merge->mapping->source->name, (long long) source_keys, ratio),
			 source_keys == 0
				 ? errhint(
					   "Check that the day's rows have arrived.  Only if every key is really gone, pass max_delete_ratio => 1.")
				 : errhint(
					   "If the source holds only changes, pass mode => 'delta'.  If the keys are really gone, pass max_delete_ratio => 1.")));
}

/* The keys that the scope had before this load, which in a backfill may not be written yet. */
static int64
keys_before(const Merge *merge, const LoadTally *tally, List *tallies)
{
	int64 keys = merge->history->log->open_keys;
	ListCell *cell;

	if (tally->scope != NIL)
		keys = count_rows(sql_keys_where(merge, tally, sql_is_open(&merge->history->period, "h")));
	foreach(cell, tallies)
	{
		const LoadTally *earlier = lfirst(cell);

		if (earlier->time >= tally->time)
			break;
		if (earlier->scope_number == tally->scope_number)
			keys += earlier->counts.inserted - earlier->counts.deleted;
	}
	return keys;
}

static void
guard_delta(const Merge *merge, const LoadTally *tally, List *tallies, double ratio)
{
	int64 lost = tally->outcomes[OUTCOME_LOST];
	int64 held = keys_before(merge, tally, tallies);

	if (lost > 0 && (double) lost > ratio * (double) Max(held, lost))
		ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION),
						errmsg("the delta of %s deletes %lld of the %lld keys in history \"%s\"",
							   describe_load(merge, tally), (long long) lost,
							   (long long) Max(held, lost), merge->history->table->name),
						errdetail("max_delete_ratio is %g.", ratio),
						errhint("If the keys are really gone, pass max_delete_ratio => 1.")));
}

/*
 * Catches a date_column that holds the time at which each row was written.  Each such time would be
 * taken for a whole snapshot, and all but the last in a grain discarded.
 */
static void
guard_discards(const Merge *merge, const LoadTally *tally, double ratio)
{
	int64 discarded = tally->outcomes[OUTCOME_DISCARDED];
	int64 keys = discarded + keys_loaded(&tally->counts);

	if (discarded >= FEWEST_KEYS_FOR_RATIO && (double) discarded > ratio * (double) keys)
		ereport(
			ERROR,
			(errcode(ERRCODE_DATA_EXCEPTION),
			 errmsg(
				 "the last snapshot of %s lacks %lld of the %lld keys that source \"%s\" has within that grain",
				 describe_load(merge, tally), (long long) discarded, (long long) keys,
				 merge->mapping->source->name),
			 errdetail(
				 "Each time in its date_column is taken for a snapshot, and only the last one counts."),
			 errhint(
				 "If the rows are changes, pass mode => 'delta'.  If they are one snapshot, give them one time in a view.")));
}

/*
 * A feed that is taken for snapshots has a key or two in each, too few for the ratio to apply.  The
 * error is not one about data, as a backfill would then load the times in smaller parts.
 */
static void
guard_series(const Merge *merge, List *tallies, double ratio)
{
	int shrinking = 0;
	ListCell *cell;

	foreach(cell, tallies)
	{
		const Counts *counts = &((LoadTally *) lfirst(cell))->counts;

		shrinking += (double) counts->deleted >
					 ratio * (double) (counts->updated + counts->deleted + counts->unchanged);
	}
	if (shrinking >= FEWEST_KEYS_FOR_RATIO && shrinking > list_length(tallies) / 2)
		ereport(
			ERROR,
			(errcode(ERRCODE_WRONG_OBJECT_TYPE),
			 errmsg("source \"%s\" does not look like a series of snapshots",
					merge->mapping->source->name),
			 errdetail("Of its %d times, %d lack most keys of the time before.",
					   list_length(tallies), shrinking),
			 errhint(
				 "If the rows are changes, pass mode => 'delta'.  If the keys are really gone, pass max_delete_ratio => 1.")));
}

/*
 * A plain delta of a plain date counts from its rows' times.  It may add to an earlier call's delta
 * with later rows, or be a rerun, which is known by still having that delta's latest row.
 */
void
guard_early_rows(const Merge *merge, const Batch *batch, List *tallies)
{
	ListCell *cell;

	foreach(cell, batch->moment.has_time_of_day ? NIL : tallies)
	{
		const LoadTally *tally = lfirst(cell);
		int64 early = tally->outcomes[OUTCOME_EARLY];

		if (early > 0 && tally->outcomes[OUTCOME_REREAD] == 0)
			ereport(
				ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("the delta of %s has rows from before the last delta of that date",
						describe_load(merge, tally)),
				 errdetail_plural(
					 "They would change %lld key, for which that delta may have had a later row.",
					 "They would change %lld keys, for which that delta may have had later rows.",
					 early, (long long) early),
				 errhint(
					 "Merge all rows of the date together, or pass a later time of day as the date to let these rows win.")));
	}
}

/* A delta names each key that it deletes, so the default ratio does not apply to it. */
void
guard_deletes(const Merge *merge, const Batch *batch, List *tallies)
{
	const char *given = setting_value(&merge->options, SETTING_MAX_DELETE_RATIO);
	double ratio = given ? strtod(given, NULL) : DEFAULT_MAX_DELETE_RATIO;
	ListCell *cell;

	if (is_series(batch) && merge->clock->grain != GRAIN_DAY)
		guard_series(merge, tallies, ratio);
	foreach(cell, ratio < 1 && batch->kind != LOAD_CORRECTION ? tallies : NIL)
	{
		const LoadTally *tally = lfirst(cell);

		guard_discards(merge, tally, ratio);
		if (tally->counts.deleted > 0 && batch->kind == LOAD_SNAPSHOT)
			guard_snapshot(merge, tally, ratio, given != NULL);
		else if (tally->counts.deleted > 0 && given != NULL)
			guard_delta(merge, tally, tallies, ratio);
	}
}

/* For a date that is already loaded, a backfill only adds missing keys.  Mention the rest. */
static void
mention_differing_rows(const Merge *merge, List *tallies)
{
	const LoadTally *first = NULL;
	int64 rows = 0;
	ListCell *cell;

	foreach(cell, tallies)
	{
		const LoadTally *tally = lfirst(cell);

		if (rows == 0)
			first = tally;
		rows += tally->outcomes[OUTCOME_DIFFERING];
	}
	if (rows > 0)
		ereport(
			NOTICE,
			(errmsg_plural(
				 "%lld row of a date that was loaded before differs from the history, on %s",
				 "%lld rows of dates that were loaded before differ from the history, from %s on",
				 rows, (long long) rows, describe_load(merge, first)),
			 errhint("If the source is right, pass reload => true.")));
}

static void
mention_uncompared_rows(List *tallies)
{
	int64 rows = 0;
	ListCell *cell;

	foreach(cell, tallies)
		rows += ((LoadTally *) lfirst(cell))->outcomes[OUTCOME_UNCOMPARED];
	if (rows > 0)
		ereport(
			NOTICE,
			(errmsg_plural(
				 "%lld row is taken for a repeat of an overruled event, but cannot be compared with it",
				 "%lld rows are taken for repeats of overruled events, but cannot be compared with them",
				 rows, (long long) rows),
			 errhint("If such a row has new values, set them with zipper_correct.")));
}

/* Of the rows that the call passes over, though they may differ from what was loaded */
void
mention_differences(const Merge *merge, List *tallies)
{
	mention_differing_rows(merge, tallies);
	mention_uncompared_rows(tallies);
}

/* A merge at now() finds no rows in a feed, which the caller surely meant to load. */
void
mention_empty_moment(const Merge *merge, const Batch *batch, List *tallies)
{
	if (batch->has_moment && batch->moment.has_time_of_day && has_own_times(merge, batch) &&
		(tallies == NIL || is_empty_load(linitial(tallies))))
		ereport(NOTICE,
				(errmsg("source \"%s\" has no rows for %s", merge->mapping->source->name,
						time_text(merge->clock, batch->from)),
				 errhint("To load all of its rows, each at its own time, call zipper_apply.")));
}
