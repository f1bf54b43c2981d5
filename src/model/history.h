/*
 * history.h
 *		A history table, with its settings bound to its columns.
 */
#ifndef ZIPPER_HISTORY_H
#define ZIPPER_HISTORY_H

#include "model/log.h"
#include "model/period.h"

/*
 * The lists hold the table's Columns.  Each column has one role, except that the scope is part of
 * the key.
 */
typedef struct History
{
	Table *table;
	Settings settings;
	Period period;
	pg_tz *zone;
	Column *flag;	   /* or NULL */
	Column *version;   /* or NULL */
	Column *deleted;   /* marks tombstones, or NULL */
	Column *surrogate; /* or NULL */
	List *key;
	List *scope;
	List *overwritten;
	List *ignored;
	List *tool_columns; /* which dbt, or another tool that made the table, expects filled */
	List *ordinary;		/* the rest, unless generated */
	List *tracked;		/* those of the ordinary ones that sources have fed */
	Log *log;
	const char *fault; /* why its readers must fail, or NULL */
} History;

/* A column that zipper writes, and the SQL expression for its value */
typedef struct Assignment
{
	const Column *column;
	const char *value;
} Assignment;

extern History *bind_history(Table *table, const Settings *settings, Log *log);
extern void set_tracked_columns(History *history, List *columns);
extern List *compared_columns(const History *history);
extern bool purges_deleted_keys(const History *history);

/* Refuses a time of day where the period could hold it, but no grain says whether it should. */
extern void require_grain_for_time_of_day(const History *history);

/* A boolean that is never NULL, and the constant "false" for a table without tombstones */
extern char *sql_is_tombstone(const History *history, const char *alias);

/*
 * These return Assignments.  A start or an "until" is an expression of type timestamptz, and an
 * infinite "until" is open.
 */

/* For an UPDATE of "h": the period and the current flag.  A bound that is NULL stays as stored. */
extern List *assign_bounds(const History *history, const char *start, const char *until);

/* The deleted_column, if there is one, given a boolean expression */
extern List *assign_tombstone(const History *history, const char *is_tombstone);

/* For an INSERT: every column that zipper fills itself, the version's number included */
extern List *assign_new_version(const History *history, const char *start, const char *until,
								const char *number, const char *is_tombstone);

extern List *add_assignment(List *assignments, const Column *column, const char *value);

/* "a = 1, b = 2" */
extern char *sql_assignments(List *assignments);

#endif
