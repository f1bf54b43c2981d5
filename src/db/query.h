/*
 * query.h
 *		Runs generated SQL with the caller's rights.
 */
#ifndef ZIPPER_QUERY_H
#define ZIPPER_QUERY_H

#include "executor/tuptable.h"
#include "nodes/parsenodes.h"
#include "nodes/plannodes.h"
#include "utils/queryenvironment.h"

/* Tells the planner what zipper knows about a query, and statistics do not show. */
typedef enum PlanStyle
{
	PLAN_FREELY,
	PLAN_FOR_SIFT,		/* the sift scans faster than the executor, and brings its own workers */
	PLAN_SCANS,			/* the same, and most rows are wanted, whatever the statistics say */
	PLAN_WITHOUT_LOOPS, /* stages have no statistics, and a loop over one takes quadratic time */
	PLAN_BY_KEY,		/* a few staged keys lead to their rows through an index */
	PLAN_BY_ADDRESS		/* staged rows lead to their versions by address */
} PlanStyle;

/* Gets each row with all its columns extracted.  What it allocates is freed after the row. */
typedef void (*RowCallback)(TupleTableSlot *row, void *state);

typedef struct RowSink
{
	RowCallback callback;
	void *state;
} RowSink;

extern void copy_row(TupleTableSlot **kept, TupleTableSlot *row, MemoryContext context);

extern int query_memory_kb(void);
extern void set_nested_option(const char *name, const char *value);

extern void query_lend_rights(Oid relid, Oid role);
extern void query_end_loan(void);

extern Query *query_analyze(const char *sql, QueryEnvironment *stages);
extern List *query_plans(Query *analyzed, const char *sql, PlanStyle style);
extern PlannedStmt *query_plan(const char *select, QueryEnvironment *stages, PlanStyle style);
extern uint64 query_execute(PlannedStmt *plan, const char *sql, QueryEnvironment *stages,
							RowCallback callback, void *state);

extern void query_each_row(const char *select, QueryEnvironment *stages, RowCallback callback,
						   void *state);
extern TupleTableSlot *query_first_row(const char *select, QueryEnvironment *stages);
extern int64 query_styled_number(const char *select, QueryEnvironment *stages, PlanStyle style);
extern int64 query_number(const char *select, QueryEnvironment *stages);
extern List *query_integers(const char *select);
extern void query_utility(const char *sql);
extern uint64 query_create_table_as(const char *sql, PlanStyle style);

#endif
