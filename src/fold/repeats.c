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

/* For an entry whose hash covers columns that have changed since */
#define OTHER_COLUMNS (-1)

/* In the place of a hash, under which such an entry is found whatever the event's values */
#define ANY_VALUES 1

/* What an overruled entry has in common with the same event in a later shape */
typedef struct Traits
{
	TimestampTz exact;
	uint64 order;  /* a hash of as much of it as the entry has */
	int64 columns; /* see columns_in_hash */
	uint64 values; /* a hash of those columns */
} Traits;

typedef struct Overruled
{
	Traits traits;
	Standing standing;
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

/* How many of today's tracked columns the entry's hash covers, or OTHER_COLUMNS */
static int
columns_in_hash(const FoldPlan *plan, const Row *entry)
{
	int tracked = plan->layout.tracked;

	while (tracked > OTHER_COLUMNS &&
		   plan->column_digests[tracked] != (entry->hash & COLUMN_DIGEST_BITS))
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
	if (tracked == OTHER_COLUMNS)
		return EVENT_IS_INCOMPARABLE;
	return hash_first_columns(fold, event, tracked) == entry->hash ? EVENT_REPEATS : EVENT_DIFFERS;
}

static bool
is_full(HTAB *overruled)
{
	return (Size) hash_get_num_entries(overruled) * OVERRULED_MEMORY >
		   (Size) query_memory_kb() * 1024;
}

/* How many places of the order the row has, less the NULLs at its end */
static int
order_length(const RowType *type, const Row *row)
{
	int places = type->layout->order;

	while (places > 0 && row->nulls[order_column(type->layout, places - 1)])
		places--;
	return places;
}

static uint64
hash_order(const RowType *type, const Row *row, int places)
{
	uint64 hash = 0;

	for (int place = 0; place < places; place++)
	{
		int i = order_column(type->layout, place);

		if (!row->nulls[i])
			hash = lasting_hash(hash + place, row->values[i],
								TupleDescAttr(type->columns, i)->atttypid);
	}
	return hash;
}

static void
add_overruled(HTAB *overruled, const Traits *traits, const Row *entry)
{
	if (!is_full(overruled))
		((Overruled *) hash_search(overruled, traits, HASH_ENTER, NULL))->standing =
			standing_of(entry);
}

/* An entry that lacks the end of the order sorts before the same event with all of it. */
void
note_overruled(Fold *fold, const Row *entry)
{
	Step *step = &fold->step;
	int places = order_length(fold->type, entry);
	Traits traits;

	if (!fold->plan->remembers_events || places == fold->type->layout->order)
		return;
	if (step->overruled == NULL)
	{
		step->overruled = hash_create("zipper overruled events", 16,
									  &(HASHCTL){.keysize = sizeof(Traits),
												 .entrysize = sizeof(Overruled),
												 .hcxt = fold->type->context},
									  HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
		step->fewest_columns = fold->type->layout->tracked;
	}
	traits = (Traits){entry->exact, hash_order(fold->type, entry, places),
					  columns_in_hash(fold->plan, entry), values_part(entry->hash)};
	add_overruled(step->overruled, &traits, entry);
	if (traits.columns != OTHER_COLUMNS)
		step->fewest_columns = Min(step->fewest_columns, (int) traits.columns);
	else if (!(entry->flags & ENTRY_DELETES))
	{
		traits.values = ANY_VALUES;
		add_overruled(step->overruled, &traits, entry);
	}
}

/* Looks for an entry with these values, whose order is a beginning of the new event's. */
static const Overruled *
find_overruled(const Fold *fold, int columns, uint64 values)
{
	const Row *event = fold->ties.first;
	const Overruled *found = NULL;

	for (int places = 0; found == NULL && places < order_length(fold->type, event); places++)
		found = hash_search(
			fold->step.overruled,
			&(Traits){event->exact, hash_order(fold->type, event, places), columns, values},
			HASH_FIND, NULL);
	return found;
}

void
compare_with_overruled(Fold *fold)
{
	Ties *ties = &fold->ties;
	const Overruled *unknown;

	if (fold->step.overruled == NULL || !has_order(fold->type, ties->first))
		return;
	if (is_full(fold->step.overruled))
		ereport(
			ERROR,
			(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			 errmsg("a key has too many overruled events within one grain"),
			 errdetail("They were loaded without all of order_by, and must be told from new ones."),
			 errhint("Increase maintenance_work_mem, or leave out that time with from_date.")));

	ties->is_repeat = find_overruled(fold, OTHER_COLUMNS, values_part(ties->hash)) != NULL;
	for (int columns = fold->step.fewest_columns; columns <= fold->type->layout->tracked; columns++)
		ties->is_repeat |=
			find_overruled(fold, columns,
						   values_part(hash_first_columns(fold, ties->first, columns))) != NULL;

	unknown = find_overruled(fold, OTHER_COLUMNS, ANY_VALUES);
	if (unknown != NULL && !(ties->first->flags & ENTRY_DELETES))
		ties->incomparable = unknown->standing;
}
