/*
 * open.h
 *		The first steps of every command: check rights, lock, take a snapshot, read the log.
 */
#ifndef ZIPPER_OPEN_H
#define ZIPPER_OPEN_H

#include "model/history.h"

typedef enum HistoryUse
{
	USE_TO_READ,
	USE_TO_LOAD,	  /* needs the grants to write */
	USE_TO_ADMINISTER /* needs ownership */
} HistoryUse;

extern Table *open_history_table(Oid relid, HistoryUse use);
extern Table *open_source_table(Oid relid, Oid history);

extern Log *begin_reading(const Table *table, HistoryUse use);
extern void renew_snapshot(void);
extern void end_reading(void);

extern void require_registered(const Table *table, const Log *log);
extern History *open_registered_history(Oid relid, HistoryUse use);

#endif
