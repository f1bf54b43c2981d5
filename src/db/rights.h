/*
 * rights.h
 *		Privilege checks, the lock that they guard, and acting as another role.
 */
#ifndef ZIPPER_RIGHTS_H
#define ZIPPER_RIGHTS_H

#include "nodes/parsenodes.h"

#include "db/relation.h"

typedef struct FormerRole
{
	Oid role;
	int security_context;
	int settings_level;
	bool sent_search_path;
} FormerRole;

extern bool owns_table(Oid relid);
extern void require_ownership(Oid relid);
extern void require_privileges(Oid relid, AclMode privileges);
extern void require_some_select(Oid relid);
extern void lock_out_writers(Oid relid);

extern FormerRole become_role(Oid role);
extern FormerRole become_table_owner(const Table *table);
extern void hand_to_role(const char *object, Oid role);
extern void hand_to_table_owner(const Table *table, const char *object);
extern void resume_role(FormerRole former);

#endif
