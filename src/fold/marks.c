/*
 * marks.c
 *		The times at which loads spoke of a scope's keys without naming them in the ledger.
 *
 * A snapshot said of every key what the history holds for its time, so a late statement holds only
 * until the next one.  A plain delta said that of some keys, and nobody knows which, so no late
 * statement may reach one.
 */
#include "postgres.h"

#include "fold/marks.h"
#include "model/log.h"

static bool
is_present(const Load *load)
{
	return load->sequence != 0;
}

bool
snapshot_replaces(const Load *snapshot, const Load *statement)
{
	return is_present(snapshot) && is_later_load(snapshot, statement);
}

bool
mark_is_old(const Mark *mark)
{
	return mark->is_adoption || is_present(&mark->snapshot) || is_present(&mark->plain_delta);
}

static bool
rereads(const Load *load)
{
	return (load->flags & LOAD_BY_BACKFILL) && !(load->flags & LOAD_BY_RELOAD);
}

static void
add_old_load(Mark *mark, const Load *load)
{
	mark->predates_ledger = (load->flags & LOAD_BEFORE_LEDGER) && load->kind != LOAD_ADOPTION;
	mark->is_adoption |= load->kind == LOAD_ADOPTION;
	mark->had_plain_delta |= load->kind == LOAD_PLAIN_DELTA;
	if (snapshot_replaces(&mark->snapshot, load))
		return;

	if (load->kind == LOAD_PLAIN_DELTA)
	{
		mark->plain_delta = *load;
		if ((load->flags & LOAD_HAS_TIME_OF_DAY) &&
			(!is_present(&mark->timed_delta) || is_later_load(load, &mark->timed_delta)))
			mark->timed_delta = *load;
	}
	else if (load->kind == LOAD_SNAPSHOT)
	{
		if (!is_present(&mark->snapshot) || !rereads(load))
			mark->fresh_sequence = load->sequence;
		mark->previous_sequence = mark->snapshot.sequence;
		mark->snapshot = *load;
		mark->plain_delta = mark->timed_delta = (Load){0};
		mark->was_thinned = !(load->flags & LOAD_BY_BACKFILL) && mark->had_backfill &&
							(mark->was_thinned || (load->flags & LOAD_DELETED_KEYS));
		mark->had_backfill |= (load->flags & LOAD_BY_BACKFILL) != 0;
		if (!(load->flags & LOAD_HAS_TIME_OF_DAY))
			mark->undated_sequence = load->sequence;
	}
}

static int
compare_loads(const void *left_pointer, const void *right_pointer)
{
	const Load *left = left_pointer;
	const Load *right = right_pointer;

	if (left->time != right->time)
		return left->time < right->time ? -1 : 1;
	if (left->sequence != right->sequence)
		return left->sequence < right->sequence ? -1 : 1;
	return timestamp_cmp_internal(left->exact, right->exact);
}

static void
add_loads(Marks *marks, const PlannedLoad *loads, int count)
{
	Mark *mark = NULL;

	for (const PlannedLoad *next = loads; next < loads + count; next++)
	{
		const Load *load = &next->load;

		if (mark == NULL || mark->time != load->time)
		{
			mark = &marks->all[marks->count++];
			mark->time = load->time;
		}
		if (load->sequence == NEW_SEQUENCE)
		{
			mark->new_load = *next;
			mark->new_instant = load->exact;
		}
		else
		{
			add_old_load(mark, load);
			if (is_later_load(load, &marks->latest))
				marks->latest = *load;
		}
	}
	marks->all[marks->count].time = END_OF_TIME;
}

/* A backfill by days learns its snapshots' times of day from rows that are no loads themselves. */
static bool
only_gives_time(const FoldPlan *plan, const Load *load)
{
	return load->sequence == NEW_SEQUENCE && plan->is_backfill && plan->grain == GRAIN_DAY &&
		   (load->flags & LOAD_HAS_TIME_OF_DAY);
}

/*
 * Gives a backfill's snapshot of a day the time of day that its rows have.  That time moves as the
 * source gains or loses rows, and a day that was loaded before must not pass for another snapshot
 * because of that.  So if the old snapshot had no time of day, the new one gets none; a reload is
 * never earlier than the old one; and otherwise a time that a backfill has set stays.
 */
static void
set_time_of_day(Marks *marks, const Load *given)
{
	Mark *mark = unconstify(Mark *, mark_at(marks, given->time));
	const Load *old = &mark->snapshot;
	Load *load = &mark->new_load.load;

	if (!is_present(load) || !marks->plan->takes_times_of_day ||
		(is_present(old) && !(old->flags & LOAD_HAS_TIME_OF_DAY)))
		return;
	load->flags |= LOAD_HAS_TIME_OF_DAY;
	if (is_present(old) && marks->plan->reloads)
		load->exact = Max(given->exact, old->exact);
	else
		load->exact = old->flags & LOAD_BY_BACKFILL ? old->exact : given->exact;
}

/* No ledger shows which rows version 1.0 loaded, so a backfill reads only its last date again. */
bool
is_closed_before_ledger(const Marks *marks, const Mark *mark)
{
	return mark->predates_ledger && mark != marks->last_before_ledger;
}

/* Could a key that the mark's time gains undo a purge, or a delete of a plain delta? */
bool
may_hide_deletes(const Marks *marks, const Mark *mark)
{
	return is_present(&mark->plain_delta) || (is_present(&mark->snapshot) && marks->plan->purges);
}

static bool
may_gain_keys(const Marks *marks, const Mark *mark)
{
	return is_present(&mark->snapshot) && !may_hide_deletes(marks, mark) &&
		   !is_closed_before_ledger(marks, mark);
}

static SnapshotUse
choose_use(const Marks *marks, const Mark *mark)
{
	const FoldPlan *plan = marks->plan;
	const Load *load = &mark->new_load.load;
	bool is_loaded;

	if (!is_present(load) || load->kind != LOAD_SNAPSHOT)
		return USE_NOTHING;
	if (snapshot_replaces(&mark->snapshot, load))
		return plan->is_backfill ? USE_NOTHING : USE_SKIPPED_KEYS;
	if (!plan->is_backfill)
		return USE_ALL;

	if (load->exact < plan->adopted_through && (load->flags & LOAD_HAS_TIME_OF_DAY))
		return USE_NOTHING;
	is_loaded = is_present(&mark->plain_delta) ||
				(is_present(&mark->snapshot) && mark->snapshot.exact >= load->exact);
	if (!is_loaded || plan->reloads ||
		(marks->latest.time == mark->time && marks->latest.kind == LOAD_SNAPSHOT))
		return USE_ALL;
	if (!may_gain_keys(marks, mark))
		return USE_NOTHING;
	/* A mere doubt must not make the backfill fail. */
	if ((mark->snapshot.flags & LOAD_IS_DOUBTED) && !obstacle_to_statement(marks, load).exists)
		return USE_ALL;
	return USE_LATE_KEYS;
}

static void
link_marks(Marks *marks)
{
	Mark *end = &marks->all[marks->count];

	end->next_old = end->next_new = end->next_barrier = marks->count;
	for (int i = marks->count - 1; i >= 0; i--)
	{
		Mark *mark = &marks->all[i];

		if (marks->last_plain_delta == NULL && is_present(&mark->plain_delta))
			marks->last_plain_delta = mark;
		if (marks->last_before_ledger == NULL && mark->predates_ledger)
			marks->last_before_ledger = mark;
		mark->use = choose_use(marks, mark);
		mark->next_old = mark_is_old(mark) ? i : mark[1].next_old;
		mark->next_new = mark->use != USE_NOTHING ? i : mark[1].next_new;
		mark->next_barrier = is_present(&mark->snapshot) || is_present(&mark->plain_delta)
								 ? i
								 : mark[1].next_barrier;
	}
}

/* From the plan's loads, and those of one scope. */
Marks *
marks_create(const FoldPlan *plan, const PlannedLoad *scope_loads, int scope_load_count)
{
	Marks *marks = palloc0(sizeof(Marks));
	int count = plan->load_count;
	PlannedLoad *loads = palloc((count + scope_load_count) * sizeof(PlannedLoad));

	memcpy(loads, plan->loads, plan->load_count * sizeof(PlannedLoad));
	for (int i = 0; i < scope_load_count; i++)
	{
		if (!only_gives_time(plan, &scope_loads[i].load))
			loads[count++] = scope_loads[i];
	}
	qsort(loads, count, sizeof(PlannedLoad), compare_loads);

	marks->plan = plan;
	marks->clock = plan_clock(plan);
	marks->all = palloc0((count + 1) * sizeof(Mark));
	marks->latest.time = BEGINNING_OF_TIME;
	add_loads(marks, loads, count);
	for (int i = 0; i < scope_load_count; i++)
	{
		if (only_gives_time(plan, &scope_loads[i].load))
			set_time_of_day(marks, &scope_loads[i].load);
	}
	link_marks(marks);
	pfree(loads);
	return marks;
}

/* The first mark after this time; at the latest, the one at END_OF_TIME. */
const Mark *
mark_after(const Marks *marks, TimestampTz time)
{
	int low = 0;
	int high = marks->count;

	while (low < high)
	{
		int middle = low + (high - low) / 2;

		if (marks->all[middle].time <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return &marks->all[low];
}

/* If the time has no mark, returns one that holds no load. */
const Mark *
mark_at(const Marks *marks, TimestampTz time)
{
	const Mark *next = mark_after(marks, time);

	return next > marks->all && next[-1].time == time ? &next[-1] : &marks->all[marks->count];
}

/* The plain delta into which this statement would carry on, or NULL. */
static const Load *
plain_delta_after(const Marks *marks, const Load *statement)
{
	const Mark *own = mark_at(marks, statement->time);
	const Mark *later = marks->last_plain_delta;

	if (is_present(&own->plain_delta) && is_later_load(&own->plain_delta, statement))
		return &own->plain_delta;
	if (is_present(&own->timed_delta) && is_later_load(&own->timed_delta, statement))
		return &own->timed_delta;
	if (statement->kind == LOAD_SNAPSHOT)
	{
		later = &marks->all[mark_after(marks, statement->time)->next_barrier];
		if (is_present(&later->snapshot))
			return NULL;
	}
	return later != NULL && is_present(&later->plain_delta) && later->time > statement->time
			   ? &later->plain_delta
			   : NULL;
}

/* Finds what would make the times after this statement unknowable.  No option overrides this. */
Obstacle
obstacle_to_statement(const Marks *marks, const Load *statement)
{
	const FoldPlan *plan = marks->plan;
	const Load *delta;

	if (plan->lists_differences)
		return (Obstacle){false};
	if (statement->time < plan->pruned_before)
		return (Obstacle){true, REFUSE_PRUNED_PAST, plan->pruned_before};
	if (statement->kind == LOAD_CORRECTION)
		return (Obstacle){false};
	if (statement->exact < plan->adopted_through &&
		((statement->flags & LOAD_HAS_TIME_OF_DAY) ||
		 statement->time < cut_time(&marks->clock, plan->adopted_through)))
		return (Obstacle){true, REFUSE_ADOPTED_PAST, plan->adopted_through};
	delta = plain_delta_after(marks, statement);
	if (delta != NULL)
		return (Obstacle){true, REFUSE_BEFORE_DELTA, delta->exact};
	return (Obstacle){false};
}

/* Can the history hold this time, and may the call load it? */
Obstacle
obstacle_to_time(const FoldPlan *plan, TimestampTz time, TimestampTz exact)
{
	if (time < plan->first_time || time > plan->last_time)
		return (Obstacle){true, REFUSE_OUT_OF_RANGE};
	if (time >= plan->future)
		return (Obstacle){true, REFUSE_FUTURE};
	if (!plan->takes_times_of_day && exact != time && exact != END_OF_TIME)
		return (Obstacle){true, REFUSE_TIME_OF_DAY};
	return (Obstacle){false};
}

/* Finds what stands in the way of the call's own load at this mark. */
Obstacle
obstacle_to_load(const Marks *marks, const Mark *mark)
{
	const FoldPlan *plan = marks->plan;
	const Load *load = &mark->new_load.load;
	bool is_past =
		(is_later_load(&marks->latest, load) || snapshot_replaces(&mark->snapshot, load)) &&
		!plan->lists_differences;
	Obstacle obstacle = obstacle_to_time(plan, load->time, load->exact);

	if (obstacle.exists)
		return obstacle;
	obstacle = obstacle_to_statement(marks, load);
	if (is_past && plan->purges && load->time < marks->latest.time)
		return (Obstacle){true, REFUSE_PURGED_PAST, marks->latest.exact};
	if (is_past && !obstacle.exists && !plan->allows_past)
		return (Obstacle){true, REFUSE_PAST, marks->latest.exact};
	return obstacle;
}
