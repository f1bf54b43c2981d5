/*
 * grants.c
 *		Lets GRANT and REVOKE name a function as version 1.0.0 declared it.
 *
 * A dump names each function with its arguments, and most have gained some since.  Declaring the
 * old forms beside the new ones would make calls ambiguous, so the statement is changed instead.
 * The update script carries rights over in the same way.
 */
#include "postgres.h"

#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_proc.h"
#include "commands/extension.h"
#include "nodes/makefuncs.h"
#include "parser/parse_func.h"
#include "utils/memutils.h"

#include "commands/grants.h"
#include "db/objects.h"

#define MAX_HEIRS 4

typedef struct FormerFunction
{
	const char *name;
	int argument_count;
	const char *heirs[MAX_HEIRS]; /* its successor, and the new calls that do like work */
} FormerFunction;

static const FormerFunction former_functions[] = {
	{"zipper_merge", 11, {"zipper_merge", "zipper_apply", "zipper_correct", "zipper_load_all"}},
	{"zipper_diff", 11, {"zipper_diff"}},
	{"zipper_backfill", 13, {"zipper_backfill"}},
	{"zipper_rollback", 3, {"zipper_rollback", "zipper_prune", "zipper_erase"}},
	{"zipper_create", 22, {"zipper_create", "zipper_prepare"}},
	{"zipper_register", 22, {"zipper_register"}},
	{"zipper_create_as_of_view", 3, {"zipper_create_as_of_view", "zipper_create_join_view"}},
	{"zipper_diff_dates", 3, {"zipper_diff_dates", "zipper_changes", "zipper_scopes"}},
	{"zipper_check", 12, {"zipper_check"}},
	{"read_day", 2, {"read_time"}}};

/* Is this the schema in which the extension has the function's successor? */
static bool
is_home_of(const char *schema, const FormerFunction *former)
{
	ListCell *cell;

	foreach(cell, functions_named(get_namespace_oid(schema, true), former->heirs[0]))
	{
		if (getExtensionOfObject(ProcedureRelationId, lfirst_oid(cell)) ==
			get_extension_oid("zipper", false))
			return true;
	}
	return false;
}

/* NULL unless the name is qualified, as in a dump, and fits no function of today. */
static const FormerFunction *
find_former_function(ObjectWithArgs *function)
{
	if (list_length(function->objname) != 2)
		return NULL;
	for (size_t i = 0; i < lengthof(former_functions); i++)
	{
		const FormerFunction *former = &former_functions[i];

		if (strcmp(strVal(lsecond(function->objname)), former->name) == 0 &&
			list_length(function->objargs) == former->argument_count &&
			is_home_of(strVal(linitial(function->objname)), former) &&
			!OidIsValid(LookupFuncWithArgs(OBJECT_ROUTINE, function, true)))
			return former;
	}
	return NULL;
}

static List *
heirs_of(const FormerFunction *former, const char *schema)
{
	List *heirs = NIL;

	for (int i = 0; i < MAX_HEIRS && former->heirs[i] != NULL; i++)
	{
		ObjectWithArgs *heir = makeNode(ObjectWithArgs);

		heir->objname =
			list_make2(makeString(pstrdup(schema)), makeString(pstrdup(former->heirs[i])));
		heir->args_unspecified = true;
		heirs = lappend(heirs, heir);
	}
	return heirs;
}

void
redirect_grant(GrantStmt *grant)
{
	const FormerFunction *former;
	ObjectWithArgs *function;
	MemoryContext outer;

	if (grant->targtype != ACL_TARGET_OBJECT || list_length(grant->objects) != 1 ||
		!IsA(linitial(grant->objects), ObjectWithArgs))
		return;
	function = linitial(grant->objects);
	former = find_former_function(function);
	if (former == NULL)
		return;

	/* The statement outlasts the trigger's memory. */
	outer = MemoryContextSwitchTo(GetMemoryChunkContext(grant));
	grant->objects = heirs_of(former, strVal(linitial(function->objname)));
	grant->objtype = OBJECT_ROUTINE;
	MemoryContextSwitchTo(outer);
}
