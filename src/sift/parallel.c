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

#define KEY_RECIPE 1
#define KEY_PLANS 2 /* the columns that the recipe is for, then each task's scan */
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

struct Crew
{
	int workers_planned;
	ParallelContext *context; /* NULL if none was planned */
	Task *tasks;
	shm_mq_handle **queues; /* of the workers that have not finished */
	int queue_count;
	EntrySink sink;
	int batches;
};

typedef struct Outbox
{
	shm_mq_handle *queue;
	int count;
	Entry entries[MESSAGE_ENTRIES + BATCH_ROWS];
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

/* A leader that has gone is aborting, and needs no word from here. */
static void
send_outbox(Outbox *outbox)
{
	if (shm_mq_send(outbox->queue, outbox->count * sizeof(Entry), outbox->entries, false, true) !=
		SHM_MQ_SUCCESS)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("lost connection to parallel leader")));
	outbox->count = 0;
}

static void
post_entries(const Entry *entries, int count, void *state)
{
	Outbox *outbox = state;

	memcpy(outbox->entries + outbox->count, entries, count * sizeof(Entry));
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
	Fingerprinter *fingerprinter = fingerprinter_create(shm_toc_lookup(toc, KEY_RECIPE, false),
														ExecCleanTypeFromTL(linitial(plans)));
	shm_mq *queue = queue_of_worker(shm_toc_lookup(toc, KEY_QUEUES, false), ParallelWorkerNumber);
	Task *task = shm_toc_lookup(toc, KEY_TASKS, false);
	Outbox *outbox = palloc0(sizeof(Outbox));
	ListCell *cell;

	shm_mq_set_sender(queue, MyProc);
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
share_queues(Crew *crew)
{
	ParallelContext *context = crew->context;
	char *queues = shm_toc_allocate(context->toc, context->nworkers * QUEUE_BYTES);

	crew->queues = palloc(context->nworkers * sizeof(shm_mq_handle *));
	for (int i = 0; i < context->nworkers; i++)
	{
		shm_mq *queue = shm_mq_create(queue_of_worker(queues, i), QUEUE_BYTES);

		shm_mq_set_receiver(queue, MyProc);
		crew->queues[i] = shm_mq_attach(queue, context->seg, NULL);
	}
	shm_toc_insert(context->toc, KEY_QUEUES, queues);
}

static void
share_work(Crew *crew, List *leaves, List *columns, const Recipe *recipe)
{
	ParallelContext *context = crew->context;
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

	shm_toc_estimate_chunk(&context->estimator, sizeof(Recipe));
	shm_toc_estimate_chunk(&context->estimator, strlen(plans_text) + 1);
	shm_toc_estimate_chunk(&context->estimator, tasks_size);
	shm_toc_estimate_chunk(&context->estimator, context->nworkers * QUEUE_BYTES);
	shm_toc_estimate_keys(&context->estimator, 4);
	InitializeParallelDSM(context);

	share_copy(context->toc, KEY_RECIPE, recipe, sizeof(Recipe));
	share_copy(context->toc, KEY_PLANS, plans_text, strlen(plans_text) + 1);
	crew->tasks = share_tasks(context->toc, leaves, tasks_size);
	share_queues(crew);
}

/* The server may start fewer than were planned, or none. */
static void
launch_workers(Crew *crew)
{
	LaunchParallelWorkers(crew->context);
	crew->queue_count = crew->context->nworkers_launched;
	for (int i = 0; i < crew->queue_count; i++)
		shm_mq_set_handle(crew->queues[i], crew->context->worker[i].bgwhandle);
}

/* Returns false once the worker has finished, or failed. */
static bool
empty_queue(shm_mq_handle *queue, EntrySink sink)
{
	shm_mq_result result;
	Size size;
	void *entries;

	while ((result = shm_mq_receive(queue, &size, &entries, true)) == SHM_MQ_SUCCESS)
	{
		CHECK_FOR_INTERRUPTS();
		sink.accept(entries, (int) (size / sizeof(Entry)), sink.state);
	}
	return result != SHM_MQ_DETACHED;
}

static void
empty_queues(Crew *crew)
{
	for (int i = crew->queue_count - 1; i >= 0; i--)
	{
		if (!empty_queue(crew->queues[i], crew->sink))
			crew->queues[i] = crew->queues[--crew->queue_count];
	}
}

static void
accept_and_collect(const Entry *entries, int count, void *state)
{
	Crew *crew = state;

	crew->sink.accept(entries, count, crew->sink.state);
	if (++crew->batches == MESSAGE_ENTRIES / BATCH_ROWS)
	{
		crew->batches = 0;
		empty_queues(crew);
	}
}

/* A worker's error is raised here at the latest, so no entry is missing once this returns. */
static void
await_workers(Crew *crew)
{
	for (empty_queues(crew); crew->queue_count > 0; empty_queues(crew))
	{
		(void) WaitLatch(MyLatch, WL_LATCH_SET | WL_EXIT_ON_PM_DEATH, 0, PG_WAIT_EXTENSION);
		ResetLatch(MyLatch);
		CHECK_FOR_INTERRUPTS();
	}
	WaitForParallelWorkersToFinish(crew->context);
}

static void
scan_alone(List *leaves, Fingerprinter *fingerprinter, EntrySink sink)
{
	ListCell *cell;

	foreach(cell, leaves)
		scan_leaf(lfirst(cell), NULL, fingerprinter, sink);
}

static void
scan_with_workers(Crew *crew, List *own, List *shared, Fingerprinter *fingerprinter)
{
	EntrySink sink = {accept_and_collect, crew};
	Task *task = crew->tasks;
	ListCell *cell;

	launch_workers(crew);
	scan_alone(own, fingerprinter, sink);
	foreach(cell, shared)
	{
		scan_leaf(lfirst(cell), task_scan(task), fingerprinter, sink);
		task = next_task(task);
	}
	await_workers(crew);
}

static char
leaf_hazard(const Leaf *leaf)
{
	Query *query = makeNode(Query);
	char hazard;

	query->targetList = leaf->plan->plan.targetlist;
	query->jointree = makeFromExpr(NIL, (Node *) leaf->plan->plan.qual);
	hazard = max_parallel_hazard(query);
	if (hazard == PROPARALLEL_SAFE && RelationUsesLocalBuffers(leaf->table))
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
plan_workers(List *leaves)
{
	uint64 threshold = (uint64) min_parallel_table_scan_size * SCAN_SPEEDUP;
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
Crew *
crew_scan(List *leaves, List *columns, Fingerprinter *fingerprinter, EntrySink sink)
{
	Crew *crew = palloc0(sizeof(Crew));
	List *shared = plan_workers(leaves) > 0 ? leaves_with_hazard(leaves, PROPARALLEL_SAFE) : NIL;

	crew->workers_planned = plan_workers(shared);
	if (crew->workers_planned == 0)
	{
		scan_alone(leaves, fingerprinter, sink);
		return crew;
	}
	scan_alone(leaves_with_hazard(leaves, PROPARALLEL_UNSAFE), fingerprinter, sink);

	EnterParallelMode();
	crew->context =
		CreateParallelContext("$libdir/zipper", "zipper_sift_worker", crew->workers_planned);
	crew->sink = sink;
	share_work(crew, shared, columns, fingerprinter_recipe(fingerprinter));
	scan_with_workers(crew, leaves_with_hazard(leaves, PROPARALLEL_RESTRICTED), shared,
					  fingerprinter);
	return crew;
}

int
crew_workers_planned(const Crew *crew)
{
	return crew->workers_planned;
}

/*
 * Waits for the workers' processes to exit, which takes them a while, and ends parallel mode.  So
 * call it late, but before running anything that may be parallel unsafe.
 */
void
crew_dismiss(Crew *crew)
{
	if (crew->context == NULL)
		return;
	DestroyParallelContext(crew->context);
	ExitParallelMode();
}
