/*
 * match.c
 *		Decides which entries of a pair of queries pass.
 *
 * The entries of a partition that share a key hash form a group.  A group holds back its first
 * source entry, and an identical version if one comes.  Anything else that comes makes the whole
 * group pass.  So a group's size is fixed, however many rows have its hash.
 */
#include "postgres.h"

#include "sift/match.h"

#define FEWEST_GROUPS 4

/* Beyond this, another split costs less than the cache misses. */
#define MOST_GROUPS ((Size) 256 * 1024)

typedef struct Group
{
	Entry first;
	Address held_version;
	bool has_version;
	bool has_passed;
} Group;

/* The index has from two to four slots for each group. */
#define GROUP_MEMORY (sizeof(Group) + 4 * sizeof(uint32))

/* A small index gets more slots, since each collision costs a mispredicted branch. */
#define SPARSE_SLOTS_PER_GROUP 8
#define MOST_SPARSE_SLOTS (32 * 1024)

typedef struct Matcher
{
	Store *store;
	bool keep_lone_versions;
	Tuplesortstate *passed;
	int64 dropped_pairs;
	uint32 most_groups;

	Group *groups;
	uint32 group_count;
	uint32 group_space;
	uint32 *slots; /* a group's position plus one, or zero */
	uint32 slot_mask;
	bool overflowed;
} Matcher;

static void
open_table(Matcher *matcher, uint64 entries)
{
	uint32 groups = (uint32) Min(entries, matcher->most_groups);
	uint32 least_slots =
		Max(2 * groups + 1, Min(SPARSE_SLOTS_PER_GROUP * groups, MOST_SPARSE_SLOTS));
	uint32 slot_count = 1;

	while (slot_count < least_slots)
		slot_count *= 2;
	matcher->group_space = groups;
	matcher->groups = palloc(matcher->group_space * sizeof(Group));
	matcher->group_count = 0;
	matcher->slots = palloc0(slot_count * sizeof(uint32));
	matcher->slot_mask = slot_count - 1;
	matcher->overflowed = false;
}

static void
close_table(Matcher *matcher)
{
	pfree(matcher->slots);
	pfree(matcher->groups);
}

/* The slot of the group with this hash, or the empty one where it belongs */
static inline uint32 *
find_slot(const Matcher *matcher, uint64 key_hash)
{
	uint32 position = (uint32) key_hash & matcher->slot_mask;

	while (matcher->slots[position] != 0 &&
		   matcher->groups[matcher->slots[position] - 1].first.key_hash != key_hash)
		position = (position + 1) & matcher->slot_mask;
	return &matcher->slots[position];
}

static inline void
add_group(Matcher *matcher, uint32 *slot, const Entry *entry)
{
	Group *group;

	if (unlikely(matcher->group_count == matcher->group_space))
	{
		matcher->overflowed = true;
		return;
	}
	group = &matcher->groups[matcher->group_count++];
	group->first = *entry;
	group->has_version = false;
	group->has_passed = false;
	*slot = matcher->group_count;
}

static void
pass(Matcher *matcher, Address address)
{
	tuplesort_putdatum(matcher->passed, Int64GetDatum((int64) address), false);
}

static void
pass_group(Matcher *matcher, Group *group)
{
	if (group->has_passed)
		return;
	pass(matcher, group->first.address);
	if (group->has_version)
		pass(matcher, group->held_version);
	group->has_passed = true;
}

static void
match_sources(const void *data, int count, void *state)
{
	const Entry *entries = data;
	Matcher *matcher = state;

	for (const Entry *entry = entries; entry < entries + count; entry++)
	{
		uint32 *slot = find_slot(matcher, entry->key_hash);

		if (likely(*slot == 0))
		{
			add_group(matcher, slot, entry);
			continue;
		}
		pass_group(matcher, &matcher->groups[*slot - 1]);
		pass(matcher, entry->address);
	}
}

/* A group that has not passed has just one source row. */
static inline void
join_group(Matcher *matcher, Group *group, const Entry *version)
{
	if (likely(!group->has_version && !group->has_passed && may_drop(&group->first, version)))
		group->held_version = version->address;
	else
	{
		bool is_unmatched = !group->has_passed && !have_same_fingerprint(&group->first, version) &&
							!must_either_pass(&group->first, version);

		pass_group(matcher, group);
		pass(matcher, version->address | (is_unmatched ? ADDRESS_UNMATCHED : 0));
	}
	group->has_version = true;
}

static void
match_versions(const void *data, int count, void *state)
{
	const Entry *entries = data;
	Matcher *matcher = state;

	for (const Entry *entry = entries; entry < entries + count; entry++)
	{
		uint32 *slot = find_slot(matcher, entry->key_hash);

		if (likely(*slot != 0))
			join_group(matcher, &matcher->groups[*slot - 1], entry);
		else if (matcher->keep_lone_versions)
			pass(matcher, entry->address);
	}
}

static void
settle_groups(Matcher *matcher)
{
	for (uint32 i = 0; i < matcher->group_count; i++)
	{
		Group *group = &matcher->groups[i];

		if (group->has_version && !group->has_passed)
			matcher->dropped_pairs++;
		else
			pass_group(matcher, group);
	}
}

static void
count_groups(const void *data, int count, void *state)
{
	const Entry *entries = data;
	Matcher *matcher = state;

	for (int i = 0; i < count && !matcher->overflowed; i++)
	{
		uint32 *slot = find_slot(matcher, entries[i].key_hash);

		if (*slot == 0)
			add_group(matcher, slot, &entries[i]);
	}
}

/* A long run may still have few distinct hashes, and then splitting it would not help. */
static bool
groups_fit(Matcher *matcher, const Run *sources)
{
	if (sources->count <= matcher->most_groups)
		return true;
	open_table(matcher, sources->count);
	run_read(matcher->store, sources, (EntrySink){count_groups, matcher});
	close_table(matcher);
	return !matcher->overflowed;
}

static bool
match_partition(const Partition *partition, void *state)
{
	Matcher *matcher = state;
	const Run *sources = &partition->runs[SIDE_SOURCE];
	const Run *versions = &partition->runs[SIDE_VERSIONS];

	if (!groups_fit(matcher, sources))
		return false;
	open_table(matcher, sources->count);
	run_read(matcher->store, sources, (EntrySink){match_sources, matcher});
	run_read(matcher->store, versions, (EntrySink){match_versions, matcher});
	settle_groups(matcher);
	close_table(matcher);
	return true;
}

/* Puts the addresses of the rows that pass into the sort.  Returns how many pairs it dropped. */
int64
match_entries(const Partitioning *partitioning, bool keep_lone_versions, Size memory,
			  Tuplesortstate *passed)
{
	Matcher matcher = {
		.store = partitioning->store,
		.keep_lone_versions = keep_lone_versions,
		.passed = passed,
		.most_groups = (uint32) Max(Min(memory / GROUP_MEMORY, MOST_GROUPS), FEWEST_GROUPS),
	};

	partitioning_visit(partitioning, match_partition, &matcher);
	return matcher.dropped_pairs;
}
