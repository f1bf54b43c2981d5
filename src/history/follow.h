/*
 * follow.h
 *		Keeps a history's settings and helpers in step with ALTER and DROP.
 */
#ifndef ZIPPER_FOLLOW_H
#define ZIPPER_FOLLOW_H

#include "nodes/nodes.h"

extern void prepare_for_alter(Node *statement);
extern void follow_alter(Node *statement);
extern void follow_drop(void);

#endif
