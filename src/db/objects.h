/*
 * objects.h
 *		Finds the views and functions that stand on a table, and what is granted on them.
 */
#ifndef ZIPPER_OBJECTS_H
#define ZIPPER_OBJECTS_H

#include "nodes/pg_list.h"

extern Oid find_function_returning(Oid relid, const char *comment, Oid owner);
extern Oid find_view_over(Oid catalog, Oid object, const char *comment, Oid owner);
extern List *grants_to_repeat(Oid view, List *remaining_columns);

#endif
