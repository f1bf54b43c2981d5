/*
 * local.c
 *		Sifts the rows that this server holds.
 *
 * Each row is reduced to an entry.  The entries are partitioned by key hash and matched a partition
 * at a time, and the rows of those that pass are fetched again by address.  A pair of queries and a
 * series differ only in the matching.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"

#include "sift/feed.h"
#include "sift/fetch.h"
#include "sift/local.h"
#include "sift/options.h"
#include "sift/parallel.h"
#include "sift/series.h"

/* In sixteenths of the memory.  The other six are for the caller, who receives the rows. */
#define STORE_SHARE 6
#define CHUNKS_SHARE 1
#define GROUPS_SHARE 1
#define ADDRESSES_SHARE 2

/* With less, so few entries would be matched at once that the rest were split over and over. */
#define LEAST_MEMORY_KB 1024

typedef struct Sift
{
	Input *const *inputs; /* by side */
	int input_count;
	HashParams params;
	bool force_spill;

	MemoryContext context;
	MemoryContext outer;
	Fingerprinter *fingerprinter;
	Store *store;
	Partitioning *entries;
	Workers *workers;
	Tuplesortstate *passed;
} Sift;

/* A forced spill leaves no memory, so that a few rows take the paths meant for millions. */
static Size
memory_share(const Sift *sift, int sixteenths)
{
	Size memory_kb = sift->force_spill ? 0 : Max(maintenance_work_mem, LEAST_MEMORY_KB);

	return memory_kb * (1024 / 16) * sixteenths;
}

static bool
is_direct(const Input *input)
{
	return input->leaves != NIL;
}

/* The last input's columns define equality: those of the versions, if there are any. */
static const Input *
last_input(const Sift *sift)
{
	return sift->inputs[sift->input_count - 1];
}

static void
begin_sift(Sift *sift)
{
	double expected_rows = Max(sift->inputs[0]->plan->planTree->plan_rows,
							   last_input(sift)->plan->planTree->plan_rows);

	sift->context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper sift", ALLOCSET_DEFAULT_SIZES);
	sift->outer = MemoryContextSwitchTo(sift->context);
	PushCopiedSnapshot(GetActiveSnapshot());
	UpdateActiveSnapshotCommandId();

	for (int side = 0; side < sift->input_count; side++)
	{
		sift->inputs[side]->flag_column = sift->params.flag_column;
		input_open_leaves(sift->inputs[side], entry_columns(&sift->params), expected_rows);
	}
	sift->fingerprinter = fingerprinter_create(&sift->params, last_input(sift)->columns);

	/*
	 * Huge pages are slow to come by where a hypervisor has taken free memory back.  A series needs
	 * so many that they would cost more than they save.
	 */
	sift->store = store_create(memory_share(sift, STORE_SHARE), !sift->params.timed);
	sift->entries = partitioning_create(sift->store, entry_size(&sift->params), expected_rows,
										memory_share(sift, CHUNKS_SHARE));
	sift->passed = begin_datum_sort(INT8OID, memory_share(sift, ADDRESSES_SHARE));
}

/* The executor may run code that is parallel unsafe, so this comes before workers are started. */
static void
read_if_fed(const Sift *sift, Side side, EntrySink sink)
{
	if (!is_direct(sift->inputs[side]))
		feed_input(sift->inputs[side], sift->store, sift->fingerprinter, sink);
}

/* Reads the inputs that were not fed, which completes the entries. */
static void
read_leaves(Sift *sift, EntrySink sink)
{
	List *leaves = NIL;

	for (int side = sift->input_count - 1; side >= 0; side--)
		leaves = list_concat(leaves, list_copy(sift->inputs[side]->leaves));
	sift->workers = scan_leaves(leaves, last_input(sift)->plan->planTree->targetlist,
								sift->fingerprinter, sink);
	fingerprinter_close(sift->fingerprinter);
	partitioning_seal(sift->entries);
}

static void
emit_passed(Sift *sift)
{
	workers_end_if_unsafe(sift->workers);
	fetch_rows(sift->inputs, sift->input_count, sift->store, sift->passed);
	workers_end(sift->workers);
}

static const char *
describe_reading(const Input *input)
{
	if (!is_direct(input))
		return "fed";
	return ((Leaf *) linitial(input->leaves))->lookup != NULL ? "looked up" : "direct";
}

static char *
describe_path(const Sift *sift)
{
	const char *versions =
		sift->input_count == SIDES
			? psprintf(", versions %s", describe_reading(sift->inputs[SIDE_VERSIONS]))
			: "";

	return psprintf("source %s%s, workers planned %d, spilled %s",
					describe_reading(sift->inputs[SIDE_SOURCE]), versions,
					workers_planned(sift->workers), store_has_spilled(sift->store) ? "yes" : "no");
}

static void
end_sift(Sift *sift)
{
	tuplesort_end(sift->passed);
	store_close(sift->store);
	for (int side = 0; side < sift->input_count; side++)
		input_close_leaves(sift->inputs[side]);
	PopActiveSnapshot();
	MemoryContextSwitchTo(sift->outer);
	MemoryContextDelete(sift->context);
}

/* A pair of queries */

/* With no versions to compare with, every row passes, and none needs an entry. */
static void
pass_whole_source(Input *source)
{
	input_close_leaves(source);
	source->passed_rows = (int64) query_execute(source->plan, source->query, source->stages,
												source->emit, source->emit_state);
}

static void
read_pair(Sift *sift)
{
	EntrySink sink = partitioning_sink(sift->entries);

	read_if_fed(sift, SIDE_VERSIONS, sink);
	if (partitioning_entries(sift->entries, SIDE_VERSIONS) == 0 &&
		leaves_blocks(sift->inputs[SIDE_VERSIONS]->leaves) == 0)
		pass_whole_source(sift->inputs[SIDE_SOURCE]);
	else
		read_if_fed(sift, SIDE_SOURCE, sink);
	read_leaves(sift, sink);
}

/* Hands the rows that pass to their inputs' callbacks.  Returns how many pairs it dropped. */
int64
sift_locally(Input *const *inputs, const SiftRequest *request, bool force_spill)
{
	Sift sift = {inputs, SIDES, hash_params_draw(request->key_columns, request->compared_columns),
				 force_spill};
	int64 dropped_pairs;

	begin_sift(&sift);
	read_pair(&sift);
	dropped_pairs = match_entries(sift.entries, request->keep_lone_versions,
								  memory_share(&sift, GROUPS_SHARE), sift.passed);
	emit_passed(&sift);
	if (zipper_debug_sift)
		ereport(LOG,
				(errmsg_internal("zipper sift: %s", describe_path(&sift)),
				 errdetail_internal("Identical pairs dropped: " INT64_FORMAT ".", dropped_pairs)));
	end_sift(&sift);
	return dropped_pairs;
}

/* A series */

typedef struct SeriesState
{
	const Input *input;
	TimeList *times;
	int flag_column;
	EntrySink partitions;
} SeriesState;

/* Neighbours tend to share their time, and are counted together. */
static void
count_and_partition(const void *data, int count, void *state)
{
	const TimedEntry *entries = data;
	SeriesState *series = state;
	int start = 0;

	for (int end = 1; end <= count; end++)
	{
		if (end < count && entries[end].time == entries[start].time)
			continue;
		if (entries[start].time != NO_TIME)
			times_add(series->times, entries[start].time, end - start);
		start = end;
	}
	series->partitions.accept(entries, count, series->partitions.state);
}

static Datum
next_time(const TimeList *times, Datum time)
{
	int position = times_find(times, DatumGetTimestampTz(time));

	/* A function can be declared stable and not be. */
	if (position < 0 || position == times->count - 1)
		elog(ERROR, "the time of a source row changed while it was read");
	return TimestampTzGetDatum(times->items[position + 1].time);
}

/* An unmatched row stands for its key's absence at the next time. */
static void
emit_series_row(TupleTableSlot *row, void *state)
{
	SeriesState *series = state;
	Datum *time = &row->tts_values[series->flag_column + 1];

	if (DatumGetBool(row->tts_values[series->flag_column]))
		*time = next_time(series->times, *time);
	series->input->emit(row, series->input->emit_state);
}

/*
 * Hands the input's callback the rows that pass.  Adds the rows' times to the list, which may
 * already hold times of the series that have no row here.
 */
void
sift_series_locally(const Input *input, const SeriesRequest *request, bool force_spill,
					TimeList *times)
{
	Input source = *input;
	Input *inputs[] = {&source};
	Sift sift = {inputs, lengthof(inputs),
				 hash_params_draw(request->key_columns, request->compared_columns), force_spill};
	SeriesState series = {input, times, sift.params.flag_column};
	EntrySink sink = {count_and_partition, &series};

	source.emit = emit_series_row;
	source.emit_state = &series;
	sift.params.timed = true;
	begin_sift(&sift);
	series.partitions = partitioning_sink(sift.entries);

	read_if_fed(&sift, SIDE_SOURCE, sink);
	read_leaves(&sift, sink);
	times_sort(times);
	match_series(sift.entries, times, request->drops, memory_share(&sift, GROUPS_SHARE),
				 sift.passed);
	emit_passed(&sift);
	if (zipper_debug_sift)
		ereport(LOG, (errmsg_internal("zipper series sift: %s", describe_path(&sift))));
	end_sift(&sift);
}
