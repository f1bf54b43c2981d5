/*
 * partitions.h
 *		Partitions by month or year of the end date, with the open rows apart.
 */
#ifndef ZIPPER_PARTITIONS_H
#define ZIPPER_PARTITIONS_H

#include "model/history.h"

extern char *sql_partition_clause(const Period *period);
extern void create_open_partition(const History *history);
extern void require_partitions_by_end(const History *history);
extern void hand_partitions_to(const Log *log, Oid new_owner);

extern bool makes_partitions(const History *history);

/* Makes room for versions that end then, if partition_by is set.  Cheap if there is room. */
extern void provide_partition(const History *history, TimestampTz until);

/* Makes ahead the partitions that loads of these times could need. */
extern void prepare_partitions(const History *history, TimestampTz from, TimestampTz until);

#endif
