/*
 * ledgerrows.h
 *		Queries and conditions on the rows of a history's ledger.
 */
#ifndef ZIPPER_LEDGERROWS_H
#define ZIPPER_LEDGERROWS_H

#include "utils/hsearch.h"

#include "model/history.h"

/* Runs a query that reads the ledger.  NULL if it has no row. */
extern TupleTableSlot *first_ledger_row(const History *history, const char *select);

/* Conditions on the ledger's row "l".  A scope may be NULL, for all. */
extern char *sql_entry_in_scope(const History *history, const Table *ledger, Jsonb *scope);
extern char *sql_entry_counts_as_load(void);

/* Is the row an event in force that deletes its key, or else one that does not? */
extern char *sql_is_event(const char *alias, bool deletes);

/* Whether "l" has the key of another of the ledger's rows, or of the version "h" */
extern char *sql_entries_share_key(const History *history, const Table *ledger, const char *other);
extern char *sql_entry_is_of_version(const History *history, const Table *ledger);

/* Is the row with this alias a snapshot or plain delta of the scope of "l"? */
extern char *sql_load_covers_entry(const History *history, const Table *ledger, const char *load);

/*
 * A subquery "l" with the key columns and a "bound", which is the "min" or "max" time of the key's
 * rows that meet the condition.  NULL if the scope has no such row.
 */
extern char *sql_bound_of_each_key(const History *history, const Table *ledger, Jsonb *scope,
								   const char *aggregate, const char *condition);

/* The names of the ledger's key columns, as a list */
extern char *sql_entry_key(const History *history, const Table *ledger);

/* Does nothing if the call only reads. */
extern void write_to_ledger(const History *history, const char *statement);

/* These also do nothing if there is no ledger. */
extern void delete_from_ledger(const History *history, const char *condition);
extern void forget_values_of_events(const History *history, const char *condition);

/* The set of the log's batches that have a row "l" which meets the condition */
extern HTAB *batches_of_entries(const History *history, const Table *ledger, const char *condition);
extern bool is_among_batches(HTAB *batches, const Entry *batch, TimestampTz time);

#endif
