/*
 * deform.c
 *		Splits heap tuples into columns.
 *
 * This is heap_deform_tuple() with its loops exchanged: a cursor in each tuple steps over one
 * attribute at a time, in a loop compiled for that attribute's length.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"

#include "db/compat.h"
#include "db/prefetch.h"
#include "sift/deform.h"

typedef struct Attribute
{
	int length;
	bool by_value;
	int alignment;
	Datum missing_value; /* for tuples older than the attribute */
	bool missing_is_null;
	Vector *vector;
} Attribute;

struct Deformer
{
	TupleDesc descriptor;
	const char *prefetch_next;
	const char *prefetch_end;
	int count; /* up to the last one asked for */
	Attribute attributes[FLEXIBLE_ARRAY_MEMBER];
};

typedef struct Cursors
{
	const HeapTupleHeader *tuples;
	int count;
	const char *positions[BATCH_ROWS];
	uint8 absent[BATCH_ROWS]; /* for the current eight attributes, a bit for each not stored */
	uint8 absent_anywhere;
	int fewest_attributes;
	bool has_nulls;
} Cursors;

Deformer *
deformer_create(TupleDesc descriptor)
{
	Deformer *deformer =
		palloc0(offsetof(Deformer, attributes) + descriptor->natts * sizeof(Attribute));

	deformer->descriptor = descriptor;
	return deformer;
}

static void
describe_attribute(Attribute *attribute, TupleDesc descriptor, int index)
{
	Form_pg_attribute form = TupleDescAttr(descriptor, index);

	attribute->length = form->attlen;
	attribute->by_value = form->attbyval;
	attribute->alignment = (int) att_align_nominal(1, form->attalign);
	attribute->missing_value = getmissingattr(descriptor, index + 1, &attribute->missing_is_null);
	attribute->vector = palloc(sizeof(Vector));
}

/* Where deform_tuples will leave this attribute.  It stops after the last one asked for. */
Vector *
deformer_vector(Deformer *deformer, AttrNumber attribute)
{
	for (; deformer->count < attribute; deformer->count++)
		describe_attribute(&deformer->attributes[deformer->count], deformer->descriptor,
						   deformer->count);
	return deformer->attributes[attribute - 1].vector;
}

/* Returns the position after the value.  Tuple data is aligned in memory as it is on disk. */
static pg_attribute_always_inline const char *
read_value(const char *position, int length, bool by_value, int alignment, Datum *value)
{
	if (length == -1 && likely(VARATT_IS_1B(position) && !VARATT_IS_1B_E(position)))
	{
		*value = PointerGetDatum(position);
		return position + VARSIZE_1B(position);
	}
	if (length != -1 || !VARATT_NOT_PAD_BYTE(position))
		position = (const char *) TYPEALIGN(alignment, position);
	*value = fetch_att(position, by_value, length);
	return position + (length == -1 ? VARSIZE_ANY(position) : (Size) length);
}

static pg_attribute_always_inline void
read_column(Cursors *cursors, const Attribute *attribute, uint8 bit, int length, bool by_value)
{
	Vector *vector = attribute->vector;
	int alignment = attribute->alignment;
	int count = cursors->count;

	if ((cursors->absent_anywhere & bit) == 0)
	{
		memset(vector->nulls, false, sizeof(vector->nulls));
		for (int row = 0; row < count; row++)
			cursors->positions[row] = read_value(cursors->positions[row], length, by_value,
												 alignment, &vector->values[row]);
		return;
	}
	for (int row = 0; row < count; row++)
	{
		vector->nulls[row] = (cursors->absent[row] & bit) != 0;
		if (!vector->nulls[row])
			cursors->positions[row] = read_value(cursors->positions[row], length, by_value,
												 alignment, &vector->values[row]);
	}
}

static void
read_attribute(Cursors *cursors, const Attribute *attribute, uint8 bit)
{
	if (attribute->length == -1)
		read_column(cursors, attribute, bit, -1, false);
	else if (attribute->by_value && attribute->length == sizeof(int32))
		read_column(cursors, attribute, bit, sizeof(int32), true);
	else if (attribute->by_value && attribute->length == sizeof(Datum))
		read_column(cursors, attribute, bit, sizeof(Datum), true);
	else
		read_column(cursors, attribute, bit, attribute->length, attribute->by_value);
}

/* Looks up eight attributes from this one on, which is a byte of each tuple's null bitmap. */
static void
find_absent(Cursors *cursors, int first)
{
	uint8 anywhere = 0;

	for (int row = 0; row < cursors->count; row++)
	{
		HeapTupleHeader tuple = cursors->tuples[row];
		int stored = (int) HeapTupleHeaderGetNatts(tuple) - first;
		uint8 absent = stored >= BITS_PER_BYTE ? 0 : (uint8) (0xFF << Max(stored, 0));

		if (stored > 0 && (tuple->t_infomask & HEAP_HASNULL))
			absent |= (uint8) ~tuple->t_bits[first / BITS_PER_BYTE];
		cursors->absent[row] = absent;
		anywhere |= absent;
	}
	cursors->absent_anywhere = anywhere;
}

static void
supply_missing(const Cursors *cursors, const Attribute *attribute, int index)
{
	for (int row = 0; row < cursors->count; row++)
	{
		if ((int) HeapTupleHeaderGetNatts(cursors->tuples[row]) <= index)
		{
			attribute->vector->values[row] = attribute->missing_value;
			attribute->vector->nulls[row] = false;
		}
	}
}

static void
start_cursors(Cursors *cursors, const HeapTupleHeader *tuples, int count)
{
	int fewest_attributes = MaxHeapAttributeNumber;
	uint16 flags = 0;

	for (int row = 0; row < count; row++)
	{
		cursors->positions[row] = (const char *) tuples[row] + tuples[row]->t_hoff;
		fewest_attributes = Min(fewest_attributes, (int) HeapTupleHeaderGetNatts(tuples[row]));
		flags |= tuples[row]->t_infomask;
	}
	cursors->tuples = tuples;
	cursors->count = count;
	cursors->absent_anywhere = 0;
	cursors->fewest_attributes = fewest_attributes;
	cursors->has_nulls = (flags & HEAP_HASNULL) != 0;
}

/* Asks for a page to be in the cache by the time that the next batch is deformed. */
void
deformer_prefetch(Deformer *deformer, const char *page)
{
	deformer->prefetch_next = page;
	deformer->prefetch_end = page + BLCKSZ;
}

/* The processor drops requests that come faster than memory answers, so they are spread out. */
static inline void
prefetch_part(Deformer *deformer, int bytes)
{
	const char *line = deformer->prefetch_next;

	for (; bytes > 0 && line < deformer->prefetch_end; bytes -= CACHE_LINE_BYTES)
	{
		__builtin_prefetch(line);
		line += CACHE_LINE_BYTES;
	}
	deformer->prefetch_next = line;
}

/* The values point into the tuples. */
void
deform_tuples(Deformer *deformer, const HeapTupleHeader *tuples, int count)
{
	int bytes_per_column = BLCKSZ / Max(deformer->count, 1);
	Cursors cursors;
	bool all_stored;

	start_cursors(&cursors, tuples, count);
	all_stored = !cursors.has_nulls && cursors.fewest_attributes >= deformer->count;
	for (int index = 0; index < deformer->count; index++)
	{
		const Attribute *attribute = &deformer->attributes[index];

		prefetch_part(deformer, bytes_per_column);
		if (!all_stored && index % BITS_PER_BYTE == 0)
			find_absent(&cursors, index);
		read_attribute(&cursors, attribute, (uint8) (1 << (index % BITS_PER_BYTE)));
		if (index >= cursors.fewest_attributes && !attribute->missing_is_null)
			supply_missing(&cursors, attribute, index);
	}
}
