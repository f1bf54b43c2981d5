/*
 * classify.h
 *		Decides what a day does to each key: tmp1, tmp2 and the deletes.
 */
#ifndef ZIPPER_CLASSIFY_H
#define ZIPPER_CLASSIFY_H

#include "merge/request.h"
#include "sift/sift.h"

typedef enum Action
{
	ACTION_KEEP,
	ACTION_INSERT, /* tmp1 */
	ACTION_UPDATE, /* tmp2 */
	ACTION_DELETE,
	ACTION_OVERWRITE, /* only columns of type 1 differ */
	ACTION_NONE,	  /* a delete of a key that is not there */
	ACTION_MISDATED	  /* the stored version is at odds with the load log */
} Action;

extern char *sql_pairs(const Merge *merge, const Candidates *candidates);
extern char *sql_action(const Merge *merge);
extern List *sql_key_of_pair(const Merge *merge);
extern void report_misdated(const Merge *merge, TupleTableSlot *key);

#endif
