/*
 * views.h
 *		The functions and views that read a history as of a date.
 */
#ifndef ZIPPER_VIEWS_H
#define ZIPPER_VIEWS_H

#include "nodes/primnodes.h"

#include "model/history.h"

extern void create_helpers(const History *history);
extern void refresh_helpers(const History *history);
extern Oid create_as_of_view(const History *history, DateADT day, RangeVar *name);

extern void detach_helper_views(const Table *table);
extern void rename_helper_column(const Table *table, const char *from, const char *to);
extern void hand_helpers_to(const Table *table, Oid new_owner);
extern void drop_helpers(const Table *table);

#endif
