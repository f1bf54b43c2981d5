/*
 * planned.c
 *		Adopted bounds that lay in the future, and that a rollback leaves standing.
 *
 * Loads before such a bound do not change what is stored from it on.  So if all loads lie before
 * it, undoing them only means that the state at the last kept instant holds until the bound.
 */
#include "postgres.h"

#include "db/modify.h"
#include "db/sqltext.h"
#include "history/ledgerrows.h"
#include "history/planned.h"
#include "model/ledger.h"

static bool
find_first_correction(const Entry *entry, void *sequence)
{
	if (entry->event == LOGGED_BATCH && entry->load.kind == LOAD_CORRECTION)
		*(int64 *) sequence = entry->first_sequence;
	return true;
}

/* Only an adoption and corrections fix bounds, and the adoption comes first. */
char *
sql_entry_was_planned(const History *history)
{
	int64 first_correction = PG_INT64_MAX;

	if (history->log->adopted_through == BEGINNING_OF_TIME)
		return "false";
	log_walk_back(history->log, find_first_correction, &first_correction);
	return sql_format("(l.kind = {fixed} AND l.sequence < {first_correction})",
					  SLOT(fixed, sql_integer(ENTRY_FIXED)),
					  SLOT(first_correction, sql_integer(first_correction)));
}

/* A plan falls with the adoption, or with a load or correction that may have overwritten it. */
char *
sql_plan_stands(const History *history, const Table *ledger, TimestampTz last)
{
	const Log *log = history->log;

	if (last < log->adopted_through || log->adopted_through == BEGINNING_OF_TIME)
		return "false";
	return sql_format(
		"({was_planned} AND l.time > {reached} AND NOT EXISTS (SELECT FROM {ledger} n"
		"  WHERE {same_key} AND n.kind = {fixed} AND n.time > {last} AND n.sequence > l.sequence))",
		SLOT(was_planned, sql_entry_was_planned(history)),
		SLOT(reached, sql_instant(Max(last, log->latest.time))), SLOT(ledger, ledger->sql),
		SLOT(same_key, sql_entries_share_key(history, ledger, "n")),
		SLOT(fixed, sql_integer(ENTRY_FIXED)), SLOT(last, sql_instant(last)));
}

char *
sql_first_plans(const History *history, TimestampTz last, Jsonb *scope)
{
	Table *ledger = find_ledger(history);

	return ledger == NULL ? NULL
						  : sql_bound_of_each_key(history, ledger, scope, "min",
												  sql_plan_stands(history, ledger, last));
}

/* Adds the amount to the numbers of the versions after the last instant, for the keys "l". */
static void
add_to_numbers(const History *history, TimestampTz last, const char *keys, const char *amount)
{
	begin_ledger_access(history);
	query_write(sql_format("UPDATE {history} h SET {number} := h.{number} + {amount} FROM {keys}"
						   " WHERE {same_key} AND NOT {has_started}",
						   SLOT(history, history->table->sql),
						   SLOT(number, quote_identifier(history->version->name)),
						   SLOT(amount, amount), SLOT(keys, keys),
						   SLOT(same_key, sql_entry_is_of_version(history, find_ledger(history))),
						   SLOT(has_started, sql_starts_by(&history->period, "h", last))),
				NULL, PLAN_FREELY);
	end_ledger_access();
}

/* The versions first move past their key's highest number, so that no two ever share one. */
void
renumber_planned_versions(const History *history, TimestampTz last, const char *plans)
{
	Table *ledger = find_ledger(history);
	char *gaps = sql_format(
		"(SELECT * FROM (SELECT {key}, pg_catalog.max({number}) AS highest,"
		"    COALESCE(pg_catalog.max({number}) FILTER (WHERE {has_started}), 0) + 1"
		"    - pg_catalog.min({number}) FILTER (WHERE NOT {has_started}) AS shift"
		"  FROM {history} h JOIN {plans} ON {same_key} GROUP BY {key}) keys WHERE shift < 0) l",
		SLOT(key, sql_list(column_values("l", ledger_key_columns(history, ledger)))),
		SLOT(number, column_value("h", history->version)),
		SLOT(has_started, sql_starts_by(&history->period, "h", last)),
		SLOT(history, history->table->sql), SLOT(plans, plans),
		SLOT(same_key, sql_entry_is_of_version(history, ledger)));

	add_to_numbers(history, last, gaps, "l.highest");
	add_to_numbers(history, last, gaps, "l.shift");
}
