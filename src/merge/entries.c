/*
 * entries.c
 *		Reads a history's ledger for the fold, and writes what the fold has for it.
 */
#include "postgres.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/modify.h"
#include "db/sqltext.h"
#include "merge/entries.h"
#include "merge/rows.h"

/* The ledger's columns for these of the key's fields */
static List *
key_columns(const Merge *merge, const Table *ledger, List *fields)
{
	return ledger_columns_for(merge->history, ledger, field_targets(fields));
}

bool
checks_staleness(const Merge *merge, const Batch *batch)
{
	return batch->kind == LOAD_EVENTS && merge->mapping->order != NIL &&
		   !setting_is(&merge->options, SETTING_ON_STALE, "apply");
}

/*
 * Does the ledger hold, within the snapshot's grain, a later entry or a key that was skipped?  Then
 * the fold must see even the snapshot's unchanged rows.
 */
bool
has_entries_within(const Merge *merge, Moment snapshot)
{
	const Log *log = merge->history->log;
	TupleTableSlot *found;

	if (merge->ledger == NULL || !snapshot.has_time_of_day ||
		merge->clock->grain == GRAIN_MICROSECOND ||
		Max(log->latest.exact, log->remembered_through) <= snapshot.instant)
		return false;
	begin_ledger_access(merge->history);
	found = query_first_row(
		sql_format("SELECT true FROM {ledger} l WHERE time = {time} AND (exact > {exact}"
				   " OR kind = {skipped}) LIMIT 1",
				   SLOT(ledger, merge->ledger->sql),
				   SLOT(time, sql_instant(cut_time(merge->clock, snapshot.instant))),
				   SLOT(exact, sql_instant(snapshot.instant)),
				   SLOT(skipped, sql_integer(ENTRY_SKIPPED))),
		NULL);
	end_ledger_access();
	return found != NULL;
}

/* BEGINNING_OF_TIME if no correction has had an end. */
TimestampTz
latest_correction_end(const Merge *merge)
{
	const char *stored = setting_value(&merge->history->settings, SETTING_CORRECTED_UNTIL);

	return stored ? strtoll(stored, NULL, 10) : BEGINNING_OF_TIME;
}

/* An expression for each order column of the ledger "l", or NULL if it has yet to be added. */
static List *
stored_order(const Merge *merge)
{
	List *values = NIL;
	ListCell *cell;

	foreach(cell, order_columns(merge))
	{
		Column *column = lfirst(cell);

		values = lappend(values, sql_ledger_order(merge->ledger, column, list_length(values) + 1));
	}
	return values;
}

static char *
sql_has_order(List *values)
{
	List *present = list_difference_ptr(values, list_make1(NULL));

	return present
			   ? sql_format("pg_catalog.num_nonnulls({order}) > 0", SLOT(order, sql_list(present)))
			   : "false";
}

static char *
sql_entry_flags(const Merge *merge)
{
	List *other_orders = NIL;
	char *has_only_other;
	ListCell *cell;

	foreach(cell, merge->ledger->columns)
	{
		Column *column = lfirst(cell);

		if (is_order_column(column) && !list_member_ptr(order_columns(merge), column))
			other_orders = lappend(other_orders, column_value("l", column));
	}
	has_only_other =
		sql_format("{has_other} AND NOT {has_this}", SLOT(has_other, sql_has_order(other_orders)),
				   SLOT(has_this, sql_has_order(stored_order(merge))));
	return sql_format("l.flags + {other}",
					  SLOT(other, sql_flag_if(has_only_other, ENTRY_HAS_OTHER_ORDER)));
}

static char *
sql_entry_row(const Merge *merge, List *key)
{
	RowSql row = {.fields = column_values("l", key), .order = stored_order(merge)};

	row.fixed[AT_KIND] = "l.kind";
	row.fixed[AT_FLAGS] = sql_entry_flags(merge);
	row.fixed[AT_TIME] = "l.time";
	row.fixed[AT_EXACT] = sql_format("CASE WHEN l.exact <> l.time THEN l.exact END");
	row.fixed[AT_SEQUENCE] = "l.sequence";
	row.fixed[AT_HASH] = "l.hash";
	row.fixed[AT_COLUMNS_SET] = "l.columns_set";
	row.fixed[AT_ADDRESS] = "l.ctid";
	row.fixed[AT_PART] = greenplum_segment_of("l");
	return sql_row(merge, &row);
}

/* To detect a stale event, read back to the key's last earlier event that has an order. */
static char *
sql_from_last_order(const Merge *merge, const Lookup *lookup, const KeySet *wanted)
{
	return sql_format(
		"l.time >= COALESCE((SELECT l.time FROM {ledger} l WHERE {has_key}"
		" AND l.time < k.since"
		" AND {has_order} AND (l.flags & {void}) = 0 ORDER BY l.time DESC LIMIT 1), k.since)",
		SLOT(ledger, merge->ledger->sql),
		SLOT(has_key, sql_same_key(column_values("l", lookup->key_columns), "k", wanted->fields)),
		SLOT(has_order, sql_has_order(stored_order(merge))),
		SLOT(void, sql_integer(ENTRY_IS_VOID)));
}

/*
 * Leaves out the keys whose statements come after everything in the ledger, as most do.  Their
 * entries matter only to the check for staleness.
 */
static KeySet
keys_with_entries(const Merge *merge, const Batch *batch, const KeySet *all)
{
	const Log *log = merge->history->log;
	TimestampTz last = Max(log->latest.time, log->remembered_through);
	KeySet keys = *all;

	if (checks_staleness(merge, batch))
		return keys;
	if (keys.since > last)
		keys.since = END_OF_TIME;
	else if (keys.stage != NULL)
		keys.stage =
			stage_inline(sql_format("SELECT * FROM {keys} k WHERE since <= {last}",
									SLOT(keys, all->stage->from), SLOT(last, sql_instant(last))));
	return keys;
}

void
add_entries(const Merge *merge, const Batch *batch, Timeline *timeline, const KeySet *wanted)
{
	KeySet keys = keys_with_entries(merge, batch, wanted);

	Lookup lookup = {merge->ledger, "l"};
	PlanStyle style;
	char *select;

	if (merge->ledger == NULL || keys.since == END_OF_TIME)
		return;
	lookup.key_columns = key_columns(merge, merge->ledger, keys.fields);
	lookup.select_list =
		sql_entry_row(merge, key_columns(merge, merge->ledger, merge->mapping->key));
	lookup.condition =
		sql_format("l.kind <> {load} AND l.kind <> {witness}", SLOT(load, sql_integer(ENTRY_LOAD)),
				   SLOT(witness, sql_integer(ENTRY_WITNESS)));
	if (!checks_staleness(merge, batch))
		lookup.for_scan = lookup.for_lookup = sql_format("l.time >= k.since");
	else if (!ON_GREENPLUM)
		lookup.for_lookup = sql_from_last_order(merge, &lookup, &keys);

	select = sql_lookup(merge, &keys, &lookup, &style);
	begin_ledger_access(merge->history);
	timeline_add(timeline, select, style);
	end_ledger_access();
}

void
add_scope_loads(const Merge *merge, Timeline *timeline, const KeySet *scopes)
{
	Lookup lookup = {merge->ledger, "l"};
	List *conditions = list_make1(sql_format("l.time >= k.since"));
	RowSql row = {ROW_LOAD};
	KeySet few = *scopes;
	PlanStyle style;
	char *select;
	ListCell *cell;

	if (merge->ledger == NULL)
		return;
	foreach(cell, key_columns(merge, merge->ledger,
							  list_difference_ptr(merge->mapping->key, scopes->fields)))
		conditions = lappend(conditions, sql_is_null(column_value("l", lfirst(cell))));
	lookup.key_columns = key_columns(merge, merge->ledger, scopes->fields);
	row.fields = column_values("l", lookup.key_columns);
	row.fixed[AT_FLAGS] = "l.flags";
	row.fixed[AT_TIME] = "l.time";
	row.fixed[AT_EXACT] = "l.exact";
	row.fixed[AT_SEQUENCE] = "l.sequence";
	lookup.select_list = sql_row(merge, &row);
	lookup.condition = "true";
	lookup.for_scan = lookup.for_lookup = sql_all(conditions);

	/* However many keys the scopes have, the index leads straight to their loads. */
	few.keys = 0;
	select = sql_lookup(merge, &few, &lookup, &style);
	begin_ledger_access(merge->history);
	timeline_add_loads(timeline, select, style);
	end_ledger_access();
}

static void
forget_entries(const Merge *merge, const Table *ledger, const Stage *forgotten)
{
	List *key = merge->mapping->key;

	query_write(
		sql_format("DELETE FROM {ledger} l USING {forgotten} e WHERE l.ctid = e.address"
				   " AND {segment} = e.part::integer AND {has_key}",
				   SLOT(ledger, ledger->sql), SLOT(forgotten, forgotten->from),
				   SLOT(segment, greenplum_segment_of("l")),
				   SLOT(has_key, sql_same_key(column_values("l", key_columns(merge, ledger, key)),
											  "e", key))),
		merge->staging->environment, PLAN_BY_ADDRESS);
}

/* An entry that is rewritten only to change its flags keeps its original sequence. */
static void
remember_entries(const Merge *merge, const Table *ledger, const Stage *remembered, List *order)
{
	List *columns = joined_lists(key_columns(merge, ledger, merge->mapping->key), order);
	List *values = staged_values("e", merge->mapping->key);

	for (int place = 0; place < list_length(order); place++)
		values = lappend(values, sql_column("e", order_alias(place)));
	query_write(
		sql_format("INSERT INTO {ledger} ({columns}, time, exact, sequence, kind, flags, hash,"
				   " columns_set)"
				   " SELECT {values}, e.time, e.exact, LEAST(e.sequence, {sequence}),"
				   " e.flags / {factor}, e.flags % {factor},"
				   " e.hash, e.columns_set FROM {remembered} e",
				   SLOT(ledger, ledger->sql), SLOT(columns, sql_identifiers(column_names(columns))),
				   SLOT(values, sql_list(values)),
				   SLOT(sequence, sql_integer(merge->history->log->sequence + 1)),
				   SLOT(factor, sql_integer(KIND_FACTOR)), SLOT(remembered, remembered->from)),
		merge->staging->environment, PLAN_FREELY);
}

/* A row for each scope and time that the call loaded. */
static void
remember_scopes(const Merge *merge, const Table *ledger, const Stage *tallies, const Load *load)
{
	List *fields = scope_fields(merge);

	query_write(
		sql_format("INSERT INTO {ledger} ({columns}, time, exact, sequence, kind, flags)"
				   " SELECT {scope}, {time}, pg_catalog.max(e.exact), {sequence}, {kind},"
				   " {flags} + pg_catalog.max(e.hash)"
				   " FROM {tallies} e WHERE e.flags = ANY (ARRAY[{loaded}, {reloaded},"
				   " {remembered}]) GROUP BY {scope}, e.time",
				   SLOT(ledger, ledger->sql),
				   SLOT(columns, sql_identifiers(column_names(key_columns(merge, ledger, fields)))),
				   SLOT(scope, sql_list(staged_values("e", fields))),
				   SLOT(time, sql_cut_time(merge->clock, "pg_catalog.max(e.exact)")),
				   SLOT(sequence, sql_integer(merge->history->log->sequence + 1)),
				   SLOT(kind, sql_integer(ENTRY_LOAD)),
				   SLOT(flags, sql_integer(load->kind * KIND_FACTOR +
										   (load->flags & ~LOAD_HAS_TIME_OF_DAY))),
				   SLOT(tallies, tallies->from), SLOT(loaded, sql_integer(OUTCOME_LOADED)),
				   SLOT(reloaded, sql_integer(OUTCOME_RELOADED)),
				   SLOT(remembered, sql_integer(OUTCOME_REMEMBERED))),
		merge->staging->environment, PLAN_FREELY);
}

void
write_entries(const Merge *merge, const Edits *edits, const Load *load)
{
	Stage *const *stages = edits->stages;
	bool has_scopes =
		merge->history->scope != NIL && stages[EDIT_TALLY] != NULL && load->kind != LOAD_CORRECTION;
	bool has_events = load->kind == LOAD_EVENTS;
	Table *ledger;

	if (stages[EDIT_FORGET] == NULL && stages[EDIT_REMEMBER] == NULL && !has_scopes)
		return;
	ledger = provide_ledger(merge->history, merge->mapping->source,
							has_events ? merge->mapping->order : NIL);
	begin_ledger_access(merge->history);
	if (stages[EDIT_FORGET] != NULL)
		forget_entries(merge, ledger, stages[EDIT_FORGET]);
	if (stages[EDIT_REMEMBER] != NULL)
		remember_entries(merge, ledger, stages[EDIT_REMEMBER],
						 has_events ? order_columns(merge) : NIL);
	if (has_scopes)
		remember_scopes(merge, ledger, stages[EDIT_TALLY], load);
	end_ledger_access();
}
