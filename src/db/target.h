/*
 * target.h
 *		The table that a statement writes, opened as the executor would.
 */
#ifndef ZIPPER_TARGET_H
#define ZIPPER_TARGET_H

#include "nodes/execnodes.h"

typedef struct Target
{
	Relation table;
	ResultRelInfo *info;
	EState *estate;
} Target;

/*
 * The heaps that a write goes to: its table, or else the partitions of an empty one.  NIL if a
 * trigger, rule or check could watch it.
 */
extern List *plain_heaps_written(const Query *query);

/* Plans a write to one such table, and checks its privileges.  NULL for any other. */
extern PlannedStmt *plan_of_plain_write(const Query *query, const char *sql);

extern Oid written_table(const PlannedStmt *plan);
extern Target target_open(const PlannedStmt *plan, Oid heap);
extern void target_check_row(const Target *target, TupleTableSlot *row);
extern void target_close(const Target *target);

#endif
