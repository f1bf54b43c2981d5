/*
 * follow.c
 *		Keeps a history's settings and helpers in step with ALTER and DROP.
 *
 * This is a convenience.  Event triggers do not always fire, so every command binds the settings to
 * the table afresh; and they must not stand in the way of a statement, so a failure only warns.
 */
#include "postgres.h"

#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/resowner.h"

#include "db/rights.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/follow.h"
#include "history/verify.h"
#include "history/views.h"

#define ALTERED_OBJECTS "SELECT objid FROM pg_catalog.pg_event_trigger_ddl_commands()"

static AlterTableCmd *
find_subcommand(Node *statement, AlterTableType type)
{
	ListCell *cell;

	if (!IsA(statement, AlterTableStmt))
		return NULL;
	foreach(cell, castNode(AlterTableStmt, statement)->cmds)
	{
		if (lfirst_node(AlterTableCmd, cell)->subtype == type)
			return lfirst(cell);
	}
	return NULL;
}

static bool
retypes_or_drops_column(Node *statement)
{
	return find_subcommand(statement, AT_AlterColumnType) ||
		   find_subcommand(statement, AT_DropColumn);
}

static bool
renames(Node *statement, ObjectType type)
{
	return IsA(statement, RenameStmt) && castNode(RenameStmt, statement)->renameType == type;
}

void
prepare_for_alter(Node *statement)
{
	AlterTableCmd *change_owner = find_subcommand(statement, AT_ChangeOwner);
	Oid relid;

	if (!retypes_or_drops_column(statement) && change_owner == NULL)
		return;
	relid = RangeVarGetRelid(castNode(AlterTableStmt, statement)->relation, NoLock, true);
	if (!OidIsValid(relid) || !owns_table(relid))
		return;

	if (retypes_or_drops_column(statement) && log_read(relid, false)->registered)
		detach_helper_views(describe_table(relid));
	if (change_owner != NULL && (get_rel_relkind(relid) == RELKIND_RELATION ||
								 get_rel_relkind(relid) == RELKIND_PARTITIONED_TABLE))
		hand_helpers_to(describe_table(relid), get_rolespec_oid(change_owner->newowner, false));
}

/* The key and the period are left alone: without them the next call must fail, and say why. */
static void
forget_dropped_columns(const Table *table, Settings *settings)
{
	static const Setting optional[] = {SETTING_CURRENT_COLUMN, SETTING_VERSION_COLUMN,
									   SETTING_OVERWRITE_COLUMNS, SETTING_TRACKED_COLUMNS};

	for (size_t i = 0; i < lengthof(optional); i++)
	{
		List *remaining = NIL;
		ListCell *cell;

		foreach(cell, setting_names(settings, optional[i]))
		{
			if (column_named(table->columns, lfirst(cell)) != NULL)
				remaining = lappend(remaining, lfirst(cell));
		}
		setting_store_names(settings, optional[i], remaining);
	}
}

static bool
retypes_period(Node *statement, const Period *period)
{
	ListCell *cell;

	if (!IsA(statement, AlterTableStmt))
		return false;
	foreach(cell, castNode(AlterTableStmt, statement)->cmds)
	{
		AlterTableCmd *command = lfirst(cell);

		if (command->subtype == AT_AlterColumnType &&
			(strcmp(command->name, period->start.column->name) == 0 ||
			 strcmp(command->name, period->end.column->name) == 0))
			return true;
	}
	return false;
}

/* A USING clause, or the connection's time zone, may have respelled or moved the dates. */
static void
warn_of_moved_dates(const History *history)
{
	if (history->log->day_count > 0 && has_rows(history->table, "true") &&
		!loads_fit_periods(history))
		ereport(
			WARNING,
			(errmsg("the dates of history \"%s\" no longer read back as loaded",
					history->table->name),
			 errdetail("Its as-of functions and views give wrong rows until that is mended."),
			 errhint("Set open_end and time_zone to fit the new values, with zipper_register.")));
}

/* Runs in a subtransaction, and returns the error if there was one. */
static ErrorData *
try_to_refresh_helpers(Table *table, Log *log, Node *statement)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	ErrorData *volatile error = NULL;

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		History *history = bind_history(table, &log->settings, log);

		refresh_helpers(history);
		if (retypes_period(statement, &history->period))
			warn_of_moved_dates(history);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;
	return error;
}

/* Views that were detached for the statement must not stay so, showing no rows. */
static void
follow_with_helpers(Table *table, Log *log, Node *statement)
{
	ErrorData *error = try_to_refresh_helpers(table, log, statement);
	bool were_detached = retypes_or_drops_column(statement);

	if (error == NULL)
		return;
	if (ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_OPERATOR_INTERVENTION ||
		ERRCODE_TO_CATEGORY(error->sqlerrcode) == ERRCODE_TRANSACTION_ROLLBACK ||
		error->sqlerrcode == ERRCODE_LOCK_NOT_AVAILABLE)
		ReThrowError(error);
	/* The server would have refused too, had those views stood on the table itself. */
	if (error->sqlerrcode == ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST && were_detached)
		ereport(
			ERROR,
			(errcode(error->sqlerrcode),
			 errmsg(
				 "cannot change a column of history \"%s\" while other objects stand on its views",
				 table->name),
			 error->detail ? errdetail_internal("%s", error->detail) : 0,
			 errhint("Drop those objects, change the column, and make them again.")));
	if (were_detached)
		drop_helpers(table);
	ereport(WARNING,
			(errmsg("zipper could not follow this change to history \"%s\": %s", table->name,
					error->message),
			 were_detached ? errdetail("Its as-of functions and views, if it had any, are dropped.")
						   : 0,
			 errhint("Mend the table or its settings, then call zipper_create_views.")));
}

static void
follow_history(Oid relid, Node *statement)
{
	Table *table = describe_table(relid);
	Log *log = log_read(relid, true);
	Settings settings = log->settings;
	FormerRole former;

	if (!log->registered)
		return;
	if (renames(statement, OBJECT_COLUMN))
	{
		RenameStmt *rename = castNode(RenameStmt, statement);

		settings_rename_column(&settings, rename->subname, rename->newname);
		rename_helper_column(table, rename->subname, rename->newname);
	}
	if (find_subcommand(statement, AT_DropColumn))
		forget_dropped_columns(table, &settings);
	log_settings(log, &settings);

	former = become_table_owner(table);
	follow_with_helpers(table, log, statement);
	resume_role(former);
}

/* A query for the tables whose name or columns the statement changed, or NULL. */
static const char *
altered_tables(Node *statement)
{
	if (renames(statement, OBJECT_SCHEMA))
		return "SELECT oid FROM pg_catalog.pg_class WHERE relnamespace" OP(
			=) "ANY (" ALTERED_OBJECTS ")";
	if (renames(statement, OBJECT_TABLE) || renames(statement, OBJECT_COLUMN) ||
		IsA(statement, AlterObjectSchemaStmt) || retypes_or_drops_column(statement) ||
		find_subcommand(statement, AT_AddColumn))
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
		follow_history((Oid) lfirst_int(cell), statement);
}

void
follow_drop(void)
{
	log_erase(log_histories_among(
		"SELECT objid FROM pg_catalog.pg_event_trigger_dropped_objects()"
		" WHERE object_type" OP(=) "'table' AND object_name" OP(!~) "'^zipper_stage_'"));
}
