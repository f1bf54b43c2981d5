/*
 * storage.h
 *		How a user's table is stored and indexed, and whether it holds rows.
 */
#ifndef ZIPPER_STORAGE_H
#define ZIPPER_STORAGE_H

#include "db/query.h"
#include "db/relation.h"

/* A condition on the rows "h", and how a statement that has it must be planned */
typedef struct RowList
{
	const char *is_listed;
	PlanStyle style;
} RowList;

#define ANY_ROWS ((RowList){"true", PLAN_FREELY})

extern List *index_tuples(Oid relid);
extern List *primary_key_columns(const Table *table);
extern bool can_seek_by(const Table *table, const Column *column);
extern bool has_index_on(const Table *table, List *columns, const Column *next);
extern bool is_stored_here(const Table *table, bool in_heaps);
extern int64 storage_stamp(Oid relid);
extern bool came_from_update(Oid relid, BlockNumber block, OffsetNumber offset);
extern void require_storage_unchanged(List *relids);
extern bool lacks_partitions(const Table *table);
extern bool has_rows(const Table *table, const char *condition);
extern RowList list_rows(const Table *table, const char *condition);
extern bool has_before_row_triggers(const Table *table);
extern bool ignores_order_of_writes(const Table *table, List *distinct_columns);
extern void require_no_rows_skipped(const Table *table, const char *rows, QueryEnvironment *stages);

#endif
