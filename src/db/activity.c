/*
 * activity.c
 *		Shows a long command's phase in pg_stat_activity.
 */
#include "postgres.h"

#include "pgstat.h"
#include "tcop/tcopprot.h"

#include "db/activity.h"

/* As a comment ahead of the query, where truncation cannot hide it.  NULL takes it away. */
void
report_phase(const char *phase)
{
	int shown = pgstat_track_activity_query_size;

	if (debug_query_string == NULL)
		return;
	pgstat_report_activity(
		STATE_RUNNING, phase ? psprintf("/* zipper: %s */ %.*s", phase, shown, debug_query_string)
							 : debug_query_string);
}
