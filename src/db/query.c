/*
 * query.c
 *		Runs generated SQL with the caller's rights.
 *
 * Queries go to the planner and executor directly, since SPI would take a new snapshot for each
 * write and leave planner settings in force while the user's triggers run.  Every query sees the
 * active snapshot, plus what this transaction has written since.
 */
#include "postgres.h"

#include "access/xact.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "rewrite/rewriteHandler.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/query.h"

/* A merge has about this many sorts, hash tables and pairs of stages alive at once. */
#define MEMORY_SHARES 8
#define MINIMUM_MEMORY_KB 64

typedef struct CallbackReceiver
{
	DestReceiver base;
	RowCallback callback;
	void *state;
	MemoryContext row_context;
} CallbackReceiver;

typedef struct FirstRow
{
	MemoryContext context;
	TupleTableSlot *slot;
} FirstRow;

static Oid lent_table = InvalidOid;
static Oid lender;

/* What one sort or hash table may use before it spills. */
int
query_memory_kb(void)
{
	return Max(maintenance_work_mem / MEMORY_SHARES, MINIMUM_MEMORY_KB);
}

/* The setting lasts until the current GUC nesting level ends. */
void
set_nested_option(const char *name, const char *value)
{
	set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

/* Returns the level at which to undo it.  Greenplum budgets by statement_mem instead. */
static int
limit_memory(void)
{
	int level = NewGUCNestLevel();

	if (!ON_GREENPLUM)
		set_nested_option("work_mem", psprintf("%d", query_memory_kb()));
	if (HAVE_HASH_MEM_MULTIPLIER)
		set_nested_option("hash_mem_multiplier", "1");
	return level;
}

static void
set_options(const char *const *names, const char *value)
{
	for (; *names != NULL; names++)
		set_nested_option(*names, value);
}

static int
steer_planner(PlanStyle style)
{
	static const char *const forbidden[][6] = {
		[PLAN_FREELY] = {NULL},
		[PLAN_FOR_SIFT] = {NULL},
		[PLAN_SCANS] = {"enable_indexscan", "enable_bitmapscan"},
		/* Hash aggregation is chosen on a guess, and before PostgreSQL 13 cannot spill. */
		[PLAN_WITHOUT_LOOPS] = {"enable_nestloop", "enable_hashagg"},
		[PLAN_BY_KEY] = {"enable_hashjoin", "enable_mergejoin", "enable_seqscan",
						 /* Append-optimized tables have no other way to use an index. */
						 ON_GREENPLUM ? NULL : "enable_bitmapscan"},
		[PLAN_BY_ADDRESS] = {"enable_hashjoin", "enable_mergejoin", "enable_seqscan",
							 "enable_indexscan", "enable_bitmapscan"},
	};
	static const char *const needed[][3] = {
		[PLAN_SCANS] = {"enable_seqscan"},
		[PLAN_WITHOUT_LOOPS] = {"enable_hashjoin"},
		[PLAN_BY_KEY] = {"enable_nestloop", "enable_indexscan"},
		[PLAN_BY_ADDRESS] = {"enable_nestloop", "enable_tidscan"},
	};
	int level = limit_memory();

	/* Raises an error where a policy applies: hidden rows would be taken for deleted ones. */
	set_nested_option("row_security", "off");
	set_nested_option("jit", "off");
	/* GPORCA plans these queries more slowly, into slower plans, and mishandles ctid. */
	if (ON_GREENPLUM)
		set_nested_option("optimizer", "off");

	set_options(forbidden[style], "off");
	set_options(needed[style], "on");
	if (style == PLAN_FOR_SIFT || style == PLAN_SCANS)
	{
		set_nested_option("max_parallel_workers_per_gather", "0");
		set_nested_option("cpu_index_tuple_cost", "0.1");
	}
	return level;
}

static void
end_loan_with_transaction(XactEvent event, void *unused)
{
	query_end_loan();
}

static void
end_loan_with_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
							 void *unused)
{
	if (event == SUBXACT_EVENT_ABORT_SUB)
		query_end_loan();
}

/* Statements planned from now on use this table with that role's rights, as a view would. */
void
query_lend_rights(Oid relid, Oid role)
{
	static bool is_watching = false;

	if (!is_watching)
	{
		RegisterXactCallback(end_loan_with_transaction, NULL);
		RegisterSubXactCallback(end_loan_with_subtransaction, NULL);
		is_watching = true;
	}
	lent_table = relid;
	lender = role;
}

void
query_end_loan(void)
{
	lent_table = InvalidOid;
}

static PlannedStmt *
with_lent_rights(PlannedStmt *plan)
{
	ListCell *cell;

	foreach(cell, plan_permissions(plan))
	{
		RTEPermissionInfo *permission = lfirst(cell);

		if (OidIsValid(lent_table) && permission->relid == lent_table)
			permission->checkAsUser = lender;
	}
	return plan;
}

Query *
query_analyze(const char *sql, QueryEnvironment *stages)
{
	return parse_analyze_fixedparams(linitial_node(RawStmt, pg_parse_query(sql)), sql, NULL, 0,
									 stages);
}

/* One statement has several plans if the table that it writes has rules. */
List *
query_plans(Query *analyzed, const char *sql, PlanStyle style)
{
	int level = steer_planner(style);
	List *queries = QueryRewrite(analyzed);
	List *plans = NIL;
	ListCell *cell;

	foreach(cell, queries)
	{
		Query *query = lfirst_node(Query, cell);

		if (query->commandType == CMD_UTILITY)
			ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
							errmsg("cannot write to a table that has a NOTIFY rule"),
							errhint("Send the notification from a trigger instead.")));
		plans = lappend(plans,
						with_lent_rights(pg_plan_query(query, sql, CURSOR_OPT_PARALLEL_OK, NULL)));
	}
	AtEOXact_GUC(true, level);
	return plans;
}

PlannedStmt *
query_plan(const char *select, QueryEnvironment *stages, PlanStyle style)
{
	return linitial_node(PlannedStmt, query_plans(query_analyze(select, stages), select, style));
}

static bool
receive_row(TupleTableSlot *slot, DestReceiver *self)
{
	CallbackReceiver *receiver = (CallbackReceiver *) self;
	MemoryContext outer = MemoryContextSwitchTo(receiver->row_context);

	slot_getallattrs(slot);
	receiver->callback(slot, receiver->state);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(receiver->row_context);
	return true;
}

static DestReceiver *
callback_receiver(RowCallback callback, void *state)
{
	CallbackReceiver *receiver = palloc(sizeof(CallbackReceiver));

	receiver->base = *None_Receiver;
	receiver->base.receiveSlot = receive_row;
	receiver->base.mydest = DestTuplestore;
	receiver->callback = callback;
	receiver->state = state;
	receiver->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper row", ALLOCSET_DEFAULT_SIZES);
	return &receiver->base;
}

/* Returns the number of rows selected or written.  The callback may be NULL. */
uint64
query_execute(PlannedStmt *plan, const char *sql, QueryEnvironment *stages, RowCallback callback,
			  void *state)
{
	DestReceiver *receiver = callback ? callback_receiver(callback, state) : None_Receiver;
	int level = limit_memory();
	QueryDesc *query;
	uint64 processed;

	elog(DEBUG1, "zipper runs: %s", sql);
	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();
	query =
		CreateQueryDesc(plan, sql, GetActiveSnapshot(), InvalidSnapshot, receiver, NULL, stages, 0);
	greenplum_budget_query(query);

	ExecutorStart(query, 0);
	ExecutorRun(query, ForwardScanDirection, 0);
	processed = query->estate->es_processed;
	ExecutorFinish(query);
	ExecutorEnd(query);
	processed = greenplum_rows_processed(query, processed);

	FreeQueryDesc(query);
	PopActiveSnapshot();
	AtEOXact_GUC(true, level);
	return processed;
}

void
query_each_row(const char *select, QueryEnvironment *stages, RowCallback callback, void *state)
{
	query_execute(query_plan(select, stages, PLAN_FREELY), select, stages, callback, state);
}

typedef struct Collected
{
	MemoryContext context;
	List *numbers;
} Collected;

static void
collect_integer(TupleTableSlot *row, void *state)
{
	Collected *collected = state;
	MemoryContext outer = MemoryContextSwitchTo(collected->context);

	collected->numbers = lappend_int(collected->numbers, DatumGetInt32(row->tts_values[0]));
	MemoryContextSwitchTo(outer);
}

/* For a query that returns OIDs, dates or integers, never NULL. */
List *
query_integers(const char *select)
{
	Collected collected = {.context = CurrentMemoryContext};

	query_each_row(select, NULL, collect_integer, &collected);
	return collected.numbers;
}

/* Copies a row into *kept, a slot that is made in this context if it is NULL. */
void
copy_row(TupleTableSlot **kept, TupleTableSlot *row, MemoryContext context)
{
	if (*kept == NULL)
	{
		MemoryContext outer = MemoryContextSwitchTo(context);

		*kept =
			MakeSingleTupleTableSlot(CreateTupleDescCopy(row->tts_tupleDescriptor), &TTSOpsVirtual);
		MemoryContextSwitchTo(outer);
	}
	ExecCopySlot(*kept, row);
}

static void
keep_first_row(TupleTableSlot *row, void *state)
{
	FirstRow *first = state;

	if (first->slot == NULL)
		copy_row(&first->slot, row, first->context);
}

/* NULL if there is none.  The query runs to its end, so give it a LIMIT. */
TupleTableSlot *
query_first_row(const char *select, QueryEnvironment *stages)
{
	FirstRow first = {.context = CurrentMemoryContext};

	query_each_row(select, stages, keep_first_row, &first);
	return first.slot;
}

/* For a query that returns one bigint, never NULL. */
int64
query_styled_number(const char *select, QueryEnvironment *stages, PlanStyle style)
{
	FirstRow first = {.context = CurrentMemoryContext};

	query_execute(query_plan(select, stages, style), select, stages, keep_first_row, &first);
	return DatumGetInt64(first.slot->tts_values[0]);
}

int64
query_number(const char *select, QueryEnvironment *stages)
{
	return query_styled_number(select, stages, PLAN_FREELY);
}

static uint64
run_through_spi(const char *sql)
{
	uint64 processed;
	int status;

	elog(DEBUG1, "zipper runs: %s", sql);
	SPI_connect();
	status = SPI_execute(sql, false, 0);
	if (status < 0)
		elog(ERROR, "could not run \"%s\": %s", sql, SPI_result_code_string(status));
	processed = SPI_processed;
	SPI_finish();
	return processed;
}

void
query_utility(const char *sql)
{
	run_through_spi(sql);
}

/* Plans the statement's query like any other of zipper's, and returns the number of its rows. */
uint64
query_create_table_as(const char *sql, PlanStyle style)
{
	int level = steer_planner(style);
	uint64 rows = run_through_spi(sql);

	AtEOXact_GUC(true, level);
	return rows;
}
