/*
 * views.h
 *		Makes, alters and drops the functions and views that read a history.
 */
#ifndef ZIPPER_VIEWS_H
#define ZIPPER_VIEWS_H

#include "nodes/primnodes.h"

#include "model/history.h"

/* How the comments begin on the views that a user asks for, which are never made anew */
#define AS_OF_VIEW_COMMENT "zipper: the versions that are valid"
#define JOIN_VIEW_COMMENT "zipper: the left join of two histories"

extern void create_readers(const History *history);
extern void refresh_readers(const History *history);
extern void update_reader_functions(const History *history);
extern Oid create_as_of_view(const History *history, Moment moment, RangeVar *name);

extern void lock_with_readers(Oid relid);
extern void detach_reader_views(const Table *table);
extern void rename_reader_column(const Table *table, const char *from, const char *to);
extern void hand_readers_to(Oid relid, Oid new_owner);
extern void drop_readers(Oid relid);
extern void refuse_to_outdate_views(const History *history, const Settings *before, bool force);

#endif
