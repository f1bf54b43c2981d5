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

/* Call this before making the readers anew.  If a retype has left them failing, they may stay so.
 */
extern void recheck_moved_dates(History *history);

#endif
