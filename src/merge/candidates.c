/*
 * candidates.c
 *		Narrows both sides of a merge to the keys that may have changed.
 *
 * The sift only saves work.  With it or without, the source is read once, and what comes out has
 * at most one source row and one version for each key.
 */
#include "postgres.h"

#include "access/xact.h"

#include "db/activity.h"
#include "db/cast.h"
#include "db/compat.h"
#include "db/greenplum.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/open.h"
#include "merge/candidates.h"
#include "merge/keys.h"
#include "merge/source.h"
#include "merge/versions.h"

/* An index lookup costs about as much as sifting this many versions. */
#define VERSIONS_PER_LOOKUP 40

int zipper_sift = SIFT_AUTO;

static bool
is_worth_sifting(const Merge *merge, const PlannedStmt *source)
{
	const LoadedDay *latest = log_latest(merge->history->log);

	/* Each segment must hold all rows of its keys, and have somewhere to put the result. */
	if (ON_GREENPLUM && (distribution_fields(merge) == NIL || XactReadOnly ||
						 !is_stored_here(merge->history->table, false)))
		return false;
	if (zipper_sift != SIFT_AUTO)
		return zipper_sift == SIFT_ON;
	return !merge->is_delta ||
		   (latest && source->planTree->plan_rows * VERSIONS_PER_LOOKUP > (double) latest->keys);
}

/* Greenplum: does each source row lie on the segment that holds its key's versions? */
static bool
source_lies_with_history(const Merge *merge)
{
	List *source_key = greenplum_distribution_key(merge->mapping->source->relid);
	List *fields = distribution_fields(merge);
	ListCell *name;
	ListCell *cell;

	if ((merge->request && merge->request->fetch_day) ||
		list_length(source_key) != list_length(fields))
		return false;
	forboth(name, source_key, cell, fields)
	{
		Field *field = lfirst(cell);

		if (strcmp(field->source->name, lfirst(name)) != 0 ||
			!assigns_unchanged(field->source, field->target))
			return false;
	}
	return true;
}

static Candidates
sift_both_sides(const Merge *merge, const char *source, const char *versions)
{
	const Mapping *mapping = merge->mapping;
	SiftRequest request = {.source_query = source,
						   .versions_query = versions,
						   .key_columns = list_length(mapping->key),
						   .compared_columns =
							   list_length(mapping->tracked) + list_length(mapping->overwritten),
						   .keep_lone_versions = !merge->is_delta};

	if (ON_GREENPLUM && !source_lies_with_history(merge))
		request.source_query =
			psprintf("SELECT * FROM %s s", stage_query(merge->staging, source)->from);
	return sift(merge->staging, &request);
}

static Candidates
take_both_sides(const Merge *merge, const char *source, const char *versions)
{
	Candidates candidates = {.source = stage_query(merge->staging, source), .may_repeat = true};

	if (merge->is_delta)
		candidates.versions =
			stage_query(merge->staging,
						psprintf("SELECT * FROM (%s) v WHERE EXISTS (SELECT FROM %s s WHERE %s)",
								 versions, candidates.source->from, sql_same_key(merge, "s", "v")));
	else
		candidates.versions = stage_inline(versions);
	return candidates;
}

/* Takes the queries that source.c and versions.c make. */
Candidates
find_candidates(const Merge *merge, const char *source, const char *versions)
{
	PlannedStmt *plan = query_plan(source, merge->staging->environment, PLAN_FOR_SIFT);
	Candidates candidates;

	/*
	 * Planning has locked all that the source reads.  If that meant waiting for a job to truncate
	 * and refill a table, an older snapshot would find it empty.
	 */
	if (merge->history->log->writable)
		renew_snapshot();
	require_storage_unchanged(plan->relationOids);

	report_phase("comparing");
	if (is_worth_sifting(merge, plan))
		candidates = sift_both_sides(merge, source, versions);
	else
		candidates = take_both_sides(merge, source, versions);

	if (candidates.may_repeat)
	{
		candidates.source = one_row_per_key(merge, candidates.source);
		require_one_version_per_key(merge, candidates.versions);
	}
	return candidates;
}

Candidates
candidates_of_day(const Merge *merge)
{
	Candidates candidates =
		find_candidates(merge, sql_source_of_day(merge), sql_versions_of_day(merge));

	if (merge->mapping->date != NULL && candidates.dropped_pairs == 0 &&
		query_first_row(psprintf("SELECT true FROM %s s LIMIT 1", candidates.source->from),
						merge->staging->environment) == NULL)
		check_source_dates(merge);
	return candidates;
}
