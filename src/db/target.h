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

/* Is it a heap with no parent or generated column, and no trigger for this statement? */
extern bool writes_plain_table(const PlannedStmt *plan);

/* Plans such a write and checks privileges.  NULL for another, or if rules or checks apply. */
extern PlannedStmt *plan_of_plain_write(const char *sql, QueryEnvironment *stages);

extern Relation open_written_table(const PlannedStmt *plan);
extern Target target_open(const PlannedStmt *plan);
extern void target_check_row(const Target *target, TupleTableSlot *row);
extern void target_close(const Target *target);

#endif
