#include <limits.h>
#include <stdlib.h>

#include "call.h"
#include "server.h"
#include "timeline.h"

void
add_statement(Timeline *timeline, Statement statement)
{
	int place = timeline->length++;

	if (place == MAX_STATEMENTS)
		fail("a key has more statements than the model has room for");
	for (; place > 0 && timeline->statements[place - 1].time > statement.time; place--)
		timeline->statements[place] = timeline->statements[place - 1];
	timeline->statements[place] = statement;
}

void
remove_statements_from(Timeline *timeline, Time time)
{
	while (timeline->length > 0 && timeline->statements[timeline->length - 1].time >= time)
		timeline->length--;
}

Claim
claim_to_hold(const Content *content)
{
	return content ? (Claim){.content = *content} : (Claim){.absent = true};
}

bool
same_claim(const Claim *a, const Claim *b)
{
	if (a->absent || b->absent)
		return a->absent == b->absent;
	return a->as_before == b->as_before && same_tracked(&a->content, &b->content) &&
		   a->content.values[LEVEL] == b->content.values[LEVEL];
}

int
compare_events(const Statement *a, const Statement *b)
{
	if (a->rank != b->rank)
		return a->rank - b->rank;
	return (a->moment.exact > b->moment.exact) - (a->moment.exact < b->moment.exact);
}

bool
is_earlier_in_day(Moment a, Moment b)
{
	return a.has_time_of_day && b.has_time_of_day && a.exact < b.exact;
}

bool
events_tie(const Statement *a, const Statement *b)
{
	return a->origin == BY_EVENT && b->origin == BY_EVENT && compare_events(a, b) == 0;
}

static bool stood_at(const Timeline *timeline, const Statement *statement, int serial);

static bool
is_last_of_its_ties(const Timeline *timeline, const Statement *event)
{
	FOR_EACH_STATEMENT(other, timeline)
		if (events_tie(other, event) && other->serial > event->serial)
			return false;
	return true;
}

/* An event that no longer counts is known again although its order has gained a part. */
static bool
repeats_overruled(const Timeline *timeline, const Statement *statement)
{
	FOR_EACH_STATEMENT(other, timeline)
		if (other->origin == BY_EVENT && other->moment.exact == statement->moment.exact &&
			other->rank < statement->rank &&
			(other->rank == 0 || other->rank == statement->rank - statement->rank % RANK_BASE) &&
			same_claim(&other->sent, &statement->sent) && is_last_of_its_ties(timeline, other) &&
			(other->corrected || !stood_at(timeline, other, INT_MAX)))
			return true;
	return false;
}

/* Of the rows that tie, the last to arrive has corrected the others. */
bool
is_repeat(const Timeline *timeline, const Statement *statement)
{
	bool repeats = statement->origin == BY_EVENT && repeats_overruled(timeline, statement);

	FOR_EACH_STATEMENT(other, timeline)
		if (events_tie(other, statement))
			repeats = same_claim(&other->sent, &statement->sent);
	return repeats;
}

bool
is_stale(const Timeline *timeline, const Statement *statement)
{
	if (statement->rank == 0)
		return false;
	FOR_EACH_STATEMENT(other, timeline)
		if (other->time < statement->time && other->rank > statement->rank)
			return true;
	return false;
}

bool
has_old_delta(const Timeline *timeline, Time time, int first_new)
{
	FOR_EACH_STATEMENT(statement, timeline)
		if (statement->time == time && statement->serial < first_new &&
			statement->origin > BY_SNAPSHOT)
			return true;
	return false;
}

/* Whether one statement puts an end to another of its time */
static bool
replaces(const Statement *one, const Statement *other)
{
	if (one->origin != BY_SNAPSHOT)
		return events_tie(one, other) && one->serial > other->serial;
	if (one->serial > other->serial)
		return !is_earlier_in_day(one->moment, other->moment);
	return is_earlier_in_day(other->moment, one->moment);
}

/* Whether the statement still stood when the one with this serial arrived */
static bool
stood_at(const Timeline *timeline, const Statement *statement, int serial)
{
	const Statement *end = timeline->statements + timeline->length;
	const Statement *other = statement;

	while (other > timeline->statements && other[-1].time == statement->time)
		other--;
	for (; other < end && other->time == statement->time && other->serial < serial; other++)
		if (other != statement && !other->silent && replaces(other, statement) &&
			(other->origin == BY_EVENT ||
			 stood_at(timeline, other, other > statement ? other->serial : statement->serial)))
			return false;
	return true;
}

bool
is_in_force(const Timeline *timeline, const Statement *statement)
{
	return !statement->silent && stood_at(timeline, statement, INT_MAX) &&
		   !(timeline->voids_stale_rows && is_stale(timeline, statement));
}

/* Deltas and events add to the decree or snapshot of their time that is in force. */
static int
compare_statements(const void *first, const void *second)
{
	const Statement *a = *(const Statement *const *) first;
	const Statement *b = *(const Statement *const *) second;
	bool a_adds = a->origin > BY_SNAPSHOT;
	bool b_adds = b->origin > BY_SNAPSHOT;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	if (a_adds != b_adds)
		return a_adds - b_adds;
	if (a_adds && compare_events(a, b) != 0)
		return compare_events(a, b);
	return a->serial - b->serial;
}

static void
apply_statement(State *state, const Statement *statement)
{
	const Claim *claim = &statement->claim;
	const State before = *state;

	*state = (State){.time = statement->time, .present = !claim->absent, .last = statement};
	if (!claim->absent)
		state->content = claim->content;
	for (int column = 0; column < TRACKED_COLUMNS; column++)
	{
		bool as_before = !claim->absent && (claim->as_before & 1u << column);

		state->setters[column] = as_before ? before.setters[column] : statement;
		if (as_before)
			state->content.values[column] = before.content.values[column];
	}
}

int
trace(const Timeline *timeline, State *steps)
{
	const Statement *in_force[MAX_STATEMENTS];
	int count = 0;
	State state = {0};

	FOR_EACH_STATEMENT(statement, timeline)
		if (is_in_force(timeline, statement))
			in_force[count++] = statement;
	qsort(in_force, count, sizeof(Statement *), compare_statements);
	for (int i = 0; i < count; i++)
	{
		apply_statement(&state, in_force[i]);
		steps[i] = state;
	}
	return count;
}

void
fold(const Timeline *timeline, States *states)
{
	State steps[MAX_STATEMENTS];
	int count = trace(timeline, steps);

	states->length = 0;
	for (int i = 0; i < count; i++)
		if (i + 1 == count || steps[i + 1].time != steps[i].time)
			states->states[states->length++] = steps[i];
}

State
state_at(const States *states, Time time)
{
	for (int i = states->length - 1; i >= 0; i--)
		if (states->states[i].time <= time)
			return states->states[i];
	return (State){.time = NO_TIME};
}
