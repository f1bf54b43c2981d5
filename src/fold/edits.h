/*
 * edits.h
 *		What comes out of the fold: edits to the history and the ledger, counts and refusals.
 */
#ifndef ZIPPER_FOLD_EDITS_H
#define ZIPPER_FOLD_EDITS_H

#include "db/query.h"
#include "fold/row.h"

/* The kinds of row that the fold emits.  The comments say what their fixed columns hold. */
typedef enum EditKind
{
	EDIT_REFUSAL,  /* flags: a Refusal, which explains the rest; hash: 1 if of a whole load */
	EDIT_TALLY,	   /* flags: an Outcome; sequence: its count; time, exact, hash: the load */
	EDIT_SUMMARY,  /* of the edits whose kind is in flags: an EditSummary */
	EDIT_OLD_ROW,  /* for a diff: the values that the next row replaces */
	EDIT_NEW_ROW,  /* flags: ENTRY_DELETES if there are none */
	EDIT_REJECT,   /* a source row with a bad key; hash: its receipt */
	EDIT_FORGET,   /* a ledger entry, as it came */
	EDIT_REMEMBER, /* a ledger entry, with its EntryKind in flags, times KIND_FACTOR */
	EDIT_PURGE,	   /* the key's versions that start before the time */

	/*
	 * The rest edit a version, and are written in this order.  Its new period is in time and until,
	 * and its number in sequence.  Its stored period is in exact and was_until, and address and
	 * part say where it lies.
	 */
	EDIT_DELETE,

	/*
	 * Updates are one of these plus SETS_* bits.  A row that shrinks on one side and grows on the
	 * other, or gets another number, is first moved out of its neighbours' way and then settled.
	 */
	EDIT_SHORTEN = 0x40,
	EDIT_SETTLE = 0x80,
	EDIT_EXTEND = 0xC0,

	EDIT_INSERT = 0x100,
	EDIT_KINDS
} EditKind;

#define SETS_START 0x01
#define SETS_UNTIL 0x02
#define SETS_VALUES 0x04 /* the key, tracked columns and tombstone flag */
#define SETS_OVERWRITTEN 0x08
#define SETS_IGNORED 0x10
#define SETS_NUMBER 0x20
#define SETS_ANYTHING 0x3F

typedef enum Refusal
{
	/* Of a source's row */
	REFUSE_NULL_KEY,
	REFUSE_BAD_TIME,
	REFUSE_OUT_OF_RANGE,
	REFUSE_FUTURE,
	REFUSE_TIME_OF_DAY,
	REFUSE_DUPLICATES, /* sequence: how many */
	REFUSE_TEXT_ORDER, /* sequence: the column's place in the order */
	REFUSE_STALE,	   /* until: the earlier time that has the greater order */
	REFUSE_ADOPTED_VERSION,
	REFUSE_LOST_VALUES,
	REFUSE_GAINED_ROWS,
	REFUSE_INCOMPARABLE,

	/* Of a row or a load; until: the time of what stands in its way */
	REFUSE_PAST,
	REFUSE_PURGED_PAST,
	REFUSE_ADOPTED_PAST,
	REFUSE_PRUNED_PAST,
	REFUSE_BEFORE_DELTA,

	/* Of a stored version */
	REFUSE_OVERLAP,
	REFUSE_UNLOADED_BOUND
} Refusal;

typedef enum Outcome
{
	OUTCOME_INSERTED,
	OUTCOME_UPDATED,
	OUTCOME_DELETED,
	OUTCOME_UNCHANGED,
	OUTCOME_REJECTED,
	OUTCOME_SURPLUS,	/* a snapshot's rows beyond the one that counts for their key */
	OUTCOME_LOST,		/* keys that were there, and after the load are not */
	OUTCOME_LACKING,	/* of the previous time's keys, those lost less those restored */
	OUTCOME_BROUGHT,	/* to the previous time by the same call, less those that it took away */
	OUTCOME_EARLY,		/* keys changed by a row that is earlier than a plain delta of its grain */
	OUTCOME_REREAD,		/* rows at the very time of that delta */
	OUTCOME_DISCARDED,	/* keys that only an outdone snapshot of the same grain has */
	OUTCOME_DIFFERING,	/* keys that differ on an old date, which a backfill leaves alone */
	OUTCOME_UNCOMPARED, /* events that had to be taken for repeats */
	OUTCOME_REMEMBERED, /* events not seen before */

	/* Every segment reports these alike.  The count is the load's source rows, plus one. */
	OUTCOME_LOADED,
	OUTCOME_RELOADED,  /* a time that had been loaded before */
	OUTCOME_REVISITED, /* searched for late keys */
	OUTCOMES
} Outcome;

/* In its row: sequence, time, until, was_until, hash and exact, in this order */
typedef struct EditSummary
{
	int64 rows;
	TimestampTz least_until;
	TimestampTz greatest_until;
	TimestampTz least_was_until;
	uint64 period_digest;
	int64 open_keys; /* the net change */
} EditSummary;

typedef struct Edit
{
	EditKind kind;
	int flags;
	TimestampTz time;
	TimestampTz until;
	TimestampTz exact;
	TimestampTz was_until;
	int64 sequence;
	int64 hash;

	/* Any of these may be NULL. */
	const Row *source; /* gives the key, and all that follows unless key_only */
	bool key_only;
	const Row *overwritten; /* gives those fields instead */
	const Row *stored;		/* gives the address */
} Edit;

typedef struct Emitter Emitter;

extern Emitter *emitter_create(const RowType *type, RowCallback callback, void *state);
extern void emit(Emitter *emitter, const Edit *edit);
extern void emit_refusal(Emitter *emitter, Refusal refusal, const Row *row, TimestampTz other_time,
						 int64 number);
extern void emit_load_refusal(Emitter *emitter, Refusal refusal, const Row *scope, const Load *load,
							  TimestampTz other_time);
extern bool has_refused(const Emitter *emitter);

extern void tally(Emitter *emitter, TimestampTz load_time, Outcome outcome, int64 count);
extern void tally_time(Emitter *emitter, TimestampTz load_time, Moment moment);
extern void emit_tallies(Emitter *emitter, const Row *scope);

extern uint64 digest_of_edit(const Edit *edit);
extern void emit_summaries(Emitter *emitter);
extern void add_summary(EditSummary *total, const EditSummary *part);

#endif
