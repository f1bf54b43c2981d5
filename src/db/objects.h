/*
 * objects.h
 *		Names and finds the objects that go with a table, and what is granted on them.
 */
#ifndef ZIPPER_OBJECTS_H
#define ZIPPER_OBJECTS_H

#include "nodes/pg_list.h"

extern char *suffixed_name(const char *name, const char *suffix);

extern Oid owner_of(Oid catalog, Oid object);
extern bool is_marked(Oid catalog, Oid object, const char *comment, Oid owner);
extern List *functions_named(Oid schema, const char *name);
extern Oid find_function_returning(Oid relid, const char *comment, Oid owner);
extern Oid find_view_over(Oid catalog, Oid object, const char *comment, Oid owner);
extern Oid find_view_commented(Oid catalog, Oid object, const char *prefix);
extern List *owners_views_on(Oid relid);
extern List *grants_to_repeat(Oid view, List *remaining_columns);

extern void revoke_grants(Oid relid, Oid owner);

#endif
