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

/* Is its target a lone heap, with no trigger, rule or check that could watch the write? */
extern bool writes_plain_table(const Query *query);

/* Plans such a write and checks its privileges.  NULL for any other. */
extern PlannedStmt *plan_of_plain_write(const Query *query, const char *sql);

extern Relation open_written_table(const PlannedStmt *plan);
extern Target target_open(const PlannedStmt *plan);
extern void target_check_row(const Target *target, TupleTableSlot *row);
extern void target_close(const Target *target);

#endif
