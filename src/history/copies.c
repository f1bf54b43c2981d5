/*
 * copies.c
 *		Rows whose periods are those of an earlier moment.
 *
 * Usually a copy was put back, and the later loads are forgotten.  But the periods do not tell all.
 * Deleting the keys that the last loads added looks the same as a copy from before them.  And where
 * a load changed only values, a copy from before it looks the same as one from after.  In both
 * cases the aim is to drop nothing that a source may no longer hold, and to let a replay mend the
 * rows.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "history/copies.h"
#include "history/evidence.h"
#include "history/ledgerrows.h"

/* An entry whose digest is that of the rows */
typedef struct Match
{
	int64 sequence; /* 0 if there is none */
	Totals totals;
	Effects later;
} Match;

/*
 * A walk back through the log, in search of the moment that the rows are a copy of.  Suppose that
 * these loads left the periods P, Q and R, and that the rows have the periods Q:
 *
 *		1 May	2 May	2 May again		3 May		4 May
 *		P		Q		Q, new values	Q			R
 *				^ trusted				^ newest
 *
 * The rows surely lack the load of 4 May.  They have the values of the first load of 2 May, but
 * nothing tells whether they have those of its rerun.
 */
typedef struct Search
{
	const History *history;
	uint64 digest;
	bool doubts_values; /* if not, the walk ends at the newest match */

	Match newest;
	int64 trusted; /* the last entry whose values the rows surely have; 0 if that is the newest */

	bool passed_change;	 /* of values, since the last match */
	bool passed_removal; /* of rows, at the last match */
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
	/* A correction counts only each key's first change, and a backfill skips what 1.0 loaded. */
	effects->does_more_than_add |= counts->updated > 0 || counts->deleted > 0 ||
								   kind == LOAD_CORRECTION ||
								   (entry->load.flags & LOAD_BEFORE_LEDGER);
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
	 * An event that comes again puts back its missing version, unless the history purges.  It sets
	 * no overwrite_columns, though.  In those two cases it must count as new.
	 */
	if (purges_deleted_keys(history) || history->overwritten != NIL)
		forget_values_of_events(history, is_theirs);
}

/*
 * A load's counts leave out changes to overwrite_columns, so any load may have made some.  Only for
 * events does that matter: the next snapshot sets those columns anyway, but a repeated event won't.
 */
static bool
may_change_values(const History *history, const Entry *entry)
{
	return is_load_entry(entry) &&
		   (has_changes(&entry->counts) ||
			(history->overwritten != NIL && entry->load.kind == LOAD_EVENTS));
}

static bool
removes_rows(const Entry *entry)
{
	return entry->event == LOGGED_PRUNE || entry->event == LOGGED_ERASURE ||
		   entry->event == LOGGED_EDIT;
}

/* Goes on from the newest match, for as long as the loads left the periods as they were. */
static bool
seek_trusted_values(Search *search, const Entry *entry)
{
	if (entry->totals != NULL)
	{
		const Evidence *evidence = &entry->totals->evidence;

		/* The copy may be older than a removal, and have had the same rows taken out. */
		if (search->passed_removal)
			search->digest = evidence->digest;
		if (!evidence->has_digest || evidence->digest != search->digest)
			return false;
		if (search->passed_change)
			search->trusted = entry->sequence;
		search->passed_change = false;
		search->passed_removal = removes_rows(entry);
	}
	search->passed_change |= may_change_values(search->history, entry);
	return true;
}

static bool
seek_digest(const Entry *entry, void *state)
{
	Search *search = state;
	Match *newest = &search->newest;

	if (newest->sequence == 0 && entry->totals != NULL && entry->totals->evidence.has_digest &&
		entry->totals->evidence.digest == search->digest)
	{
		newest->sequence = entry->sequence;
		newest->totals = *entry->totals;
	}
	if (newest->sequence != 0)
		return search->doubts_values && seek_trusted_values(search, entry);
	add_effects(&newest->later, entry);

	/* An older copy holds rows whose log and ledger cannot be restored. */
	return entry->event != LOGGED_ROLLBACK && entry->event != LOGGED_PRUNE &&
		   entry->event != LOGGED_ERASURE && entry->event != LOGGED_ADOPTION;
}

static char *
sql_entry_follows(int64 sequence)
{
	return sql_format("l.sequence > {sequence}", SLOT(sequence, sql_integer(sequence)));
}

static void
forget_loads_after(const History *history, const Match *match)
{
	int64 loads = match->later.loads;

	if (history->log->writable)
		ereport(NOTICE,
				(errmsg_plural(
					"history \"%s\" was put back to an earlier state, so %lld load is forgotten",
					"history \"%s\" was put back to an earlier state, so %lld loads are forgotten",
					loads, history->table->name, (long long) loads)));
	delete_from_ledger(history, sql_entry_follows(match->sequence));
	log_restore(history->log, match->sequence, &match->totals);
}

void
doubt_loads_after(const History *history, int64 sequence)
{
	if (history->log->writable)
		ereport(
			NOTICE,
			(errmsg("history \"%s\" was rewritten, and may lack values that its last loads changed",
					history->table->name),
			 errhint("If the rows came from an older copy, repeat those loads.")));
	forget_values_of_events(history, sql_entry_follows(sequence));
	doubt_loads_of_scopes(history, sql_entry_follows(sequence));
	log_doubt(history->log, sequence);
}

bool
go_back_to_copy(const History *history, const Tally *tally)
{
	Search search = {history, tally->digest};
	const Match *newest = &search.newest;

	search.doubts_values = tally->digest == history->log->evidence.digest ? was_overwritten(history)
																		  : was_refilled(history);
	log_walk_back(history->log, seek_digest, &search);
	if (newest->sequence == 0)
		return false;
	require_ledger_through(history, newest->totals.evidence.ledger_sequence);

	if (newest->later.loads > 0)
	{
		if (only_added_keys_are_missing(history, &newest->later))
			expect_added_keys_again(history, sql_entry_follows(newest->sequence));
		else
			forget_loads_after(history, newest);
	}
	if (search.trusted != 0)
		doubt_loads_after(history, search.trusted);
	return true;
}
