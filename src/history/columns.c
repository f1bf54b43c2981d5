/*
 * columns.c
 *		Adds a source's new columns to a history.
 */
#include "postgres.h"

#include "access/transam.h"
#include "miscadmin.h"

#include "db/publication.h"
#include "db/query.h"
#include "db/rights.h"
#include "db/sqltext.h"
#include "history/columns.h"

/*
 * By setting on_new_column, the owner allowed this to be done with its rights.  That does not
 * extend to a type that the caller may have made, whose functions would run as the owner.  Domains
 * are reduced to their base types, since existing versions will hold NULL.  The event triggers
 * rebuild the readers.
 */
void
add_history_columns(const History *history, List *columns)
{
	List *additions = NIL;
	bool all_built_in = true;
	char *statement;
	FormerRole former;
	ListCell *cell;

	foreach(cell, columns)
	{
		Column *column = lfirst(cell);

		additions = lappend(additions, sql_format("ADD COLUMN {column}",
												  SLOT(column, column_definition(column, false))));
		all_built_in &= column->type < FirstNormalObjectId;
	}
	statement = sql_format("ALTER TABLE {history} {additions}", SLOT(history, history->table->sql),
						   SLOT(additions, sql_list(additions)));
	refuse_if_replicated(history->table->relid, "a column", statement);
	former = all_built_in ? become_table_owner(history->table) : become_role(GetUserId());
	query_utility(statement);
	resume_role(former);
}
