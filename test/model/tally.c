#include <stdio.h>

#include "tally.h"
#include "text.h"

long tally[EVENTS];

const char *const event_names[EVENTS] = {
	[NEW_DAY] = "new days",
	[RERUN] = "reruns",
	[LATE_DAY] = "late days",
	[BACKFILL] = "backfills",
	[ROLLBACK] = "rollbacks",
	[ADOPTION] = "adoptions",
	[REFUSAL] = "refusals",
	[STALE_SNAPSHOT] = "stale snapshots",
	[DIRECT_SIFT] = "direct sifts",
	[FED_SIFT] = "fed sifts",
	[PARALLEL_SIFT] = "parallel sifts",
	[SPILLING_SIFT] = "spilling sifts",
};

void
print_tally(void)
{
	const char *list = NULL;

	for (int event = 0; event < EVENTS; event++)
		if (tally[event] > 0)
			append(&list, ", ", "%ld %s", tally[event], event_names[event]);
	puts(list ? list : "nothing");
}
