/*
 * verify.c
 *		Whether the load log still describes the table's rows.
 *
 * The rows are read only if the cheap evidence has changed.  If their periods are then those that
 * some entry recorded, the table is a copy of that moment.  If not, they were edited by hand, and
 * the loads stay unless the bounds say otherwise: the latest ones are missing, or there are some
 * that no load made.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "db/storage.h"
#include "history/age.h"
#include "history/copies.h"
#include "history/evidence.h"
#include "history/forget.h"
#include "history/ledgerrows.h"
#include "history/verify.h"
#include "model/ledger.h"

/* The loads whose changes would lie after the latest bound that the rows have */
typedef struct Trail
{
	const History *history;
	TimestampTz latest_bound;
	bool is_missing;
	TimestampTz earliest;
	int64 later_changes; /* of the loads that the walk has passed */

	Effects effects;
	bool only_inserts;
	bool changes_by_events;
	int64 closed_keys;
	int64 written_keys; /* at least so many open keys had a version written by them */
} Trail;

typedef struct Bounds
{
	const History *history;
	Load *loads; /* in this history's zone, which may not be the log's yet */
	TimestampTz adopted_until;
	TimestampTz latest;

	int64 known;
	int64 foreign;
	bool has_later; /* a foreign one lies after the latest load, or is unreadable */
} Bounds;

static void
count_trailing_load(Trail *trail, const Entry *entry)
{
	const Counts *counts = &entry->counts;

	trail->only_inserts &= counts->updated == 0 && counts->deleted == 0;
	trail->changes_by_events |= entry->load.kind == LOAD_EVENTS;
	trail->written_keys =
		Max(trail->written_keys, counts->inserted + counts->updated - trail->closed_keys);
	trail->closed_keys += counts->deleted;
}

/*
 * Walks back over the loads whose changes lie after the rows' latest bound.  An entry's sample
 * proves that such a bound once existed.  Without a sample, a load that changed something made a
 * bound at its time, unless later reruns or late loads undid all of it; the walk meets those first.
 */
static bool
follow_trail(const Entry *entry, void *state)
{
	Trail *trail = state;
	bool is_change = is_load_entry(entry) && has_changes(&entry->counts);

	if (entry->totals != NULL && entry->totals->evidence.has_digest)
	{
		if (sample_bound(trail->history, &entry->totals->evidence.samples[SAMPLE_LATEST]) <=
			trail->latest_bound)
			return false;
		trail->is_missing = true;
	}
	else if (is_change && entry->event == LOGGED_LOAD)
	{
		TimestampTz time = entry_load(entry, trail->history->zone).time;
		int64 changes = entry->counts.inserted + entry->counts.updated + entry->counts.deleted;

		if (time <= trail->latest_bound)
			return false;
		trail->is_missing = time < trail->earliest || changes > trail->later_changes ||
							trail->history->log->evidence.has_digest;
		trail->later_changes += changes;
		trail->earliest = Min(trail->earliest, time);
	}
	add_effects(&trail->effects, entry);
	if (is_change)
		count_trailing_load(trail, entry);
	return true;
}

static int64
keys_with_events_after(const History *history, TimestampTz time)
{
	Table *ledger = find_ledger(history);

	if (ledger == NULL)
		return 0;
	return DatumGetInt64(
		first_ledger_row(
			history,
			sql_format("SELECT pg_catalog.count(*) FROM (SELECT DISTINCT {key} FROM {ledger} l"
					   " WHERE l.kind = {event} AND l.time > {time}) keys",
					   SLOT(key, sql_entry_key(history, ledger)), SLOT(ledger, ledger->sql),
					   SLOT(event, sql_integer(ENTRY_EVENT)), SLOT(time, sql_instant(time))))
			->tts_values[0]);
}

/* Deleting a key by hand takes its bounds too, but then the key is missing. */
static bool
were_undone(const Trail *trail, const Tally *tally)
{
	const History *history = trail->history;
	int64 written_keys = trail->written_keys;

	if (trail->changes_by_events)
		written_keys = Min(written_keys, keys_with_events_after(history, tally->latest_bound));
	return (trail->only_inserts && written_keys > 0) ||
		   history->log->open_keys - tally->open_keys < written_keys;
}

static Trail
find_trail(const History *history, const Tally *tally)
{
	Trail trail = {.history = history,
				   .latest_bound = tally->latest_bound,
				   .earliest = END_OF_TIME,
				   .only_inserts = true};

	/* A purge erases the traces of earlier loads. */
	if (!purges_deleted_keys(history))
		log_walk_back(history->log, follow_trail, &trail);
	return trail;
}

static int
compare_with_load(const void *time, const void *load)
{
	return timestamptz_cmp_internal(*(const TimestampTz *) time, ((const Load *) load)->time);
}

static void
note_bound(TupleTableSlot *row, void *state)
{
	Bounds *bounds = state;
	const Log *log = bounds->history->log;
	TimestampTz bound = row->tts_isnull[0] ? END_OF_TIME : DatumGetTimestampTz(row->tts_values[0]);
	TimestampTz time = cut_time(&bounds->history->period.clock, bound);

	if (DatumGetBool(row->tts_values[1]) || bound < bounds->adopted_until ||
		bound < log->pruned_before ||
		bsearch(&time, bounds->loads, log->load_count, sizeof(Load), compare_with_load))
		bounds->known += DatumGetInt64(row->tts_values[2]);
	else
	{
		bounds->foreign += DatumGetInt64(row->tts_values[2]);
		bounds->has_later |= time > bounds->latest;
	}
}

/* At day grain the log holds dates, so under a new zone they are other instants. */
static Bounds
begin_bounds(const History *history)
{
	const Log *log = history->log;
	Clock logged = log_clock(log);
	Bounds bounds = {history, palloc(log->load_count * sizeof(Load)), BEGINNING_OF_TIME,
					 log->latest_batch.time};

	for (int i = 0; i < log->load_count; i++)
	{
		Load *load = &bounds.loads[i];
		Clock clock = {history->zone, load->flags & LOAD_BEFORE_LEDGER ? GRAIN_DAY : logged.grain};

		*load = log->loads[i];
		if (logged.grain == GRAIN_DAY)
			load->time = start_of_day(local_day(load->time, logged.zone), history->zone);
		if (load->kind == LOAD_ADOPTION)
			bounds.adopted_until = Max(next_grain(&clock, load->time),
									   next_grain(&history->period.clock, load->exact));
		bounds.latest = Max(bounds.latest, load->time);
	}
	return bounds;
}

/* Sorts the versions' starts and ends into those that some load explains, and the others. */
static Bounds
survey_bounds(const History *history)
{
	const Period *period = &history->period;
	Table *ledger = find_ledger(history);
	Bounds bounds = begin_bounds(history);
	char *remembered =
		ledger == NULL ? "SELECT NULL::pg_catalog.timestamptz"
					   : sql_format("SELECT time FROM {ledger} UNION SELECT exact FROM {ledger}",
									SLOT(ledger, ledger->sql));

	begin_ledger_access(history);
	query_each_row(
		sql_format("SELECT bound, remembered.time IS NOT NULL, versions"
				   " FROM (SELECT bound, pg_catalog.count(*)"
				   "       FROM (SELECT {start} FROM {history} h"
				   "             UNION ALL SELECT {until} FROM {history} h"
				   "             WHERE ({is_open}) IS NOT TRUE) every (bound)"
				   "       GROUP BY bound) bounds (bound, versions)"
				   " LEFT JOIN ({remembered}) remembered (time) ON remembered.time = bound",
				   SLOT(start, sql_version_start(period, "h")),
				   SLOT(until, sql_version_until(period, "h")), SLOT(history, history->table->sql),
				   SLOT(is_open, sql_is_open(period, "h")), SLOT(remembered, remembered)),
		NULL, note_bound, &bounds);
	end_ledger_access();
	return bounds;
}

/*
 * Were the rows replaced by ones that no load wrote?  A few unexplained bounds in the past do not
 * show that, since they may come from a repair, or from a row that stands for "unknown".
 */
static bool
has_foreign_rows(const History *history)
{
	const Evidence *evidence = &history->log->evidence;
	Bounds bounds;

	/* With no sample to go by, only new files are a sign that the rows were replaced. */
	if (!evidence->has_digest && evidence->storage_stamp == storage_stamp(history->table->relid))
		return false;
	bounds = survey_bounds(history);
	return bounds.has_later || bounds.foreign > bounds.known;
}

bool
loads_fit_periods(const History *history)
{
	Tally tally;

	if (!has_any_load(history->log) || survey_bounds(history).foreign > 0)
		return false;
	tally = tally_versions(history, "true");
	return tally.open_keys <= history->log->open_keys;
}

static bool
seek_keys(const Entry *entry, void *found)
{
	*(bool *) found = is_load_entry(entry) && entry->keys > 0;
	return !*(bool *) found;
}

/* Version 1.0 kept no digest.  A purge leaves no trace of the keys that it counted. */
static bool
expects_rows(const History *history)
{
	const Log *log = history->log;
	bool counted_keys = false;

	if (log->evidence.has_digest)
		return log->evidence.digest != 0;
	if (purges_deleted_keys(history))
		return log->open_keys > 0;
	log_walk_back(log, seek_keys, &counted_keys);
	return counted_keys || log->adopted_through != BEGINNING_OF_TIME;
}

static void
forget_missing_loads(const History *history, TimestampTz latest_bound)
{
	const Clock *clock = &history->period.clock;
	TimestampTz kept = cut_time(clock, Max(latest_bound, history->log->pruned_before));

	if (history->log->writable)
		ereport(
			NOTICE,
			(errmsg("history \"%s\" lacks the changes of its loads after %s, which are forgotten",
					history->table->name, time_text(clock, kept))));
	forget_statements_after(history, add_to_time(next_grain(clock, kept), -1), NULL, latest_bound,
							0);
}

/* For the latest loads, whose changes are gone.  Returns whether any earlier load still holds. */
static bool
settle_undone_loads(const Trail *trail, const Tally *tally)
{
	const History *history = trail->history;
	TimestampTz bound = tally->latest_bound;

	if (only_added_keys_are_missing(history, &trail->effects))
	{
		expect_added_keys_again(history,
								sql_format("l.time > {bound}", SLOT(bound, sql_instant(bound))));
		return true;
	}
	if (bound < cut_time(&history->period.clock, history->log->adopted_through) ||
		bound == BEGINNING_OF_TIME)
		return false;
	take_totals_of(history, tally);
	forget_missing_loads(history, bound);
	return true;
}

/*
 * For rows that match no entry of the log.  Returns whether the loads still describe them, after
 * forgetting any of the latest whose changes are missing.
 */
static bool
weigh_edits(const History *history, const Tally *tally)
{
	Trail trail;

	if (has_foreign_rows(history))
		return false;
	/* Whoever deleted a key by hand may have deleted its events too, so any ledger row will do. */
	if (history->log->evidence.ledger_sequence > 0)
		require_ledger_through(history, FIRST_SEQUENCE);

	trail = find_trail(history, tally);
	return !trail.is_missing || !were_undone(&trail, tally) || settle_undone_loads(&trail, tally);
}

Agreement
compare_log_with_rows(const History *history, bool force)
{
	Log *log = history->log;
	Tally tally;
	int64 missing_keys;
	int64 match;
	Rewrite rewrite;
	bool is_edited;

	if (!has_any_load(log))
		return has_rows(history->table, "true") ? ROWS_ARE_NEW : ROWS_AGREE;
	if (evidence_holds(history))
		return ROWS_AGREE;
	if (!has_rows(history->table, "true"))
		return expects_rows(history) ? ROWS_ARE_GONE : ROWS_AGREE;

	tally = tally_versions(history, "true");
	rewrite = find_rewrite(history); /* before any new samples are taken */
	match = go_back_to_copy(history, &tally, rewrite);
	if (match == 0 && !weigh_edits(history, &tally))
		return ROWS_ARE_NEW;
	if (log->writable && rewrite != REWRITE_NONE)
		settle_age_of_rows(history, &tally, match, force ? REWRITE_TRUSTED : rewrite);

	is_edited = match == 0 || tally.digest != log->evidence.digest;
	missing_keys = Max(log->open_keys - tally.open_keys, 0);
	take_totals_of(history, &tally);
	if (!log->writable)
		return ROWS_AGREE;
	renew_evidence(history, tally.latest_bound);
	if (is_edited || missing_keys > 0)
		log_edit(log, missing_keys);
	else
		log_baseline(log);
	return ROWS_AGREE;
}
