/*
 * bulk.h
 *		Runs an INSERT or UPDATE with less of the executor, where nothing could tell.
 */
#ifndef ZIPPER_BULK_H
#define ZIPPER_BULK_H

#include "executor/tuptable.h"
#include "nodes/plannodes.h"
#include "utils/queryenvironment.h"

/*
 * Runs a statement that reads one stage, but is given the stage's rows one by one, so that they
 * need not be stored whole.  Finishing returns the number of rows written.
 */
typedef struct BulkWriter
{
	void (*add)(struct BulkWriter *writer, TupleTableSlot *row);
	uint64 (*finish)(struct BulkWriter *writer);
} BulkWriter;

/* Writes the rows as they come.  NULL if the statement cannot run in bulk. */
extern BulkWriter *begin_bulk_insert(const char *sql, QueryEnvironment *stages);

/*
 * Writes nothing until it finishes.  The statement has no WHERE: each row changes the one whose
 * address it has at this position.  NULL if the statement cannot run in bulk.
 */
extern BulkWriter *begin_bulk_update(const char *sql, QueryEnvironment *stages,
									 int address_position);

/* For an INSERT of any query's rows into plain heaps; see target.h */
extern bool can_insert_in_bulk(const PlannedStmt *plan);
extern uint64 insert_in_bulk(const PlannedStmt *plan, List *heaps, const char *sql,
							 QueryEnvironment *stages);

#endif
