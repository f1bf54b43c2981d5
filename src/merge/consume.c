/*
 * consume.c
 *		Deletes from a feed the rows that were taken in.
 *
 * A row is recognized by its "receipt", a hash of all that was read of it.  That works through a
 * view and on Greenplum, and spares a row that someone has changed meanwhile.  The DELETE has the
 * snapshot that the rows were read with, so it does not see those added since.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "utils/lsyscache.h"

#include "db/modify.h"
#include "db/sqltext.h"
#include "merge/consume.h"
#include "merge/receipt.h"
#include "merge/rows.h"
#include "merge/statements.h"

static char *
sql_is_among(const Merge *merge, const Stage *rows)
{
	List *key = merge->mapping->key;

	if (rows == NULL)
		return "false";
	return sql_format("EXISTS (SELECT FROM {rows} e WHERE {same_key} AND e.hash = {receipt})",
					  SLOT(rows, rows->from),
					  SLOT(same_key, sql_same_key(source_values(merge, key), "e", key)),
					  SLOT(receipt, sql_receipt(merge)));
}

/*
 * The snapshot is still the one that the load read under, so a row that was not read then has
 * changed by itself.  The next call would take it for a new event.
 */
static void
refuse_unsteady_rows(const Merge *merge, const Batch *batch, const Stage *statements)
{
	char *select = sql_format(
		"SELECT pg_catalog.count(*) FROM {source} s WHERE {in_batch} AND NOT {was_read}",
		SLOT(source, merge->mapping->source->sql), SLOT(in_batch, sql_is_in_batch(merge, batch)),
		SLOT(was_read, sql_is_among(merge, statements)));

	if (query_styled_number(select, merge->staging->environment, PLAN_WITHOUT_LOOPS) > 0)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("cannot consume source \"%s\", whose rows differ each time they are read",
					merge->mapping->source->name),
			 errhint(
				 "Store values such as clock_timestamp() in the table, rather than compute them in a view.")));
}

void
consume_source(const Merge *merge, const Batch *batch, const Stage *statements, const Edits *edits,
			   int64 rejected)
{
	int64 taken = statements->rows - rejected;
	int64 deleted = (int64) query_write(
		sql_format("DELETE FROM {source} s WHERE {in_batch} AND {was_read} AND NOT {was_rejected}",
				   SLOT(source, merge->mapping->source->sql),
				   SLOT(in_batch, sql_is_in_batch(merge, batch)),
				   SLOT(was_read, sql_is_among(merge, statements)),
				   SLOT(was_rejected, sql_is_among(merge, edits->stages[EDIT_REJECT]))),
		merge->staging->environment, PLAN_WITHOUT_LOOPS);

	if (deleted >= taken)
		return;
	if (merge->mapping->source->kind == RELKIND_VIEW)
		refuse_unsteady_rows(merge, batch, statements);
	ereport(
		WARNING,
		(errmsg("only %lld of the %lld rows that were applied could be deleted from source \"%s\"",
				(long long) deleted, (long long) taken, merge->mapping->source->name),
		 errdetail("The others were changed meanwhile, or a trigger, rule or policy keeps them."),
		 errhint("The next call reads them again, and passes over those that are repeats.")));
}
