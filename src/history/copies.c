/*
 * copies.c
 *		Rows whose periods are those of an earlier moment.
 *
 * Usually a copy was put back, and the later loads are forgotten.  But the periods do not tell all.
 * Deleting the keys that the last loads added looks the same as a copy from before them, and then
 * the aim is to drop nothing that a source may no longer hold.  age.c deals with the loads that
 * changed no period.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "history/copies.h"
#include "history/evidence.h"
#include "history/ledgerrows.h"

/* A walk back through the log, in search of the newest entry whose digest is that of the rows */
typedef struct Search
{
	uint64 digest;
	int64 ledger_sequence; /* the greatest that the entry may call for */
	PastState match;
	bool passed_removal;
} Search;

void
add_effects(Effects *effects, const Entry *entry)
{
	const Counts *counts = &entry->counts;
	LoadKind kind = entry->load.kind;

	if (!is_load_entry(entry) || entry->is_remainder)
		return;
	effects->loads++;
	effects->has_events |= kind == LOAD_EVENTS || kind == LOAD_CORRECTION;
	/* The counts of events compare with the time before, and a backfill skips what 1.0 loaded. */
	effects->does_more_than_add |=
		counts->updated > 0 || counts->deleted > 0 || kind == LOAD_CORRECTION ||
		(entry->load.flags & (LOAD_CHANGED_VERSIONS | LOAD_CHANGED_IN_PLACE | LOAD_BEFORE_LEDGER));
}

/*
 * What the loads said of the other keys is still true, and late statements depend on it.  But a
 * refill points to an old copy, and then they are kept only for the sake of their events.
 */
bool
only_added_keys_are_missing(const History *history, const Effects *effects)
{
	return !effects->does_more_than_add && (effects->has_events || !was_refilled(history));
}

void
expect_added_keys_again(const History *history, const char *is_theirs)
{
	if (history->log->writable)
		ereport(NOTICE, (errmsg("history \"%s\" lacks the keys that its last loads added",
								history->table->name),
						 errhint("If they are wanted, load them again.")));

	/*
	 * An event that comes again puts back its missing version, but sets no overwrite_columns, and
	 * may bear the mark of a purge that the rows lack.  In those cases it must count as new.
	 */
	if (purges_deleted_keys(history) || history->overwritten != NIL)
		forget_values_of_events(history, is_theirs);
}

static bool
seek_digest(const Entry *entry, void *state)
{
	Search *search = state;

	if (entry->totals != NULL && entry->totals->evidence.has_digest &&
		entry->totals->evidence.digest == search->digest &&
		entry->totals->evidence.ledger_sequence <= search->ledger_sequence)
	{
		search->match.sequence = entry->sequence;
		search->match.totals = *entry->totals;
		return false;
	}
	add_effects(&search->match.later, entry);
	search->passed_removal |= entry->event == LOGGED_PRUNE || entry->event == LOGGED_ERASURE;

	/* An older copy holds rows whose log and ledger cannot be restored. */
	return entry->event != LOGGED_ROLLBACK && entry->event != LOGGED_ADOPTION;
}

static char *
sql_entry_follows(int64 sequence)
{
	return sql_format("l.sequence > {sequence}", SLOT(sequence, sql_integer(sequence)));
}

/* A copy brings back the pruned versions, but not their part of the ledger. */
static void
keep_horizon(const History *history, TimestampTz horizon)
{
	const Clock *clock = &history->period.clock;
	Log *log = history->log;
	TimestampTz latest = cut_time(clock, Max(log->latest.time, log->remembered_through));

	if (OidIsValid(log->ledger) && horizon > log->pruned_before)
		log_prune(log, Min(horizon, next_grain(clock, latest)));
}

void
forget_loads_after(const History *history, const PastState *state)
{
	TimestampTz horizon = history->log->pruned_before;
	int64 loads = state->later.loads;

	if (history->log->writable)
		ereport(NOTICE,
				(errmsg_plural(
					"history \"%s\" was put back to an earlier state, so %lld load is forgotten",
					"history \"%s\" was put back to an earlier state, so %lld loads are forgotten",
					loads, history->table->name, (long long) loads)));
	delete_from_ledger(history, sql_entry_follows(state->sequence));
	log_restore(history->log, state->sequence, &state->totals);
	keep_horizon(history, horizon);
}

void
doubt_loads_after(const History *history, const PastState *state)
{
	log_doubt(history->log, state->sequence);
	forget_values_of_events(history, sql_entry_follows(state->sequence));
}

static Search
search_log(const History *history, const Tally *tally, int64 ledger_sequence)
{
	Search search = {tally->digest, ledger_sequence};

	log_walk_back(history->log, seek_digest, &search);
	return search;
}

/* A removal since may have taken the ledger's last rows. */
static int64
needed_of_ledger(const Log *log, const PastState *state)
{
	return Min(state->totals.evidence.ledger_sequence, log->evidence.ledger_sequence);
}

/* A ledger that was put back too tells apart the moments that have the same periods. */
static Search
find_moment_of_copy(const History *history, const Tally *tally, Rewrite rewrite)
{
	Search newest = search_log(history, tally, PG_INT64_MAX);
	Search earlier;
	int64 reached;

	if (newest.match.sequence == 0 || rewrite < REWRITE_UNKNOWN)
		return newest;
	reached = last_ledger_sequence(history);
	if (reached == 0 || reached >= needed_of_ledger(history->log, &newest.match))
		return newest;
	earlier = search_log(history, tally, reached);
	return earlier.match.sequence != 0 ? earlier : newest;
}

int64
go_back_to_copy(const History *history, const Tally *tally, Rewrite rewrite)
{
	const Log *log = history->log;
	Search search = find_moment_of_copy(history, tally, rewrite);
	const PastState *match = &search.match;

	if (match->sequence == 0)
		return 0;
	require_ledger_through(history, needed_of_ledger(log, match));

	if (search.passed_removal && log->writable)
		ereport(NOTICE, (errmsg("history \"%s\" is as it was before an erase or a prune",
								history->table->name),
						 errhint("Repeat it if the rows that it removed are back.")));
	if (match->later.loads > 0 && only_added_keys_are_missing(history, &match->later))
		expect_added_keys_again(history, sql_entry_follows(match->sequence));
	else if (match->later.loads > 0)
		forget_loads_after(history, match);
	return match->sequence;
}
