/*
 * edits.c
 *		Writes the fold's results as rows.
 */
#include "postgres.h"

#include "utils/hsearch.h"

#include "fold/edits.h"

/* The counts of one load, in the current scope */
typedef struct Tally
{
	TimestampTz load_time;
	Moment latest;
	int64 counts[OUTCOMES];
} Tally;

struct Emitter
{
	const RowType *type;
	RowCallback callback;
	void *state;
	TupleTableSlot *slot;
	bool has_refused;

	HTAB *tallies;
	Tally *recent_tally;
	EditSummary summaries[EDIT_KINDS];
};

Emitter *
emitter_create(const RowType *type, RowCallback callback, void *state)
{
	Emitter *emitter = palloc0(sizeof(Emitter));
	HASHCTL tallies = {
		.keysize = sizeof(TimestampTz), .entrysize = sizeof(Tally), .hcxt = CurrentMemoryContext};

	emitter->type = type;
	emitter->callback = callback;
	emitter->state = state;
	emitter->slot = MakeSingleTupleTableSlot(type->columns, &TTSOpsVirtual);
	emitter->tallies =
		hash_create("zipper tallies", 16, &tallies, HASH_ELEM | HASH_BLOBS | HASH_CONTEXT);
	return emitter;
}

static inline void
copy_columns(TupleTableSlot *slot, const Row *row, int first, int count)
{
	memcpy(slot->tts_values + first, row->values + first, count * sizeof(Datum));
	memcpy(slot->tts_isnull + first, row->nulls + first, count * sizeof(bool));
}

static inline void
set_fixed(Emitter *emitter, FixedColumn column, Datum value)
{
	int position = fixed_column(emitter->type->layout, column);

	emitter->slot->tts_values[position] = value;
	emitter->slot->tts_isnull[position] = false;
}

void
add_summary(EditSummary *total, const EditSummary *part)
{
	bool is_first = total->rows == 0;

	total->least_until = is_first ? part->least_until : Min(total->least_until, part->least_until);
	total->greatest_until =
		is_first ? part->greatest_until : Max(total->greatest_until, part->greatest_until);
	total->least_was_until =
		is_first ? part->least_was_until : Min(total->least_was_until, part->least_was_until);
	total->rows += part->rows;
	total->period_digest += part->period_digest;
	total->open_keys += part->open_keys;
}

/* How the edit changes the history's digest: its new period is added, its old one subtracted. */
uint64
digest_of_edit(const Edit *edit)
{
	return (edit->kind != EDIT_DELETE ? period_hash(edit->time, edit->until) : 0) -
		   (edit->kind != EDIT_INSERT ? period_hash(edit->exact, edit->was_until) : 0);
}

static void
summarize(Emitter *emitter, const Edit *edit)
{
	EditSummary *total = &emitter->summaries[EDIT_SUMMARY];

	add_summary(&emitter->summaries[edit->kind],
				&(EditSummary){1, edit->until, edit->until, edit->was_until});
	if (edit->kind < EDIT_DELETE)
		return;
	total->period_digest += digest_of_edit(edit);
	total->open_keys += edit->until == END_OF_TIME && !(edit->flags & VERSION_IS_TOMBSTONE);
	total->open_keys -= edit->was_until == END_OF_TIME && !(edit->flags & VERSION_WAS_TOMBSTONE);
}

void
emit(Emitter *emitter, const Edit *edit)
{
	const Layout *layout = emitter->type->layout;
	TupleTableSlot *slot = ExecClearTuple(emitter->slot);
	int count = slot->tts_tupleDescriptor->natts;
	bool has_fields = !edit->key_only && edit->kind != EDIT_REMEMBER;

	/* A version might be written at once, and an error in that would hide the refusal. */
	if (emitter->has_refused && edit->kind >= EDIT_DELETE)
		return;
	memset(slot->tts_isnull, true, count);
	if (edit->source != NULL)
		copy_columns(slot, edit->source, 0, has_fields ? compared_fields(layout) : layout->key);
	if (edit->source != NULL && !edit->key_only)
		copy_columns(slot, edit->source, compared_fields(layout), count - compared_fields(layout));
	if (edit->overwritten != NULL)
		copy_columns(slot, edit->overwritten, versioned_fields(layout), layout->overwritten);
	if (edit->stored != NULL)
		copy_columns(slot, edit->stored, fixed_column(layout, AT_ADDRESS),
					 AT_PART - AT_ADDRESS + 1);

	set_fixed(emitter, AT_KIND, Int32GetDatum(edit->kind));
	set_fixed(emitter, AT_FLAGS, Int32GetDatum(edit->flags));
	set_fixed(emitter, AT_TIME, TimestampTzGetDatum(edit->time));
	set_fixed(emitter, AT_UNTIL, TimestampTzGetDatum(edit->until));
	set_fixed(emitter, AT_EXACT, TimestampTzGetDatum(edit->exact));
	set_fixed(emitter, AT_WAS_UNTIL, TimestampTzGetDatum(edit->was_until));
	set_fixed(emitter, AT_SEQUENCE, Int64GetDatum(edit->sequence));
	set_fixed(emitter, AT_HASH, Int64GetDatum(edit->hash));
	emitter->callback(ExecStoreVirtualTuple(slot), emitter->state);

	if (edit->kind != EDIT_SUMMARY)
		summarize(emitter, edit);
}

/*
 * The fold may be running on a segment, so it leaves the wording of errors to its caller.  It stops
 * soon after, and only the first refusal counts.
 */
static void
emit_first_refusal(Emitter *emitter, const Edit *edit)
{
	if (!emitter->has_refused)
		emit(emitter, edit);
	emitter->has_refused = true;
}

void
emit_refusal(Emitter *emitter, Refusal refusal, const Row *row, TimestampTz other_time,
			 int64 number)
{
	emit_first_refusal(emitter,
					   &(Edit){EDIT_REFUSAL, refusal, .time = row->time, .exact = row->exact,
							   .until = other_time, .sequence = number, .source = row});
}

void
emit_load_refusal(Emitter *emitter, Refusal refusal, const Row *scope, const Load *load,
				  TimestampTz other_time)
{
	emit_first_refusal(emitter,
					   &(Edit){EDIT_REFUSAL, refusal, .time = load->time, .exact = load->exact,
							   .until = other_time, .hash = true, .source = scope});
}

bool
has_refused(const Emitter *emitter)
{
	return emitter->has_refused;
}

static Tally *
find_tally(Emitter *emitter, TimestampTz load_time)
{
	bool found;

	if (emitter->recent_tally != NULL && emitter->recent_tally->load_time == load_time)
		return emitter->recent_tally;
	emitter->recent_tally = hash_search(emitter->tallies, &load_time, HASH_ENTER, &found);
	if (!found)
		*emitter->recent_tally = (Tally){load_time, {BEGINNING_OF_TIME}};
	return emitter->recent_tally;
}

void
tally(Emitter *emitter, TimestampTz load_time, Outcome outcome, int64 count)
{
	if (count != 0)
		find_tally(emitter, load_time)->counts[outcome] += count;
}

/* A load's own time is that of its latest statement. */
void
tally_time(Emitter *emitter, TimestampTz load_time, Moment moment)
{
	Moment *latest = &find_tally(emitter, load_time)->latest;

	latest->instant = Max(latest->instant, moment.instant);
	latest->has_time_of_day |= moment.has_time_of_day;
}

/* Ends the counting for the scope of this row, which may be NULL. */
void
emit_tallies(Emitter *emitter, const Row *scope)
{
	HASH_SEQ_STATUS scan;
	Tally *next;

	hash_seq_init(&scan, emitter->tallies);
	while ((next = hash_seq_search(&scan)) != NULL)
	{
		for (Outcome outcome = 0; outcome < OUTCOMES; outcome++)
		{
			if (next->counts[outcome] != 0)
				emit(emitter,
					 &(Edit){EDIT_TALLY, outcome, .time = next->load_time,
							 .exact = next->latest.instant, .hash = next->latest.has_time_of_day,
							 .sequence = next->counts[outcome], .source = scope, .key_only = true});
		}
		hash_search(emitter->tallies, &next->load_time, HASH_REMOVE, NULL);
	}
	emitter->recent_tally = NULL;
}

/* The one for EDIT_SUMMARY itself has the digest and the open keys. */
void
emit_summaries(Emitter *emitter)
{
	for (EditKind kind = 0; kind < EDIT_KINDS; kind++)
	{
		const EditSummary *summary = &emitter->summaries[kind];

		if (summary->rows > 0 || kind == EDIT_SUMMARY)
			emit(emitter,
				 &(Edit){EDIT_SUMMARY, kind, .sequence = summary->rows,
						 .time = summary->least_until, .until = summary->greatest_until,
						 .was_until = summary->least_was_until,
						 .hash = (int64) summary->period_digest, .exact = summary->open_keys});
	}
}
