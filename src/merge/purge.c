/*
 * purge.c
 *		Erases every version of the keys that a load deletes, where on_delete says so.
 *
 * The fold emits edits as it goes, so it may have made some for a key before it met the delete.
 * Those are dropped here.
 */
#include "postgres.h"

#include "db/modify.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/ledgerrows.h"
#include "merge/lookup.h"
#include "merge/purge.h"
#include "merge/rows.h"

typedef struct Purge
{
	const Merge *merge;
	Stage *keys; /* with the time of each one's last delete */
	EditSummary *total;
} Purge;

static void
subtract_version(TupleTableSlot *row, void *state)
{
	Purge *purge = state;

	purge->total->period_digest -= period_hash(DatumGetTimestampTz(row->tts_values[0]),
											   DatumGetTimestampTz(row->tts_values[1]));
}

/* Takes a dropped edit out of the digest.  The count of open keys is right as it is. */
static void
subtract_edit(TupleTableSlot *row, void *state)
{
	Purge *purge = state;
	const Merge *merge = purge->merge;

	purge->total->period_digest -= digest_of_edit(
		&(Edit){DatumGetInt32(fixed_value(merge, row, AT_KIND)),
				.time = DatumGetTimestampTz(fixed_value(merge, row, AT_TIME)),
				.until = DatumGetTimestampTz(fixed_value(merge, row, AT_UNTIL)),
				.exact = DatumGetTimestampTz(fixed_value(merge, row, AT_EXACT)),
				.was_until = DatumGetTimestampTz(fixed_value(merge, row, AT_WAS_UNTIL))});
}

static Stage *
without_purged_rows(Purge *purge, const Stage *edits)
{
	const Merge *merge = purge->merge;
	List *key = merge->mapping->key;
	char *is_purged =
		sql_format("EXISTS (SELECT FROM {purged} p WHERE {same_key} AND e.exact < p.time)",
				   SLOT(purged, purge->keys->from),
				   SLOT(same_key, sql_same_key(staged_values("e", key), "p", key)));
	Stage *dropped =
		stage_styled_query(merge->staging,
						   sql_format("SELECT * FROM {edits} e WHERE {is_purged}",
									  SLOT(edits, edits->from), SLOT(is_purged, is_purged)),
						   PLAN_WITHOUT_LOOPS);
	Stage *kept =
		stage_styled_query(merge->staging,
						   sql_format("SELECT * FROM {edits} e WHERE NOT {is_purged}",
									  SLOT(edits, edits->from), SLOT(is_purged, is_purged)),
						   PLAN_WITHOUT_LOOPS);

	query_each_row(sql_format("SELECT * FROM {dropped} e", SLOT(dropped, dropped->from)),
				   merge->staging->environment, subtract_edit, purge);
	return kept->rows > 0 ? kept : NULL;
}

static Stage *
stage_purged_keys(const Merge *merge, const Edits *edits)
{
	return stage_query(
		merge->staging,
		sql_format("SELECT {key}, pg_catalog.max(e.time) AS time FROM {purges} e GROUP BY {key}",
				   SLOT(key, sql_list(staged_values("e", merge->mapping->key))),
				   SLOT(purges, edits->stages[EDIT_PURGE]->from)));
}

void
purge_deleted_keys(const Merge *merge, Edits *edits)
{
	const Table *table = merge->history->table;
	const Period *period = &merge->history->period;
	QueryEnvironment *stages = merge->staging->environment;
	List *key = merge->mapping->key;
	Purge purge = {merge, stage_purged_keys(merge, edits), &edits->summaries[EDIT_SUMMARY]};
	KeySet wanted;
	PlanStyle style;
	char *doomed;

	for (EditKind kind = EDIT_DELETE; kind < EDIT_KINDS; kind++)
	{
		if (edits->stages[kind] != NULL)
			edits->stages[kind] = without_purged_rows(&purge, edits->stages[kind]);
	}

	wanted = keys_of_stage(merge, purge.keys);
	style = looks_up(merge, &wanted, table, merge->history->key) ? PLAN_BY_KEY : PLAN_WITHOUT_LOOPS;
	doomed = sql_format(
		"{purged} p WHERE {has_key} AND {is_earlier}", SLOT(purged, purge.keys->from),
		SLOT(has_key, sql_same_key(stored_values(key), "p", key)),
		SLOT(is_earlier, sql_opaque(sql_format("{start} < p.time",
											   SLOT(start, sql_version_start(period, "h"))))));
	query_each_row(
		sql_format(
			"SELECT * FROM {versions} v",
			SLOT(
				versions,
				stage_styled_query(
					merge->staging,
					sql_format(
						"SELECT {start} AS start, {until} AS until, {key} FROM {history} h, {doomed}",
						SLOT(start, sql_version_start(period, "h")),
						SLOT(until, sql_version_until(period, "h")),
						SLOT(key, sql_list(staged_values("p", key))), SLOT(history, table->sql),
						SLOT(doomed, doomed)),
					style)
					->from)),
		stages, subtract_version, &purge);
	query_write(sql_format("DELETE FROM {history} h USING {doomed}", SLOT(history, table->sql),
						   SLOT(doomed, doomed)),
				stages, style);
	require_no_rows_skipped(
		table, sql_format("{history} h, {doomed}", SLOT(history, table->sql), SLOT(doomed, doomed)),
		stages);
}

void
mark_purged_events(const Merge *merge, const Edits *edits)
{
	const History *history = merge->history;
	List *key = merge->mapping->key;
	Table *ledger = edits->stages[EDIT_PURGE] != NULL ? find_ledger(history) : NULL;
	List *columns;
	KeySet purged;

	if (ledger == NULL)
		return;
	columns = ledger_columns_for(history, ledger, field_targets(key));
	purged = keys_of_stage(merge, stage_purged_keys(merge, edits));
	begin_ledger_access(history);
	query_write(
		sql_format("UPDATE {ledger} l SET flags := (l.flags | {flag}) FROM {purged} p"
				   " WHERE {has_key} AND l.time < p.time AND {puts} AND (l.flags & {flag}) = 0",
				   SLOT(ledger, ledger->sql), SLOT(flag, sql_integer(ENTRY_WAS_PURGED)),
				   SLOT(purged, purged.stage->from),
				   SLOT(has_key, sql_same_key(column_values("l", columns), "p", key)),
				   SLOT(puts, sql_is_event("l", false))),
		merge->staging->environment,
		looks_up(merge, &purged, ledger, columns) ? PLAN_BY_KEY : PLAN_WITHOUT_LOOPS);
	end_ledger_access();
}
