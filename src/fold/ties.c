/*
 * ties.c
 *		Gathers the rows that tie in key, time and order, and passes on one statement for them.
 *
 * Rows that tie must agree, or the history would depend on the order in which they were read.
 */
#include "postgres.h"

#include "fold/events.h"
#include "fold/patch.h"
#include "fold/repeats.h"
#include "fold/step.h"
#include "fold/ties.h"

static void
note_event_time(Fold *fold, const Row *event)
{
	if (event->exact != END_OF_TIME)
		tally_time(fold->emitter, load_time(fold, event->time),
				   (Moment){event->exact, event->flags & ENTRY_HAS_TIME_OF_DAY});
}

/*
 * The log needs a time at which to count the event, even if nothing else came.  But its scope has
 * not been loaded that far, so the time stays out of the scope's other tallies.
 */
static void
note_rejected_time(Fold *fold, const Row *event)
{
	if (event->exact != END_OF_TIME)
		emit(fold->emitter,
			 &(Edit){EDIT_TALLY, OUTCOME_REJECTED, .time = load_time(fold, event->time),
					 .exact = event->exact, .hash = (event->flags & ENTRY_HAS_TIME_OF_DAY) != 0,
					 .source = event, .key_only = true});
}

void
reject_row(Fold *fold, const Row *row)
{
	if (row->kind == ROW_EVENT)
		note_rejected_time(fold, row);
	if (fold->plan->lists_differences || fold->plan->consumes)
		emit(fold->emitter, &(Edit){EDIT_REJECT, .hash = row->hash, .source = row});
}

static bool
rows_agree(const Fold *fold, const Row *left, const Row *right)
{
	int fields = compared_fields(fold->type->layout);

	if ((left->flags | right->flags) & ENTRY_DELETES)
		return (left->flags & right->flags & ENTRY_DELETES) != 0;
	return set_same_fields(fold, left, right) && same_fields(fold->type, left, right, 0, fields);
}

static void
release_receipts(Fold *fold, bool are_rejected)
{
	ListCell *cell;

	foreach(cell, fold->ties.receipts)
	{
		Row *row = lfirst(cell);

		if (are_rejected)
			reject_row(fold, row);
		hold(&row, NULL);
	}
	list_free(fold->ties.receipts);
	fold->ties.receipts = NIL;
}

/* Twins may differ in an ignored column, and so in their receipts; all must stay in the source. */
static void
keep_receipt(Fold *fold, Row *row)
{
	Ties *ties = &fold->ties;
	MemoryContext outer = MemoryContextSwitchTo(fold->type->context);

	if (ties->count == 1 || row->hash != ties->first->hash || ties->differ)
	{
		ties->receipts = lappend(ties->receipts, row);
		row->holders++;
	}
	MemoryContextSwitchTo(outer);
	if (ties->differ)
		release_receipts(fold, true);
}

static void
add_new_row(Fold *fold, Row *row)
{
	Ties *ties = &fold->ties;

	if (ties->count++ == 0)
	{
		hold(&ties->first, row);
		if (fold->plan->remembers_events)
			ties->hash = hash_event(fold, row);
	}
	else
		ties->differ |= !rows_agree(fold, ties->first, row);
	if (fold->plan->skips_bad_keys)
		keep_receipt(fold, row);
}

static bool
is_rejected(const Fold *fold)
{
	return fold->ties.differ && fold->plan->skips_bad_keys;
}

static bool
is_in_doubt(const Fold *fold)
{
	return !is_rejected(fold) &&
		   (fold->ties.differ || (fold->ties.count > 1 && !fold->plan->allows_twins));
}

/* Notes a tie, which is an error only if no later row of the step replaces the tied rows. */
static void
note_doubt(Fold *fold)
{
	hold(&fold->step.tie, fold->ties.first);
	fold->step.tie_count = fold->ties.count;
}

static void
settle_events(Fold *fold)
{
	Ties *ties = &fold->ties;
	Step *step = &fold->step;
	Row *event = ties->first;

	if (is_rejected(fold))
	{
		count_in_step(fold, OUTCOME_REJECTED, ties->count);
		return;
	}
	step->is_spoken_of = true;
	note_event_time(fold, event);
	step->event_counts[OUTCOME_UNCHANGED] += is_in_doubt(fold) ? ties->count : ties->count - 1;
	if (!is_in_doubt(fold))
		take_new_event(fold, event);
	else if (!event_is_replaced(fold, event))
		note_doubt(fold);
}

static void
settle_snapshot_rows(Fold *fold)
{
	SnapshotRows *rows = &fold->step.snapshot;

	rows->count += fold->ties.count;
	rows->is_rejected = is_rejected(fold);
	rows->rejected += rows->is_rejected ? fold->ties.count : 0;
	hold(&fold->key.in_snapshot, fold->ties.first);
	hold(&fold->step.tie, NULL);
	if (is_in_doubt(fold) && fold->step.mark->use != USE_NOTHING)
		note_doubt(fold);
}

static void
settle_correction(Fold *fold)
{
	Row *correction = fold->ties.first;
	Obstacle obstacle = obstacle_to_statement(
		fold->marks, &(Load){correction->time, correction->time, NEW_SEQUENCE, LOAD_CORRECTION});

	if (obstacle.exists)
		refuse_step(fold, obstacle.refusal, obstacle.time);
	if (is_in_doubt(fold))
		emit_refusal(fold->emitter, REFUSE_DUPLICATES, correction, 0, fold->ties.count);
	begin_correction(fold, correction);
}

static void
settle_ties(Fold *fold)
{
	Ties *ties = &fold->ties;

	if (ties->first != NULL && ties->first->kind == ROW_EVENT)
		settle_events(fold);
	else if (ties->first != NULL && ties->first->kind == ROW_SNAPSHOT)
		settle_snapshot_rows(fold);
	else if (ties->first != NULL)
		settle_correction(fold);

	release_receipts(fold, false);
	hold(&ties->position, NULL);
	hold(&ties->first, NULL);
	*ties = (Ties){NULL};
}

/* Of several snapshots within one grain, only the last is loaded, and so counted. */
static void
end_snapshot_rows(Fold *fold)
{
	Step *step = &fold->step;
	SnapshotRows *rows = &step->snapshot;

	if (rows->count > 0 && rows->instant == step->mark->new_instant)
	{
		count_in_step(fold, OUTCOME_REJECTED, rows->rejected);
		count_in_step(fold, OUTCOME_SURPLUS,
					  rows->count - rows->rejected - (rows->is_rejected ? 0 : 1));
		if (step->tie != NULL)
			refuse_step(fold, REFUSE_DUPLICATES, 0);
	}
	else if (rows->count > 0)
	{
		step->was_in_outdone_snapshot = true;
		hold(&step->tie, NULL);
	}
	rows->count = rows->rejected = 0;
}

/* Call this before a row of any other kind, and before the step closes. */
void
end_statements(Fold *fold)
{
	settle_ties(fold);
	end_snapshot_rows(fold);
}

static bool
ties_with_group(Fold *fold, const Row *row)
{
	const Row *group = fold->ties.position;
	int misleading_place;
	int order;

	if (group == NULL || group->kind != row->kind || group->until != row->until)
		return false;
	order = compare_orders(fold->type, group, row, &misleading_place);
	if (misleading_place >= 0 && (is_new(row) || fold->ties.first != NULL))
		emit_refusal(fold->emitter, REFUSE_TEXT_ORDER, row, 0, misleading_place);
	return order == 0 && group->exact == row->exact;
}

static void
add_to_ties(Fold *fold, Row *row)
{
	if (!ties_with_group(fold, row))
	{
		settle_ties(fold);
		hold(&fold->ties.position, row);
	}
	if (is_new(row))
		add_new_row(fold, row);
	else
		take_remembered_event(fold, row);
}

/* The sift reports a vanished key as a deleting row.  Any real row of the snapshot overrules it. */
static void
take_snapshot_row(Fold *fold, Row *row)
{
	SnapshotRows *rows = &fold->step.snapshot;

	if (row->until != rows->instant)
	{
		end_statements(fold);
		*rows = (SnapshotRows){row->until};
	}
	if (!(row->flags & ENTRY_DELETES))
		add_to_ties(fold, row);
	else if (rows->count == 0)
		hold(&fold->key.in_snapshot, NULL);
}

/* A snapshot's row, an event or a correction, or a remembered event. */
void
take_statement(Fold *fold, Row *row)
{
	if (row->kind == ROW_SNAPSHOT)
	{
		take_snapshot_row(fold, row);
		return;
	}
	if (row->kind == ROW_EVENT && !fold->step.has_begun)
	{
		end_statements(fold);
		begin_statements(fold);
	}
	if (!(fold->plan->is_backfill && is_new(row) && backfill_passes_over(fold, row)))
		add_to_ties(fold, row);
}
