/*
 * locks.h
 *		Locks a table with its views, without making their readers deadlock.
 */
#ifndef ZIPPER_LOCKS_H
#define ZIPPER_LOCKS_H

#include "nodes/pg_list.h"

/* Takes ACCESS EXCLUSIVE on all the relations, in whatever order other transactions read them. */
extern void lock_together(List *relids);

#endif
