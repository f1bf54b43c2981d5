/*
 * corrections.c
 *		Corrections whose range a rollback cuts through.
 *
 * A correction that began by the last kept instant stays, and so should its end.  The version that
 * starts there holds what the loads had said by then.  That is still right, unless a load that the
 * rollback undoes has had a part in it; then the values from before that load are gone.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "history/corrections.h"
#include "history/ledgerrows.h"
#include "model/ledger.h"
#include "model/scope.h"

typedef struct KeptCorrections
{
	pg_tz *zone;
	TimestampTz last;
	StringInfoData sequences; /* each after a comma */
} KeptCorrections;

static bool
note_kept_correction(const Entry *entry, void *state)
{
	KeptCorrections *kept = state;

	if (entry->event == LOGGED_BATCH && entry->load.kind == LOAD_CORRECTION &&
		entry_load(entry, kept->zone).time <= kept->last)
		appendStringInfo(&kept->sequences, "," INT64_FORMAT, entry->first_sequence);
	return true;
}

/* Is the row a later bound of a correction that began in time?  NULL if none did. */
static char *
sql_continues_correction(const History *history, const char *alias, TimestampTz last)
{
	KeptCorrections kept = {history->zone, last};

	initStringInfo(&kept.sequences);
	log_walk_back(history->log, note_kept_correction, &kept);
	if (kept.sequences.len == 0)
		return NULL;
	return sql_format(
		"({alias}.kind = {fixed} AND {alias}.time > {last} AND {alias}.sequence = ANY (ARRAY[{kept}]))",
		SLOT(alias, alias), SLOT(fixed, sql_integer(ENTRY_FIXED)), SLOT(last, sql_instant(last)),
		SLOT(kept, kept.sequences.data + 1));
}

/* Of the undone loads that may have spoken of any key, without a row in the ledger */
static TimestampTz
first_undone_load(const Log *log, TimestampTz last)
{
	if (last < log->adopted_through)
		return last;
	for (int i = 0; i < log->load_count; i++)
	{
		if (log->loads[i].time > last)
			return log->loads[i].time;
	}
	return END_OF_TIME;
}

char *
sql_correction_stands(const History *history, const Table *ledger, TimestampTz last)
{
	char *continues = sql_continues_correction(history, "l", last);
	char *precedes;

	if (continues == NULL)
		return "false";
	precedes = sql_format("SELECT FROM {ledger} n WHERE n.time > {last} AND n.time <= l.time",
						  SLOT(ledger, ledger->sql), SLOT(last, sql_instant(last)));
	return sql_format(
		"({continues} AND l.time < {first_load}"
		" AND NOT EXISTS ({precedes} AND {same_key} AND n.kind <> {load} AND n.kind <> {witness}"
		" AND NOT {also_continues})"
		" AND NOT EXISTS ({precedes} AND {covers_key}))",
		SLOT(continues, continues),
		SLOT(first_load, sql_instant(first_undone_load(history->log, last))),
		SLOT(precedes, precedes), SLOT(same_key, sql_entries_share_key(history, ledger, "n")),
		SLOT(load, sql_integer(ENTRY_LOAD)), SLOT(witness, sql_integer(ENTRY_WITNESS)),
		SLOT(also_continues, sql_continues_correction(history, "n", last)),
		SLOT(covers_key, sql_load_covers_entry(history, ledger, "n")));
}

char *
sql_standing_ends(const History *history, TimestampTz last, Jsonb *scope)
{
	Table *ledger = find_ledger(history);

	return ledger == NULL ? NULL
						  : sql_bound_of_each_key(history, ledger, scope, "max",
												  sql_correction_stands(history, ledger, last));
}

void
mention_lost_ends(const History *history, TimestampTz last, Jsonb *scope)
{
	Table *ledger = find_ledger(history);
	char *continues = ledger ? sql_continues_correction(history, "l", last) : NULL;

	if (continues != NULL &&
		first_ledger_row(history,
						 sql_format("SELECT 1 FROM {ledger} l WHERE {in_scope} AND {continues}"
									" AND (l.flags & {ends}) <> 0 AND NOT {stands} LIMIT 1",
									SLOT(ledger, ledger->sql),
									SLOT(in_scope, sql_entry_in_scope(history, ledger, scope)),
									SLOT(continues, continues),
									SLOT(ends, sql_integer(ENTRY_ENDS_CORRECTION)),
									SLOT(stands, sql_correction_stands(history, ledger, last)))))
		ereport(
			NOTICE,
			(errmsg("a correction of \"%s\" loses its end", history->table->name),
			 errdetail("The values that followed it may have come from the loads that are undone."),
			 errhint(
				 "It holds until its key is loaded again.  To be rid of it, roll back to before its start.")));
}
