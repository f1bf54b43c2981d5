/*
 * history.h
 *		A history table, with its settings bound to its columns.
 */
#ifndef ZIPPER_HISTORY_H
#define ZIPPER_HISTORY_H

#include "model/log.h"
#include "model/period.h"

/* The lists hold the table's Columns, and no column has two parts to play. */
typedef struct History
{
	Table *table;
	Settings settings;
	Period period;
	pg_tz *zone;
	Column *flag;	 /* or NULL */
	Column *version; /* or NULL */
	List *key;
	List *overwritten;
	List *ignored;
	List *dbt_columns; /* which a dbt snapshot expects filled */
	List *ordinary;	   /* the rest, unless generated */
	List *tracked;	   /* those of the ordinary ones that sources have fed */
	Log *log;
} History;

extern History *bind_history(Table *table, const Settings *settings, Log *log);
extern void set_tracked_columns(History *history, List *columns);
extern List *compared_columns(const History *history);
extern bool purges_deleted_keys(const History *history);

extern char *sql_flag(const History *history, const char *is_open);
extern char *sql_says_open(const char *value);
extern char *sql_set_end(const History *history, const char *end, const char *is_open);
extern const char *flag_spelling_of(const char *value);
extern char *sql_dbt_value(const Column *column, const History *history, DateADT start);

#endif
