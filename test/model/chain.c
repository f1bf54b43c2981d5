#include <stddef.h>

#include "chain.h"

#define ANY_VALUE (~0u)

const Content *
content_at(const Chain *chain, Time time)
{
	FOR_EACH_VERSION(version, chain)
		if (version->start <= time && time < version->end && !version->is_tombstone)
			return &version->content;
	return NULL;
}

static bool
same_values(const Version *a, const Version *b)
{
	return a->is_tombstone == b->is_tombstone && same_tracked(&a->content, &b->content);
}

/* Each state holds until the next, and equal neighbours join. */
static void
join_states(Chain *chain, const States *states, bool tombstones)
{
	Version *open = NULL;

	chain->length = 0;
	for (const State *state = states->states; state < states->states + states->length; state++)
	{
		Version next = {.start = state->time, .end = FOREVER, .content = state->content};

		next.is_tombstone = !state->present && tombstones && open != NULL;
		if (next.is_tombstone)
			next.content = open->content;
		if (open != NULL && (state->present || next.is_tombstone) && same_values(open, &next))
			continue;
		if (open != NULL)
			open->end = state->time;
		open = state->present || next.is_tombstone ? &chain->versions[chain->length++] : NULL;
		if (open != NULL)
			*open = next;
	}
}

/* A tombstone cannot take its values from a version that was pruned before it opened. */
static bool
lacks_values(const Version *version, const Chain *before)
{
	FOR_EACH_VERSION(row, before)
		if (row->is_tombstone && row->start <= before->pruned_until &&
			before->pruned_until < row->end)
			return false;
	return version->is_tombstone && version->start <= before->pruned_until;
}

static void
leave_out_pruned(Chain *chain, const Chain *before)
{
	int kept = 0;

	FOR_EACH_VERSION(version, chain)
		if (version->end > chain->pruned_until && !lacks_values(version, before))
			chain->versions[kept++] = *version;
	chain->length = kept;
	if (kept == 0)
		chain->pruned_count = 0;
	else if (chain->versions[0].start < chain->pruned_until)
		chain->versions[0].start = chain->pruned_until;
}

/*
 * A version takes over the row that starts when it does, or else the first that shares a time and
 * its values.  So a correction stays in place, and the earlier part keeps the row in a split or
 * join.
 */
static void
inherit_rows(Chain *chain, const Chain *before)
{
	const Version *free_row = before->versions;

	FOR_EACH_VERSION(version, chain)
		for (const Version *row = free_row;
			 row < before->versions + before->length && row->start < version->end; row++)
			if (row->start == version->start ||
				(version->start < row->end && same_values(row, version)))
			{
				version->surrogate = row->surrogate;
				free_row = row + 1;
				break;
			}
}

static const Version *
same_version_in(const Chain *chain, const Version *version)
{
	FOR_EACH_VERSION(other, chain)
		if (other->start == version->start && same_values(other, version))
			return other;
	return NULL;
}

/*
 * The values that the new statements give a column between two times.  Those of old events are not
 * known.
 */
static unsigned
values_sent(const Timeline *timeline, int first_new, int column, Time from, Time until)
{
	unsigned values = 0;

	FOR_EACH_STATEMENT(statement, timeline)
		if ((statement->serial >= first_new || statement->resumed_serial >= first_new) &&
			!statement->claim.absent && from <= statement->time && statement->time < until)
			values |= has_old_delta(timeline, statement->time, first_new)
						  ? ANY_VALUE
						  : 1u << statement->claim.content.values[column];
	return values;
}

static unsigned
values_held(const Chain *chain, int column, const Version *during)
{
	unsigned values = 0;

	FOR_EACH_VERSION(row, chain)
		if (row->start < during->end && during->start < row->end)
			values |= row->allowed[column];
	return values;
}

/* A version that stays keeps its value.  A new one has that of its statement, or is a split. */
static unsigned
allowed_values(const Version *version, const Chain *before, unsigned opening, int column)
{
	const Version *same = same_version_in(before, version);
	unsigned values = opening;

	if (same != NULL)
		return same->allowed[column];
	FOR_EACH_VERSION(row, before)
		if (row->start < version->end && version->start < row->end &&
			(opening == 0 || same_values(row, version)))
			values |= row->allowed[column];
	return values == 0 || version->is_tombstone ? ANY_VALUE : values;
}

static void
allow_untracked(Chain *chain, const Chain *before, const Timeline *timeline, int first_new)
{
	FOR_EACH_VERSION(version, chain)
	{
		for (int column = TRACKED_COLUMNS; column < VALUE_COLUMNS; column++)
			version->allowed[column] = allowed_values(
				version, before,
				values_sent(timeline, first_new, column, version->start, version->start + 1),
				column);

		/* Only of the open version is it settled which statement overwrites it last. */
		if (version->is_tombstone)
			version->allowed[LEVEL] = ANY_VALUE;
		else if (version->end != FOREVER)
			version->allowed[LEVEL] |=
				values_sent(timeline, first_new, LEVEL, version->start, version->end) |
				values_held(before, LEVEL, version);
	}
}

/* An open version holds the overwritten values of the key's last statement. */
static void
overwrite_open_version(Chain *chain, const Chain *before, const State *latest, int first_new)
{
	Version *open = &chain->versions[chain->length - 1];
	const Version *was_last = before->length > 0 ? &before->versions[before->length - 1] : NULL;

	if ((latest->last->serial >= first_new && !latest->last->is_echo) ||
		latest->last->resumed_serial >= first_new)
		open->allowed[LEVEL] = 1u << latest->content.values[LEVEL];
	else if (was_last != NULL && was_last->end == FOREVER && was_last->start <= latest->time)
		open->allowed[LEVEL] = was_last->allowed[LEVEL];
	if (latest->last->corrected || latest->last->origin == BY_SNAPSHOT)
		open->allowed[LEVEL] |= 1u << latest->content.values[LEVEL];
}

/* A version that ends before the first one that was left has no number to go by. */
static void
restart_numbers(Chain *chain, const Chain *before)
{
	if (before->length > 0 && chain->length > 0 &&
		chain->versions[0].end < before->versions[0].start)
		chain->pruned_count = 0;
}

void
rebuild_chain(Chain *chain, const Timeline *timeline, bool tombstones, int first_new)
{
	const Chain before = *chain;
	States states;
	State latest;

	fold(timeline, &states);
	join_states(chain, &states, tombstones);
	leave_out_pruned(chain, &before);
	restart_numbers(chain, &before);
	inherit_rows(chain, &before);
	allow_untracked(chain, &before, timeline, first_new);
	latest = state_at(&states, FOREVER);
	if (latest.present)
		overwrite_open_version(chain, &before, &latest, first_new);
}

void
free_changed_versions(Chain *chain, const Chain *earlier, bool in_one_pass)
{
	if (in_one_pass)
		restart_numbers(chain, earlier);
	FOR_EACH_VERSION(version, chain)
	{
		const Version *same = same_version_in(earlier, version);

		version->surrogate =
			same && (in_one_pass || same->surrogate == version->surrogate) ? same->surrogate : 0;
		version->allowed[NOTE] |= same ? same->allowed[NOTE] : ANY_VALUE;
		if (version->end != FOREVER)
			version->allowed[LEVEL] = ANY_VALUE;
	}
}
