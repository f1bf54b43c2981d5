/*
 * parking.c
 *		Keeps large values in a temporary file while their rows are sorted.
 *
 * A sort that spills holds a row of each of its runs, whatever its memory limit.  A stored value is
 * then a small TOAST pointer, but one that a view or a cast computed may be megabytes long.  In the
 * sort it is replaced by a ticket: an indirect pointer that holds an offset in place of an address,
 * and so is copied with its row but must never be read as a value.
 */
#include "postgres.h"

#include "utils/memutils.h"

#include "db/compat.h"
#include "sift/parking.h"
#include "sift/store.h"

/* A sort has some 256kB for each run that it merges. */
#define LARGEST_UNPARKED ((Size) 32 * 1024)

struct Parking
{
	int *columns; /* the positions of those that may be parked */
	int column_count;
	Store *store;
	bool is_used;
	MemoryContext row_context; /* for the latest row's tickets or values */
};

/* Takes the positions of the columns that the sort compares, which stay. */
Parking *
parking_begin(TupleDesc columns, List *sort_columns)
{
	Parking *parking = palloc0(sizeof(Parking));

	parking->columns = palloc(columns->natts * sizeof(int));
	for (int i = 0; i < columns->natts; i++)
	{
		if (TupleDescAttr(columns, i)->attlen == -1 && !list_member_int(sort_columns, i))
			parking->columns[parking->column_count++] = i;
	}
	parking->store = store_create(0, false);
	parking->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper parking", ALLOCSET_SMALL_SIZES);
	return parking;
}

static Datum
park(Parking *parking, struct varlena *value)
{
	MemoryContext outer = MemoryContextSwitchTo(parking->row_context);
	char *ticket = palloc(VARHDRSZ_EXTERNAL + sizeof(uint64));
	uint64 offset;

	if (VARATT_IS_EXTERNAL(value))
		value = pg_detoast_datum(value);
	offset = store_append(parking->store, value, VARSIZE(value));
	SET_VARTAG_EXTERNAL(ticket, VARTAG_INDIRECT);
	memcpy(VARDATA_EXTERNAL(ticket), &offset, sizeof(offset));
	parking->is_used = true;
	MemoryContextSwitchTo(outer);
	return PointerGetDatum(ticket);
}

/* A real indirect pointer is parked too, so that none is taken for a ticket. */
static inline bool
is_worth_parking(const struct varlena *value)
{
	if (VARATT_IS_EXTERNAL(value))
		return VARATT_IS_EXTERNAL_INDIRECT(value) ||
			   (VARATT_IS_EXTERNAL_EXPANDED(value) &&
				toast_raw_datum_size(PointerGetDatum(value)) > LARGEST_UNPARKED);
	return VARSIZE_ANY(value) > LARGEST_UNPARKED;
}

/* The tickets last until the next call. */
void
park_large_values(Parking *parking, Datum *values, const bool *nulls)
{
	if (parking->is_used)
		MemoryContextReset(parking->row_context);
	for (int i = 0; i < parking->column_count; i++)
	{
		int column = parking->columns[i];
		struct varlena *value = (struct varlena *) DatumGetPointer(values[column]);

		if (!nulls[column] && is_worth_parking(value))
			values[column] = park(parking, value);
	}
}

static Datum
redeem(const Parking *parking, const char *ticket)
{
	uint64 offset;
	varattrib_4b header;
	char *value;

	memcpy(&offset, VARDATA_EXTERNAL(ticket), sizeof(offset));
	store_read(parking->store, offset, &header, VARHDRSZ);
	value = MemoryContextAlloc(parking->row_context, VARSIZE(&header));
	store_read(parking->store, offset, value, VARSIZE(&header));
	return PointerGetDatum(value);
}

/* Puts values in place of the tickets.  They last until the next call. */
void
restore_parked_values(Parking *parking, Datum *values, const bool *nulls)
{
	MemoryContextReset(parking->row_context);
	for (int i = 0; i < parking->column_count; i++)
	{
		int column = parking->columns[i];
		const char *value = DatumGetPointer(values[column]);

		if (!nulls[column] && VARATT_IS_EXTERNAL_INDIRECT(value))
			values[column] = redeem(parking, value);
	}
}

bool
parking_is_used(const Parking *parking)
{
	return parking->is_used;
}

void
parking_end(Parking *parking)
{
	store_close(parking->store);
	MemoryContextDelete(parking->row_context);
}
