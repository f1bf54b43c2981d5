/*
 * age.c
 *		Whether the rows have the last loads, where their periods do not tell.
 *
 * Suppose that these loads left the periods P and Q, and that the rows have the periods Q:
 *
 *		1 May	2 May		2 May again		3 May
 *		P		Q			Q, new values	Q
 *				^ opening	^ in place
 *
 * The loads from the opening on are a "stretch".  The rows may be from any moment of it, and only
 * the witnesses of the calls that changed rows in place can tell from which.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "history/age.h"
#include "history/copies.h"
#include "history/witness.h"

typedef struct LoggedCall
{
	int64 first_sequence;
	PastState before;
} LoggedCall;

/* A walk back through the log, as far as the stretch goes */
typedef struct Stretch
{
	MemoryContext context;
	int64 match;
	Effects passed;

	/* The last entry with totals that the walk has met; its pointers are stale */
	Entry newer;
	uint64 digest;

	List *in_place;		 /* LoggedCalls, newest first */
	LoggedCall *opening; /* NULL if the stretch begins with the log, or not with a load */
} Stretch;

typedef struct TwinSearch
{
	const Stretch *stretch;
	bool found;
} TwinSearch;

static bool
removes_rows(const Entry *entry)
{
	return entry->event == LOGGED_PRUNE || entry->event == LOGGED_ERASURE ||
		   entry->event == LOGGED_EDIT;
}

static LoggedCall *
call_after(const Stretch *stretch, const Entry *entry)
{
	LoggedCall *call = MemoryContextAlloc(stretch->context, sizeof(LoggedCall));

	*call = (LoggedCall){stretch->newer.first_sequence,
						 {entry->sequence, *entry->totals, stretch->passed}};
	return call;
}

/*
 * The stretch goes on past a removal, since the same rows may have been taken out of an older copy.
 * It also takes in the loads that were kept although the keys that they added are gone.
 */
static bool
precedes_stretch(const Stretch *stretch, const Evidence *evidence)
{
	const Entry *newer = &stretch->newer;

	return (!evidence->has_digest || evidence->digest != stretch->digest) && !removes_rows(newer) &&
		   (stretch->match == 0 || newer->sequence <= stretch->match);
}

static bool
follow_stretch(const Entry *entry, void *state)
{
	Stretch *stretch = state;
	const Entry *newer = &stretch->newer;

	if (entry->totals != NULL)
	{
		if (is_load_entry(newer) && (newer->load.flags & LOAD_CHANGED_IN_PLACE))
		{
			MemoryContext outer = MemoryContextSwitchTo(stretch->context);

			stretch->in_place = lappend(stretch->in_place, call_after(stretch, entry));
			MemoryContextSwitchTo(outer);
		}
		else if (newer->sequence != 0 && precedes_stretch(stretch, &entry->totals->evidence))
		{
			if (is_load_entry(newer) && entry->totals->evidence.has_digest)
				stretch->opening = call_after(stretch, entry);
			return false;
		}
		stretch->newer = *entry;
		stretch->digest = entry->totals->evidence.digest;
	}
	add_effects(&stretch->passed, entry);
	return true;
}

/* Stops at a restore or a removal, as the loads after one only brought back what was there. */
static bool
seek_twin(const Entry *entry, void *state)
{
	TwinSearch *search = state;

	if (entry->sequence >= search->stretch->opening->first_sequence || entry->totals == NULL)
		return true;
	search->found = entry->totals->evidence.has_digest &&
					entry->totals->evidence.digest == search->stretch->digest;
	return !search->found && entry->event != LOGGED_RESTORE && !removes_rows(entry);
}

/* Did the history have the stretch's periods once before, as when a day was undone and reloaded? */
static bool
has_earlier_twin(const History *history, const Stretch *stretch)
{
	TwinSearch search = {stretch};

	log_walk_all(history->log, seek_twin, &search);
	return search.found;
}

/* No load up to that state can have made a later bound. */
static TimestampTz
latest_time_of(const Log *log, const PastState *state)
{
	TimestampTz latest = state->totals.remembered_through;

	for (const Load *load = log->loads; load < log->loads + log->load_count; load++)
	{
		if (load->sequence <= state->sequence)
			latest = Max(latest, load->exact);
	}
	return latest;
}

static bool
may_predate_stretch(const History *history, const Tally *tally, const Stretch *stretch)
{
	if (stretch->opening == NULL)
		return false;
	if (stretch->match != 0)
		return has_earlier_twin(history, stretch);
	return tally->latest_bound <= latest_time_of(history->log, &stretch->opening->before);
}

static void
mention_unknown_age(const History *history, const LoggedCall *call)
{
	ereport(NOTICE,
			(errmsg("the rows of history \"%s\" were rewritten", history->table->name),
			 errdetail("Loads at the end of the log whose values an older copy may lack: %lld.",
					   (long long) call->before.later.loads),
			 errhint("If the rows come from such a copy, repeat those loads.")));
}

static void
refuse_unknown_age(const History *history, const LoggedCall *call)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		 errmsg("the rows of history \"%s\" were rewritten, and may come from an older copy",
				history->table->name),
		 errdetail("Loads at the end of the log whose changes they may lack: %lld.",
				   (long long) call->before.later.loads),
		 errhint(
			 "Accept them with SELECT zipper_register(%s, force => true).  If they are older, go on to repeat the loads that they lack; a backfill needs reload => true for that.",
			 quote_literal_cstr(history->table->sql))));
}

void
settle_age_of_rows(const History *history, const Tally *tally, int64 match, Rewrite rewrite)
{
	Stretch stretch = {CurrentMemoryContext, match};
	const LoggedCall *missing = NULL;
	const LoggedCall *unknown = NULL;
	Verdict verdict = CHANGE_IS_UNKNOWN;
	List *witnesses = NIL;

	log_walk_back(history->log, follow_stretch, &stretch);
	if (stretch.in_place != NIL)
		witnesses =
			read_witnesses(history, ((LoggedCall *) llast(stretch.in_place))->first_sequence);

	/* Rows that have a call's changes have those of the earlier ones, and the other way round. */
	for (int i = 0; i < list_length(stretch.in_place) && verdict != CHANGE_IS_THERE; i++)
	{
		const LoggedCall *call = list_nth(stretch.in_place, i);

		verdict = hear_witnesses(history, witnesses, call->first_sequence);
		if (verdict == CHANGE_IS_MISSING)
		{
			missing = call;
			unknown = NULL;
		}
		else if (verdict == CHANGE_IS_UNKNOWN)
			unknown = call;
	}
	if (verdict != CHANGE_IS_THERE && may_predate_stretch(history, tally, &stretch))
	{
		if (match == 0 && rewrite == REWRITE_REFILL)
			refuse_unknown_age(history, stretch.opening);
		if (match != 0)
			unknown = stretch.opening;
	}

	/* Upkeep leaves the same traces as a copy with the right periods, and must not stop loads. */
	if (unknown != NULL && rewrite != REWRITE_TRUSTED)
		mention_unknown_age(history, unknown);
	if (missing != NULL)
		forget_loads_after(history, &missing->before);
}
