/*
 * logentry.h
 *		One row of zipper_internal.log.
 */
#ifndef ZIPPER_LOGENTRY_H
#define ZIPPER_LOGENTRY_H

#include "executor/tuptable.h"

#include "model/load.h"
#include "model/settings.h"
#include "model/source.h"

/* Those through LOGGED_BASELINE are about the table's rows. */
typedef enum LogEvent
{
	LOGGED_BATCH, /* a load that the ledger describes, of which there may be very many */
	LOGGED_LOAD,  /* any other */
	LOGGED_ADOPTION,
	LOGGED_ROLLBACK,
	LOGGED_RESTORE, /* the rows were found to be those of an earlier entry, or of none */
	LOGGED_PRUNE,
	LOGGED_ERASURE,
	LOGGED_EDIT,	 /* the rows were found to be those of no entry, so versions may be missing */
	LOGGED_DOUBT,	 /* the rows may lack what the loads after an earlier entry changed */
	LOGGED_BASELINE, /* only new totals */
	LOGGED_SETTINGS,
	LOGGED_SOURCE,
	LOGGED_LEDGER,
	LOGGED_UNREGISTER,
	LOGGED_FAILURE,
	LOGGED_LOCK
} LogEvent;

/* The sequence number of a history's first entry */
#define FIRST_SEQUENCE 1

/* In descending order */
typedef struct Numbers
{
	int64 *values; /* NULL if there is no list, as opposed to an empty one */
	int count;
} Numbers;

/* Where a row lay.  It is stored as an array of bigints. */
typedef struct Sample
{
	int64 relid; /* of the partition; 0 if there is no sample */
	int64 segment;
	int64 block;
	int64 offset;
	int64 xmin;
	TimestampTz start;
	TimestampTz until;
} Sample;

typedef enum SampleRole
{
	SAMPLE_LAST_WRITTEN,
	SAMPLE_LATEST, /* of the rows sampled so far, the one with the latest bound */
	SAMPLE_LEDGER
} SampleRole;

#define SAMPLE_COUNT (SAMPLE_LEDGER + 1)

/* Lets a later call tell whether the rows are still as zipper left them. */
typedef struct Evidence
{
	int64 storage_stamp;
	bool has_digest; /* false, with no samples, after an adoption or a load by version 1.0 */
	uint64 digest;
	Sample samples[SAMPLE_COUNT];
	int64 ledger_sequence; /* the ledger has a row with this sequence or a greater one, unless 0 */
} Evidence;

/* The state that a call left, so that the entries before it need not be read */
typedef struct Totals
{
	int64 open_keys; /* -1 from version 1.0 */
	TimestampTz remembered_through;
	Load latest_batch;
	Evidence evidence;
} Totals;

typedef struct Entry
{
	LogEvent event;
	int64 sequence;
	int64 first_sequence; /* of the same call */

	/*
	 * A load's time, or what a rollback kept, or a prune's horizon.  At day grain only the date is
	 * stored, so that it survives a change of the zone; read the time with entry_load.
	 */
	DateADT date;
	bool has_time;
	bool has_exact;
	Load load;

	bool is_void; /* only log_walk_all shows such entries */
	bool is_remainder;
	Counts counts;
	int64 keys; /* -1 if unknown */

	int64 back_to; /* of a restore or a doubt */
	Numbers voids; /* of the rollback of one scope */
	Oid ledger;
	const StoredSource *source;
	const char *error;
	const char *settings; /* as JSON */
	const Totals *totals; /* or NULL */
} Entry;

extern const Load no_load;

extern bool has_number(Numbers numbers, int64 number);
extern bool is_load_entry(const Entry *entry);
extern Load entry_load(const Entry *entry, pg_tz *zone);
extern void set_entry_time(Entry *entry, const Clock *clock, TimestampTz time, TimestampTz exact);

/* Allocates what the entry points to, but leaves out the totals. */
extern Entry read_entry(const TupleTableSlot *row);
extern Totals *read_totals(const TupleTableSlot *row);

/* A row of a VALUES list */
extern char *sql_entry(const Entry *entry, Oid history, TimestampTz started_at);

#endif
