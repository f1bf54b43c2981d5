/*
 * follow_ledger.c
 *		Does to a ledger what was done to its history.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parse_collate.h"
#include "parser/parse_expr.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"

#include "db/objects.h"
#include "db/rights.h"
#include "db/sqltext.h"
#include "history/follow_ledger.h"
#include "model/ledger.h"

typedef struct Keys
{
	const Table *history;
	const Table *ledger;
	List *key; /* the names in the history */
} Keys;

static bool
has_ledger(const Log *log, Oid owner)
{
	return OidIsValid(log->ledger) &&
		   is_marked(RelationRelationId, log->ledger, LEDGER_COMMENT, owner);
}

/* Call this before the history gets its new owner, while the caller still owns both. */
void
hand_ledger_to(const Log *log, Oid new_owner)
{
	if (has_ledger(log, owner_of(RelationRelationId, log->history)))
		hand_to_role(psprintf("TABLE %s", sql_relation(log->ledger)), new_owner);
}

/* Renames and moves the ledger to match its history. */
void
move_ledger(const Table *table, const Log *log)
{
	char *name = suffixed_name(table->name, "ledger");

	if (!has_ledger(log, table->owner))
		return;
	if (strcmp(get_rel_name(log->ledger), name) != 0)
		query_utility(sql_format("ALTER TABLE {ledger} RENAME TO {name}",
								 SLOT(ledger, sql_relation(log->ledger)),
								 SLOT(name, quote_identifier(name))));
	if (get_rel_namespace(log->ledger) != table->schema)
		query_utility(sql_format(
			"ALTER TABLE {ledger} SET SCHEMA {schema}", SLOT(ledger, sql_relation(log->ledger)),
			SLOT(schema, quote_identifier(get_namespace_name(table->schema)))));
}

/* A crash must empty both or neither. */
void
copy_logging_to_ledger(const Table *table, const Log *log)
{
	bool is_logged = get_rel_persistence(table->relid) == RELPERSISTENCE_PERMANENT;

	if (has_ledger(log, table->owner))
		query_utility(sql_format("ALTER TABLE {ledger} SET {logging}",
								 SLOT(ledger, sql_relation(log->ledger)),
								 SLOT(logging, is_logged ? "LOGGED" : "UNLOGGED")));
}

/* The ledger's copy of the history's column of this name, or NULL if that is not in the key */
static Column *
ledger_column_for(const Keys *keys, const char *name)
{
	for (int i = 0; i < list_length(keys->key); i++)
	{
		if (strcmp(list_nth(keys->key, i), name) == 0)
			return column_named(keys->ledger->columns, psprintf("key_%d", i + 1));
	}
	return NULL;
}

/* A ledger that kept the old keys would misplace late events without a word. */
static void
refuse_conversion(const Keys *keys, const char *reason)
{
	ereport(ERROR,
			(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			 errmsg("cannot convert the keys in the ledger of history \"%s\"", keys->history->name),
			 errdetail("The USING expression %s.", reason),
			 errhint("Compute the new key from the old one alone, or call zipper_unregister "
					 "first and zipper_register afterwards.")));
}

static Node *
read_from_ledger(ParseState *parser, ColumnRef *reference)
{
	const Keys *keys = parser->p_ref_hook_state;
	Node *field = llast(reference->fields);
	Column *column = IsA(field, String) ? ledger_column_for(keys, strVal(field)) : NULL;

	if (column == NULL)
		refuse_conversion(keys, "reads a column that is not in the key");
	return (Node *) makeVar(1, column->number, column->declared_type, column->declared_typmod,
							column->collation, 0);
}

/* A USING expression of the history's, as SQL over the ledger */
static char *
sql_conversion(Keys *keys, Node *using)
{
	ParseState *parser = make_parsestate(NULL);
	Node *conversion;

	parser->p_pre_columnref_hook = read_from_ledger;
	parser->p_ref_hook_state = keys;
	conversion = transformExpr(parser, copyObject(using), EXPR_KIND_ALTER_COL_TRANSFORM);
	assign_expr_collations(parser, conversion);
	if (contain_volatile_functions(conversion))
		refuse_conversion(keys, "is volatile");
	return deparse_expression(
		conversion, deparse_context_for(keys->ledger->name, keys->ledger->relid), false, false);
}

/* A load's row holds NULL for the key outside its scope, and must go on doing so. */
static char *
sql_retyping(Keys *keys, const AlterTableCmd *command, const Column *stored)
{
	const Column *column = column_named(keys->history->columns, command->name);
	Node *using = castNode(ColumnDef, command->def)->raw_default;
	const char *name = quote_identifier(stored->name);

	return sql_format("ALTER COLUMN {name} TYPE {type}"
					  " USING CASE WHEN NOT ({is_null}) THEN ({conversion})::{exact_type} END",
					  SLOT(name, name),
					  SLOT(type, sql_collate(sql_type(column->type, -1), column->collation)),
					  SLOT(is_null, sql_is_null(name)),
					  SLOT(conversion, using ? sql_conversion(keys, using) : name),
					  SLOT(exact_type, sql_type(column->type, column->typmod)));
}

/* Takes the AlterTableCmds that have just retyped columns of the history. */
void
retype_ledger_key(const Table *table, const Log *log, List *retypings)
{
	Keys keys = {.history = table, .key = setting_names(&log->settings, SETTING_KEY)};
	List *clauses = NIL;
	ListCell *cell;

	if (!has_ledger(log, table->owner))
		return;
	keys.ledger = describe_table(log->ledger);
	foreach(cell, retypings)
	{
		AlterTableCmd *command = lfirst(cell);
		Column *stored = ledger_column_for(&keys, command->name);

		if (stored != NULL)
			clauses = lappend(clauses, sql_retyping(&keys, command, stored));
	}
	if (clauses != NIL)
		query_utility(sql_format("ALTER TABLE {ledger} {clauses}", SLOT(ledger, keys.ledger->sql),
								 SLOT(clauses, sql_list(clauses))));
}

/* The history is gone, perhaps by the hand of its schema's owner, who does not own the ledger. */
void
drop_ledger(const Log *log)
{
	Oid owner = owner_of(RelationRelationId, log->ledger);
	FormerRole former;

	if (!has_ledger(log, owner))
		return;
	former = become_role(owns_table(log->ledger) ? GetUserId() : owner);
	query_utility(sql_format("DROP TABLE {ledger}", SLOT(ledger, sql_relation(log->ledger))));
	resume_role(former);
}
