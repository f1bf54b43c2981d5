/*
 * indexes.h
 *		Builds a table's indexes after its first rows are in, which is quicker than row by row.
 */
#ifndef ZIPPER_INDEXES_H
#define ZIPPER_INDEXES_H

#include "utils/relcache.h"

extern bool try_to_postpone_indexes(Relation table, const Relation *indexes, int count);
extern void rebuild_indexes(Oid relid);

#endif
