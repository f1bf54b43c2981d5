/*
 * stage.c
 *		Intermediate results that later queries read.
 *
 * On PostgreSQL a stage is a named tuplestore, which needs no catalog entry and no privilege, and
 * works on a standby.  On Greenplum it is a temporary table, so that its rows stay on the segments.
 */
#include "postgres.h"

#include "access/xact.h"
#include "utils/builtins.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/modify.h"
#include "db/sqltext.h"
#include "db/stage.h"

/* Unique in this backend, as a trigger of one merge may run another. */
static char *
new_stage_name(void)
{
	static uint32 stages_named = 0;

	return psprintf("zipper_stage_%u", ++stages_named);
}

Staging *
staging_begin(const char *distribution)
{
	Staging *staging = palloc0(sizeof(Staging));

	staging->environment = create_queryEnv();
	staging->distribution = distribution;
	return staging;
}

/* After an error the transaction's own cleanup does this. */
void
staging_end(Staging *staging)
{
	ListCell *cell;

	foreach(cell, staging->stores)
		tuplestore_end(lfirst(cell));
	if (staging->tables != NIL)
		query_utility(psprintf("DROP TABLE %s", sql_list(staging->tables)));
}

/* Stages are many, keep their memory even once they spill, and lose little by spilling. */
int
stage_memory_kb(void)
{
	return query_memory_kb() / 2;
}

/* An empty stage in this backend, for stage_append. */
Stage *
stage_create(Staging *staging, TupleDesc columns)
{
	Stage *stage = palloc0(sizeof(Stage));
	EphemeralNamedRelation relation = palloc0(sizeof(EphemeralNamedRelationData));

	relation->md.name = new_stage_name();
	relation->md.tupdesc = CreateTupleDescCopy(columns);
	relation->md.enrtype = ENR_NAMED_TUPLESTORE;
	relation->reldata = tuplestore_begin_heap(false, false, stage_memory_kb());
	register_ENR(staging->environment, relation);
	staging->stores = lappend(staging->stores, relation->reldata);

	stage->from = relation->md.name;
	stage->relation = relation;
	return stage;
}

void
stage_append(Stage *stage, TupleTableSlot *row)
{
	tuplestore_puttupleslot(stage->relation->reldata, row);
	stage->rows++;
	stage->relation->md.enrtuples = (double) stage->rows;
}

static void
append_row(TupleTableSlot *row, void *stage)
{
	stage_append(stage, row);
}

static Stage *
stage_in_backend(Staging *staging, const char *select, PlanStyle style)
{
	PlannedStmt *plan = query_plan(select, staging->environment, style);
	Stage *stage = stage_create(staging, ExecCleanTypeFromTL(plan->planTree->targetlist));

	query_execute(plan, select, staging->environment, append_row, stage);
	return stage;
}

static Stage *
new_table_stage(Staging *staging)
{
	Stage *stage = palloc0(sizeof(Stage));

	stage->from = psprintf("pg_temp.%s", new_stage_name());
	stage->is_table = true;
	staging->tables = lappend(staging->tables, stage->from);
	return stage;
}

static Stage *
stage_on_segments(Staging *staging, const char *select, PlanStyle style)
{
	Stage *stage = new_table_stage(staging);

	stage->rows = (int64) query_create_table_as(
		sql_format("CREATE TEMPORARY TABLE {name} USING heap AS {select} {distribution}",
				   SLOT(name, stage->from), SLOT(select, select),
				   SLOT(distribution, staging->distribution)),
		style);
	return stage;
}

/* Stores nothing: each reader runs the query again. */
Stage *
stage_inline(const char *select)
{
	Stage *stage = palloc0(sizeof(Stage));

	stage->from = psprintf("(%s)", select);
	stage->rows = -1;
	return stage;
}

/* Runs the query now, unless Greenplum may make no table in this transaction. */
Stage *
stage_styled_query(Staging *staging, const char *select, PlanStyle style)
{
	if (!ON_GREENPLUM)
		return stage_in_backend(staging, select, style);
	return XactReadOnly ? stage_inline(select) : stage_on_segments(staging, select, style);
}

Stage *
stage_query(Staging *staging, const char *select)
{
	return stage_styled_query(staging, select, PLAN_FREELY);
}

bool
have_same_types(TupleDesc left, TupleDesc right)
{
	bool are_same = left->natts == right->natts;

	for (int i = 0; are_same && i < left->natts; i++)
		are_same = TupleDescAttr(left, i)->atttypid == TupleDescAttr(right, i)->atttypid;
	return are_same;
}

/* For CREATE TABLE, or a function that returns records. */
char *
sql_column_definitions(TupleDesc columns)
{
	List *definitions = NIL;

	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);

		definitions =
			lappend(definitions, psprintf("%s %s", quote_identifier(NameStr(column->attname)),
										  sql_collate(sql_type(column->atttypid, column->atttypmod),
													  column->attcollation)));
	}
	return sql_list(definitions);
}

/* Greenplum: an empty stage on the segments, for stage_insert. */
Stage *
stage_create_table(Staging *staging, TupleDesc columns, const char *distribution)
{
	Stage *stage = new_table_stage(staging);

	query_utility(sql_format("CREATE TEMPORARY TABLE {name} ({columns}) USING heap {distribution}",
							 SLOT(name, stage->from),
							 SLOT(columns, sql_column_definitions(columns)),
							 SLOT(distribution, distribution)));
	return stage;
}

static char *
sql_insert(const Stage *stage, const char *select)
{
	return sql_format("INSERT INTO {stage} {select}", SLOT(stage, stage->from),
					  SLOT(select, select));
}

/*
 * Greenplum: stages what a function returns on each segment, about keys that belong there.  The
 * planner cannot know that, and would send every row through the network to where it already is.
 * Rows that are not about one key stay too, so read those through stage_without_distribution().
 */
Stage *
stage_in_place(Staging *staging, TupleDesc columns, const char *call)
{
	Stage *stage = stage_create_table(staging, columns, staging->distribution);
	Oid relid = DatumGetObjectId(DirectFunctionCall1(regclassin, CStringGetDatum(stage->from)));
	char *insert =
		sql_insert(stage, sql_format("SELECT * FROM {call} AS result ({columns})", SLOT(call, call),
									 SLOT(columns, sql_column_definitions(columns))));
	Node *distribution = greenplum_hide_distribution(relid);
	PlannedStmt *plan = query_plan(insert, NULL, PLAN_FREELY);

	greenplum_restore_distribution(relid, distribution);
	/* Some settings make it scatter them at random. */
	if (greenplum_moves_rows(plan))
		plan = query_plan(insert, NULL, PLAN_FREELY);
	stage->rows = (int64) query_execute(plan, insert, NULL, NULL, NULL);
	CommandCounterIncrement();
	return stage;
}

/* Greenplum: the same table, for a query that must assume nothing about where its rows lie. */
Stage *
stage_without_distribution(const Stage *table)
{
	return stage_inline(sql_format("SELECT * FROM gp_dist_random({table})",
								   SLOT(table, quote_literal_cstr(table->from))));
}

int64
stage_insert(Stage *stage, const char *select, PlanStyle style)
{
	int64 rows = (int64) query_write(sql_insert(stage, select), NULL, style);

	stage->rows += rows;
	return rows;
}
