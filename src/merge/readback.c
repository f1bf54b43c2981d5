/*
 * readback.c
 *		Makes sure that no trigger changed what was written.
 *
 * A BEFORE trigger may fill in columns that zipper does not track.  But if it changed the key, a
 * tracked value or the period, the history would no longer say what was loaded.
 */
#include "postgres.h"

#include "db/image.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "merge/lookup.h"
#include "merge/readback.h"

static char *
sql_is_as_edited(const Merge *merge, bool has_values)
{
	const Period *period = &merge->history->period;
	List *conditions = list_make1(sql_format("{start} = k.time AND {until} = k.until",
											 SLOT(start, sql_version_start(period, "h")),
											 SLOT(until, sql_version_until(period, "h"))));
	ListCell *cell;

	foreach(cell, has_values ? merge->mapping->tracked : NIL)
	{
		Field *field = lfirst(cell);

		conditions =
			lappend(conditions, sql_format("zipper_internal.same_image({stored}, k.{alias})",
										   SLOT(stored, column_value("h", field->target)),
										   SLOT(alias, field->alias)));
	}
	return sql_all(conditions);
}

void
require_written_as_given(const Merge *merge, EditKind kind, const Stage *edits)
{
	const Table *table = merge->history->table;
	KeySet keys = keys_of_stage(merge, edits);
	Lookup lookup = {table, "h", field_targets(keys.fields), "true"};
	PlanStyle style;
	char *select;

	if (kind == EDIT_DELETE || !has_before_row_triggers(table))
		return;
	lookup.condition = sql_is_as_edited(merge, kind == EDIT_INSERT || (kind & SETS_VALUES));
	select = sql_lookup(merge, &keys, &lookup, &style);
	if (query_styled_number(
			sql_format("SELECT pg_catalog.count(*) FROM ({found}) found", SLOT(found, select)),
			merge->staging->environment, style) != edits->rows)
		ereport(
			ERROR,
			(errcode(ERRCODE_TRIGGERED_ACTION_EXCEPTION),
			 errmsg(
				 "a trigger on history \"%s\" changed the key, the period or a tracked value of a row",
				 table->name),
			 errhint(
				 "Change the values in a view of the source instead, or add the column to ignore_columns.")));
}
