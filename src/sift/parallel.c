/*
 * parallel.c
 *		Shares the scanning of leaves with parallel workers.
 *
 * Workers send their entries to the leader, which scans too and empties their queues as it goes.
 * So memory and temporary files stay in one process, and the shared segment stays small.
 */
#include "postgres.h"

#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/pg_proc.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/paths.h"
#include "pgstat.h"
#include "storage/latch.h"
#include "storage/proc.h"
#include "storage/shm_mq.h"
#include "utils/snapmgr.h"

#include "db/compat.h"
#include "sift/parallel.h"
#include "sift/scan.h"

#define KEY_PARAMS 1
#define KEY_PLANS 2 /* the columns to fingerprint, then each task's scan */
#define KEY_TASKS 3
#define KEY_QUEUES 4

/* Holds a few milliseconds' work, so that a worker carries on while the leader is off the CPU. */
#define QUEUE_BYTES ((Size) 1024 * 1024)
#define MESSAGE_ENTRIES 1024

/* The sift gets through pages this much faster than the scans that the server's setting is for. */
#define SCAN_SPEEDUP 4

/* A leaf in shared memory.  Its ParallelTableScanDesc follows it. */
typedef struct Task
{
	Oid table;
	Side side;
	int number;
	Size size;
} Task;

struct Workers
{
	int planned;
	ParallelContext *context; /* NULL if none was planned, or they have ended */
	List *unsafe_leaves;
	Task *tasks;
	shm_mq_handle **queues; /* of the workers that have not finished */
	int queue_count;
	EntrySink sink;
	Size entry_size;
	int batches;
};

typedef struct Outbox
{
	shm_mq_handle *queue;
	Size entry_size;
	int count;
	char entries[(MESSAGE_ENTRIES + BATCH_ROWS) * sizeof(TimedEntry)];
} Outbox;

static ParallelTableScanDesc
task_scan(Task *task)
{
	return (ParallelTableScanDesc) ((char *) task + MAXALIGN(sizeof(Task)));
}

static Task *
next_task(Task *task)
{
	return (Task *) ((char *) task + task->size);
}

static shm_mq *
queue_of_worker(char *queues, int worker)
{
	return (shm_mq *) (queues + worker * QUEUE_BYTES);
}

/* The worker's side */

/* If the leader has detached, it is already aborting with an error of its own. */
static void
send_outbox(Outbox *outbox)
{
	if (shm_mq_send(outbox->queue, outbox->count * outbox->entry_size, outbox->entries, false,
					true) != SHM_MQ_SUCCESS)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("lost connection to parallel leader")));
	outbox->count = 0;
}

static void
post_entries(const void *entries, int count, void *state)
{
	Outbox *outbox = state;

	memcpy(outbox->entries + outbox->count * outbox->entry_size, entries,
		   count * outbox->entry_size);
	outbox->count += count;
	if (outbox->count >= MESSAGE_ENTRIES)
		send_outbox(outbox);
}

static void
work_on_task(Task *task, Scan *plan, Fingerprinter *fingerprinter, Outbox *outbox)
{
	Leaf leaf = {task->side, task->number, plan, table_open(task->table, AccessShareLock)};

	scan_leaf(&leaf, task_scan(task), fingerprinter, (EntrySink){post_entries, outbox});
	table_close(leaf.table, NoLock);
}

void
zipper_sift_worker(dsm_segment *segment, shm_toc *toc)
{
	List *plans = stringToNode(shm_toc_lookup(toc, KEY_PLANS, false));
	Fingerprinter *fingerprinter = fingerprinter_create(shm_toc_lookup(toc, KEY_PARAMS, false),
														ExecCleanTypeFromTL(linitial(plans)));
	shm_mq *queue = queue_of_worker(shm_toc_lookup(toc, KEY_QUEUES, false), ParallelWorkerNumber);
	Task *task = shm_toc_lookup(toc, KEY_TASKS, false);
	Outbox *outbox = palloc0(sizeof(Outbox));
	ListCell *cell;

	shm_mq_set_sender(queue, MyProc);
	outbox->entry_size = entry_size(fingerprinter_params(fingerprinter));
	outbox->queue = shm_mq_attach(queue, segment, NULL);
	foreach(cell, list_delete_first(plans))
	{
		work_on_task(task, lfirst(cell), fingerprinter, outbox);
		task = next_task(task);
	}
	send_outbox(outbox);
	shm_mq_detach(outbox->queue);
	fingerprinter_close(fingerprinter);
}

/* The leader's side */

static Size
task_size(const Leaf *leaf)
{
	return MAXALIGN(sizeof(Task)) +
		   MAXALIGN(table_parallelscan_estimate(leaf->table, GetActiveSnapshot()));
}

static Task *
share_tasks(shm_toc *toc, List *leaves, Size size)
{
	Task *first = shm_toc_allocate(toc, size);
	Task *task = first;
	ListCell *cell;

	foreach(cell, leaves)
	{
		Leaf *leaf = lfirst(cell);

		*task = (Task){RelationGetRelid(leaf->table), leaf->side, leaf->number, task_size(leaf)};
		table_parallelscan_initialize(leaf->table, task_scan(task), GetActiveSnapshot());
		task = next_task(task);
	}
	shm_toc_insert(toc, KEY_TASKS, first);
	return first;
}

static void
share_copy(shm_toc *toc, uint64 key, const void *data, Size size)
{
	shm_toc_insert(toc, key, memcpy(shm_toc_allocate(toc, size), data, size));
}

static void
share_queues(Workers *workers)
{
	ParallelContext *context = workers->context;
	char *queues = shm_toc_allocate(context->toc, context->nworkers * QUEUE_BYTES);

	workers->queues = palloc(context->nworkers * sizeof(shm_mq_handle *));
	for (int i = 0; i < context->nworkers; i++)
	{
		shm_mq *queue = shm_mq_create(queue_of_worker(queues, i), QUEUE_BYTES);

		shm_mq_set_receiver(queue, MyProc);
		workers->queues[i] = shm_mq_attach(queue, context->seg, NULL);
	}
	shm_toc_insert(context->toc, KEY_QUEUES, queues);
}

static void
share_work(Workers *workers, List *leaves, List *columns, const HashParams *params)
{
	ParallelContext *context = workers->context;
	List *plans = list_make1(columns);
	Size tasks_size = 0;
	char *plans_text;
	ListCell *cell;

	foreach(cell, leaves)
	{
		plans = lappend(plans, ((Leaf *) lfirst(cell))->plan);
		tasks_size += task_size(lfirst(cell));
	}
	plans_text = nodeToString(plans);

	shm_toc_estimate_chunk(&context->estimator, sizeof(HashParams));
	shm_toc_estimate_chunk(&context->estimator, strlen(plans_text) + 1);
	shm_toc_estimate_chunk(&context->estimator, tasks_size);
	shm_toc_estimate_chunk(&context->estimator, context->nworkers * QUEUE_BYTES);
	shm_toc_estimate_keys(&context->estimator, 4);
	InitializeParallelDSM(context);

	share_copy(context->toc, KEY_PARAMS, params, sizeof(HashParams));
	share_copy(context->toc, KEY_PLANS, plans_text, strlen(plans_text) + 1);
	workers->tasks = share_tasks(context->toc, leaves, tasks_size);
	share_queues(workers);
}

/* The server may start fewer than were planned, or none. */
static void
launch_workers(Workers *workers)
{
	LaunchParallelWorkers(workers->context);
	workers->queue_count = workers->context->nworkers_launched;
	for (int i = 0; i < workers->queue_count; i++)
		shm_mq_set_handle(workers->queues[i], workers->context->worker[i].bgwhandle);
}

/* Returns false once the worker has finished, or failed. */
static bool
empty_queue(const Workers *workers, shm_mq_handle *queue)
{
	shm_mq_result result;
	Size size;
	void *entries;

	while ((result = shm_mq_receive(queue, &size, &entries, true)) == SHM_MQ_SUCCESS)
	{
		CHECK_FOR_INTERRUPTS();
		workers->sink.accept(entries, (int) (size / workers->entry_size), workers->sink.state);
	}
	return result != SHM_MQ_DETACHED;
}

static void
empty_queues(Workers *workers)
{
	for (int i = workers->queue_count - 1; i >= 0; i--)
	{
		if (!empty_queue(workers, workers->queues[i]))
			workers->queues[i] = workers->queues[--workers->queue_count];
	}
}

static void
accept_and_collect(const void *entries, int count, void *state)
{
	Workers *workers = state;

	workers->sink.accept(entries, count, workers->sink.state);
	if (++workers->batches == MESSAGE_ENTRIES / BATCH_ROWS)
	{
		workers->batches = 0;
		empty_queues(workers);
	}
}

/* A worker's error is raised here at the latest, so no entry is missing once this returns. */
static void
await_workers(Workers *workers)
{
	for (empty_queues(workers); workers->queue_count > 0; empty_queues(workers))
	{
		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, 0, PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
	WaitForParallelWorkersToFinish(workers->context);
}

static void
scan_alone(List *leaves, Fingerprinter *fingerprinter, EntrySink sink)
{
	ListCell *cell;

	foreach(cell, leaves)
		scan_leaf(lfirst(cell), NULL, fingerprinter, sink);
}

static void
scan_with_workers(Workers *workers, List *own, List *shared, Fingerprinter *fingerprinter)
{
	EntrySink sink = {accept_and_collect, workers};
	Task *task = workers->tasks;
	ListCell *cell;

	launch_workers(workers);
	scan_alone(own, fingerprinter, sink);
	foreach(cell, shared)
	{
		scan_leaf(lfirst(cell), task_scan(task), fingerprinter, sink);
		task = next_task(task);
	}
	await_workers(workers);
}

static char
leaf_hazard(const Leaf *leaf)
{
	Query *query = makeNode(Query);
	char hazard;

	query->targetList = leaf->plan->plan.targetlist;
	query->jointree = makeFromExpr(NIL, (Node *) leaf->plan->plan.qual);
	hazard = max_parallel_hazard(query);
	if (hazard == PROPARALLEL_SAFE &&
		(RelationUsesLocalBuffers(leaf->table) || leaf->lookup != NULL))
		return PROPARALLEL_RESTRICTED;
	return hazard;
}

static List *
leaves_with_hazard(List *leaves, char hazard)
{
	List *found = NIL;
	ListCell *cell;

	foreach(cell, leaves)
	{
		if (leaf_hazard(lfirst(cell)) == hazard)
			found = lappend(found, lfirst(cell));
	}
	return found;
}

/* As the planner does, adds a worker each time that the size triples. */
static int
plan_workers(List *leaves, int speedup)
{
	uint64 threshold = (uint64) min_parallel_table_scan_size * speedup;
	uint64 blocks = leaves_blocks(leaves);
	int workers = 0;

	if (ON_GREENPLUM || !IsUnderPostmaster || IsInParallelMode() || blocks == 0)
		return 0;
	for (threshold = Max(threshold, 1);
		 blocks >= threshold && workers < max_parallel_workers_per_gather; threshold *= 3)
		workers++;
	return workers;
}

/* The columns are the target list that the fingerprinter was made for. */
Workers *
scan_leaves(List *leaves, List *columns, Fingerprinter *fingerprinter, EntrySink sink)
{
	Workers *workers = palloc0(sizeof(Workers));
	int wanted = plan_workers(leaves, SCAN_SPEEDUP);
	List *shared = wanted > 0 ? leaves_with_hazard(leaves, PROPARALLEL_SAFE) : NIL;
	int usable = plan_workers(shared, 1);

	/* While the leader is busy with leaves of its own, a smaller share is worth a worker. */
	workers->planned = Min(wanted, usable);
	if (workers->planned == 0)
	{
		scan_alone(leaves, fingerprinter, sink);
		return workers;
	}
	workers->unsafe_leaves = leaves_with_hazard(leaves, PROPARALLEL_UNSAFE);
	scan_alone(workers->unsafe_leaves, fingerprinter, sink);

	EnterParallelMode();
	workers->context =
		CreateParallelContext("$libdir/zipper", "zipper_sift_worker", workers->planned);
	workers->sink = sink;
	workers->entry_size = entry_size(fingerprinter_params(fingerprinter));
	share_work(workers, shared, columns, fingerprinter_params(fingerprinter));
	scan_with_workers(workers, leaves_with_hazard(leaves, PROPARALLEL_RESTRICTED), shared,
					  fingerprinter);
	return workers;
}

int
workers_planned(const Workers *workers)
{
	return workers->planned;
}

/*
 * Waits for the workers' processes to exit, which takes them a while, and ends parallel mode.  So
 * call it late, but before running anything that may be parallel unsafe.
 */
void
workers_end(Workers *workers)
{
	if (workers->context == NULL)
		return;
	DestroyParallelContext(workers->context);
	ExitParallelMode();
	workers->context = NULL;
}

/* Call this before the leaves' columns are computed again. */
void
workers_end_if_unsafe(Workers *workers)
{
	if (workers->unsafe_leaves != NIL)
		workers_end(workers);
}
