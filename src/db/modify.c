/*
 * modify.c
 *		Runs a generated INSERT, UPDATE or DELETE, in bulk where it can.
 */
#include "postgres.h"

#include "access/xact.h"

#include "db/bulk.h"
#include "db/modify.h"
#include "db/target.h"

uint64
query_write(const char *sql, QueryEnvironment *stages, PlanStyle style)
{
	Query *query = query_analyze(sql, stages);
	List *heaps = query->commandType == CMD_INSERT ? plain_heaps_written(query) : NIL;
	List *plans = query_plans(query, sql, style);
	uint64 written = 0;
	ListCell *cell;

	foreach(cell, plans)
	{
		PlannedStmt *plan = lfirst_node(PlannedStmt, cell);
		uint64 processed = heaps != NIL && can_insert_in_bulk(plan)
							   ? insert_in_bulk(plan, heaps, sql, stages)
							   : query_execute(plan, sql, stages, NULL, NULL);

		if (plan->canSetTag)
			written = processed;
		CommandCounterIncrement();
	}
	return written;
}
