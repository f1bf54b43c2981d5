/*
 * ledger.h
 *		The table that remembers what a history's versions cannot show.
 */
#ifndef ZIPPER_LEDGER_H
#define ZIPPER_LEDGER_H

#include "db/query.h"
#include "model/history.h"

/*
 * A ledger has these columns, and an index on the key, scope first, and the time:
 *
 *	key_1, ...		the history's key; a load's row has only the scope
 *	time			cut to the grain
 *	exact			uncut
 *	kind			an EntryKind
 *	flags			ENTRY_*; in a load's row, its LoadKind * KIND_FACTOR plus its LOAD_* flags
 *	sequence		of the log's first entry for the call that made the row
 *	hash			of an event's values; for a skipped key, the sequence of a snapshot that had it
 *	columns_set		which columns a partial update set; see the setting patched_columns
 *	order_1, ...	an event's order_by; order_1_2 and so on hold orders of other types
 */

/* Stored, so the numbers must not change.  Within one time, entries sort in this order. */
typedef enum EntryKind
{
	ENTRY_LOAD = 0,	   /* a load covered this scope */
	ENTRY_FIXED = 3,   /* what is stored for this time was adopted or corrected */
	ENTRY_SKIPPED = 4, /* the snapshot of this time rejected the key */
	ENTRY_EVENT = 6,
	ENTRY_WITNESS = 7 /* no statement: see history/witness.c */
} EntryKind;

#define ENTRY_HAS_TIME_OF_DAY 0x01
#define ENTRY_DELETES 0x02
#define ENTRY_IS_VOID 0x04		 /* stale; kept only to recognize a repeat */
#define ENTRY_IRREPLACEABLE 0x08 /* consumed, corrected or adopted: no replay brings it back */
#define ENTRY_ENDS_CORRECTION 0x20
#define ENTRY_WAS_PURGED 0x40 /* so no replay may put its version back */

/* Packs a kind and its flags into one number: kind * KIND_FACTOR + flags */
#define KIND_FACTOR 256

#define LEDGER_COMMENT "zipper: the ledger of a history's events"

/* NULL if the history has none.  Fails if the log names one that is gone or does not fit. */
extern Table *find_ledger(const History *history);

/* Makes it if need be, with columns for these orders, which are Columns of a source. */
extern bool prepare_ledger(const History *history, List *order);

/* The same for a load, which is refused if subscribers would lack what it makes */
extern Table *provide_ledger(const History *history, const Table *source, List *order);

/* The ledger's Columns for the key, in the order of history->key, or for a source's order */
extern List *ledger_key_columns(const History *history, const Table *ledger);
extern List *ledger_order_columns(const Table *ledger, List *order);

/* The ledger's Columns for some of the history's key columns, in the order given */
extern List *ledger_columns_for(const History *history, const Table *ledger, List *key_columns);

/* Does this column of a ledger hold events' order_by? */
extern bool is_order_column(const Column *column);

/* What the ledger "l" holds for one of those, or NULL if it has nothing.  Places count from 1. */
extern char *sql_ledger_order(const Table *ledger, const Column *column, int place);

/* The history's key with its scope first */
extern List *scope_first(const History *history);

/* One that was restored beside the history, but that its log does not name; or InvalidOid */
extern Oid find_stray_ledger(const History *history);

/* For a call that forgets the history, and for one that forgets only its loads */
extern void forget_ledger(const History *history);
extern void clear_ledger(const History *history);

/* Stops comparing the remembered orders with new ones, and returns whether there were any. */
extern bool retire_orders(const History *history);

/* Cuts the events' times anew, for a grain that has become finer.  Returns whether any moved. */
extern bool recut_events(const History *history);

/* Remembers the bounds of adopted versions that lie after this time, so that loads leave them. */
extern void remember_planned_bounds(const History *history, TimestampTz after);

/*
 * Until end_ledger_access, statements that are planned may use the ledger with the rights of the
 * history's owner.  None of them may read a source, which could be a view of the ledger.
 */
extern void begin_ledger_access(const History *history);
extern void end_ledger_access(void);

#endif
