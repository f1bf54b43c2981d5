/*
 * series.c
 *		Decides which entries of a series pass, and where keys vanish.
 *
 * The entries that share a key hash form a group, which is put in order of key image and time and
 * then walked.  A group with several key images holds either keys that collide, or one key in
 * several spellings.  Nothing here can tell which, so none of its rows is dropped.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "port/pg_bswap.h"

#include "db/compat.h"
#include "sift/fetch.h"
#include "sift/series.h"

#define FEWEST_IN_MEMORY 16

/* Beyond this, another split costs less than the cache misses. */
#define MOST_IN_MEMORY ((Size) 256 * 1024)

/* An entry, and its share of the arrays that put it in order */
#define ENTRY_MEMORY (sizeof(TimedEntry) + sizeof(TimedEntry *) + 3 * sizeof(uint32))

typedef struct SeriesMatcher
{
	Store *store;
	const TimeList *times;
	bool drops;
	Size memory;
	Tuplesortstate *passed;

	/* Room for one partition, used again for each */
	uint32 space;
	uint32 unloaded;
	TimedEntry *entries;
	const TimedEntry **order;
	uint32 *by_time;
	uint32 *bucket_of;
	uint32 *buckets;
} SeriesMatcher;

/* A walk through one group.  It stands at the rows of one key image and one time. */
typedef struct Walk
{
	const SeriesMatcher *matcher;
	bool drops;
	TimedEntry first; /* of those rows */
	int64 rows;		  /* 0 before the first step */
	int position;	  /* of their time */
	bool repeats;	  /* may the first be dropped, if it is the only one? */
} Walk;

static inline void
pass(const Walk *walk, Address address)
{
	tuplesort_putdatum(walk->matcher->passed, Int64GetDatum((int64) address), false);
}

/* Finishes the current rows.  Returns whether the next entry has their key, at the next time. */
static inline bool
leave_step(const Walk *walk, const TimedEntry *next)
{
	const TimeList *times = walk->matcher->times;

	if (walk->rows == 0)
		return false;
	if (walk->rows > 1 || !walk->repeats)
		pass(walk, walk->first.entry.address);
	if (walk->position == times->count - 1)
		return false;
	if (next != NULL && next->key_image == walk->first.key_image &&
		next->time == times->items[walk->position + 1].time)
		return true;
	pass(walk, walk->first.entry.address | ADDRESS_UNMATCHED);
	return false;
}

static inline void
walk_to(Walk *walk, const TimedEntry *next)
{
	bool follows;

	if (unlikely(next->time == NO_TIME || (next->entry.address & ADDRESS_NULL_KEY)))
	{
		pass(walk, next->entry.address);
		return;
	}
	if (walk->rows > 0 && next->time == walk->first.time &&
		next->key_image == walk->first.key_image)
	{
		walk->rows++;
		pass(walk, next->entry.address);
		return;
	}
	follows = leave_step(walk, next);
	walk->repeats =
		follows && walk->drops && walk->rows == 1 && may_drop(&walk->first.entry, &next->entry);
	walk->position = follows ? walk->position + 1 : times_find(walk->matcher->times, next->time);
	walk->first = *next;
	walk->rows = 1;
}

/* Partitions that fit in memory */

/* Fills from the back, to restore the order of the scan, where neighbours often share a time. */
static void
load_entries(const void *entries, int count, void *state)
{
	SeriesMatcher *matcher = state;

	matcher->unloaded -= count;
	memcpy(matcher->entries + matcher->unloaded, entries, count * sizeof(TimedEntry));
}

static inline int
compare_entries(const void *left_pointer, const void *right_pointer)
{
	const TimedEntry *left = *(const TimedEntry *const *) left_pointer;
	const TimedEntry *right = *(const TimedEntry *const *) right_pointer;

	if (left->entry.key_hash != right->entry.key_hash)
		return left->entry.key_hash < right->entry.key_hash ? -1 : 1;
	if (left->key_image != right->key_image)
		return left->key_image < right->key_image ? -1 : 1;
	return (left->time > right->time) - (left->time < right->time);
}

/* Turns the sizes of the buckets into their starts. */
static void
start_buckets(uint32 *buckets, uint32 bucket_count)
{
	uint32 start = 0;

	for (uint32 i = 0; i < bucket_count; i++)
	{
		uint32 size = buckets[i];

		buckets[i] = start;
		start += size;
	}
}

/* A counting sort.  If the times outnumber the entries, neighbouring times share a bucket. */
static void
order_by_time(SeriesMatcher *matcher, uint32 count)
{
	const TimedEntry *entries = matcher->entries;
	uint32 *buckets = matcher->buckets;
	uint32 *bucket_of = matcher->bucket_of;
	uint32 bucket_count;
	uint32 bucket = 0;
	int shift = 0;

	while ((uint32) matcher->times->count >> shift >= count)
		shift++;
	bucket_count = ((uint32) matcher->times->count >> shift) + 1;
	memset(buckets, 0, bucket_count * sizeof(uint32));
	for (uint32 i = 0; i < count; i++)
	{
		if (i == 0 || entries[i].time != entries[i - 1].time)
			bucket = (uint32) (times_find(matcher->times, entries[i].time) + 1) >> shift;
		bucket_of[i] = bucket;
		buckets[bucket]++;
	}
	start_buckets(buckets, bucket_count);
	for (uint32 i = 0; i < count; i++)
		matcher->by_time[buckets[bucket_of[i]]++] = i;
}

/* A stable counting sort by hash.  It leaves each bucket's end in its counter. */
static void
order_by_hash(SeriesMatcher *matcher, uint32 count, uint32 bucket_count)
{
	const TimedEntry *entries = matcher->entries;
	uint32 *buckets = matcher->buckets;
	uint32 *bucket_of = matcher->bucket_of;

	memset(buckets, 0, bucket_count * sizeof(uint32));
	for (uint32 i = 0; i < count; i++)
	{
		bucket_of[i] = (uint32) entries[i].entry.key_hash & (bucket_count - 1);
		buckets[bucket_of[i]]++;
	}
	start_buckets(buckets, bucket_count);
	for (uint32 i = 0; i < count; i++)
	{
		uint32 position = matcher->by_time[i];

		matcher->order[buckets[bucket_of[position]]++] = &entries[position];
	}
}

static void
walk_group(const SeriesMatcher *matcher, const TimedEntry **group, uint32 count)
{
	Walk walk = {matcher, matcher->drops && group[0]->key_image == group[count - 1]->key_image};

	for (uint32 i = 0; i < count; i++)
		walk_to(&walk, group[i]);
	leave_step(&walk, NULL);
}

/* Nearly always the bucket holds one key, and so is in order already. */
static void
match_bucket(const SeriesMatcher *matcher, const TimedEntry **bucket, uint32 count)
{
	uint32 ordered = 1;
	uint32 start = 0;

	while (ordered < count && compare_entries(&bucket[ordered - 1], &bucket[ordered]) <= 0)
		ordered++;
	if (ordered < count)
		qsort(bucket, count, sizeof(TimedEntry *), compare_entries);
	for (uint32 end = 1; end <= count; end++)
	{
		if (end < count && bucket[end]->entry.key_hash == bucket[start]->entry.key_hash)
			continue;
		walk_group(matcher, bucket + start, end - start);
		start = end;
	}
}

static void
match_in_memory(SeriesMatcher *matcher, const Run *run)
{
	uint32 count = (uint32) run->count;
	uint32 bucket_count = 1;
	uint32 start = 0;

	if (count == 0)
		return;
	while (2 * bucket_count <= count)
		bucket_count *= 2;
	matcher->unloaded = count;
	run_read(matcher->store, run, (EntrySink){load_entries, matcher});
	order_by_time(matcher, count);
	order_by_hash(matcher, count, bucket_count);
	for (uint32 i = 0; i < bucket_count; i++)
	{
		if (matcher->buckets[i] > start)
			match_bucket(matcher, matcher->order + start, matcher->buckets[i] - start);
		start = matcher->buckets[i];
	}
}

/* Groups that do not fit in memory */

typedef struct Variety
{
	bool is_empty;
	TimedEntry first;
	bool has_several_hashes;
	bool has_several_images;
} Variety;

/* A bytea that sorts as its entry should */
typedef struct SortItem
{
	int32 header;
	int32 padding;
	uint64 key_image;
	uint64 big_endian_time;
	TimedEntry entry;
} SortItem;

static void
note_variety(const void *data, int count, void *state)
{
	const TimedEntry *entries = data;
	Variety *variety = state;

	if (variety->is_empty)
		*variety = (Variety){.first = entries[0]};
	for (int i = 0; i < count; i++)
	{
		variety->has_several_hashes |= entries[i].entry.key_hash != variety->first.entry.key_hash;
		variety->has_several_images |= entries[i].key_image != variety->first.key_image;
	}
}

static void
add_to_sort(const void *data, int count, void *sort)
{
	const TimedEntry *entries = data;

	for (int i = 0; i < count; i++)
	{
		uint64 unsigned_time = (uint64) entries[i].time - (uint64) PG_INT64_MIN;
		SortItem item = {0, 0, entries[i].key_image, pg_hton64(unsigned_time), entries[i]};

		SET_VARSIZE(&item, sizeof(item));
		tuplesort_putdatum(sort, PointerGetDatum(&item), false);
	}
}

static void
match_long_group(const SeriesMatcher *matcher, const Run *run, bool has_several_images)
{
	Tuplesortstate *sort = begin_datum_sort(BYTEAOID, matcher->memory);
	Walk walk = {matcher, matcher->drops && !has_several_images};
	Datum item;
	bool is_null;

	run_read(matcher->store, run, (EntrySink){add_to_sort, sort});
	tuplesort_performsort(sort);
	while (tuplesort_getdatum(sort, true, true, &item, &is_null, NULL))
	{
		CHECK_FOR_INTERRUPTS();
		walk_to(&walk, &((SortItem *) DatumGetPointer(item))->entry);
		pfree(DatumGetPointer(item));
	}
	leave_step(&walk, NULL);
	tuplesort_end(sort);
}

static bool
match_partition(const Partition *partition, void *state)
{
	SeriesMatcher *matcher = state;
	const Run *run = &partition->runs[SIDE_SOURCE];
	Variety variety = {.is_empty = true};

	if (run->count <= matcher->space)
	{
		match_in_memory(matcher, run);
		return true;
	}
	run_read(matcher->store, run, (EntrySink){note_variety, &variety});
	if (variety.has_several_hashes)
		return false;
	match_long_group(matcher, run, variety.has_several_images);
	return true;
}

/*
 * Puts into the sort the addresses of the rows that pass, and with ADDRESS_UNMATCHED those of rows
 * whose key is gone at the next time.  It may use the memory twice: for partitions, and to sort.
 */
void
match_series(const Partitioning *partitioning, const TimeList *times, bool drops, Size memory,
			 Tuplesortstate *passed)
{
	Size fitting = Min(memory / ENTRY_MEMORY, MOST_IN_MEMORY);
	Size space =
		Max(Min(fitting, partitioning_entries(partitioning, SIDE_SOURCE)), FEWEST_IN_MEMORY);
	SeriesMatcher matcher = {
		.store = partitioning->store,
		.times = times,
		.drops = drops,
		.memory = memory,
		.passed = passed,
		.space = (uint32) space,
		.entries = palloc(space * sizeof(TimedEntry)),
		.order = palloc(space * sizeof(TimedEntry *)),
		.by_time = palloc(space * sizeof(uint32)),
		.bucket_of = palloc(space * sizeof(uint32)),
		.buckets = palloc(space * sizeof(uint32)),
	};

	partitioning_visit(partitioning, match_partition, &matcher);
	pfree(matcher.buckets);
	pfree(matcher.bucket_of);
	pfree(matcher.by_time);
	pfree(matcher.order);
	pfree(matcher.entries);
}
