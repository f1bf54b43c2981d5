/*
 * layout.h
 *		The columns of the rows that go into the fold and come out of it.
 *
 * Statements, stored versions, ledger entries and edits all have these columns, so that one sort
 * brings a key's rows together:
 *
 *	key (scope first), tracked, overwritten | the fixed columns | ignored | order
 *
 * That is also the order which the sift asks for.  The columns with a user's values are "fields".
 */
#ifndef ZIPPER_FOLD_LAYOUT_H
#define ZIPPER_FOLD_LAYOUT_H

#include "executor/tuptable.h"

#include "model/ledger.h"

typedef enum FixedColumn
{
	AT_SIFT_FLAG,	/* on the way into the sift, "must pass"; on the way out, "unmatched" */
	AT_TIME,		/* of a statement, or a version's start.  The sort cuts it to the grain */
	AT_KIND,		/* a RowKind or an EditKind */
	AT_FLAGS,		/* ENTRY_*; a ROW_LOAD has its LoadKind too, by KIND_FACTOR */
	AT_UNTIL,		/* of a version.  In a snapshot's row, that snapshot's uncut time */
	AT_EXACT,		/* the uncut time, where that differs.  In an edit, the stored start */
	AT_SEQUENCE,	/* of the call that made an entry, and NULL in new rows; a version's number */
	AT_HASH,		/* of an entry's values; a new row's receipt; the rows of a load */
	AT_COLUMNS_SET, /* by a partial update */
	AT_ADDRESS,		/* of a stored row */
	AT_PART,		/* the partition that holds it */
	AT_WAS_UNTIL,	/* in an edit, the stored "until" */
	AT_UNREADABLE,	/* the text of a time that could not be read */
	FIXED_COLUMNS
} FixedColumn;

/* Within one key and time, rows sort in this order. */
typedef enum RowKind
{
	ROW_LOAD = ENTRY_LOAD,
	ROW_CORRECTION = 1,
	ROW_VERSION = 2,
	ROW_FIXED = ENTRY_FIXED,
	ROW_SKIPPED = ENTRY_SKIPPED,
	ROW_SNAPSHOT = 5,
	ROW_EVENT = ENTRY_EVENT
} RowKind;

/* The flags of a version, and of an edit to one */
#define VERSION_IS_TOMBSTONE ENTRY_DELETES
#define VERSION_WAS_TOMBSTONE 0x01

/* A version that comes with its key alone, as its values are known to differ from the new ones */
#define VERSION_LACKS_VALUES 0x80

/* An entry that has an order, in a call that has none to compare it with */
#define ENTRY_HAS_OTHER_ORDER 0x10

/* How many columns of each kind there are */
typedef struct Layout
{
	int16 scope; /* among the key's */
	int16 key;
	int16 tracked;
	int16 overwritten;
	int16 ignored;
	int16 order;
} Layout;

/* The fields before this one tell versions apart. */
static inline int
versioned_fields(const Layout *layout)
{
	return layout->key + layout->tracked;
}

/* The fields before this one tell statements apart. */
static inline int
compared_fields(const Layout *layout)
{
	return versioned_fields(layout) + layout->overwritten;
}

static inline int
all_fields(const Layout *layout)
{
	return compared_fields(layout) + layout->ignored;
}

static inline int
fixed_column(const Layout *layout, FixedColumn column)
{
	return compared_fields(layout) + (int) column;
}

static inline Datum
fixed_value_of(const Layout *layout, const TupleTableSlot *row, FixedColumn column)
{
	return row->tts_values[fixed_column(layout, column)];
}

static inline int
field_column(const Layout *layout, int field)
{
	return field < compared_fields(layout) ? field : field + FIXED_COLUMNS;
}

static inline int
order_column(const Layout *layout, int place)
{
	return all_fields(layout) + FIXED_COLUMNS + place;
}

extern const char *fixed_column_name(FixedColumn column);
extern Oid fixed_column_type(FixedColumn column);
extern bool layout_describes(const Layout *layout, TupleDesc columns);

#endif
