/*
 * versions.c
 *		The queries that read a history's versions for the fold.
 */
#include "postgres.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "merge/rows.h"
#include "merge/versions.h"

/* For up to this many keys a second index probe each is cheap, and spares reading long chains. */
#define MOST_KEYS_PROBED_TWICE 5000

/* Each copy of a replicated table has addresses of its own. */
bool
finds_rows_by_address(const Merge *merge)
{
	const Table *table = merge->history->table;

	return is_stored_here(table, true) && !greenplum_is_replicated(table->relid);
}

static RowSql
version_row(const Merge *merge)
{
	const History *history = merge->history;
	RowSql row = {ROW_VERSION, stored_values(merge->mapping->all)};

	row.fixed[AT_TIME] = sql_version_start(&history->period, "h");
	row.fixed[AT_UNTIL] = sql_version_until(&history->period, "h");
	row.fixed[AT_FLAGS] = sql_flag_if(sql_is_tombstone(history, "h"), VERSION_IS_TOMBSTONE);
	if (history->version != NULL)
		row.fixed[AT_SEQUENCE] = column_value("h", history->version);
	if (finds_rows_by_address(merge))
	{
		row.fixed[AT_ADDRESS] = "h.ctid";
		row.fixed[AT_PART] = "h.tableoid";
	}
	return row;
}

/* Could zipper itself have written a start or an end after this cut time? */
bool
has_loads_after(const Merge *merge, TimestampTz time)
{
	const Log *log = merge->history->log;

	return Max(log->latest.time, cut_time(merge->clock, log->remembered_through)) > time;
}

bool
is_after_all_loads(const Merge *merge, TimestampTz time)
{
	return !has_loads_after(merge, add_to_time(time, -1));
}

/* Without the ORDER BY, the planner would choose a full scan in the hope of an early match. */
static bool
is_any_closed_after(const Merge *merge, TimestampTz instant)
{
	const Period *period = &merge->history->period;

	return query_first_row(
			   sql_format("SELECT true FROM {history} h WHERE {closed} ORDER BY {end} LIMIT 1",
						  SLOT(history, merge->history->table->sql),
						  SLOT(closed, sql_closed_after(period, "h", instant)),
						  SLOT(end, sql_stored_end(period, "h"))),
			   NULL) != NULL;
}

/*
 * For a time after the latest load, only the open versions matter, and they are the quickest to
 * find.  A version that starts or ends later still was edited by hand.  The sift must let it
 * through, so that the fold can refuse it.
 */
char *
sql_versions_to_sift(const Merge *merge, TimestampTz time, const KeySet *scopes)
{
	const History *history = merge->history;
	const Period *period = &history->period;
	TimestampTz last = add_to_time(next_grain(merge->clock, time), -1);
	RowSql row = version_row(merge);
	List *conditions =
		history->deleted ? list_make1(psprintf("NOT %s", sql_is_tombstone(history, "h"))) : NIL;
	List *is_sound = list_make1(sql_starts_by(period, "h", last));
	Lookup lookup = {history->table, "h", history->scope};
	PlanStyle style;
	char *select;

	if (has_loads_after(merge, time))
	{
		conditions = lappend(conditions, sql_valid_at(period, "h", last));
		is_sound = NIL;
	}
	else if (scopes->stage == NULL && can_seek_by_end(history->table, period) &&
			 !is_any_closed_after(merge, last))
		conditions = lappend(conditions, sql_is_open(period, "h"));
	else
	{
		conditions = lappend(conditions, sql_lasts_past(period, "h", last));
		is_sound = lappend(is_sound, sql_is_open(period, "h"));
	}
	row.fixed[AT_SIFT_FLAG] = psprintf("%s IS NOT TRUE", sql_all(is_sound));
	if (scopes->stage == NULL)
		return sql_format("SELECT {row} FROM {history} h WHERE {conditions}",
						  SLOT(row, sql_row(merge, &row)), SLOT(history, history->table->sql),
						  SLOT(conditions, sql_all(conditions)));

	lookup.select_list = sql_row(merge, &row);
	lookup.condition = sql_all(conditions);
	lookup.for_scan = sql_lasts_past(period, "h", last);
	select = sql_lookup(merge, scopes, &lookup, &style);
	return sql_format("SELECT * FROM {versions} h",
					  SLOT(versions, stage_styled_query(merge->staging, select, style)->from));
}

/* From the key's last version that starts before the earliest wanted time, or else its first. */
static char *
sql_is_recent(const Merge *merge, const KeySet *wanted)
{
	const Period *period = &merge->history->period;

	return sql_format(
		"{start} >= COALESCE((SELECT pg_catalog.max({start}) FROM {history} h"
		" WHERE {has_key} AND {is_earlier}),"
		" (SELECT pg_catalog.min({start}) FROM {history} h WHERE {has_key}))",
		SLOT(start, sql_stored_start(period, "h")), SLOT(history, merge->history->table->sql),
		SLOT(has_key, sql_same_key(stored_values(wanted->fields), "k", wanted->fields)),
		SLOT(is_earlier, sql_starts_by(period, "h", add_to_time(wanted->since, -1))));
}

static bool
probes_twice(const Merge *merge, const KeySet *wanted)
{
	const History *history = merge->history;

	return !ON_GREENPLUM && wanted->fields == merge->mapping->key &&
		   wanted->keys <= MOST_KEYS_PROBED_TWICE && history->period.range == NULL &&
		   !history->table->has_children &&
		   has_index_on(history->table, history->key, history->period.start.column);
}

/*
 * Reads each key's versions from the one that ends at its first wanted time, since a change may
 * extend that one.  With a version_column, the last earlier version is always needed, because a key
 * that comes back continues its numbering.
 */
void
add_versions(const Merge *merge, Timeline *timeline, const KeySet *wanted)
{
	const History *history = merge->history;
	const Period *period = &history->period;
	TimestampTz before = add_to_time(wanted->since, -1);
	RowSql row = version_row(merge);
	Lookup lookup = {history->table, "h", field_targets(wanted->fields), sql_row(merge, &row),
					 "true"};
	PlanStyle style;
	char *select;

	if (lacks_partitions(history->table))
		return;
	if (history->version == NULL)
	{
		lookup.condition = sql_format("({until} < k.since) IS NOT TRUE",
									  SLOT(until, sql_version_until(period, "h")));
		lookup.for_scan = sql_lasts_past(period, "h", before);
		/* As an OR, this prunes partitions but does not draw the planner off the key's index. */
		if (history->table->has_children)
			lookup.for_lookup = sql_any(
				list_make2(unconstify(char *, lookup.for_scan),
						   sql_lasts_past(period, "h", add_to_time(before, -USECS_PER_DAY))));
	}
	if (probes_twice(merge, wanted))
		lookup.for_lookup = sql_is_recent(merge, wanted);
	select = sql_lookup(merge, wanted, &lookup, &style);
	timeline_add(timeline, select, style);
}
