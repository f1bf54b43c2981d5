/*
 * record.c
 *		The form in which the sift keeps a row that it could not fetch again.
 *
 * Forming a heap tuple would cost more than all the rest of the sift.  A record has its length, a
 * bitmap of its NULLs, and its other values as they came.  Those passed by reference are used in
 * place, so they are aligned, with zeros before them, unless they have a one-byte header.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "utils/datum.h"

#include "db/compat.h"
#include "sift/packing.h"
#include "sift/record.h"

typedef struct Field
{
	int length;
	bool by_value;

	/* Of the row last measured */
	Datum value;
	Size size;
	bool is_null;
} Field;

struct RecordFormat
{
	Size header_size;
	int count;
	Field fields[FLEXIBLE_ARRAY_MEMBER];
};

RecordFormat *
record_format(TupleDesc columns)
{
	int count = columns->natts;
	RecordFormat *format = palloc(offsetof(RecordFormat, fields) + count * sizeof(Field));

	format->header_size = sizeof(RecordLength) + BITMAPLEN(count);
	format->count = count;
	for (int i = 0; i < count; i++)
	{
		format->fields[i].length = TupleDescAttr(columns, i)->attlen;
		format->fields[i].by_value = TupleDescAttr(columns, i)->attbyval;
	}
	return format;
}

static inline bool
has_short_header(const Field *field, const char *value)
{
	return field->length == -1 && VARATT_IS_1B(value);
}

static inline Size
value_size(const Field *field, const char *value)
{
	if (field->length == -1)
		return VARSIZE_ANY(value);
	return datumGetSize(PointerGetDatum(value), false, field->length);
}

/* Takes the row to be written next, and returns the room that writing it needs. */
Size
record_measure(RecordFormat *format, TupleTableSlot *row)
{
	Size size = format->header_size + (format->count + 1) * sizeof(uint64);

	for (int i = 0; i < format->count; i++)
	{
		Field *field = &format->fields[i];

		field->is_null = row->tts_isnull[i];
		field->value = row->tts_values[i];
		if (field->by_value || field->is_null)
			continue;
		/* A pointer to disk will last, but one to memory will not. */
		if (field->length == -1 && VARATT_IS_EXTERNAL(DatumGetPointer(field->value)) &&
			!VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(field->value)))
			field->value = PointerGetDatum(PG_DETOAST_DATUM(field->value));
		field->size = value_size(field, DatumGetPointer(field->value));
		size += field->size;
	}
	return size;
}

static inline char *
pad(char *end)
{
	memset(end, 0, MAXIMUM_ALIGNOF);
	return end + (MAXALIGN(end) - (uintptr_t) end);
}

/* Returns the record's length.  The vectors get its values, which last as long as it does. */
Size
record_write(const RecordFormat *format, char *record, Vector **columns, int position)
{
	char *bitmap = record + sizeof(RecordLength);
	char *end = record + format->header_size;

	memset(bitmap, 0, end - bitmap);
	for (int i = 0; i < format->count; i++)
	{
		const Field *field = &format->fields[i];
		Datum value = field->value;

		if (field->is_null)
			mark_null(bitmap, i);
		else if (field->by_value)
			end = append_word(end, value, field->length);
		else
		{
			if (!has_short_header(field, DatumGetPointer(value)))
				end = pad(end);
			value = PointerGetDatum(memcpy(end, DatumGetPointer(value), field->size));
			end += field->size;
		}
		columns[i]->values[position] = value;
		columns[i]->nulls[position] = field->is_null;
	}
	return *(RecordLength *) record = (RecordLength) (pad(end) - record);
}

static Datum
read_word(const char *bytes, int length)
{
	Datum aligned;

	memcpy(&aligned, bytes, length);
	/* NOLINTNEXTLINE: only for a type passed by reference would the macro return the address. */
	return fetch_att(&aligned, true, length);
}

/* The slot must be virtual.  Its values point into the record. */
void
record_read(const RecordFormat *format, const char *record, TupleTableSlot *row)
{
	const char *bitmap = record + sizeof(RecordLength);
	const char *next = record + format->header_size;

	ExecClearTuple(row);
	for (int i = 0; i < format->count; i++)
	{
		const Field *field = &format->fields[i];

		row->tts_isnull[i] = is_marked_null(bitmap, i);
		if (row->tts_isnull[i])
			row->tts_values[i] = 0;
		else if (field->by_value)
		{
			row->tts_values[i] = read_word(next, field->length);
			next += field->length;
		}
		else
		{
			if (!has_short_header(field, next))
				next += MAXALIGN(next) - (uintptr_t) next;
			row->tts_values[i] = PointerGetDatum(next);
			next += value_size(field, next);
		}
	}
	ExecStoreVirtualTuple(row);
}
