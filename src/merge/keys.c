/*
 * keys.c
 *		Makes sure that each key occurs once on each side of a merge.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "db/values.h"
#include "merge/keys.h"
#include "merge/versions.h"

static char *
key_text(const Merge *merge, TupleTableSlot *row)
{
	return describe_key(merge->history->key, row->tts_values, row->tts_isnull,
						merge->history->zone);
}

/* The key and its number of rows, for the first key that has a NULL, or else repeats. */
static TupleTableSlot *
first_bad_key(const Merge *merge, const Stage *stage, bool repeats_are_bad)
{
	char *key = sql_fields("s", merge->mapping->key);
	char *has_null = psprintf("pg_catalog.num_nulls(%s)" OP(>) "0", key);

	return query_first_row(
		psprintf("SELECT %s, pg_catalog.count(*) FROM %s s WHERE %s GROUP BY %s"
				 " HAVING %s OR pg_catalog.count(*)" OP(>) "1 ORDER BY %s DESC, %s LIMIT 1",
				 key, stage->from, repeats_are_bad ? "true" : has_null, key, has_null, has_null,
				 key),
		merge->staging->environment);
}

static void
report_bad_source_key(const Merge *merge, TupleTableSlot *row)
{
	const Mapping *mapping = merge->mapping;
	int key_count = list_length(mapping->key);

	for (int i = 0; i < key_count; i++)
	{
		if (row->tts_isnull[i])
			ereport(ERROR, (errcode(ERRCODE_NOT_NULL_VIOLATION),
							errmsg("key column \"%s\" is NULL in source \"%s\"",
								   ((Field *) list_nth(mapping->key, i))->source->name,
								   mapping->source->name),
							errdetail("A row has the key %s.", key_text(merge, row)),
							errhint("Give the row a key, or leave it out with a view.")));
	}
	ereport(
		ERROR,
		(errcode(ERRCODE_CARDINALITY_VIOLATION),
		 errmsg("key %s occurs " INT64_FORMAT " times in source \"%s\"", key_text(merge, row),
				DatumGetInt64(row->tts_values[key_count]), mapping->source->name),
		 errhint(
			 "Remove the duplicates, pass order_by to let the latest win, or pass date_column if the source holds several days.")));
}

/* Each key's greatest rows, of which the first has place 1. */
static Stage *
stage_greatest_rows(const Merge *merge, const Stage *source)
{
	List *order = NIL;

	for (int i = 1; i <= list_length(merge->mapping->order); i++)
		order = lappend(order, psprintf("s.order%d DESC NULLS LAST", i));
	return stage_query(
		merge->staging,
		psprintf("SELECT * FROM (SELECT *, pg_catalog.rank() OVER w AS rank,"
				 " pg_catalog.row_number() OVER w AS place"
				 " FROM %s s WINDOW w AS (PARTITION BY %s ORDER BY %s)) s WHERE rank" OP(=) "1",
				 source->from, sql_fields("s", merge->mapping->key), sql_list(order)));
}

/* Rows that tie must agree, or the history would depend on the order in which they were read. */
static void
refuse_ties(const Merge *merge, const Stage *greatest)
{
	const Mapping *mapping = merge->mapping;
	char *key = sql_fields("s", mapping->key);
	TupleTableSlot *tie = query_first_row(
		psprintf(
			"SELECT %s FROM (SELECT * FROM %s s WHERE place" OP(
				>) "1) t"
				   " FULL JOIN (SELECT * FROM %s s WHERE place" OP(
					   =) "1) s ON %s"
						  " WHERE COALESCE(CASE WHEN s.deletes OR t.deletes THEN NOT (s.deletes AND t.deletes)"
						  " WHEN t.place IS NOT NULL THEN NOT %s END, false) ORDER BY %s LIMIT 1",
			key, greatest->from, greatest->from, sql_same_key(merge, "s", "t"),
			sql_same_values(mapping->all, "s", "t"), key),
		merge->staging->environment);

	if (tie != NULL)
		ereport(ERROR, (errcode(ERRCODE_CARDINALITY_VIOLATION),
						errmsg("key %s has differing rows in source \"%s\" that tie in order_by",
							   key_text(merge, tie), mapping->source->name),
						errhint("Add a column to order_by that tells which is the later.")));
}

Stage *
one_row_per_key(const Merge *merge, Stage *source)
{
	bool is_ordered = merge->mapping->order != NIL;
	TupleTableSlot *bad_key = first_bad_key(merge, source, !is_ordered);
	Stage *greatest;

	if (bad_key != NULL)
		report_bad_source_key(merge, bad_key);
	if (!is_ordered)
		return source;

	greatest = stage_greatest_rows(merge, source);
	refuse_ties(merge, greatest);
	return stage_inline(psprintf("SELECT * FROM %s s WHERE place" OP(=) "1", greatest->from));
}

/* The row begins with the key, and the complaint ends a sentence about it. */
void
report_faulty_versions(const Merge *merge, TupleTableSlot *key, const char *complaint)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION),
		 errmsg("history \"%s\" holds versions that zipper did not write",
				merge->history->table->name),
		 errdetail("Key %s %s.", key_text(merge, key), complaint),
		 errhint(
			 "Mend any faults that zipper_check lists.  Then call zipper_unregister and zipper_register, to adopt the rows as they are.")));
}

void
require_one_version_per_key(const Merge *merge, const Stage *versions)
{
	TupleTableSlot *bad_key = first_bad_key(merge, versions, true);

	if (bad_key != NULL)
		report_faulty_versions(merge, bad_key, "has a NULL in it, or several versions at once");
}
