#include "resume.h"

#define EVERY_COLUMN ((1u << VALUE_COLUMNS) - 1)

/* What the new statements say, as far as no older one says otherwise */
typedef struct News
{
	unsigned columns;
	bool spells_key;
	Claim claim;
	Time set_at[VALUE_COLUMNS];
	Time spelled_at;
} News;

static void
hear(News *news, const Statement *statement, int first_new)
{
	bool is_new = statement->news_serial >= first_new;
	const Claim *claim = is_new ? &statement->news : &statement->sent;
	unsigned sets = claim->absent ? EVERY_COLUMN : EVERY_COLUMN & ~claim->as_before;

	news->spelled_at = statement->time;
	news->spells_key = is_new;
	if (!is_new)
	{
		news->columns &= ~sets;
		return;
	}
	news->columns |= sets;
	news->claim.absent = claim->absent;
	news->claim.content.padded_key = claim->content.padded_key;
	for (int column = 0; column < VALUE_COLUMNS; column++)
		if (sets & 1u << column)
		{
			news->claim.content.values[column] = claim->absent ? 0 : claim->content.values[column];
			news->set_at[column] = statement->time;
		}
}

static bool
has_ended(const Timeline *timeline, int correction, Time time)
{
	FOR_EACH_STATEMENT(pin, timeline)
		if (pin->correction == correction && pin->ends_correction && pin->time <= time)
			return true;
	return false;
}

static bool
is_within_correction(const Timeline *timeline, Time since, Time time)
{
	FOR_EACH_STATEMENT(pin, timeline)
		if (pin->correction != 0 && since < pin->time && pin->time <= time &&
			!has_ended(timeline, pin->correction, time))
			return true;
	return false;
}

/* Leaves out what was set before a correction that is still in force. */
static News
unhidden_news(const Timeline *timeline, News news, Time time)
{
	for (int column = 0; column < VALUE_COLUMNS; column++)
		if (is_within_correction(timeline, news.set_at[column], time))
			news.columns &= ~(1u << column);
	news.spells_key &= !is_within_correction(timeline, news.spelled_at, time);
	return news;
}

static void
resume(Claim *claim, const News *news)
{
	if (claim->absent)
		*claim = (Claim){0};
	claim->absent = news->columns == EVERY_COLUMN && news->claim.absent;
	if (news->spells_key)
		claim->content.padded_key = news->claim.content.padded_key;
	for (int column = 0; column < VALUE_COLUMNS; column++)
		if (news->columns & 1u << column)
			claim->content.values[column] = news->claim.content.values[column];
}

void
resume_after_corrections(Timeline *timeline, int first_new)
{
	State steps[MAX_STATEMENTS];
	int count = trace(timeline, steps);
	News news = {0};

	for (int i = 0; i < count; i++)
	{
		Statement *statement = &timeline->statements[steps[i].last - timeline->statements];
		News unhidden;

		if (statement->correction == 0)
		{
			hear(&news, statement, first_new);
			continue;
		}
		unhidden = unhidden_news(timeline, news, statement->time);
		if (unhidden.columns != 0)
			resume(&statement->claim, &unhidden);
		if (unhidden.columns & 1u << LEVEL)
			statement->resumed_serial = first_new;
	}
}
