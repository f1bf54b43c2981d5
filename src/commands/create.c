/*
 * create.c
 *		zipper_create: makes a history table shaped like a source.
 */
#include "postgres.h"

#include "commands/arguments.h"
#include "history/create.h"
#include "history/open.h"

PG_FUNCTION_INFO_V1(zipper_create);

Datum
zipper_create(PG_FUNCTION_ARGS)
{
	Call call = begin_call(fcinfo);
	RangeVar *name = name_argument(&call, "history");
	Table *source = open_source_table(table_argument(&call, "source"), InvalidOid);
	Settings settings = settings_arguments(&call);

	PG_RETURN_OID(create_history(name, source, &settings, text_argument(&call, "storage")));
}
