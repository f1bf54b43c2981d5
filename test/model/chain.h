/*
 * The versions of one key.  A load is painted onto a calendar with a cell per
 * day, and the versions are then read off as the runs of equal cells.
 */
#ifndef CHAIN_H
#define CHAIN_H

#include "columns.h"
#include "period.h"

/* Nothing is loaded on the calendar's last day, which stands for all later ones. */
#define DAYS 64

typedef struct Content
{
	bool padded_key;
	int values[VALUE_COLUMNS];
} Content;

typedef struct Version
{
	int start;
	int end; /* exclusive, or FOREVER */
	Content content;
	/* Which untracked values are right, a bit each: where rows join, either one's may stay. */
	unsigned allowed[VALUE_COLUMNS];
	long surrogate; /* 0 until the table has shown it */
} Version;

typedef struct Chain
{
	int length;
	Version versions[DAYS];
} Chain;

/* Here NULL stands for a key that is absent. */
extern bool same_tracked(const Content *a, const Content *b);
extern const Content *content_on(const Chain *chain, int day);
extern void paint(Chain *chain, int from, int until, const Content *content);

#endif
