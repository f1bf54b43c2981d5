/*
 * follow.c
 *		Keeps a history's settings, readers and ledger in step with ALTER and DROP.
 *
 * This is a convenience.  Event triggers do not always fire, so every command binds the settings to
 * the table afresh; and they must not stand in the way of a statement, so a failure only warns.
 *
 * They fire for everyone's tables.  Until one is known to be a history, nothing here may need a
 * right, or take a lock that the statement would not.
 */
#include "postgres.h"

#include "catalog/namespace.h"
#include "commands/tablecmds.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

#include "db/attempt.h"
#include "db/rights.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/follow.h"
#include "history/follow_ledger.h"
#include "history/follow_settings.h"
#include "history/partitions.h"
#include "history/readers.h"
#include "history/tally.h"
#include "history/verify.h"
#include "history/views.h"

#define ALTERED_OBJECTS "SELECT objid FROM pg_catalog.pg_event_trigger_ddl_commands()"

#define MOVED_DATES "the dates of this history were changed; call zipper_register"

/* A statement, and one of the histories that it concerns */
typedef struct Change
{
	Node *statement;
	Table *table;
	Log *log;
	History *history; /* once the settings are bound */
} Change;

/* What the start of a statement that retypes a period leaves for its end */
static Oid retyped_history = InvalidOid;
static uint64 digest_before_retype;

static List *
subcommands(Node *statement, AlterTableType type)
{
	List *found = NIL;
	ListCell *cell;

	if (!IsA(statement, AlterTableStmt))
		return NIL;
	foreach(cell, castNode(AlterTableStmt, statement)->cmds)
	{
		if (lfirst_node(AlterTableCmd, cell)->subtype == type)
			found = lappend(found, lfirst(cell));
	}
	return found;
}

static bool
concerns_any(Node *statement, AlterTableType type, List *columns)
{
	ListCell *cell;

	foreach(cell, subcommands(statement, type))
	{
		if (column_named(columns, lfirst_node(AlterTableCmd, cell)->name) != NULL)
			return true;
	}
	return false;
}

static bool
retypes_or_drops_column(Node *statement)
{
	return subcommands(statement, AT_AlterColumnType) || subcommands(statement, AT_DropColumn);
}

static bool
renames(Node *statement, ObjectType type)
{
	return IsA(statement, RenameStmt) && castNode(RenameStmt, statement)->renameType == type;
}

static bool
moves_table(Node *statement)
{
	return renames(statement, OBJECT_TABLE) || IsA(statement, AlterObjectSchemaStmt);
}

static bool
changes_columns(Node *statement)
{
	return renames(statement, OBJECT_COLUMN) || retypes_or_drops_column(statement) ||
		   subcommands(statement, AT_AddColumn);
}

static bool
changes_logging(Node *statement)
{
	return subcommands(statement, AT_SetLogged) || subcommands(statement, AT_SetUnLogged);
}

/* Returns the work's error, if any, but raises one that is about the transaction as a whole. */
static ErrorData *
try_to(void (*work)(void *change), Change *change)
{
	ErrorData *error = attempt(work, change);

	if (error != NULL && (ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_OPERATOR_INTERVENTION ||
						  ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_TRANSACTION_ROLLBACK ||
						  error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE))
		ReThrowError(error);
	return error;
}

static void
warn_of_failure(const Change *change, const ErrorData *error, const char *detail, const char *hint)
{
	if (error != NULL)
		ereport(WARNING, (errmsg("zipper could not follow this change to history \"%s\": %s",
								 change->table->name, error->message),
						  detail ? errdetail("%s", detail) : 0, errhint("%s", hint)));
}

static void
bind_settings(void *state)
{
	Change *change = state;

	change->history = bind_history(change->table, &change->log->settings, change->log);
}

/*
 * The names of the tables whose queries the statement locks out.  Their views are locked with them,
 * since this statement or a later one in the transaction may change those.
 */
static List *
tables_to_lock(Node *statement)
{
	List *tables = NIL;
	ListCell *cell;

	if (IsA(statement, RenameStmt) && (moves_table(statement) || changes_columns(statement)))
		return list_make1(castNode(RenameStmt, statement)->relation);
	if (moves_table(statement))
		return list_make1(castNode(AlterObjectSchemaStmt, statement)->relation);
	if (IsA(statement, AlterTableStmt) &&
		AlterTableGetLockLevel(castNode(AlterTableStmt, statement)->cmds) == AccessExclusiveLock)
		return list_make1(castNode(AlterTableStmt, statement)->relation);
	if (IsA(statement, DropStmt) && castNode(DropStmt, statement)->behavior == DROP_CASCADE)
	{
		foreach(cell, castNode(DropStmt, statement)->objects)
			tables = lappend(tables, makeRangeVarFromNameList(lfirst(cell)));
	}
	return tables;
}

/*
 * NULL unless the table is registered.  The lock is the one that the statement takes next, and a
 * load that it waits for may make a ledger.
 */
static Log *
lock_and_read_log(Oid relid)
{
	char *select = sql_format("SELECT {relid}::pg_catalog.oid", SLOT(relid, sql_integer(relid)));
	Log *log;

	LockRelationOid(relid, AccessExclusiveLock);
	PopActiveSnapshot();
	PushActiveSnapshot(GetLatestSnapshot());
	if (log_histories_among(select) == NIL || get_rel_name(relid) == NULL)
		return NULL;
	log = log_read(relid, true);
	return log->registered ? log : NULL;
}

static bool
retypes_period(const Change *change)
{
	return concerns_any(change->statement, AT_AlterColumnType, change->history->period.columns);
}

static void
note_periods(void *state)
{
	Change *change = state;

	retyped_history = InvalidOid;
	bind_settings(change);
	if (!retypes_period(change))
		return;
	digest_before_retype = tally_versions(change->history, "true").digest;
	retyped_history = change->table->relid;
}

static bool
has_same_periods(const History *history)
{
	return retyped_history == history->table->relid &&
		   digest_before_retype == tally_versions(history, "true").digest;
}

static void
prepare_for_column_change(Node *statement, Log *log)
{
	Change change = {statement, describe_table(log->history), log};

	detach_reader_views(change.table);
	if (subcommands(statement, AT_AlterColumnType) != NIL)
		try_to(note_periods, &change);
	if (setting_value(&log->settings, SETTING_DELETED_COLUMN) != NULL &&
		try_to(bind_settings, &change) == NULL &&
		concerns_any(statement, AT_DropColumn, list_make1(change.history->deleted)))
		forget_unused_deleted_column(change.history);
}

/* Readers change hands even if the table is no longer registered. */
static void
prepare_table(Node *statement, Oid relid)
{
	List *owner_changes = subcommands(statement, AT_ChangeOwner);
	Log *log = NULL;

	lock_with_readers(relid);
	if (owner_changes != NIL || retypes_or_drops_column(statement))
		log = lock_and_read_log(relid);
	if (log != NULL && retypes_or_drops_column(statement))
		prepare_for_column_change(statement, log);
	if (owner_changes != NIL)
	{
		Oid owner = get_rolespec_oid(llast_node(AlterTableCmd, owner_changes)->newowner, false);

		hand_readers_to(relid, owner);
		if (log != NULL)
		{
			hand_ledger_to(log, owner);
			hand_partitions_to(log, owner);
		}
	}
}

void
prepare_for_ddl(Node *statement)
{
	ListCell *cell;

	foreach(cell, tables_to_lock(statement))
	{
		Oid relid = RangeVarGetRelid(lfirst(cell), NoLock, true);

		if (OidIsValid(relid) && owns_table(relid))
			prepare_table(statement, relid);
	}
}

/*
 * A USING clause, or the connection's time zone, may have respelled or moved the dates.  The
 * readers would then give wrong rows, so they fail until zipper_register makes them anew.
 */
static void
check_retyped_dates(History *history, int level)
{
	if (!history->log->has_loads || !has_rows(history->table, "true") || loads_fit_periods(history))
		return;
	history->fault = MOVED_DATES;
	ereport(
		level,
		(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		 errmsg("the dates of history \"%s\" no longer read back as loaded", history->table->name),
		 errdetail("Its as-of functions and views fail until that is mended."),
		 errhint("Set open_end and time_zone to fit the new values, with zipper_register.")));
}

static bool
readers_fail(const History *history)
{
	char *has_fault =
		sql_format("SELECT 1 FROM pg_catalog.pg_proc WHERE oid = {reader}::pg_catalog.oid"
				   " AND pg_catalog.strpos(prosrc, {fault}) > 0",
				   SLOT(reader, sql_integer(find_reader(history->table->relid, READER_AS_OF))),
				   SLOT(fault, quote_literal_cstr(MOVED_DATES)));

	return query_first_row(has_fault, NULL) != NULL;
}

void
recheck_moved_dates(History *history)
{
	if (readers_fail(history))
		check_retyped_dates(history, WARNING);
}

void
refuse_moved_dates(History *history)
{
	if (readers_fail(history))
		check_retyped_dates(history, ERROR);
}

static void
rebuild_readers(void *state)
{
	Change *change = state;

	bind_settings(change);
	if (retypes_period(change) && !has_same_periods(change->history))
		check_retyped_dates(change->history, WARNING);
	else
		recheck_moved_dates(change->history);
	refresh_readers(change->history);
}

/* Views that were detached for the statement must not stay so, showing no rows. */
static void
follow_with_readers(Change *change)
{
	ErrorData *error = try_to(rebuild_readers, change);
	bool were_detached = retypes_or_drops_column(change->statement);

	if (error == NULL)
		return;
	/* The server would have refused too, had those views stood on the table itself. */
	if (error->sqlerrcode == ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST && were_detached)
		ereport(
			ERROR,
			(errcode(error->sqlerrcode),
			 errmsg(
				 "cannot change a column of history \"%s\" while other objects stand on its views",
				 change->table->name),
			 error->detail ? errdetail_internal("%s", error->detail) : 0,
			 errhint("Drop those objects, change the column, and make them again.")));
	if (were_detached)
		drop_readers(change->table->relid);
	warn_of_failure(change, error,
					were_detached ? "Its as-of functions and views, if it had any, are dropped."
								  : NULL,
					"Mend the table or its settings, then call zipper_create_views.");
}

static void
bring_ledger_along(void *state)
{
	Change *change = state;

	move_ledger(change->table, change->log);
}

static void
follow_history(Change *change)
{
	Node *statement = change->statement;
	List *retypings = subcommands(statement, AT_AlterColumnType);
	FormerRole former;

	if (renames(statement, OBJECT_COLUMN))
	{
		RenameStmt *rename = castNode(RenameStmt, statement);

		follow_renamed_column(change->log, rename->subname, rename->newname);
		rename_reader_column(change->table, rename->subname, rename->newname);
	}
	if (subcommands(statement, AT_DropColumn))
		forget_dropped_columns(change->table, change->log);
	if (retypings != NIL)
		retype_ledger_key(change->table, change->log, retypings);
	if (changes_logging(statement))
		copy_logging_to_ledger(change->table, change->log);

	former = become_table_owner(change->table);
	follow_with_readers(change);
	if (moves_table(statement))
		warn_of_failure(change, try_to(bring_ledger_along, change), NULL,
						"Its ledger goes on working under its old name.");
	resume_role(former);
}

static void
update_readers(void *state)
{
	Change *change = state;

	bind_settings(change);
	update_reader_functions(change->history);
}

/* The update script cannot do this: what it made would belong to the extension. */
static void
follow_update(Change *change)
{
	warn_of_failure(change, try_to(update_readers, change), NULL,
					"Mend the table or its settings, then call zipper_create_views.");
}

static bool
updates_zipper(Node *statement)
{
	return IsA(statement, AlterExtensionStmt) &&
		   strcmp(castNode(AlterExtensionStmt, statement)->extname, "zipper") == 0;
}

/* A query for the tables that may need to follow the statement, or NULL */
static const char *
altered_tables(Node *statement)
{
	if (updates_zipper(statement))
		return sql_format("SELECT oid FROM pg_catalog.pg_class"
						  " WHERE (relkind = 'r' OR relkind = 'p') AND relpersistence <> 't'");
	if (renames(statement, OBJECT_SCHEMA))
		return sql_format("SELECT oid FROM pg_catalog.pg_class"
						  " WHERE relnamespace = ANY (" ALTERED_OBJECTS ")");
	if (moves_table(statement) || changes_columns(statement) || changes_logging(statement))
		return ALTERED_OBJECTS;
	return NULL;
}

void
follow_alter(Node *statement)
{
	const char *select = altered_tables(statement);
	ListCell *cell;

	if (select == NULL)
		return;
	foreach(cell, log_histories_among(select))
	{
		Oid relid = (Oid) lfirst_int(cell);
		Change change = {statement, describe_table(relid), log_read(relid, true)};

		if (!change.log->registered)
			continue;
		if (updates_zipper(statement))
			follow_update(&change);
		else
			follow_history(&change);
	}
}

static void
discard_ledger(void *state)
{
	drop_ledger(((Change *) state)->log);
}

void
follow_drop(void)
{
	List *histories = log_histories_among(
		sql_format("SELECT objid FROM pg_catalog.pg_event_trigger_dropped_objects()"
				   " WHERE object_type = 'table' AND object_name !~ '^zipper_stage_'"));
	ListCell *cell;

	foreach(cell, histories)
	{
		Change change = {.log = log_read((Oid) lfirst_int(cell), false)};
		ErrorData *error = try_to(discard_ledger, &change);

		if (error != NULL)
			ereport(WARNING,
					(errmsg("zipper could not drop a history's ledger: %s", error->message),
					 errhint("Drop table %s yourself.", sql_relation(change.log->ledger))));
	}
	log_erase(histories);
}
