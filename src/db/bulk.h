/*
 * bulk.h
 *		Runs an INSERT as COPY would, a page at a time.
 */
#ifndef ZIPPER_BULK_H
#define ZIPPER_BULK_H

#include "executor/tuptable.h"
#include "nodes/plannodes.h"
#include "utils/queryenvironment.h"

typedef struct Inserter Inserter;

extern bool can_insert_in_bulk(const PlannedStmt *plan);

/* Returns the number of rows. */
extern uint64 insert_in_bulk(const PlannedStmt *plan, const char *sql, QueryEnvironment *stages);

/*
 * Runs an INSERT that selects from one stage, but is given the stage's rows one by one, so that
 * they need not be stored twice.  Returns NULL if the statement cannot run in bulk.
 */
extern Inserter *inserter_begin(const char *sql, QueryEnvironment *stages);
extern void inserter_add(Inserter *inserter, TupleTableSlot *row);
extern uint64 inserter_end(Inserter *inserter);

#endif
