/* The versions of one key, as the table should hold them. */
#ifndef CHAIN_H
#define CHAIN_H

#include "timeline.h"

typedef struct Version
{
	Time start;
	Time end; /* exclusive, or FOREVER */
	bool is_tombstone;
	Content content;
	/* Which untracked values are right, a bit each: the promise leaves them some freedom. */
	unsigned allowed[VALUE_COLUMNS];
	long surrogate; /* 0 until the table has shown it */
} Version;

typedef struct Chain
{
	Time pruned_until;
	int pruned_count; /* of the versions before the first, whose numbers stay taken */
	int length;
	Version versions[SLOTS];
} Chain;

#define FOR_EACH_VERSION(each, chain) \
	for (__typeof__(&(chain)->versions[0]) each = (chain)->versions; \
		 (each) < (chain)->versions + (chain)->length; (each)++)

/* NULL if the key is absent then */
extern const Content *content_at(const Chain *chain, Time time);

/*
 * Makes the versions anew from the timeline.  Of the old ones it keeps only what no statement
 * decides: their rows, and untracked values.  Statements from first_new on have just arrived.
 */
extern void rebuild_chain(Chain *chain, const Timeline *timeline, bool tombstones, int first_new);

/* Lets the versions that are not in the earlier chain have any surrogate and ignored value. */
extern void free_changed_versions(Chain *chain, const Chain *earlier, bool in_one_pass);

#endif
