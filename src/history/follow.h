/*
 * follow.h
 *		Keeps a history's settings, readers and ledger in step with ALTER and DROP.
 */
#ifndef ZIPPER_FOLLOW_H
#define ZIPPER_FOLLOW_H

#include "nodes/nodes.h"

#include "model/history.h"

extern void prepare_for_ddl(Node *statement);
extern void follow_alter(Node *statement);
extern void follow_drop(void);

/*
 * A retype may have left the readers failing.  Call the first before making them anew, so that they
 * stay so until the dates fit, and the second before making any other view.
 */
extern void recheck_moved_dates(History *history);
extern void refuse_moved_dates(History *history);

#endif
