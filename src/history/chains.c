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

/*
 * What the query may have after the key; a strict walk then adds the compared columns.  Sorting is
 * most of the work, so it has only what the history needs.
 */
typedef enum Fact
{
	AT_STORED_START,
	AT_STORED_END,
	AT_IS_OPEN,
	AT_START, /* with AT_UNTIL, where the stored values do not say it by themselves */
	AT_UNTIL,
	AT_FLAG_IS_WRONG,
	AT_DELETED_IS_UNREADABLE,
	AT_IS_TOMBSTONE,
	AT_VERSION
} Fact;

#define FACT_COUNT (AT_VERSION + 1)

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
	int column_of[FACT_COUNT]; /* 0 if the query lacks it */
	int first_compared;
	DayColumn stored_end;
	ChainSummary summary;
	TimestampTz now;

	/* The chain so far */
	TupleTableSlot *kept_row;
	int64 position;
	Version previous; /* the last readable one; marked open once its end is weighed */
	bool has_furthest;
	Version furthest; /* the sound version that ends last */
} Walk;

/* Returns false if the row's value is NULL, or the query has none. */
static inline bool
read_fact(const Walk *walk, const TupleTableSlot *row, Fact fact, Datum *value)
{
	int i = walk->column_of[fact];

	*value = row->tts_values[i];
	return i != 0 && !row->tts_isnull[i];
}

static inline bool
holds(const Walk *walk, const TupleTableSlot *row, Fact fact)
{
	Datum value;

	return read_fact(walk, row, fact, &value) && DatumGetBool(value);
}

static char *
column_text(const Walk *walk, TupleTableSlot *row, Fact fact)
{
	int i = walk->column_of[fact];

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
	for (int i = 0; i < walk->key_count; i++)
	{
		if (row->tts_isnull[i])
			return true;
	}
	return false;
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

		if ((i < walk->key_count || i >= walk->first_compared) &&
			!same_image(kept->tts_values[i], kept->tts_isnull[i], row->tts_values[i],
						row->tts_isnull[i], column))
			return false;
	}
	return holds(walk, kept, AT_IS_TOMBSTONE) == holds(walk, row, AT_IS_TOMBSTONE);
}

/* Takes the instant that the query has worked out, or else reads the stored value. */
static inline bool
read_bound(const Walk *walk, const TupleTableSlot *row, Fact worked_out, Fact stored,
		   const DayColumn *column, TimestampTz *instant)
{
	Datum value;

	if (walk->column_of[worked_out] == 0)
		return read_fact(walk, row, stored, &value) && read_stored_time(column, value, instant);
	if (!read_fact(walk, row, worked_out, &value))
		return false;
	*instant = DatumGetTimestampTz(value);
	return true;
}

static bool
read_version(const Walk *walk, const TupleTableSlot *row, Version *version)
{
	const Period *period = &walk->history->period;
	Datum end;

	version->is_open = holds(walk, row, AT_IS_OPEN);
	version->is_tombstone = holds(walk, row, AT_IS_TOMBSTONE);
	version->until = END_OF_TIME;
	if (!read_bound(walk, row, AT_START, AT_STORED_START, &period->start, &version->start) ||
		(!version->is_open &&
		 !read_bound(walk, row, AT_UNTIL, AT_STORED_END, &period->end, &version->until)))
		return false;
	if (!period->inclusive || !read_fact(walk, row, AT_STORED_END, &end) ||
		!read_stored_time(&walk->stored_end, end, &version->end))
		version->end = version->until;
	return true;
}

/* Negative if a version that starts then overlaps this one, 0 if it touches, positive for a gap. */
static int
compare_with_end(const Walk *walk, TimestampTz start, const Version *version)
{
	/* Where steps vary, "until" is a guess, so any start within a second of the end touches. */
	if (walk->history->period.steps_vary && !version->is_open)
	{
		TimestampTz second_after = add_to_time(version->end, USECS_PER_SEC);

		if (version->until <= second_after)
			return start <= version->end ? -1 : start > second_after;
	}
	return (start > version->until) - (start < version->until);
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
		walk->summary.tally.latest_bound = Max(walk->summary.tally.latest_bound, bound);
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
	walk->summary.tally.versions++;
	walk->summary.tally.digest += period_hash(version->start, version->until);
	walk->summary.tally.open_keys += version->is_open && !version->is_tombstone;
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
	Datum number;

	if (holds(walk, row, AT_FLAG_IS_WRONG))
		report(walk, row, "wrong_flag",
			   holds(walk, row, AT_IS_OPEN) ? "is open, but not flagged as current"
											: "is closed, but not flagged as such",
			   "Set the flag from the end column.");
	if (holds(walk, row, AT_DELETED_IS_UNREADABLE))
		report(walk, row, "wrong_flag", "is flagged neither as deleted nor as live",
			   "Spell deleted_column in one way, such as Y and N, 1 and 0, or True and False.");
	if (walk->history->version != NULL &&
		(!read_fact(walk, row, AT_VERSION, &number) || DatumGetInt64(number) != walk->position))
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
	Datum number;
	bool may_be_pruned = walk->callback == NULL || log->adopted_through != BEGINNING_OF_TIME ||
						 log->pruned_before != BEGINNING_OF_TIME;

	if (!may_be_pruned || !read_fact(walk, first, AT_VERSION, &number))
		return 0;
	return Max(DatumGetInt64(number), 1) - 1;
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

static char *
sql_flag_differs(const History *history, const Column *flag, Setting spelling,
				 const char *condition)
{
	return sql_format(
		"NOT ({agrees})",
		SLOT(agrees,
			 sql_equal(column_value("h", flag),
					   sql_flag(flag, setting_value(&history->settings, spelling), condition),
					   flag->type)));
}

/* Leaves NULL what the history has no need of. */
static void
describe_facts(const History *history, const char **facts)
{
	const Period *period = &history->period;

	facts[AT_STORED_START] = sql_stored_start(period, "h");
	facts[AT_STORED_END] = sql_stored_end(period, "h");
	facts[AT_IS_OPEN] = sql_is_open(period, "h");
	if (period->range != NULL || period->steps_vary)
	{
		facts[AT_START] = sql_version_start(period, "h");
		facts[AT_UNTIL] = sql_version_until(period, "h");
	}
	if (history->flag != NULL)
		facts[AT_FLAG_IS_WRONG] =
			sql_format("({differs}) IS NOT FALSE",
					   SLOT(differs, sql_flag_differs(history, history->flag, SETTING_FLAG_SPELLING,
													  facts[AT_IS_OPEN])));
	if (history->deleted != NULL)
	{
		facts[AT_IS_TOMBSTONE] = sql_is_tombstone(history, "h");
		facts[AT_DELETED_IS_UNREADABLE] = sql_flag_differs(
			history, history->deleted, SETTING_DELETED_SPELLING, facts[AT_IS_TOMBSTONE]);
	}
	if (history->version != NULL)
		facts[AT_VERSION] =
			sql_format("{version}::bigint", SLOT(version, column_value("h", history->version)));
}

/* Also notes in the walk where each fact lies. */
static char *
chains_query(Walk *walk)
{
	const History *history = walk->history;
	const char *facts[FACT_COUNT] = {NULL};
	List *columns = column_values("h", history->key);

	describe_facts(history, facts);
	for (Fact fact = 0; fact < FACT_COUNT; fact++)
	{
		if (facts[fact] == NULL)
			continue;
		walk->column_of[fact] = list_length(columns);
		columns = lappend(columns, unconstify(char *, facts[fact]));
	}
	walk->first_compared = list_length(columns);
	if (walk->strict)
		columns = list_concat(columns, column_values("h", compared_columns(history)));
	return sql_format("SELECT {columns} FROM {history} h ORDER BY {key}, {period}",
					  SLOT(columns, sql_list(columns)), SLOT(history, history->table->sql),
					  SLOT(key, sql_list(column_values("h", history->key))),
					  SLOT(period, sql_list(column_values("h", history->period.columns))));
}

/* The callback may be NULL.  A strict walk counts what is harmless among the faults. */
ChainSummary
walk_chains(const History *history, bool strict, FaultCallback callback, void *state)
{
	Walk walk = {history, strict, callback, state, CurrentMemoryContext};
	ListCell *cell;

	walk.stored_end = end_as_stored(&history->period);
	walk.now = GetCurrentTimestamp();
	walk.summary.tally.latest_bound = history->period.first_time;
	walk.previous.is_open = true;
	walk.key_equals = palloc(list_length(history->key) * sizeof(FmgrInfo *));
	foreach(cell, history->key)
	{
		Oid type = ((Column *) lfirst(cell))->type;

		walk.key_equals[walk.key_count++] =
			&lookup_type_cache(type, TYPECACHE_EQ_OPR_FINFO)->eq_opr_finfo;
	}

	query_each_row(chains_query(&walk), NULL, visit_row, &walk);
	weigh_previous(&walk, END_OF_TIME);
	return walk.summary;
}
