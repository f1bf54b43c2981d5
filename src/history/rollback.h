/*
 * rollback.h
 *		Undoes the loads after a date.
 */
#ifndef ZIPPER_ROLLBACK_H
#define ZIPPER_ROLLBACK_H

#include "model/history.h"

/* In versions */
typedef struct Undone
{
	int64 removed;
	int64 reopened;
} Undone;

extern Undone roll_back(const History *history, DateADT keep_through, bool force);

#endif
