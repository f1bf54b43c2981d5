/*
 * classify.c
 *		Decides what a day does to each key: tmp1, tmp2 and the deletes.
 *
 * The source's row "s" is paired with the day's version "v".  Each side has a boolean that is never
 * NULL, "deletes" and "misdated", and so shows whether the side is there.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "merge/classify.h"
#include "merge/keys.h"
#include "merge/versions.h"

/*
 * The versions of a delta are already narrowed to its keys, but for a few whose hash collides.  The
 * join is full even so, which rules out a nested loop over stages that have no statistics.
 */
char *
sql_pairs(const Merge *merge, const Candidates *candidates)
{
	if (candidates->versions->rows == 0)
		return psprintf("%s s LEFT JOIN %s v ON false", candidates->source->from,
						candidates->versions->from);
	return psprintf("%s s FULL JOIN %s v ON %s", candidates->source->from,
					candidates->versions->from, sql_same_key(merge, "s", "v"));
}

/* An Action, as an integer. */
char *
sql_action(const Merge *merge)
{
	const Mapping *mapping = merge->mapping;
	List *overwritten = merge->until == NO_LATER_DAY ? mapping->overwritten : NIL;
	StringInfoData sql;

	initStringInfo(&sql);
	appendStringInfoString(&sql, "CASE");
	if (merge->is_delta)
		appendStringInfo(&sql, " WHEN s.deletes IS NULL THEN %d", ACTION_NONE);
	appendStringInfo(&sql, " WHEN v.misdated THEN %d", ACTION_MISDATED);
	appendStringInfo(&sql, " WHEN v.misdated IS NULL AND s.deletes THEN %d", ACTION_NONE);
	appendStringInfo(&sql, " WHEN v.misdated IS NULL THEN %d", ACTION_INSERT);
	appendStringInfo(&sql, " WHEN s.deletes IS NOT FALSE THEN %d", ACTION_DELETE);
	appendStringInfo(&sql, " WHEN NOT %s THEN %d",
					 sql_same_values(fields_joined(mapping->key, mapping->tracked), "s", "v"),
					 ACTION_UPDATE);
	appendStringInfo(&sql, " WHEN NOT %s THEN %d", sql_same_values(overwritten, "s", "v"),
					 ACTION_OVERWRITE);
	appendStringInfo(&sql, " ELSE %d END", ACTION_KEEP);
	return sql.data;
}

/* An expression for each key column; the source's spelling wins. */
List *
sql_key_of_pair(const Merge *merge)
{
	List *values = NIL;
	ListCell *cell;

	foreach(cell, merge->mapping->key)
	{
		const char *alias = ((Field *) lfirst(cell))->alias;

		values = lappend(values, psprintf("COALESCE(s.%s, v.%s)", alias, alias));
	}
	return values;
}

void
report_misdated(const Merge *merge, TupleTableSlot *key)
{
	report_faulty_versions(merge, key,
						   "has a version that starts or ends on a day that was never loaded");
}
