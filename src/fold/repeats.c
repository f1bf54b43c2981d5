/*
 * repeats.c
 *		Knows an event that comes again by the hash of its values.
 *
 * An event may come again in another shape: with other columns, so that its hash differs, or with a
 * longer order_by, so that it no longer ties with its entry.  Applying it again is harmless, unless
 * a correction or a snapshot has overruled it since.  So only overruled entries get a closer look.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "db/image.h"
#include "fold/patch.h"
#include "fold/repeats.h"

/* An overruled event, less its order */
typedef struct Overruled
{
	TimestampTz exact;
	uint64 values;
} Overruled;

/* With its links in the hash table */
#define OVERRULED_MEMORY (sizeof(Overruled) + sizeof(HASHELEMENT) + sizeof(HASHELEMENT *))

/* The low bits of an event's hash tell which columns it covers, and the rest their values. */
#define COLUMN_DIGEST_BITS ((uint64) PG_UINT16_MAX)

/*
 * The hash that the event would have had when only so many columns were tracked.  The ledger stores
 * it, so it must not change.  NULLs are left out, so that an empty new column changes no values.
 */
static int64
hash_first_columns(const Fold *fold, const Row *event, int tracked)
{
	const Layout *layout = fold->type->layout;
	uint64 hash = 0;

	if (event->flags & ENTRY_DELETES)
		return 0;
	for (int field = 0; field < compared_fields(layout); field++)
	{
		int place = field < versioned_fields(layout) ? field : versioned_fields(layout) - field - 1;

		if (place >= layout->key + tracked)
			continue;
		if (!event->nulls[field])
			hash = lasting_hash(hash + place, event->values[field],
								TupleDescAttr(fold->type->columns, field)->atttypid);
		else if (fold->plan->has_placeholder && !sets_field(patch_of(fold, event), field))
			hash = lasting_hash(~hash, Int32GetDatum(place), INT4OID);
	}
	return (int64) ((hash & ~COLUMN_DIGEST_BITS) | fold->plan->column_digests[tracked]);
}

int64
hash_event(const Fold *fold, const Row *event)
{
	return hash_first_columns(fold, event, fold->type->layout->tracked);
}

static uint64
values_part(int64 hash)
{
	return (uint64) hash & ~COLUMN_DIGEST_BITS;
}

/* How many of today's tracked columns the entry's hash covers, or -1 if it covers others */
static int
columns_in_hash(const FoldPlan *plan, const Row *entry)
{
	int tracked = plan->layout.tracked;

	while (tracked >= 0 && plan->column_digests[tracked] != (entry->hash & COLUMN_DIGEST_BITS))
		tracked--;
	return tracked;
}

/* Compares the entry with the new event that ties with it. */
Likeness
compare_with_entry(const Fold *fold, const Row *entry, bool is_overruled)
{
	const Row *event = fold->ties.first;
	int tracked;

	if (values_part(entry->hash) == values_part(fold->ties.hash))
		return EVENT_REPEATS;
	if (!is_overruled || ((entry->flags | event->flags) & ENTRY_DELETES))
		return EVENT_DIFFERS;
	tracked = columns_in_hash(fold->plan, entry);
	if (tracked < 0)
		return EVENT_IS_INCOMPARABLE;
	return hash_first_columns(fold, event, tracked) == entry->hash ? EVENT_REPEATS : EVENT_DIFFERS;
}

static bool
is_full(HTAB *overruled)
{
	return (Size) hash_get_num_entries(overruled) * OVERRULED_MEMORY >
		   (Size) query_memory_kb() * 1024;
}

/* An entry that lacks part of the order sorts before the same event with all of it. */
void
note_overruled(Fold *fold, const Row *entry)
{
	HTAB **overruled = &fold->step.overruled;

	if (!fold->plan->remembers_events || has_whole_order(fold->type, entry))
		return;
	if (*overruled == NULL)
		*overruled = hash_create("zipper overruled events", 16,
								 &(HASHCTL){.keysize = sizeof(Overruled),
											.entrysize = sizeof(Overruled),
											.hcxt = fold->type->context},
								 HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	if (!is_full(*overruled))
		hash_search(*overruled, &(Overruled){entry->exact, values_part(entry->hash)}, HASH_ENTER,
					NULL);
}

bool
repeats_overruled(const Fold *fold, const Row *event)
{
	HTAB *overruled = fold->step.overruled;

	if (overruled == NULL || !has_order(fold->type, event))
		return false;
	if (is_full(overruled))
		ereport(
			ERROR,
			(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			 errmsg("a key has too many overruled events within one grain"),
			 errdetail("They were loaded without all of order_by, and must be told from new ones."),
			 errhint("Increase maintenance_work_mem, or leave out that time with from_date.")));
	return hash_search(overruled, &(Overruled){event->exact, values_part(fold->ties.hash)},
					   HASH_FIND, NULL) != NULL;
}
