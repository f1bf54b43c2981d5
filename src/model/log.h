/*
 * log.h
 *		What zipper_internal.log records about one history.
 */
#ifndef ZIPPER_LOG_H
#define ZIPPER_LOG_H

#include "model/logentry.h"

typedef struct Log
{
	Oid history;
	bool writable;	/* if not, entries change only this struct */
	int64 sequence; /* of the last entry; each one that is appended takes the next */

	bool registered;
	Settings settings;
	const StoredSource *source; /* or NULL */
	Oid ledger;					/* or InvalidOid */

	/*
	 * The adoption, snapshots and plain deltas in force, in order of time and sequence.  Those with
	 * LOAD_IS_SCOPED are not here.
	 */
	Load *loads;
	int load_count;

	/* Each of these times is BEGINNING_OF_TIME if there is none. */
	bool has_loads;
	Load latest;					/* of the adoption and all loads but corrections, by time */
	TimestampTz adopted_through;	/* uncut */
	TimestampTz pruned_before;		/* nothing is known of the times before this one */
	TimestampTz remembered_through; /* no statement in the ledger has a later uncut time */
	int64 open_keys;				/* as zipper left them; tombstones do not count */

	/* For the log's own files, and those that compare it with the rows */
	Evidence evidence;
	Load latest_batch;
	const char *last_error;
	TimestampTz opened_at;
	MemoryContext context;
	Entry **entries; /* oldest first, void ones too, but few of the batches */
	int entry_count;
	int entry_capacity;
} Log;

/* What one call did to the rows, by which a later call can tell that they are still there */
typedef struct Written
{
	int64 open_keys;	   /* the net change */
	uint64 period_digest;  /* the sum of period_hash for new versions, less removed ones */
	bool changed_versions; /* stored ones, other than in their overwrite_columns */
	bool has_witnesses;

	/* A version that the call inserted or updated, unless the condition is NULL */
	const char *sample_key; /* a condition that finds the key's rows "h" */
	TimestampTz sample_start;
	TimestampTz sample_until;
} Written;

/* One load of a call, which a backfill has many of */
typedef struct LoadRecord
{
	Load load; /* its sequence is ignored */
	Counts counts;
	int64 keys; /* that the history then held for that time, or -1 if unknown */
} LoadRecord;

/* Returns whether the walk should go on. */
typedef bool (*EntryCallback)(const Entry *entry, void *state);

extern uint64 period_hash(TimestampTz start, TimestampTz until);
extern bool counts_as_latest(const Load *load);
extern bool is_later_load(const Load *load, const Load *other);

extern bool library_matches_script(void);
extern void require_matching_script(void);

extern Log *log_read(Oid history, bool writable);

/* Unlike has_loads, counts an adoption and corrections too. */
extern bool has_any_load(const Log *log);
extern bool was_unregistered(const Log *log);

/* Visits the stored entries that are in force, newest first, batches included. */
extern void log_walk_back(const Log *log, EntryCallback callback, void *state);

/* The same, but with those that a rollback or a restore has voided */
extern void log_walk_all(const Log *log, EntryCallback callback, void *state);

extern void log_lock(Log *log);
extern void log_settings(Log *log, const Settings *settings);
extern void log_source(Log *log, Oid relid);
extern void log_ledger(Log *log, Oid ledger);
extern void log_adoption(Log *log, TimestampTz through, int64 open_keys);
extern void log_unregister(Log *log);

/* Unlike log_unregister, keeps the settings, the source and the ledger. */
extern void log_forget_loads(Log *log);

/* These store the Log's open_keys, remembered_through and evidence, so set those first. */
extern void log_loads(Log *log, const LoadRecord *records, int count);
extern void log_baseline(Log *log);
extern void log_edit(Log *log, int64 missing_keys);
extern void log_erasure(Log *log, int64 open_keys);
extern void log_prune(Log *log, TimestampTz before);
extern void log_rollback(Log *log, TimestampTz keep_through, int64 missing_keys);
extern void log_scope_rollback(Log *log, Numbers voids, int64 missing_keys);

/* Stands in for batches that a rollback voided, but whose earlier rows are still there. */
extern void log_remainder(Log *log, const Load *latest);

/* Voids the loads after this entry, and goes back to the totals that it stored. */
extern void log_restore(Log *log, int64 sequence, const Totals *totals);

/* Gives LOAD_IS_DOUBTED to those of the Log's loads that were made after this entry. */
extern void log_doubt(Log *log, int64 sequence);

/* For zipper_tables.last_error; NULL clears it.  Needs no lock, and quietly skips if no right. */
extern void log_failure(Oid history, const char *sqlstate);

/* Raises remembered_through, for statements that lie after the time of the load that made them. */
extern void log_remembered(Log *log, TimestampTz through);

extern List *log_histories_among(const char *select);
extern void log_erase(List *histories);

/* Between log.c, which reads, and logwrite.c */
extern Clock log_clock(const Log *log);
extern void log_keep_entry(Log *log, const Entry *entry);
extern void log_take_totals(Log *log, const Totals *totals);
extern void log_summarize(Log *log);

#endif
