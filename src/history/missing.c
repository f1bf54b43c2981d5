/*
 * missing.c
 *		Whether versions that a rollback would reopen were deleted by hand.
 *
 * The digest tells for certain whether any version was lost, but not which.  For that the rows are
 * compared with the log's counts at the last kept snapshot or plain delta, and from there on with
 * the ledger's events.  "last" is the last instant that the rollback keeps.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "history/ledgerrows.h"
#include "history/missing.h"
#include "history/tally.h"
#include "model/ledger.h"
#include "model/scope.h"

/* How many keys the history should hold at a time, according to the log */
typedef struct Expectation
{
	pg_tz *zone;
	TimestampTz last;
	TimestampTz time;
	Load counted_by;
	HTAB *outdone; /* see find_outdone_loads */
	int64 keys;
} Expectation;

/* What the log tells of the open keys that were removed whole, as of an expectation's time */
typedef struct Removals
{
	const Expectation *expectation;
	int64 old_keys; /* that no load of a later time can have added */
	int64 maybe_new_keys;
	int64 later_versions; /* that those loads wrote, for any key */
} Removals;

/* Counts the versions "h" that meet the condition, but no tombstones. */
static int64
count_versions(const History *history, const char *condition)
{
	return query_number(sql_format("SELECT pg_catalog.count(*) FROM {history} h"
								   " WHERE {condition} AND NOT {is_tombstone}",
								   SLOT(history, history->table->sql), SLOT(condition, condition),
								   SLOT(is_tombstone, sql_is_tombstone(history, "h"))),
						NULL);
}

/* Counts the keys that have such a row "l" in the ledger, and no version at the time. */
static int64
count_absent_keys(const History *history, const Table *ledger, TimestampTz time, List *conditions)
{
	TupleTableSlot *row = first_ledger_row(
		history,
		sql_format(
			"SELECT pg_catalog.count(*) FROM (SELECT DISTINCT {names} FROM {ledger} l"
			" WHERE {conditions}"
			" AND NOT EXISTS (SELECT FROM {history} h WHERE {same_key} AND {is_valid})) keys",
			SLOT(names, sql_entry_key(history, ledger)), SLOT(ledger, ledger->sql),
			SLOT(conditions, sql_all(conditions)), SLOT(history, history->table->sql),
			SLOT(same_key, sql_entry_is_of_version(history, ledger)),
			SLOT(is_valid, sql_valid_at(&history->period, "h", time))));

	return DatumGetInt64(row->tts_values[0]);
}

/* Whether the load's keys are missing from the ledger, so that only its counts tell of them */
static bool
is_only_counted(const Entry *entry)
{
	return is_load_entry(entry) && entry->load.kind != LOAD_EVENTS &&
		   entry->load.kind != LOAD_CORRECTION;
}

static bool
find_time_to_count(const Entry *entry, void *state)
{
	Expectation *expectation = state;

	if (is_only_counted(entry))
	{
		Load load = entry_load(entry, expectation->zone);
		TimestampTz time = load.kind == LOAD_ADOPTION ? load.exact : load.time;

		if (time <= expectation->last)
			expectation->time = Max(expectation->time, time);
	}
	return true;
}

static bool
find_last_count(const Entry *entry, void *state)
{
	Expectation *expectation = state;
	Load load;

	if (!is_load_entry(entry) || entry->keys < 0)
		return true;
	load = entry_load(entry, expectation->zone);
	if (load.time <= expectation->time && counts_as_latest(&load) &&
		is_later_load(&load, &expectation->counted_by))
	{
		expectation->counted_by = load;
		expectation->keys = entry->keys;
	}
	return true;
}

/*
 * Finds the late loads of a scope that have no bearing on this time.  If 5 May was loaded first and
 * 3 May afterwards, then what 3 May added or deleted holds only until the snapshot of 5 May.
 */
static HTAB *
find_outdone_loads(const History *history, const Table *ledger, TimestampTz time)
{
	List *scope = ledger_columns_for(history, ledger, history->scope);

	return batches_of_entries(
		history, ledger,
		sql_format("l.kind = {load} AND EXISTS (SELECT FROM {ledger} n WHERE {same_scope}"
				   " AND n.kind = {load} AND (n.flags / {factor}) = {snapshot}"
				   " AND n.time > l.time AND n.time <= {time} AND n.sequence < l.sequence)",
				   SLOT(load, sql_integer(ENTRY_LOAD)), SLOT(ledger, ledger->sql),
				   SLOT(same_scope, sql_has_values("n", scope, column_values("l", scope))),
				   SLOT(factor, sql_integer(KIND_FACTOR)),
				   SLOT(snapshot, sql_integer(LOAD_SNAPSHOT)), SLOT(time, sql_instant(time))));
}

/* Does the load change the keys of the time in a way that the last count leaves out? */
static bool
adds_to_count(const Expectation *expectation, const Entry *entry)
{
	const Load *counted_by = &expectation->counted_by;
	Load load = entry_load(entry, expectation->zone);

	if (load.time > expectation->time ||
		(load.sequence <= counted_by->sequence && load.time <= counted_by->time))
		return false;
	if (load.kind == LOAD_LATE_KEYS)
		return load.time == expectation->time;
	if ((load.flags & LOAD_IS_SCOPED) && expectation->outdone != NULL)
		return !is_among_batches(expectation->outdone, entry, load.time);
	return load.time >= counted_by->time;
}

static bool
update_count(const Entry *entry, void *state)
{
	Expectation *expectation = state;

	if (is_only_counted(entry) && adds_to_count(expectation, entry))
		expectation->keys += entry->counts.inserted - entry->counts.deleted;
	return true;
}

/* The walk goes backwards, so a load can only have added the keys of the removals met so far. */
static bool
trace_removed_keys(const Entry *entry, void *state)
{
	Removals *removals = state;
	const Expectation *expectation = removals->expectation;

	if (!is_load_entry(entry) && !entry->is_void &&
		entry->sequence > expectation->counted_by.sequence)
		removals->old_keys += entry->counts.deleted;
	else if (is_load_entry(entry) && entry_load(entry, expectation->zone).time > expectation->time)
	{
		int64 added = Min(removals->old_keys, entry->counts.inserted);

		removals->old_keys -= added;
		/* An undone load has left no versions by which to tell that its keys stayed. */
		if (entry->is_void)
			return true;
		removals->maybe_new_keys += added;
		removals->later_versions += entry->counts.inserted + entry->counts.updated;
	}
	return true;
}

/*
 * Of the open keys that were erased or deleted whole, counts those that surely had a version for
 * the time.  The others may have been added after it, and must not make up for a lost version.
 */
static int64
count_removed_keys(const History *history, const Expectation *expectation, int64 missing_keys)
{
	Removals removals = {expectation, .old_keys = missing_keys};
	int64 lost_versions;

	log_walk_all(history->log, trace_removed_keys, &removals);
	if (removals.maybe_new_keys == 0)
		return removals.old_keys;

	/* Each key that was new took along a version that started after the time. */
	lost_versions =
		removals.later_versions -
		count_versions(history, sql_format("NOT {has_started}",
										   SLOT(has_started, sql_starts_by(&history->period, "h",
																		   expectation->time))));
	return removals.old_keys + Max(removals.maybe_new_keys - Max(lost_versions, 0), 0);
}

/* The keys that an event, a correction or a plan may have taken out of the count */
static int64
count_ended_keys(const History *history, const Table *ledger, const Expectation *expectation)
{
	return count_absent_keys(
		history, ledger, expectation->time,
		list_make1(sql_format("(l.kind = {fixed} OR {deletes} AND l.time <= {time}"
							  " AND (l.time >= {counted_at} OR l.sequence > {counted_by}))",
							  SLOT(fixed, sql_integer(ENTRY_FIXED)),
							  SLOT(deletes, sql_is_event("l", true)),
							  SLOT(time, sql_instant(expectation->time)),
							  SLOT(counted_at, sql_instant(expectation->counted_by.time)),
							  SLOT(counted_by, sql_integer(expectation->counted_by.sequence)))));
}

static char *
compare_with_log(const History *history, const Table *ledger, TimestampTz last, int64 missing_keys)
{
	Expectation expectation = {history->zone, last, history->log->pruned_before, no_load};
	int64 keys;
	int64 ended_keys = 0;

	log_walk_back(history->log, find_time_to_count, &expectation);
	if (expectation.time == BEGINNING_OF_TIME)
		return NULL;
	if (ledger != NULL && history->scope != NIL)
		expectation.outdone = find_outdone_loads(history, ledger, expectation.time);
	log_walk_back(history->log, find_last_count, &expectation);
	log_walk_back(history->log, update_count, &expectation);
	expectation.keys -= count_removed_keys(history, &expectation, missing_keys);

	keys = count_versions(history, sql_valid_at(&history->period, "h", expectation.time));
	if (keys < expectation.keys && ledger != NULL)
		ended_keys = count_ended_keys(history, ledger, &expectation);
	if (keys + ended_keys >= expectation.keys)
		return NULL;
	return psprintf(
		"Keys that the loads left: %lld.  Keys that have a version for that time: %lld.",
		(long long) expectation.keys, (long long) keys);
}

/* What was said before this time may have been deleted by something that names no key. */
static TimestampTz
known_from(const Log *log, TimestampTz last)
{
	for (int i = log->load_count - 1; i >= 0; i--)
	{
		if (log->loads[i].time <= last)
			return Max(add_to_time(log->loads[i].time, 1), log->pruned_before);
	}
	return log->pruned_before;
}

/*
 * Is the event "l" still in force?  A later delete, correction or load of its scope may have ended
 * it.
 */
static char *
sql_event_holds(const History *history, const Table *ledger, TimestampTz last)
{
	char *follows = sql_format("SELECT FROM {ledger} n WHERE n.time >= l.time AND n.time <= {last}",
							   SLOT(ledger, ledger->sql), SLOT(last, sql_instant(last)));

	return sql_format(
		"l.time >= {known_from} AND l.time <= {last}"
		" AND NOT EXISTS ({follows} AND {same_key} AND (n.kind = {fixed} OR {deletes}))"
		" AND NOT EXISTS ({follows} AND {covers_key})",
		SLOT(known_from, sql_instant(known_from(history->log, last))),
		SLOT(last, sql_instant(last)), SLOT(follows, follows),
		SLOT(same_key, sql_entries_share_key(history, ledger, "n")),
		SLOT(fixed, sql_integer(ENTRY_FIXED)), SLOT(deletes, sql_is_event("n", true)),
		SLOT(covers_key, sql_load_covers_entry(history, ledger, "n")));
}

/* Does the key of "l" have a later version or delete?  If not, it was deleted whole while open. */
static char *
sql_key_goes_on(const History *history, const Table *ledger, TimestampTz last)
{
	return sql_format(
		"EXISTS (SELECT FROM (SELECT {names} FROM {ledger} d WHERE d.time > {last} AND {deletes}"
		"                     UNION ALL SELECT {key} FROM {history} h WHERE {lasts}) n"
		"        WHERE {same_key})",
		SLOT(names, sql_entry_key(history, ledger)), SLOT(ledger, ledger->sql),
		SLOT(last, sql_instant(last)), SLOT(deletes, sql_is_event("d", true)),
		SLOT(key, sql_list(column_values("h", history->key))), SLOT(history, history->table->sql),
		SLOT(lasts, sql_lasts_past(&history->period, "h", last)),
		SLOT(same_key, sql_entries_share_key(history, ledger, "n")));
}

static char *
compare_with_ledger(const History *history, const Table *ledger, TimestampTz last, Jsonb *scope)
{
	int64 keys = count_absent_keys(
		history, ledger, last,
		list_make4(sql_entry_in_scope(history, ledger, scope), sql_is_event("l", false),
				   sql_event_holds(history, ledger, last), sql_key_goes_on(history, ledger, last)));

	if (keys == 0)
		return NULL;
	return psprintf("Keys that events left, and that have no version for that time: %lld.",
					(long long) keys);
}

static bool
seek_edit(const Entry *entry, void *found)
{
	*(bool *) found = entry->event == LOGGED_EDIT;
	return entry->event != LOGGED_EDIT && entry->event != LOGGED_ADOPTION;
}

/* Reads the whole table, unless the log already knows. */
static bool
was_edited(const History *history)
{
	bool is_logged = false;

	log_walk_back(history->log, seek_edit, &is_logged);
	return is_logged || tally_versions(history, "true").digest != history->log->evidence.digest;
}

char *
describe_missing_versions(const History *history, TimestampTz last, Jsonb *scope,
						  int64 missing_keys)
{
	Table *ledger = find_ledger(history);
	char *detail;

	if (purges_deleted_keys(history))
		return NULL;
	detail = compare_with_log(history, ledger, last, missing_keys);
	if (detail == NULL && ledger != NULL)
		detail = compare_with_ledger(history, ledger, last, scope);
	/* Late statements can make the counts too high, so they alone prove nothing. */
	return detail != NULL && was_edited(history) ? detail : NULL;
}
