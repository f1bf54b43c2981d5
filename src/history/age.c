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

/* Each state is the one before the calls in question, or NULL if there are none. */
typedef struct Finding
{
	const PastState *missing;
	const PastState *unknown;
	bool has_some_call; /* of those that changed rows in place */
} Finding;

typedef struct TwinSearch
{
	const Stretch *stretch;
	PastState oldest; /* with a sequence of 0 until one is found */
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
	if (entry->totals->evidence.has_digest &&
		entry->totals->evidence.digest == search->stretch->digest)
		search->oldest.sequence = entry->sequence;
	return entry->event != LOGGED_RESTORE && !removes_rows(entry);
}

static bool
add_later_effects(const Entry *entry, void *state)
{
	PastState *past = state;

	if (entry->sequence > past->sequence)
		add_effects(&past->later, entry);
	return entry->sequence > past->sequence;
}

/*
 * The history may have had the stretch's periods before, as when a day was undone and reloaded.
 * Returns the first such state, without its totals, or NULL.
 */
static const PastState *
find_earlier_twin(const History *history, const Stretch *stretch)
{
	TwinSearch *search = palloc0(sizeof(TwinSearch));

	search->stretch = stretch;
	if (stretch->opening != NULL)
		log_walk_all(history->log, seek_twin, search);
	if (search->oldest.sequence == 0)
		return NULL;
	log_walk_back(history->log, add_later_effects, &search->oldest);
	return &search->oldest;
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
shows_no_sign_of_stretch(const History *history, const Tally *tally, const Stretch *stretch)
{
	return stretch->opening != NULL &&
		   tally->latest_bound <= latest_time_of(history->log, &stretch->opening->before);
}

/*
 * Rows that have a call's changes have those of the earlier ones, and the other way round.  But a
 * call that set values back may seem to be in a copy that is older still, so after a refill the
 * earlier calls are heard too.
 */
static Finding
hear_calls(const History *history, List *calls, Rewrite rewrite)
{
	List *witnesses =
		calls != NIL ? read_witnesses(history, ((LoggedCall *) llast(calls))->first_sequence) : NIL;
	Finding finding = {NULL};
	ListCell *cell;

	foreach(cell, calls)
	{
		const LoggedCall *call = lfirst(cell);
		Verdict verdict = hear_witnesses(history, witnesses, call->first_sequence);

		if (verdict == CHANGE_IS_THERE)
			finding.has_some_call = true;
		else if (verdict == CHANGE_IS_MISSING && !finding.has_some_call)
			finding = (Finding){.missing = &call->before};
		else if (verdict == CHANGE_IS_MISSING || !finding.has_some_call)
			finding.unknown = &call->before;
		if (finding.has_some_call && rewrite != REWRITE_REFILL)
			break;
	}
	return finding;
}

static void
mention_unknown_age(const History *history, const PastState *state)
{
	ereport(NOTICE,
			(errmsg("the rows of history \"%s\" were rewritten", history->table->name),
			 errdetail("Loads at the end of the log whose values an older copy may lack: %lld.",
					   (long long) state->later.loads),
			 errhint("If the rows come from such a copy, repeat those loads.")));
}

static void
refuse_unknown_age(const History *history, const PastState *state)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		 errmsg("the rows of history \"%s\" were rewritten, and may come from an older copy",
				history->table->name),
		 errdetail("Loads at the end of the log whose changes they may lack: %lld.",
				   (long long) state->later.loads),
		 errhint(
			 "Accept them with SELECT zipper_register(%s, force => true).  If they are older, go on to repeat the loads that they lack; a backfill needs reload => true for that.",
			 quote_literal_cstr(history->table->sql))));
}

void
settle_age_of_rows(const History *history, const Tally *tally, int64 match, Rewrite rewrite)
{
	Stretch stretch = {CurrentMemoryContext, match};
	Finding finding;
	const PastState *twin;

	log_walk_back(history->log, follow_stretch, &stretch);
	finding = hear_calls(history, stretch.in_place, rewrite);
	if (!finding.has_some_call && match == 0 && rewrite == REWRITE_REFILL &&
		shows_no_sign_of_stretch(history, tally, &stretch))
		refuse_unknown_age(history, &stretch.opening->before);
	if (!finding.has_some_call && match != 0 &&
		(twin = find_earlier_twin(history, &stretch)) != NULL)
		finding.unknown = twin;

	/* Upkeep leaves the same traces as a copy with the right periods, and must not stop loads. */
	if (finding.unknown != NULL && rewrite != REWRITE_TRUSTED)
		mention_unknown_age(history, finding.unknown);
	if (finding.missing != NULL)
		forget_loads_after(history, finding.missing);
	if (finding.unknown != NULL && rewrite == REWRITE_REFILL)
		doubt_loads_after(history, finding.unknown);
}
