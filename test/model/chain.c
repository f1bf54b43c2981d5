#include <string.h>

#include "chain.h"

bool
same_tracked(const Content *a, const Content *b)
{
	if (a == NULL || b == NULL)
		return a == b;
	return a->padded_key == b->padded_key &&
		   memcmp(a->values, b->values, TRACKED_COLUMNS * sizeof(int)) == 0;
}

static const Version *
version_on(const Chain *chain, int day)
{
	for (int i = 0; i < chain->length; i++)
		if (chain->versions[i].start <= day && day < chain->versions[i].end)
			return &chain->versions[i];
	return NULL;
}

const Content *
content_on(const Chain *chain, int day)
{
	const Version *version = version_on(chain, day);

	return version ? &version->content : NULL;
}

static void
read_runs(Chain *chain, const Version *const *calendar)
{
	Version *run = NULL;

	chain->length = 0;
	for (int day = 0; day < DAYS; day++)
	{
		const Version *cell = calendar[day];

		if (run != NULL && cell != NULL && same_tracked(&run->content, &cell->content))
		{
			run->allowed[LEVEL] |= cell->allowed[LEVEL];
			continue;
		}
		if (run != NULL)
			run->end = day;
		run = cell ? &chain->versions[chain->length++] : NULL;
		if (run != NULL)
		{
			*run = *cell;
			run->start = day;
			run->end = FOREVER;
		}
	}
}

/*
 * Each version, oldest first, takes over the oldest row still free that shared a day with it.
 * So a correction stays in place, and the earlier part keeps the row in a split or a rejoin.
 */
static void
inherit_rows(Chain *chain, const Chain *before)
{
	int free_row = 0;

	for (int i = 0; i < chain->length; i++)
	{
		Version *version = &chain->versions[i];
		const Version *row;

		while (free_row < before->length && before->versions[free_row].end <= version->start)
			free_row++;
		row = &before->versions[free_row];
		version->surrogate = 0;
		if (free_row == before->length || row->start >= version->end)
			continue;
		version->surrogate = row->surrogate;
		free_row++;
	}
}

/* A version that a late day makes start earlier may be said to open then, or not. */
static void
allow_later_note(Chain *chain, const Chain *before, int from, int until)
{
	for (int i = 0; i < chain->length; i++)
		if (chain->versions[i].start == from && chain->versions[i].end > until)
			chain->versions[i].allowed[NOTE] |= version_on(before, until)->allowed[NOTE];
}

/* Makes the key hold this content from one day until another. */
void
paint(Chain *chain, int from, int until, const Content *content)
{
	const Chain before = *chain;
	const Version *calendar[DAYS];
	Version loaded = {0};

	if (content != NULL)
	{
		loaded.content = *content;
		for (int column = TRACKED_COLUMNS; column < VALUE_COLUMNS; column++)
			loaded.allowed[column] = 1u << content->values[column];
	}
	for (int day = 0; day < DAYS; day++)
		calendar[day] = day < from || day >= until ? version_on(&before, day)
						: content				   ? &loaded
												   : NULL;

	if (!same_tracked(content_on(&before, from), content))
	{
		read_runs(chain, calendar);
		inherit_rows(chain, &before);
		allow_later_note(chain, &before, from, until);
	}

	/* An open version holds the overwritten values of the latest date. */
	if (calendar[DAYS - 1] != NULL)
		chain->versions[chain->length - 1].allowed[LEVEL] = calendar[DAYS - 1]->allowed[LEVEL];
}
