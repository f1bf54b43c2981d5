/*
 * local.c
 *		Sifts the rows that this server holds.
 *
 * Each row of both inputs is reduced to an entry.  The entries are partitioned by key hash and
 * matched a partition at a time, and the rows of those that pass are fetched again by address.
 */
#include "postgres.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "sift/feed.h"
#include "sift/fetch.h"
#include "sift/local.h"
#include "sift/parallel.h"

/* In sixteenths of the memory.  The other six are for the caller, who receives the rows. */
#define STORE_SHARE 6
#define CHUNKS_SHARE 1
#define GROUPS_SHARE 1
#define ADDRESSES_SHARE 2

/* With less, so few entries would be matched at once that the rest were split over and over. */
#define LEAST_MEMORY_KB 1024
#define LEAST_SORT_KB 64

typedef struct Sift
{
	Input *const *inputs;
	int memory_kb;
	Recipe recipe;
	Fingerprinter *fingerprinter;
	Store *store;
	Partitioning *entries;
} Sift;

static Size
memory_share(const Sift *sift, int sixteenths)
{
	return (Size) sift->memory_kb * (1024 / 16) * sixteenths;
}

static bool
is_direct(const Input *input)
{
	return input->leaves != NIL;
}

static void
begin_sift(Sift *sift, const SiftRequest *request)
{
	double expected_rows = Max(sift->inputs[SIDE_SOURCE]->plan->planTree->plan_rows,
							   sift->inputs[SIDE_VERSIONS]->plan->planTree->plan_rows);

	sift->recipe = recipe_draw(request->key_columns, request->compared_columns);
	for (int side = 0; side < SIDES; side++)
	{
		input_reconsider_index(sift->inputs[side], expected_rows);
		input_open_leaves(sift->inputs[side], sift->recipe.flag_column);
	}
	sift->fingerprinter = fingerprinter_create(&sift->recipe, sift->inputs[SIDE_VERSIONS]->columns);
	sift->store = store_create(memory_share(sift, STORE_SHARE));
	sift->entries =
		partitioning_create(sift->store, expected_rows, memory_share(sift, CHUNKS_SHARE));
}

static void
feed(const Sift *sift, Side side, Store *store)
{
	feed_input(sift->inputs[side], store, sift->fingerprinter, partitioning_sink(sift->entries));
}

/* What the executor runs may be anything, so it runs before there are workers. */
static Crew *
read_inputs(Sift *sift)
{
	Input *source = sift->inputs[SIDE_SOURCE];
	Input *versions = sift->inputs[SIDE_VERSIONS];

	if (!is_direct(versions))
		feed(sift, SIDE_VERSIONS, sift->store);
	if (partitioning_entries(sift->entries, SIDE_VERSIONS) + leaves_blocks(versions->leaves) == 0)
	{
		/* A first load: every row passes, and the entries serve only to notice repeated keys. */
		sift->recipe.keys_only = true;
		input_close_leaves(source);
	}
	if (!is_direct(source))
		feed(sift, SIDE_SOURCE, sift->recipe.keys_only ? NULL : sift->store);

	return crew_scan(list_concat(list_copy(versions->leaves), list_copy(source->leaves)),
					 versions->plan->planTree->targetlist, sift->fingerprinter,
					 partitioning_sink(sift->entries));
}

static Tuplesortstate *
begin_address_sort(const Sift *sift)
{
	int memory_kb = (int) (memory_share(sift, ADDRESSES_SHARE) / 1024);

	return tuplesort_begin_datum(INT8OID, Int8LessOperator, InvalidOid, false,
								 Max(memory_kb, LEAST_SORT_KB), NULL, 0);
}

static void
report(const Sift *sift, const Crew *crew, Verdict verdict)
{
	ereport(
		DEBUG1,
		(errmsg_internal("zipper sift: source %s, versions %s, workers planned %d, spilled %s",
						 is_direct(sift->inputs[SIDE_SOURCE]) ? "direct" : "fed",
						 is_direct(sift->inputs[SIDE_VERSIONS]) ? "direct" : "fed",
						 crew_workers_planned(crew), store_has_spilled(sift->store) ? "yes" : "no"),
		 errdetail_internal("Identical pairs dropped: " INT64_FORMAT ".", verdict.dropped_pairs)));
}

static Verdict
run_sift(Sift *sift, bool keep_lone_versions)
{
	Crew *crew = read_inputs(sift);
	Tuplesortstate *passed = begin_address_sort(sift);
	Verdict verdict;

	fingerprinter_close(sift->fingerprinter);
	partitioning_seal(sift->entries);
	verdict = match_entries(sift->entries, keep_lone_versions, memory_share(sift, GROUPS_SHARE),
							sift->recipe.keys_only ? NULL : passed);
	crew_dismiss(crew);
	fetch_rows(sift->inputs, sift->store, passed);
	tuplesort_end(passed);
	report(sift, crew, verdict);
	return verdict;
}

/*
 * Hands the rows that pass to their inputs' callbacks.  Forced to spill, it has no memory at all,
 * so that a few rows take the paths that are meant for millions.
 */
Verdict
sift_locally(Input *const *inputs, const SiftRequest *request, bool force_spill)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper sift", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	Sift sift = {.inputs = inputs,
				 .memory_kb = force_spill ? 0 : Max(maintenance_work_mem, LEAST_MEMORY_KB)};
	Verdict verdict;

	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();
	begin_sift(&sift, request);
	verdict = run_sift(&sift, request->keep_lone_versions);

	store_close(sift.store);
	for (int side = 0; side < SIDES; side++)
		input_close_leaves(inputs[side]);
	PopActiveSnapshot();
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);
	return verdict;
}
