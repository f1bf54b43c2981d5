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
#include "parser/parse_type.h"
#include "parser/parser.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/varlena.h"

#include "commands/grants.h"
#include "db/objects.h"

#define MAX_HEIRS 4

#define MERGE_TYPES "regclass,regclass,timestamp,text,text,text,text,float8,text,bool,bool"

/* From the key to order_by, and then max_delete_ratio and partition_by */
#define SETTING_TYPES \
	"text,text,text,text,bool,text,text,text,text,text,text,text,text,text,text,text,text,float8,text"

typedef struct FormerFunction
{
	const char *name;
	const char *types;			  /* of its arguments, as pg_catalog names them */
	const char *heirs[MAX_HEIRS]; /* its successor, and the new calls that do like work */
} FormerFunction;

static const FormerFunction former_functions[] = {
	{"zipper_merge",
	 MERGE_TYPES,
	 {"zipper_merge", "zipper_apply", "zipper_correct", "zipper_load_all"}},
	{"zipper_diff", MERGE_TYPES, {"zipper_diff"}},
	{"zipper_backfill",
	 "regclass,regclass,text,timestamp,timestamp,bool,text,text,text,float8,text,bool,bool",
	 {"zipper_backfill"}},
	{"zipper_rollback",
	 "regclass,timestamp,bool",
	 {"zipper_rollback", "zipper_prune", "zipper_erase"}},
	{"zipper_create", "text,regclass," SETTING_TYPES ",text", {"zipper_create", "zipper_prepare"}},
	{"zipper_register", "regclass," SETTING_TYPES ",regclass,bool", {"zipper_register"}},
	{"zipper_create_as_of_view",
	 "regclass,timestamp,text",
	 {"zipper_create_as_of_view", "zipper_create_join_view"}},
	{"zipper_diff_dates",
	 "regclass,timestamp,timestamp",
	 {"zipper_diff_dates", "zipper_changes", "zipper_scopes"}},
	{"zipper_check",
	 "regclass,bool,text,text,text,text,bool,text,text,text,text,text",
	 {"zipper_check"}},
	{"read_day", "text,text", {"read_time"}}};

/* Takes TypeNames. */
static bool
are_types_of(List *arguments, const FormerFunction *former)
{
	List *types;
	ListCell *argument;
	ListCell *type;

	SplitIdentifierString(pstrdup(former->types), ',', &types);
	if (list_length(arguments) != list_length(types))
		return false;
	forboth(argument, arguments, type, types)
	{
		if (LookupTypeNameOid(NULL, lfirst(argument), true) !=
			LookupTypeNameOid(NULL, SystemTypeName(lfirst(type)), false))
			return false;
	}
	return true;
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
			are_types_of(function->objargs, former) &&
			!OidIsValid(LookupFuncWithArgs(OBJECT_ROUTINE, function, true)))
			return former;
	}
	return NULL;
}

/* With its arguments, since a user may have a function of the same name */
static ObjectWithArgs *
signature_of(Oid function, const char *schema)
{
	ObjectWithArgs *signature = makeNode(ObjectWithArgs);
	Oid *types;
	int count;

	signature->objname =
		list_make2(makeString(pstrdup(schema)), makeString(get_func_name(function)));
	get_func_signature(function, &types, &count);
	for (int i = 0; i < count; i++)
		signature->objargs = lappend(signature->objargs, makeTypeNameFromOid(types[i], -1));
	return signature;
}

/* Only the extension's own functions, so there are none if it is in another schema */
static List *
heirs_in(const char *schema, const FormerFunction *former)
{
	List *heirs = NIL;
	ListCell *cell;

	for (int i = 0; i < MAX_HEIRS && former->heirs[i] != NULL; i++)
	{
		foreach(cell, functions_named(get_namespace_oid(schema, true), former->heirs[i]))
		{
			if (getExtensionOfObject(ProcedureRelationId, lfirst_oid(cell)) ==
				get_extension_oid("zipper", false))
				heirs = lappend(heirs, signature_of(lfirst_oid(cell), schema));
		}
	}
	return heirs;
}

void
redirect_grant(GrantStmt *grant)
{
	const FormerFunction *former;
	ObjectWithArgs *function;
	MemoryContext outer;
	List *heirs;

	if (grant->targtype != ACL_TARGET_OBJECT || list_length(grant->objects) != 1 ||
		!IsA(linitial(grant->objects), ObjectWithArgs))
		return;
	function = linitial(grant->objects);
	former = find_former_function(function);
	if (former == NULL)
		return;

	/* The statement outlasts the trigger's memory. */
	outer = MemoryContextSwitchTo(GetMemoryChunkContext(grant));
	heirs = heirs_in(strVal(linitial(function->objname)), former);
	MemoryContextSwitchTo(outer);
	if (heirs != NIL)
	{
		grant->objects = heirs;
		grant->objtype = OBJECT_ROUTINE;
	}
}
