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

typedef struct Search
{
	const History *history;
	uint64 digest;
	bool doubts_values;
	Effects passed;
	Match newest;

	/* The oldest in a row of matches after which values changed, and the loads up to the newest */
	Match oldest;
	Effects between;
	Effects since_newest;
	bool passed_change; /* since the last match */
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
 * What such loads said of the other keys is still true, and late statements depend on it.  After a
 * refill they go as any others do, unless they hold events.
 */
bool
keep_adding_loads(const History *history, const Effects *effects, const char *is_theirs)
{
	if (effects->does_more_than_add || (!effects->has_events && was_refilled(history)))
		return false;
	if (history->log->writable)
		ereport(NOTICE, (errmsg("history \"%s\" lacks the keys that its last loads added",
								history->table->name),
						 errhint("If they are wanted, load them again.")));
	/* A repeated event puts back a missing version, but not a purged one, and overwrites nothing.
	 */
	if (purges_deleted_keys(history) || history->overwritten != NIL)
		forget_values_of_events(history, is_theirs);
	return true;
}

/* Nothing counts a change to overwrite_columns, but only a snapshot is sure to make it again. */
static bool
may_change_values(const History *history, const Entry *entry)
{
	return is_load_entry(entry) &&
		   (has_changes(&entry->counts) ||
			(history->overwritten != NIL && entry->load.kind == LOAD_EVENTS));
}

static bool
seek_digest(const Entry *entry, void *state)
{
	Search *search = state;
	const Evidence *evidence = entry->totals != NULL ? &entry->totals->evidence : NULL;

	if (evidence != NULL && evidence->has_digest && evidence->digest == search->digest)
	{
		Match match = {entry->sequence, *entry->totals, search->passed};

		if (search->newest.sequence == 0)
			search->newest = match;
		else if (search->passed_change)
		{
			search->oldest = match;
			search->between = search->since_newest;
		}
		search->passed_change = false;
		if (!search->doubts_values)
			return false;
	}
	else if (evidence != NULL && search->newest.sequence != 0)
		return false;

	add_effects(&search->passed, entry);
	search->passed_change |= may_change_values(search->history, entry);
	if (search->newest.sequence != 0)
		add_effects(&search->since_newest, entry);

	/* Stop at a removal: an older copy holds rows whose log and ledger cannot be restored. */
	return entry->event != LOGGED_ROLLBACK && entry->event != LOGGED_PRUNE &&
		   entry->event != LOGGED_ERASURE && entry->event != LOGGED_ADOPTION;
}

static char *
sql_entry_follows(const Match *match)
{
	return sql_format("l.sequence > {sequence}", SLOT(sequence, sql_integer(match->sequence)));
}

static void
forget_loads_after(const History *history, const Match *match)
{
	int64 loads = match->later.loads;

	if (loads == 0)
		return;
	if (history->log->writable)
		ereport(NOTICE,
				(errmsg_plural(
					"history \"%s\" was put back to an earlier state, so %lld load is forgotten",
					"history \"%s\" was put back to an earlier state, so %lld loads are forgotten",
					loads, history->table->name, (long long) loads)));
	delete_from_ledger(history, sql_entry_follows(match));
	log_restore(history->log, match->sequence, &match->totals);
}

static void
doubt_loads_after(const History *history, const Match *match)
{
	if (history->log->writable)
		ereport(
			NOTICE,
			(errmsg("history \"%s\" was rewritten, and may lack values that its last loads changed",
					history->table->name),
			 errhint("If the rows came from an older copy, repeat those loads.")));
	forget_values_of_events(history, sql_entry_follows(match));
}

bool
go_back_to_copy(const History *history, const Tally *tally)
{
	Search search = {history, tally->digest};
	const Match *newest = &search.newest;
	const Match *oldest = &search.oldest;
	bool keeps_later;

	search.doubts_values = tally->digest == history->log->evidence.digest ? was_overwritten(history)
																		  : was_refilled(history);
	log_walk_back(history->log, seek_digest, &search);
	if (newest->sequence == 0)
		return false;
	require_ledger_through(history, newest->totals.evidence.ledger_sequence);

	keeps_later = newest->later.loads > 0 &&
				  keep_adding_loads(history, &newest->later, sql_entry_follows(newest));
	if (oldest->sequence != 0 && !keeps_later && !search.between.has_events)
	{
		forget_loads_after(history, oldest);
		return true;
	}
	if (!keeps_later)
		forget_loads_after(history, newest);
	if (oldest->sequence != 0)
		doubt_loads_after(history, oldest);
	return true;
}
