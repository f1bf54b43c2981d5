/*
 * grants.h
 *		Lets GRANT and REVOKE name a function as version 1.0.0 declared it.
 */
#ifndef ZIPPER_GRANTS_H
#define ZIPPER_GRANTS_H

#include "nodes/parsenodes.h"

/* Changes the statement, before it runs, to name the functions that took the old one's place. */
extern void redirect_grant(GrantStmt *grant);

#endif
