/*
 * chains.c
 *		Walks each key's versions in order, and finds their faults.
 *
 * One sorted pass serves both zipper_check and adoption.  Times are compared to the microsecond,
 * since adopted rows may hold several versions within a day.
 */
#include "postgres.h"

#include "utils/typcache.h"

#include "db/image.h"
#include "db/query.h"
#include "db/sqltext.h"
#include "db/values.h"
#include "history/chains.h"
#include "model/flag.h"

/* The columns that follow the key in the query; a strict walk adds the compared ones. */
enum
{
	AT_STORED_START,
	AT_STORED_END,
	AT_START,
	AT_END,
	AT_UNTIL,
	AT_IS_OPEN,
	AT_FLAG_IS_RIGHT,
	AT_DELETED_IS_READABLE,
	AT_VERSION,
	AT_IS_TOMBSTONE
};

typedef struct Version
{
	bool is_open;
	bool is_tombstone;
	TimestampTz start;
	TimestampTz end; /* as stored; an inclusive end lies before "until" */
	TimestampTz until;
} Version;

typedef struct Walk
{
	const History *history;
	bool strict;
	FaultCallback callback;
	void *state;
	MemoryContext context;
	int key_count;
	FmgrInfo **key_equals;
	ChainSummary summary;
	TimestampTz now;

	/* The chain so far */
	TupleTableSlot *kept_row;
	int64 position;
	Version previous; /* the last readable one; marked open once its end is weighed */
	bool has_furthest;
	Version furthest; /* the sound version that ends last */
} Walk;

static char *
column_text(const Walk *walk, TupleTableSlot *row, int at)
{
	int i = walk->key_count + at;

	if (row->tts_isnull[i])
		return "null";
	return value_to_text(row->tts_values[i], TupleDescAttr(row->tts_tupleDescriptor, i)->atttypid,
						 walk->history->zone);
}

/* The complaint ends a sentence about the row. */
static void
report(Walk *walk, TupleTableSlot *row, const char *problem, const char *complaint,
	   const char *hint)
{
	Fault fault = {.problem = problem, .hint = hint, .row = row};

	if (walk->summary.faults++ > 0 && walk->callback == NULL)
		return;
	fault.detail =
		psprintf("The version from %s to %s %s.", column_text(walk, row, AT_STORED_START),
				 column_text(walk, row, AT_STORED_END), complaint);
	if (walk->summary.first_fault == NULL)
		walk->summary.first_fault = MemoryContextStrdup(
			walk->context, psprintf("%s, at key %s.  %s", problem,
									describe_key(walk->history->key, row->tts_values,
												 row->tts_isnull, walk->history->zone),
									fault.detail));
	if (walk->callback != NULL)
		walk->callback(&fault, walk->state);
}

static bool
has_null_key(const Walk *walk, const TupleTableSlot *row)
{
	return memchr(row->tts_isnull, true, walk->key_count) != NULL;
}

static bool
continues_chain(const Walk *walk, const TupleTableSlot *row)
{
	if (walk->kept_row == NULL)
		return false;
	for (int i = 0; i < walk->key_count; i++)
	{
		if (!DatumGetBool(FunctionCall2Coll(
				walk->key_equals[i], TupleDescAttr(row->tts_tupleDescriptor, i)->attcollation,
				walk->kept_row->tts_values[i], row->tts_values[i])))
			return false;
	}
	return true;
}

static bool
repeats_kept_row(const Walk *walk, const TupleTableSlot *row)
{
	const TupleTableSlot *kept = walk->kept_row;

	for (int i = 0; i < row->tts_tupleDescriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(row->tts_tupleDescriptor, i);

		if ((i < walk->key_count || i >= walk->key_count + AT_IS_TOMBSTONE) &&
			!same_image(kept->tts_values[i], kept->tts_isnull[i], row->tts_values[i],
						row->tts_isnull[i], column))
			return false;
	}
	return true;
}

static bool
read_version(const Walk *walk, const TupleTableSlot *row, Version *version)
{
	const Datum *values = row->tts_values + walk->key_count;
	const bool *nulls = row->tts_isnull + walk->key_count;

	if (nulls[AT_START] || nulls[AT_UNTIL])
		return false;
	version->is_open = DatumGetBool(values[AT_IS_OPEN]);
	version->is_tombstone = DatumGetBool(values[AT_IS_TOMBSTONE]);
	version->start = DatumGetTimestampTz(values[AT_START]);
	version->until = DatumGetTimestampTz(values[AT_UNTIL]);
	version->end = nulls[AT_END] ? version->until : DatumGetTimestampTz(values[AT_END]);
	return true;
}

/* Negative if a version that starts then overlaps this one, 0 if it touches, positive for a gap. */
static int
compare_with_end(const Walk *walk, TimestampTz start, const Version *version)
{
	TimestampTz second_after = add_to_time(version->end, USECS_PER_SEC);

	/*
	 * Where steps vary, "until" is only a guess, so any start within a second of the end touches.
	 */
	if (walk->history->period.steps_vary && !version->is_open && version->until <= second_after)
		return start <= version->end ? -1 : start > second_after;
	return timestamp_cmp_internal(start, version->until);
}

static void
weigh_previous(Walk *walk, TimestampTz next_start)
{
	Version *previous = &walk->previous;

	if (!previous->is_open)
		weigh_end(&walk->summary.ends, &walk->history->period, previous->start, previous->end,
				  next_start);
	previous->is_open = true;
}

static void
tally_bound(Walk *walk, TimestampTz bound)
{
	if (bound <= walk->now)
		walk->summary.latest_past = Max(walk->summary.latest_past, bound);
	else if (bound != END_OF_TIME)
		walk->summary.has_planned_bounds = true;
}

static void
tally_version(Walk *walk, const Version *version)
{
	weigh_previous(walk, version->start);
	weigh_start(&walk->summary.ends, &walk->history->period, version->start);
	walk->previous = *version;
	tally_bound(walk, version->start);
	tally_bound(walk, version->until);
	walk->summary.open_keys += version->is_open && !version->is_tombstone;
}

static bool
check_period(Walk *walk, TupleTableSlot *row, const Version *version)
{
	const Period *period = &walk->history->period;
	int extent = compare_with_end(walk, version->start, version);

	/* Only at day grain can an inclusive end take in times that lie after it. */
	if (extent < 0 && !version->is_open && version->end < version->start &&
		period->clock.grain != GRAIN_DAY)
		extent = 1;
	if (extent > 0)
		report(walk, row, "inverted_period", "ends before it starts",
			   "Correct its dates.  If this end marks open rows, set open_end to it.");
	else if (extent == 0)
		report(walk, row, "empty_period", "is valid at no time",
			   "Delete it.  If an end is the last valid day, set end_inclusive => true.");
	return extent < 0;
}

static void
check_link(Walk *walk, TupleTableSlot *row, const Version *version)
{
	int link = compare_with_end(walk, version->start, &walk->furthest);

	if (version->is_open && walk->furthest.is_open)
		report(walk, row, "several_open", "is open, and so is an earlier one",
			   "Close the earlier version where this one starts.");
	else if (link < 0)
		report(walk, row, "overlap", "starts before an earlier one ends",
			   "End the earlier version where this one starts, or delete one of them.");
	else if (walk->strict && link > 0)
		report(walk, row, "gap", "starts some time after the one before it ends",
			   walk->history->deleted ? "A tombstone would fill the time for which it was deleted."
									  : "This is normal if the key was deleted and came back.");
	else if (walk->strict && repeats_kept_row(walk, row))
		report(walk, row, "identical_neighbours", "has the same values as the one before it",
			   "This is harmless; the two could be one version.");
}

static void
check_markers(Walk *walk, TupleTableSlot *row)
{
	Datum *values = row->tts_values + walk->key_count;
	bool *nulls = row->tts_isnull + walk->key_count;

	if (!DatumGetBool(values[AT_FLAG_IS_RIGHT]))
		report(walk, row, "wrong_flag",
			   DatumGetBool(values[AT_IS_OPEN]) ? "is open, but not flagged as current"
												: "is closed, but not flagged as such",
			   "Set the flag from the end column.");
	if (!DatumGetBool(values[AT_DELETED_IS_READABLE]))
		report(walk, row, "wrong_flag", "is flagged neither as deleted nor as live",
			   "Spell deleted_column in one way, such as Y and N, 1 and 0, or True and False.");
	if (walk->history->version != NULL &&
		(nulls[AT_VERSION] || DatumGetInt64(values[AT_VERSION]) != walk->position))
		report(walk, row, "wrong_version",
			   psprintf("is number " INT64_FORMAT " of its key, but says %s", walk->position,
						column_text(walk, row, AT_VERSION)),
			   "Number each key's versions from 1, in order of their start.");
}

/*
 * Pruning does not renumber, so a key's first row says how many came before it.  An adoption, which
 * is the walk with no callback, cannot know whether the rows were pruned.
 */
static int64
versions_pruned(const Walk *walk, const TupleTableSlot *first)
{
	const Log *log = walk->history->log;
	int at = walk->key_count + AT_VERSION;
	bool may_be_pruned = walk->callback == NULL || log->adopted_through != BEGINNING_OF_TIME ||
						 log->pruned_before != BEGINNING_OF_TIME;

	if (!may_be_pruned || first->tts_isnull[at])
		return 0;
	return Max(DatumGetInt64(first->tts_values[at]), 1) - 1;
}

static void
report_unreadable(Walk *walk, TupleTableSlot *row)
{
	if (walk->history->period.range != NULL)
		report(walk, row, "unreadable_date", "has a range that is missing, empty or not half-open",
			   "Give each range the bounds '[)'.");
	else
		report(walk, row, "unreadable_date", "has a date that is missing or spelled otherwise",
			   "Spell all dates alike.  If this end marks open rows, set open_end to it.");
}

static void
visit_row(TupleTableSlot *row, void *state)
{
	Walk *walk = state;
	Version version;

	if (has_null_key(walk, row))
	{
		report(walk, row, "null_key", "has a NULL in its key",
			   "Fill in the key, or delete the row.");
		return;
	}
	if (!continues_chain(walk, row))
	{
		copy_row(&walk->kept_row, row, walk->context);
		walk->position = versions_pruned(walk, row);
		walk->has_furthest = false;
		weigh_previous(walk, END_OF_TIME);
	}
	walk->position++;
	if (!read_version(walk, row, &version))
	{
		report_unreadable(walk, row);
		return;
	}

	tally_version(walk, &version);
	if (check_period(walk, row, &version))
	{
		if (walk->has_furthest)
			check_link(walk, row, &version);
		if (!walk->has_furthest || version.until >= walk->furthest.until)
			walk->furthest = version;
		walk->has_furthest = true;
		if (walk->strict)
			copy_row(&walk->kept_row, row, walk->context);
	}
	check_markers(walk, row);
}

/* A flag that is absent is never wrong. */
static char *
sql_flag_agrees(const History *history, const Column *flag, Setting spelling, const char *condition)
{
	if (flag == NULL)
		return "true";
	return sql_equal(column_value("h", flag),
					 sql_flag(flag, setting_value(&history->settings, spelling), condition),
					 flag->type);
}

static char *
chains_query(const History *history, bool strict)
{
	const Period *period = &history->period;
	DayColumn end = end_as_stored(period);
	char *stored_end = sql_stored_end(period, "h");
	char *is_open = sql_is_open(period, "h");
	char *is_tombstone = sql_is_tombstone(history, "h");
	List *values = strict ? column_values("h", compared_columns(history)) : NIL;

	return sql_format(
		"SELECT {key}, {stored_start}, {stored_end}, {start}, {end}, {until},"
		" {is_open} IS TRUE,"
		" ({flag_agrees}) IS TRUE, ({deleted_agrees}) IS NOT FALSE, {version}::bigint,"
		" {values}"
		" FROM {history} h ORDER BY {key}, {period}",
		SLOT(key, sql_list(column_values("h", history->key))),
		SLOT(stored_start, sql_stored_start(period, "h")), SLOT(stored_end, stored_end),
		SLOT(start, sql_version_start(period, "h")),
		SLOT(end, period->inclusive ? sql_read_time(&end, stored_end) : "NULL"),
		SLOT(until, sql_version_until(period, "h")), SLOT(is_open, is_open),
		SLOT(flag_agrees, sql_flag_agrees(history, history->flag, SETTING_FLAG_SPELLING, is_open)),
		SLOT(deleted_agrees,
			 sql_flag_agrees(history, history->deleted, SETTING_DELETED_SPELLING, is_tombstone)),
		SLOT(version, history->version ? column_value("h", history->version) : "NULL"),
		SLOT(values, sql_list(lcons(is_tombstone, values))), SLOT(history, history->table->sql),
		SLOT(period, sql_list(column_values("h", period->columns))));
}

/* The callback may be NULL.  A strict walk counts what is harmless among the faults. */
ChainSummary
walk_chains(const History *history, bool strict, FaultCallback callback, void *state)
{
	Walk walk = {history, strict, callback, state, CurrentMemoryContext};
	ListCell *cell;

	walk.now = GetCurrentTimestamp();
	walk.summary.latest_past = history->period.first_time;
	walk.previous.is_open = true;
	walk.key_equals = palloc(list_length(history->key) * sizeof(FmgrInfo *));
	foreach(cell, history->key)
	{
		Oid type = ((Column *) lfirst(cell))->type;

		walk.key_equals[walk.key_count++] =
			&lookup_type_cache(type, TYPECACHE_EQ_OPR_FINFO)->eq_opr_finfo;
	}

	query_each_row(chains_query(history, strict), NULL, visit_row, &walk);
	weigh_previous(&walk, END_OF_TIME);
	return walk.summary;
}
