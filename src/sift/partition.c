/*
 * partition.c
 *		Spreads entries by their key hash into parts small enough to match in the cache.
 *
 * Entries go to the store a chunk at a time.  Each chunk names the one before it, so that a run
 * needs the same memory whatever its length.
 */
#include "postgres.h"

#include "miscadmin.h"

#include "sift/partition.h"

#define CHUNK_ENTRIES 255
#define HASH_BITS 64

/* With this many entries on a side, the groups of a partition fit a second-level cache. */
#define IDEAL_RUN 4096

/* With more partitions, filling their chunks would miss the cache more than matching does. */
#define MOST_BITS 8

typedef struct Chunk
{
	uint64 previous;
	Entry entries[CHUNK_ENTRIES];
} Chunk;

static Partitioning *
create_level(Store *store, double expected_entries, int most_bits, int used_bits)
{
	Partitioning *partitioning = palloc(sizeof(Partitioning));
	int bits = 1;

	while (bits < most_bits && used_bits + bits < HASH_BITS &&
		   expected_entries > (double) (IDEAL_RUN << bits))
		bits++;
	partitioning->context = CurrentMemoryContext;
	partitioning->store = store;
	partitioning->most_bits = most_bits;
	partitioning->used_bits = used_bits + bits;
	partitioning->count = 1 << bits;
	partitioning->partitions = palloc0(partitioning->count * sizeof(Partition));
	return partitioning;
}

/* The estimate is for the larger side.  The memory is for the chunks being filled. */
Partitioning *
partitioning_create(Store *store, double expected_entries, Size memory)
{
	int most_bits = MOST_BITS;

	while (most_bits > 1 && (SIDES * sizeof(Chunk) << most_bits) > memory)
		most_bits--;
	return create_level(store, expected_entries, most_bits, 0);
}

static Size
chunk_size(int entries)
{
	return offsetof(Chunk, entries) + entries * sizeof(Entry);
}

static void
store_chunk(Store *store, Run *run, int entries)
{
	run->filling->previous = run->last_chunk;
	run->last_chunk = store_append(store, run->filling, chunk_size(entries));
}

static void
add_entries(const Entry *entries, int count, void *state)
{
	Partitioning *partitioning = state;
	int shift = HASH_BITS - partitioning->used_bits;
	uint64 mask = partitioning->count - 1;

	for (const Entry *entry = entries; entry < entries + count; entry++)
	{
		Partition *partition = &partitioning->partitions[(entry->key_hash >> shift) & mask];
		Run *run = &partition->runs[address_side(entry->address)];
		int position = (int) (run->count++ % CHUNK_ENTRIES);

		if (unlikely(run->filling == NULL))
			run->filling = MemoryContextAlloc(partitioning->context, sizeof(Chunk));
		run->filling->entries[position] = *entry;
		if (position == CHUNK_ENTRIES - 1)
			store_chunk(partitioning->store, run, CHUNK_ENTRIES);
	}
}

EntrySink
partitioning_sink(Partitioning *partitioning)
{
	return (EntrySink){add_entries, partitioning};
}

uint64
partitioning_entries(const Partitioning *partitioning, Side side)
{
	uint64 entries = 0;

	for (int i = 0; i < partitioning->count; i++)
		entries += partitioning->partitions[i].runs[side].count;
	return entries;
}

static void
seal_run(Store *store, Run *run)
{
	if (run->count % CHUNK_ENTRIES != 0)
		store_chunk(store, run, (int) (run->count % CHUNK_ENTRIES));
	if (run->filling != NULL)
		pfree(run->filling);
	run->filling = NULL;
}

/* Ends the adding, so that the runs can be read. */
void
partitioning_seal(Partitioning *partitioning)
{
	for (int i = 0; i < partitioning->count; i++)
		for (int side = 0; side < SIDES; side++)
			seal_run(partitioning->store, &partitioning->partitions[i].runs[side]);
}

/* Spreads a partition further.  Its entries must have more than one key hash among them. */
Partitioning *
partitioning_split(const Partitioning *parent, const Partition *partition)
{
	Partitioning *child = create_level(parent->store, (double) partition->runs[SIDE_SOURCE].count,
									   parent->most_bits, parent->used_bits);

	for (int side = 0; side < SIDES; side++)
		run_read(parent->store, &partition->runs[side], partitioning_sink(child));
	partitioning_seal(child);
	return child;
}

void
partitioning_free(Partitioning *partitioning)
{
	pfree(partitioning->partitions);
	pfree(partitioning);
}

/* Hands over the last chunk first, which alone may be short. */
void
run_read(Store *store, const Run *run, EntrySink sink)
{
	uint64 offset = run->last_chunk;
	uint64 unread = run->count;
	Chunk chunk;

	while (unread > 0)
	{
		int entries = (int) ((unread - 1) % CHUNK_ENTRIES) + 1;

		CHECK_FOR_INTERRUPTS();
		store_read(store, offset, &chunk, chunk_size(entries));
		sink.accept(chunk.entries, entries, sink.state);
		offset = chunk.previous;
		unread -= entries;
	}
}
