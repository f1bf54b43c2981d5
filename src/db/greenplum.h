/*
 * greenplum.h
 *		What is particular to Greenplum.  Each function also has an answer for PostgreSQL.
 */
#ifndef ZIPPER_GREENPLUM_H
#define ZIPPER_GREENPLUM_H

#include "executor/execdesc.h"
#include "storage/fd.h"

extern bool greenplum_is_segment(void);
extern char *greenplum_segment_of(const char *alias);
extern char *greenplum_catalog_of_segments(const char *catalog);

extern void greenplum_budget_query(QueryDesc *query);
extern void greenplum_dismiss_idle_workers(void);
extern void greenplum_send_search_path(const char *path);
extern uint64 greenplum_rows_processed(QueryDesc *query, uint64 local_rows);

extern List *greenplum_distribution_key(Oid relid);
extern bool greenplum_can_distribute_by(Oid type);
extern bool greenplum_allows_unique_index(Oid relid);
extern bool greenplum_is_replicated(Oid relid);
extern char *greenplum_laid_out_like(Oid relid);
extern char *greenplum_distributed_by(List *column_names);

extern Node *greenplum_hide_distribution(Oid relid);
extern void greenplum_restore_distribution(Oid relid, Node *hidden);
extern bool greenplum_moves_rows(const PlannedStmt *plan);

extern File greenplum_open_temporary_file(void);

#endif
