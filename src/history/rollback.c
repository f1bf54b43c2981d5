/*
 * rollback.c
 *		Undoes the statements after a time.
 *
 * Throughout, "last" is the last instant that is kept, and a scope is NULL for all.
 */
#include "postgres.h"

#include "db/modify.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/corrections.h"
#include "history/evidence.h"
#include "history/forget.h"
#include "history/ledgerrows.h"
#include "history/missing.h"
#include "history/planned.h"
#include "history/rollback.h"
#include "model/ledger.h"
#include "model/scope.h"

#define FORCE_HINT "Check the date, and pass force => true if it is right."

typedef struct Rollback
{
	const History *history;
	TimestampTz last;
	const char *last_text;
	Jsonb *scope;
	char *in_scope;	  /* for the row "h" */
	char *plans;	  /* see sql_first_plans */
	char *ends;		  /* see sql_standing_ends */
	RowList changing; /* has every version that is removed */
} Rollback;

typedef struct KeptState
{
	pg_tz *zone;
	TimestampTz last;
	bool is_known;
	Totals totals;
} KeptState;

static char *
describe_time(const Rollback *rollback, TimestampTz time)
{
	const Clock *clock = &rollback->history->period.clock;

	return time_text(clock, cut_time(clock, time));
}

static void
refuse_pruned_past(const Rollback *rollback)
{
	const History *history = rollback->history;
	TimestampTz horizon = history->log->pruned_before;

	if (rollback->last < horizon)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("cannot roll \"%s\" back to %s, since it was pruned before %s",
							   history->table->name, rollback->last_text,
							   describe_time(rollback, horizon)),
						errhint("Keep a later time, or truncate the history to start afresh.")));
}

static void
refuse_splitting_a_load(const Rollback *rollback)
{
	const Log *log = rollback->history->log;
	TimestampTz latest = log->load_count > 0 ? log->loads[log->load_count - 1].time : no_load.time;

	if (rollback->scope != NULL && latest > rollback->last)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("cannot roll one scope of \"%s\" back to %s",
							   rollback->history->table->name, rollback->last_text),
						errdetail("What was loaded or adopted for %s speaks of all scopes.",
								  describe_time(rollback, latest)),
						errhint("Keep that time, or leave out scope.")));
}

/* END_OF_TIME if the scope has no such row in the ledger */
static TimestampTz
first_remembered(const Rollback *rollback, const char *condition)
{
	const History *history = rollback->history;
	Table *ledger = find_ledger(history);
	TupleTableSlot *row;

	if (ledger == NULL)
		return END_OF_TIME;
	row = first_ledger_row(
		history,
		sql_format("SELECT pg_catalog.min(time) FROM {ledger} l WHERE {in_scope} AND {condition}",
				   SLOT(ledger, ledger->sql),
				   SLOT(in_scope, sql_entry_in_scope(history, ledger, rollback->scope)),
				   SLOT(condition, condition)));
	return row->tts_isnull[0] ? END_OF_TIME : DatumGetTimestampTz(row->tts_values[0]);
}

static bool
undoes_adoption(const Rollback *rollback)
{
	return rollback->last < rollback->history->log->adopted_through;
}

/* Later loads can be repeated from their sources; these usually cannot. */
static void
protect_first_load(const Rollback *rollback)
{
	const Log *log = rollback->history->log;
	const char *name = rollback->history->table->name;
	TimestampTz first = log->load_count > 0 ? log->loads[0].time : END_OF_TIME;

	if (undoes_adoption(rollback))
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("rolling \"%s\" back to %s would undo rows adopted through %s", name,
							   rollback->last_text, describe_time(rollback, log->adopted_through)),
						errhint(FORCE_HINT)));
	if (first <= rollback->last || log->pruned_before != BEGINNING_OF_TIME)
		return;
	first = Min(first, first_remembered(rollback, "true"));
	if (first > rollback->last && first != END_OF_TIME)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("rolling \"%s\" back to %s would undo its first load, of %s", name,
							   rollback->last_text, describe_time(rollback, first)),
						errhint(FORCE_HINT)));
}

static void
protect_irreplaceable(const Rollback *rollback)
{
	Table *ledger = find_ledger(rollback->history);
	TimestampTz first;

	if (ledger == NULL)
		return;
	first = first_remembered(
		rollback,
		sql_format("l.time > {last} AND (l.flags & {irreplaceable}) <> 0 AND NOT {stands}",
				   SLOT(last, sql_instant(rollback->last)),
				   SLOT(irreplaceable, sql_integer(ENTRY_IRREPLACEABLE)),
				   SLOT(stands, sql_entry_stands(rollback->history, ledger, rollback->last))));
	if (first != END_OF_TIME)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("rolling \"%s\" back to %s would undo what cannot be loaded again",
							   rollback->history->table->name, rollback->last_text),
						errdetail("A consumed event, a correction or an adopted bound lies at %s.",
								  describe_time(rollback, first)),
						errhint(FORCE_HINT)));
}

static void
require_loaded_rows(const Rollback *rollback, int64 missing_keys)
{
	const History *history = rollback->history;
	char *detail =
		describe_missing_versions(history, rollback->last, rollback->scope, missing_keys);

	if (detail != NULL)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("the rows of \"%s\" are not what was loaded for %s", history->table->name,
					rollback->last_text),
			 errdetail("%s", detail),
			 errhint(
				 "Put back the versions that were deleted, or pass force => true to go on without them.")));
}

/*
 * The statement must leave no version of the scope that meets the condition.  With joins_plans,
 * both may refer to the key's first plan, and keys without one are left alone.
 */
static int64
undo_versions(const Rollback *rollback, const char *statement, bool joins_plans,
			  const char *condition, RowList among)
{
	const History *history = rollback->history;
	char *plans = joins_plans ? rollback->plans : "";
	char *where = sql_format(
		"WHERE {in_scope} AND {same_key} AND {condition}", SLOT(in_scope, rollback->in_scope),
		SLOT(same_key,
			 joins_plans ? sql_entry_is_of_version(history, find_ledger(history)) : "true"),
		SLOT(condition, condition));
	uint64 written;

	begin_ledger_access(history);
	written = query_write(sql_format("{statement} {from} {plans} {where} AND {is_listed}",
									 SLOT(statement, statement), SLOT(is_listed, among.is_listed),
									 SLOT(from, joins_plans ? "FROM" : ""), SLOT(plans, plans),
									 SLOT(where, where)),
						  NULL, among.style);
	require_no_rows_skipped(history->table,
							sql_format("{history} h {join} {plans} {where}",
									   SLOT(history, history->table->sql),
									   SLOT(join, joins_plans ? "CROSS JOIN" : ""),
									   SLOT(plans, plans), SLOT(where, where)),
							NULL);
	end_ledger_access();
	return (int64) written;
}

/* Does the key of the version "h" lack a bound among these, which may be NULL, that compares so? */
static char *
sql_lacks_bound(const History *history, const char *bounds, const char *comparison)
{
	if (bounds == NULL)
		return "true";
	return sql_format("NOT EXISTS (SELECT FROM {bounds} WHERE {same_key} AND {comparison})",
					  SLOT(bounds, bounds),
					  SLOT(same_key, sql_entry_is_of_version(history, find_ledger(history))),
					  SLOT(comparison, comparison));
}

static char *
sql_no_plan_before(const Rollback *rollback, const char *time)
{
	return sql_lacks_bound(rollback->history, rollback->plans,
						   sql_format("l.bound < {time}", SLOT(time, time)));
}

static char *
sql_follows_corrections(const Rollback *rollback, const char *time)
{
	return sql_lacks_bound(rollback->history, rollback->ends,
						   sql_format("l.bound >= {time}", SLOT(time, time)));
}

static char *
sql_set_bounds(const History *history, const char *start, const char *until)
{
	return sql_format("UPDATE {history} h SET {bounds}", SLOT(history, history->table->sql),
					  SLOT(bounds, sql_assignments(assign_bounds(history, start, until))));
}

static int64
remove_later_versions(const Rollback *rollback)
{
	const History *history = rollback->history;
	const Period *period = &history->period;

	/* The second condition follows from the first, and prunes partitions. */
	return undo_versions(
		rollback, sql_format("DELETE FROM {history} h", SLOT(history, history->table->sql)), false,
		sql_format(
			"NOT {has_started} AND {lasts} AND {is_unplanned} AND {is_uncorrected}",
			SLOT(is_uncorrected, sql_follows_corrections(rollback, sql_version_start(period, "h"))),
			SLOT(has_started, sql_starts_by(period, "h", rollback->last)),
			SLOT(lasts, sql_lasts_past(period, "h", rollback->last)),
			SLOT(is_unplanned, sql_no_plan_before(rollback, sql_version_until(period, "h")))),
		rollback->changing);
}

static int64
reopen_versions(const Rollback *rollback)
{
	const History *history = rollback->history;
	char *never = sql_instant(END_OF_TIME);

	return undo_versions(rollback, sql_set_bounds(history, NULL, never), false,
						 sql_all(list_make3(sql_closed_after(&history->period, "h", rollback->last),
											sql_follows_corrections(
												rollback, sql_version_until(&history->period, "h")),
											sql_no_plan_before(rollback, never))),
						 ANY_ROWS);
}

/* Does for keys with a plan what reopen_versions does for the others. */
static int64
extend_to_plans(const Rollback *rollback)
{
	const History *history = rollback->history;
	const Period *period = &history->period;

	if (rollback->plans == NULL)
		return 0;

	/* A load that anticipated a planned version was joined with it. */
	undo_versions(rollback, sql_set_bounds(history, "l.bound", NULL), true,
				  sql_format("NOT {has_started} AND {start} < l.bound",
							 SLOT(has_started, sql_starts_by(period, "h", rollback->last)),
							 SLOT(start, sql_version_start(period, "h"))),
				  ANY_ROWS);
	if (history->version != NULL)
		renumber_planned_versions(history, rollback->last, rollback->plans);
	return undo_versions(rollback, sql_set_bounds(history, NULL, "l.bound"), true,
						 sql_format("{is_valid} AND {until} < l.bound",
									SLOT(is_valid, sql_valid_at(period, "h", rollback->last)),
									SLOT(until, sql_version_until(period, "h"))),
						 ANY_ROWS);
}

static void
move_adoption_back(const Rollback *rollback, const Tally *left)
{
	const History *history = rollback->history;

	if (!has_rows(history->table, "true"))
		return;
	log_adoption(history->log,
				 Max(cut_time(&history->period.clock, rollback->last), left->latest_bound),
				 left->open_keys);
	record_baseline(history);
}

/* Finds the newest totals that no statement after the last instant has had a part in. */
static bool
seek_kept_state(const Entry *entry, void *state)
{
	KeptState *kept = state;

	if (is_load_entry(entry) && entry_load(entry, kept->zone).time > kept->last)
		kept->is_known = false;
	else if (!kept->is_known && entry->totals != NULL && entry->totals->evidence.has_digest &&
			 entry->totals->remembered_through <= kept->last)
	{
		kept->is_known = true;
		kept->totals = *entry->totals;
	}
	return true;
}

/* Does the version "h" start or end after the last instant? */
static char *
sql_is_changed(const Period *period, TimestampTz last)
{
	return sql_format("{lasts} AND NOT ({has_started} AND {is_open})",
					  SLOT(lasts, sql_lasts_past(period, "h", last)),
					  SLOT(has_started, sql_starts_by(period, "h", last)),
					  SLOT(is_open, sql_is_open(period, "h")));
}

/*
 * Most rollbacks undo the last calls and no more.  If the digest then comes out as it was before
 * them, no version that they closed is missing, and the log has the totals, so the versions that
 * stay as they are need not be counted.
 */
static bool
leads_to_logged_state(Rollback *rollback, Totals *totals)
{
	const History *history = rollback->history;
	KeptState kept = {history->zone, rollback->last};
	char *changes;
	Tally change;

	if (rollback->scope != NULL || rollback->plans != NULL || rollback->ends != NULL ||
		undoes_adoption(rollback))
		return false;
	log_walk_back(history->log, seek_kept_state, &kept);
	if (!kept.is_known)
		return false;
	*totals = kept.totals;
	changes = sql_is_changed(&history->period, rollback->last);
	rollback->changing = list_rows(history->table, changes);
	change = tally_rollback(history, rollback->last,
							sql_all(list_make2(changes, pstrdup(rollback->changing.is_listed))),
							rollback->changing.style);
	return totals->evidence.digest == history->log->evidence.digest + change.digest &&
		   totals->open_keys == history->log->open_keys + change.open_keys;
}

static Undone
return_to_logged_state(const Rollback *rollback, const Totals *totals)
{
	const History *history = rollback->history;
	Undone undone;

	undone.removed = remove_later_versions(rollback);
	undone.reopened = reopen_versions(rollback);
	history->log->open_keys = totals->open_keys;
	history->log->evidence.digest = totals->evidence.digest;
	forget_statements_after(history, rollback->last, NULL,
							sample_bound(history, &totals->evidence.samples[SAMPLE_LATEST]), 0);
	return undone;
}

static Undone
undo_statements(const Rollback *rollback, bool force)
{
	const History *history = rollback->history;
	Log *log = history->log;
	char *is_affected = sql_lasts_past(&history->period, "h", rollback->last);
	Tally before = tally_versions(history, is_affected);
	int64 missing_keys = Max(log->open_keys - before.open_keys, 0);
	bool moves_adoption = undoes_adoption(rollback);
	Undone undone;
	Tally after;

	if (!force)
		require_loaded_rows(rollback, missing_keys);
	undone.removed = remove_later_versions(rollback);
	undone.reopened = reopen_versions(rollback);
	undone.reopened += extend_to_plans(rollback);

	after = tally_versions(history, is_affected);
	log->open_keys = after.open_keys;
	log->evidence.digest += after.digest - before.digest;
	/* The log keeps counts that include this scope's later keys, so note those as missing. */
	if (rollback->scope != NULL)
		missing_keys += undone.removed;
	forget_statements_after(history, rollback->last, rollback->scope, after.latest_bound,
							missing_keys);
	if (moves_adoption)
		move_adoption_back(rollback, &after);
	return undone;
}

Undone
roll_back(const History *history, Moment keep_through, Jsonb *scope, bool force)
{
	const Log *log = history->log;
	TimestampTz end = end_of_moment(&history->period.clock, keep_through);
	Rollback rollback = {.history = history,
						 .last = add_to_time(end, -1),
						 .scope = scope,
						 .changing = ANY_ROWS,
						 .in_scope = scope != NULL ? sql_in_scope(history, "h", scope) : "true"};
	Totals totals;

	rollback.last_text = history->period.clock.grain == GRAIN_DAY || keep_through.has_time_of_day
							 ? describe_time(&rollback, rollback.last)
							 : day_text(local_day(rollback.last, history->zone));
	refuse_pruned_past(&rollback);
	if (rollback.last >= Max(log->latest.time, log->remembered_through) &&
		!undoes_adoption(&rollback))
		return (Undone){0, 0};
	refuse_splitting_a_load(&rollback);
	if (!force)
	{
		protect_first_load(&rollback);
		protect_irreplaceable(&rollback);
	}
	rollback.plans = sql_first_plans(history, rollback.last, scope);
	rollback.ends = sql_standing_ends(history, rollback.last, scope);
	mention_lost_ends(history, rollback.last, scope);
	if (leads_to_logged_state(&rollback, &totals))
		return return_to_logged_state(&rollback, &totals);
	return undo_statements(&rollback, force);
}
