/*
 * fold.c
 *		Works out each key's versions from what is stored, remembered and new.
 *
 * A key's versions are its statements in time order, each holding until the next.  This file walks
 * along that timeline, and stops at each time where something may happen: where the key has a row,
 * where a stored version ends, and at the loads that spoke of it without a row.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "fold/events.h"
#include "fold/fold.h"
#include "fold/patch.h"
#include "fold/resume.h"
#include "fold/step.h"
#include "fold/ties.h"

Fold *
fold_begin(const FoldPlan *plan, const RowType *type, RowCallback callback, void *state)
{
	Fold *fold = palloc0(sizeof(Fold));

	fold->plan = plan;
	fold->clock = plan_clock(plan);
	fold->type = type;
	fold->emitter = emitter_create(fold->type, callback, state);
	fold->reconciler = (Reconciler){plan, fold->type, fold->emitter};
	fold->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper fold row", ALLOCSET_DEFAULT_SIZES);
	fold->scope_context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper fold scope", ALLOCSET_DEFAULT_SIZES);
	fold->step.origins = palloc(all_fields(&plan->layout));
	fold->carried.fields = palloc0(all_fields(&plan->layout) * sizeof(bool));
	fold->carried.set_at = palloc(all_fields(&plan->layout) * sizeof(TimestampTz));
	fold->patch = patch_create(plan);
	return fold;
}

/* The cut time at which the stored version ends. */
static TimestampTz
stored_end(const Fold *fold)
{
	const Row *stored = fold->reconciler.stored;

	return stored ? cut_time(&fold->clock, stored->until) : END_OF_TIME;
}

/*
 * The next time at which something may happen to the key without a row of its own.  An earlier load
 * matters only if it undoes a change, and a new one only if it makes one.
 */
static TimestampTz
next_stop(const Fold *fold)
{
	const Key *key = &fold->key;
	const Mark *marks = fold->marks->all;
	const Mark *next = mark_after(fold->marks, key->reached);
	TimestampTz stop = stored_end(fold);

	if (fold->reconciler.differs || key->correction != NULL || fold->carried.has_any)
		stop = Min(stop, marks[next->next_old].time);
	if (!key->is_as_in_snapshot || has_more_to_carry(fold))
		stop = Min(stop, marks[next->next_new].time);
	if (key->correction != NULL)
		stop = Min(stop, key->correction->until);
	return stop;
}

/* No more versions start in this step, so if the last one ends in it, it is now over. */
static void
end_versions(Fold *fold)
{
	if (stored_end(fold) == fold->step.time)
		move_stored_bound(fold, fold->reconciler.stored->until, NULL);
}

static void
end_step(Fold *fold)
{
	end_statements(fold);
	end_versions(fold);
	close_step(fold);
	end_orders_of_step(&fold->key);
}

/* Takes every step before this time. */
static void
advance_to(Fold *fold, TimestampTz time)
{
	TimestampTz stop;

	if (fold->step.is_open && fold->step.time < time)
		end_step(fold);
	while (!fold->step.is_open && (stop = next_stop(fold)) < time && !has_refused(fold->emitter))
	{
		CHECK_FOR_INTERRUPTS();
		open_step(fold, stop);
		end_step(fold);
	}
}

static void
end_key(Fold *fold)
{
	Key *key = &fold->key;

	if (key->row == NULL)
		return;
	advance_to(fold, END_OF_TIME);
	end_correction(fold);
	reconcile_end_key(&fold->reconciler);
	forget_carried(fold);
	hold(&key->row, NULL);
	hold(&key->state, NULL);
	hold(&key->in_snapshot, NULL);
	hold(&key->earlier.of_all, NULL);
	hold(&key->earlier.of_new, NULL);
}

static void
begin_key(Fold *fold, Row *row)
{
	fold->key = (Key){.reached = BEGINNING_OF_TIME, .lost_in = END_OF_TIME};
	hold(&fold->key.row, row);
}

static void
take_version(Fold *fold, Row *version)
{
	const Row *stored = fold->reconciler.stored;

	end_statements(fold);
	if (version->until <= version->exact || (stored != NULL && stored->until > version->exact))
	{
		refuse_step(fold, REFUSE_OVERLAP, 0);
		return;
	}
	if (stored != NULL && stored->until < version->exact)
		move_stored_bound(fold, stored->until, NULL);
	move_stored_bound(fold, version->exact, version);
}

/* A skip counts only if the snapshot in force made it, or an earlier one has filled it since. */
static bool
skip_counts(const Mark *mark, const Row *skip)
{
	bool was_filled = stand_in_sequence(skip) == skip->sequence;

	return skip->sequence > (was_filled ? mark->snapshot.sequence : mark->previous_sequence);
}

/* Takes a ROW_FIXED or ROW_SKIPPED. */
static void
take_entry(Fold *fold, Row *entry)
{
	Step *step = &fold->step;

	if (entry->kind == ROW_FIXED)
	{
		pass_fixed_entry(fold, entry);
		step->fixed_sequence = Max(step->fixed_sequence, entry->sequence);
		if (!(entry->flags & ENTRY_ENDS_CORRECTION))
			step->corrected_sequence = Max(step->corrected_sequence, entry->sequence);
	}
	else if (skip_counts(step->mark, entry))
		hold(&step->skipped, entry);
}

static void
take_row_of_key(Fold *fold, Row *row)
{
	if (fold->key.row == NULL ||
		!same_key_prefix(fold->type, fold->key.row, row, fold->type->layout->key))
	{
		end_key(fold);
		begin_key(fold, row);
	}
	advance_to(fold, row->time);
	if (!fold->step.is_open)
		open_step(fold, row->time);

	if (row->kind == ROW_VERSION)
	{
		take_version(fold, row);
		return;
	}
	if (row->kind != ROW_CORRECTION && stored_end(fold) == row->time)
	{
		end_statements(fold);
		end_versions(fold);
	}
	if (row->kind == ROW_FIXED || row->kind == ROW_SKIPPED)
		take_entry(fold, row);
	else
		take_statement(fold, row);
}

static Outcome
use_of_load(const Mark *mark)
{
	if (mark->use == USE_LATE_KEYS)
		return OUTCOME_REVISITED;
	return mark_is_old(mark) ? OUTCOME_RELOADED : OUTCOME_LOADED;
}

static Moment
moment_of_load(const Fold *fold, const Load *load)
{
	pg_tz *zone = fold->clock.zone;

	if (load->flags & LOAD_HAS_TIME_OF_DAY)
		return (Moment){load->exact, true};
	return (Moment){start_of_day(local_day(load->exact, zone), zone), false};
}

/* Checks and reports the call's own loads, which need not have a single row. */
static void
settle_marks(Fold *fold)
{
	MemoryContext outer = MemoryContextSwitchTo(fold->scope_context);

	fold->marks = marks_create(fold->plan, fold->scope_loads, fold->scope_load_count);
	MemoryContextSwitchTo(outer);
	for (const Mark *mark = fold->marks->all; mark->time != END_OF_TIME; mark++)
	{
		const Load *load = &mark->new_load.load;
		TimestampTz time = load_time(fold, mark->time);
		Obstacle obstacle = {false};

		if (load->sequence == 0 || (load->kind == LOAD_SNAPSHOT && mark->use == USE_NOTHING))
			continue;
		if (mark->use != USE_LATE_KEYS)
			obstacle = obstacle_to_load(fold->marks, mark);
		if (obstacle.exists)
			emit_load_refusal(fold->emitter, obstacle.refusal, fold->scope, load, obstacle.time);
		tally(fold->emitter, time, use_of_load(mark), mark->new_load.source_rows + 1);
		tally_time(fold->emitter, time, moment_of_load(fold, load));
	}
}

static void
end_scope(Fold *fold)
{
	if (fold->marks == NULL)
		settle_marks(fold);
	end_key(fold);
	emit_tallies(fold->emitter, fold->scope);
	MemoryContextReset(fold->scope_context);
	fold->marks = NULL;
	fold->scope_loads = NULL;
	fold->scope_load_count = 0;
}

static void
add_scope_load(Fold *fold, const Row *row)
{
	int count = fold->scope_load_count++;

	/* The array doubles whenever its length reaches a power of two. */
	if (count == 0)
		fold->scope_loads = MemoryContextAlloc(fold->scope_context, sizeof(PlannedLoad));
	else if ((count & (count - 1)) == 0)
		fold->scope_loads = repalloc(fold->scope_loads, 2 * count * sizeof(PlannedLoad));
	fold->scope_loads[count] = (PlannedLoad){
		{row->time, row->exact, row->sequence, row->flags / KIND_FACTOR, row->flags % KIND_FACTOR},
		row->hash};
}

/* Refuses the row if its time cannot be loaded, and returns whether it did. */
static bool
refuse_bad_time(Fold *fold, const Row *row)
{
	Obstacle obstacle = {true, REFUSE_BAD_TIME};

	if (has_column(fold->type, row, AT_TIME))
		obstacle = obstacle_to_time(fold->plan, row->time, row->exact);
	if (obstacle.exists)
		emit_refusal(fold->emitter, obstacle.refusal, row, 0, 0);
	return obstacle.exists;
}

/* Rows with a NULL key sort among their scope's loads, so the marks may not exist yet. */
static void
take_null_key(Fold *fold, const Row *row)
{
	if (!fold->plan->skips_bad_keys)
		emit_refusal(fold->emitter, REFUSE_NULL_KEY, row, 0, 0);
	else if (!(row->kind == ROW_SNAPSHOT && (row->flags & ENTRY_DELETES)))
	{
		reject_row(fold, row);
		tally(fold->emitter, load_time(fold, row->time), OUTCOME_REJECTED, 1);
	}
}

static void
take_row(Fold *fold, Row *row)
{
	bool has_key = !has_null_key(fold->type, row);

	if (fold->scope != NULL &&
		!same_key_prefix(fold->type, fold->scope, row, fold->type->layout->scope))
		end_scope(fold);
	if (fold->marks == NULL)
		hold(&fold->scope, row);

	if (row->kind == ROW_LOAD)
		add_scope_load(fold, row);
	else if (row->kind == ROW_VERSION && (!has_key || !has_column(fold->type, row, AT_TIME)))
		emit_refusal(fold->emitter, REFUSE_OVERLAP, row, 0, 0);
	else if (row->kind != ROW_VERSION && is_new(row) && refuse_bad_time(fold, row))
		return;
	else if (!has_key)
		take_null_key(fold, row);
	else
	{
		if (fold->marks == NULL)
			settle_marks(fold);
		take_row_of_key(fold, row);
	}
}

bool
fold_row(Fold *fold, Row *next)
{
	MemoryContext outer = MemoryContextSwitchTo(fold->row_context);
	Row *row = NULL;

	hold(&row, next);
	take_row(fold, row);
	hold(&row, NULL);
	MemoryContextSwitchTo(outer);
	MemoryContextReset(fold->row_context);
	return !has_refused(fold->emitter);
}

void
fold_end(Fold *fold)
{
	end_scope(fold);
	emit_summaries(fold->emitter);
}
