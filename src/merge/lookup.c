/*
 * lookup.c
 *		Reads the rows of a history or ledger that belong to some keys, or some scopes.
 *
 * The planner has no statistics for a stage, and those of a history seldom know of its latest rows.
 * A plan that trusted them could take quadratic time, so the choice between an index and a hash
 * join is made here, from counts that are known.
 */
#include "postgres.h"

#include "db/compat.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "merge/lookup.h"
#include "merge/rows.h"

/* This many lookups take only milliseconds, and even a table of few keys may have many rows. */
#define KEYS_ALWAYS_LOOKED_UP 5000

/* An index lookup costs about as much as hashing the versions of this many keys. */
#define KEYS_PER_LOOKUP 8

/* In append-optimized storage a lookup decodes a whole block, and so costs this many times more. */
#define PACKED_LOOKUP_PENALTY 100

/* The statements are a query with at least the fields and a time.  The keys come out sorted. */
KeySet
keys_among(const Merge *merge, List *fields, const char *statements)
{
	RowSql key = {.fields = staged_values("s", fields)};
	KeySet wanted = {.fields = fields, .since = END_OF_TIME};
	List *others = NIL;
	TupleTableSlot *earliest;
	ListCell *cell;

	/* On Greenplum a stage has all the columns that it is distributed by. */
	foreach(cell, list_difference_ptr(merge->mapping->key, fields))
		others = lappend(
			others, psprintf("%s AS %s", sql_constant(NULL, ((Field *) lfirst(cell))->target->type),
							 ((Field *) lfirst(cell))->alias));
	wanted.stage = stage_styled_query(
		merge->staging,
		sql_format("SELECT {columns}, {since} AS since FROM ({statements}) s GROUP BY {key}",
				   SLOT(columns, sql_list(list_concat(list_copy(key.fields), others))),
				   SLOT(key, sql_list(key.fields)),
				   SLOT(since, sql_cut_time(merge->clock, "pg_catalog.min(s.time)")),
				   SLOT(statements, statements)),
		PLAN_WITHOUT_LOOPS);
	wanted.keys = (double) wanted.stage->rows;

	earliest = query_first_row(
		sql_format("SELECT pg_catalog.min(since) FROM {keys} k", SLOT(keys, wanted.stage->from)),
		merge->staging->environment);
	if (!earliest->tts_isnull[0])
		wanted.since = DatumGetTimestampTz(earliest->tts_values[0]);
	return wanted;
}

/* Takes each row of the stage as a key.  The rows have no "since" column. */
KeySet
keys_of_stage(const Merge *merge, const Stage *stage)
{
	return (KeySet){unconstify(Stage *, stage), merge->mapping->key, .keys = (double) stage->rows};
}

bool
looks_up(const Merge *merge, const KeySet *wanted, const Table *table, List *key_columns)
{
	double lookups =
		wanted->keys * (ON_GREENPLUM && !is_stored_here(table, true) ? PACKED_LOOKUP_PENALTY : 1);

	return wanted->stage != NULL && lookups >= 0 &&
		   (lookups <= KEYS_ALWAYS_LOOKED_UP ||
			lookups * KEYS_PER_LOOKUP < (double) merge->history->log->open_keys) &&
		   has_index_on(table, key_columns, NULL);
}

char *
sql_lookup(const Merge *merge, const KeySet *wanted, const Lookup *lookup, PlanStyle *style)
{
	bool by_index = looks_up(merge, wanted, lookup->table, lookup->key_columns);
	const char *narrowing = by_index ? lookup->for_lookup : lookup->for_scan;
	const char *template;

	if (wanted->stage == NULL)
		template =
			"SELECT {list} FROM {table} {alias}, (SELECT {since} AS since) k WHERE {narrowing} AND {condition}";
	else if (by_index && !ON_GREENPLUM)
		template = "SELECT found.* FROM {keys} k, LATERAL (SELECT {list} FROM {table} {alias}"
				   " WHERE {has_key} AND {narrowing} AND {condition} OFFSET 0) found";
	else
		template =
			"SELECT {list} FROM {keys} k JOIN {table} {alias} ON {has_key} WHERE {narrowing} AND {condition}";

	*style = by_index ? PLAN_BY_KEY : wanted->stage ? PLAN_WITHOUT_LOOPS : PLAN_FREELY;
	return sql_format(template, SLOT(list, lookup->select_list), SLOT(table, lookup->table->sql),
					  SLOT(alias, lookup->alias),
					  SLOT(keys, wanted->stage ? wanted->stage->from : ""),
					  SLOT(since, sql_instant(wanted->since)),
					  SLOT(has_key, sql_same_key(column_values(lookup->alias, lookup->key_columns),
												 "k", wanted->fields)),
					  SLOT(narrowing, narrowing ? narrowing : "true"),
					  SLOT(condition, sql_opaque(lookup->condition)));
}
