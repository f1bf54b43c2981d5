/*
 * testimony.c
 *		Leaves witnesses of a load that changes values and no period.
 *
 * The log's digest cannot show such a load, so a copy from before it would pass for the present.
 * No ledger is made for the witnesses alone: a new table could break its users' dumps.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "history/witness.h"
#include "merge/rows.h"
#include "merge/testimony.h"
#include "model/ledger.h"

/* With one, setting a single row back by hand would look like an old copy. */
#define WITNESSES SAMPLED_EDITS

typedef struct Choice
{
	const Merge *merge;
	MemoryContext context;
	List *witnesses;
} Choice;

static void
add_witness(TupleTableSlot *edit, void *state)
{
	Choice *choice = state;
	const Merge *merge = choice->merge;
	MemoryContext outer = MemoryContextSwitchTo(choice->context);
	Witness *witness = palloc0(sizeof(Witness));

	witness->key = constants_of_row(merge, merge->mapping->key, edit);
	witness->start = DatumGetTimestampTz(fixed_value(merge, edit, AT_EXACT));
	choice->witnesses = lappend(choice->witnesses, witness);
	MemoryContextSwitchTo(outer);
}

static uint32
hash_as_stored(const Merge *merge, const Witness *witness)
{
	return hash_witnessed_version(merge->history, field_targets(merge->mapping->tracked), witness);
}

List *
choose_witnesses(const Merge *merge, const Edits *edits)
{
	Choice choice = {merge, CurrentMemoryContext};
	bool has_ledger = merge->ledger != NULL || edits->stages[EDIT_REMEMBER] != NULL;
	ListCell *cell;

	if (!has_ledger || edits->summaries[EDIT_SUMMARY].period_digest != 0)
		return NIL;
	for (EditKind kind = EDIT_DELETE; kind < EDIT_KINDS; kind++)
	{
		int wanted = WITNESSES - list_length(choice.witnesses);

		if (wanted > 0 && edits->stages[kind] != NULL)
			query_each_row(sql_format("SELECT * FROM {edits} e LIMIT {wanted}",
									  SLOT(edits, edits->stages[kind]->from),
									  SLOT(wanted, sql_integer(wanted))),
						   merge->staging->environment, add_witness, &choice);
	}
	foreach(cell, choice.witnesses)
		((Witness *) lfirst(cell))->before = hash_as_stored(merge, lfirst(cell));
	return choice.witnesses;
}

/* Returns whether it left any. */
bool
leave_witnesses(const Merge *merge, List *witnesses)
{
	const History *history = merge->history;
	List *changed = NIL;
	ListCell *cell;

	foreach(cell, witnesses)
	{
		Witness *witness = lfirst(cell);

		witness->after = hash_as_stored(merge, witness);
		witness->sequence = history->log->sequence + 1;
		if (witness->after != witness->before)
			changed = lappend(changed, witness);
	}
	if (changed != NIL)
		store_witnesses(history, find_ledger(history), changed);
	return changed != NIL;
}
