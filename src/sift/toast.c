/*
 * toast.c
 *		Fetches many out-of-line values through one index scan.
 *
 * The server opens, locks and closes the TOAST table and its index for every value, which costs
 * more than reading a value of a few chunks.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relscan.h"
#include "access/table.h"
#include "miscadmin.h"
#include "utils/fmgroids.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "db/compat.h"
#include "sift/toast.h"

typedef enum ChunkColumn
{
	CHUNK_ID,
	CHUNK_SEQUENCE,
	CHUNK_DATA,
	CHUNK_COLUMNS
} ChunkColumn;

struct ToastReader
{
	MemoryContext context;
	Relation table; /* NULL while closed */
	Relation index;
	SnapshotData snapshot;
	ScanKeyData key;
	SysScanDesc scan;
};

ToastReader *
toast_reader_create(void)
{
	ToastReader *reader = palloc0(sizeof(ToastReader));

	reader->context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper toast", ALLOCSET_SMALL_SIZES);
	return reader;
}

void
toast_reader_close(ToastReader *reader)
{
	if (reader->table == NULL)
		return;
	systable_endscan_ordered(reader->scan);
	index_close(reader->index, AccessShareLock);
	table_close(reader->table, AccessShareLock);
	reader->table = NULL;
	MemoryContextReset(reader->context);
}

static void
open_table(ToastReader *reader, Oid table)
{
	reader->table = table_open(table, AccessShareLock);
	reader->index = index_open(toast_get_valid_index(table, AccessShareLock), AccessShareLock);
	init_toast_snapshot(&reader->snapshot);
	ScanKeyInit(&reader->key, CHUNK_ID + 1, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(InvalidOid));
	reader->scan = systable_beginscan_ordered(reader->table, reader->index, &reader->snapshot, 1,
											  &reader->key);
}

static void
seek_value(ToastReader *reader, const struct varatt_external *value)
{
	if (reader->table == NULL || RelationGetRelid(reader->table) != value->va_toastrelid)
	{
		toast_reader_close(reader);
		open_table(reader, value->va_toastrelid);
	}
	reader->key.sk_argument = ObjectIdGetDatum(value->va_valueid);
	index_rescan(reader->scan->iscan, &reader->key, 1, NULL, 0);
}

/* NULL unless the next chunk is there, with this number */
static const char *
next_chunk(ToastReader *reader, int sequence)
{
	HeapTuple tuple = systable_getnext_ordered(reader->scan, ForwardScanDirection);
	Datum values[CHUNK_COLUMNS];
	bool nulls[CHUNK_COLUMNS];

	if (tuple == NULL || HeapTupleHasNulls(tuple))
		return NULL;
	heap_deform_tuple(tuple, RelationGetDescr(reader->table), values, nulls);
	if (DatumGetInt32(values[CHUNK_SEQUENCE]) != sequence)
		return NULL;
	return DatumGetPointer(values[CHUNK_DATA]);
}

static bool
read_chunks(ToastReader *reader, char *bytes, Size size)
{
	Size done = 0;

	for (int sequence = 0; done < size; sequence++)
	{
		const char *chunk = next_chunk(reader, sequence);

		CHECK_FOR_INTERRUPTS();
		if (chunk == NULL || VARATT_IS_EXTERNAL(chunk) || VARSIZE_ANY_EXHDR(chunk) > size - done)
			return false;
		memcpy(bytes + done, VARDATA_ANY(chunk), VARSIZE_ANY_EXHDR(chunk));
		done += VARSIZE_ANY_EXHDR(chunk);
	}
	return true;
}

/* Returns a copy of an on-disk value, still compressed if it was stored so. */
struct varlena *
toast_reader_fetch(ToastReader *reader, const struct varlena *pointer)
{
	struct varatt_external value;
	struct varlena *copy;
	MemoryContext outer;
	Size size;
	bool complete;

	memcpy(&value, VARDATA_EXTERNAL(pointer), sizeof(value));
	size = VARATT_EXTERNAL_GET_EXTSIZE(value);
	copy = palloc(VARHDRSZ + size);
	if (VARATT_EXTERNAL_IS_COMPRESSED(value))
		SET_VARSIZE_COMPRESSED(copy, VARHDRSZ + size);
	else
		SET_VARSIZE(copy, VARHDRSZ + size);

	outer = MemoryContextSwitchTo(reader->context);
	seek_value(reader, &value);
	complete = read_chunks(reader, VARDATA(copy), size);
	MemoryContextSwitchTo(outer);

	/* The server knows best how to describe the damage. */
	return complete ? copy : pg_detoast_datum(unconstify(struct varlena *, pointer));
}
