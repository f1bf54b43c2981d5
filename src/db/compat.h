/*
 * compat.h
 *		Every test of the server's version.
 *
 * The rest of zipper is written for the newest PostgreSQL.  Greenplum and its forks are placed by
 * the PostgreSQL that they contain, since their own version numbers do not compare.
 */
#ifndef ZIPPER_COMPAT_H
#define ZIPPER_COMPAT_H

#include "access/htup_details.h"
#include "executor/executor.h"
#include "parser/analyze.h"
#include "tcop/tcopprot.h"
#include "utils/guc.h"
#include "utils/regproc.h"
#include "utils/rel.h"

#if PG_VERSION_NUM < 120000
#error "zipper needs PostgreSQL 12 or later, or Greenplum 7"
#endif

#ifdef GP_VERSION_NUM
#define ON_GREENPLUM true
#else
#define ON_GREENPLUM false
#endif

#if PG_VERSION_NUM >= 130000
#include "access/detoast.h"
#include "access/heaptoast.h"
#include "access/toast_internals.h"
#include "common/hashfn.h"
#else
#include "access/hash.h"
#include "access/tuptoaster.h"
#define pg_plan_query(query, sql, options, params) pg_plan_query(query, options, params)
#endif

#if PG_VERSION_NUM < 130000
#define init_toast_snapshot(snapshot) \
	InitToastSnapshot(*(snapshot), GetOldestSnapshot()->lsn, GetOldestSnapshot()->whenTaken)
#elif PG_VERSION_NUM >= 180000
#define init_toast_snapshot(snapshot) (*(snapshot) = *get_toast_snapshot())
#endif

#if PG_VERSION_NUM < 140000
#define VARATT_EXTERNAL_GET_EXTSIZE(pointer) ((pointer).va_extsize)
#define get_multirange_range(type) InvalidOid
#define pgstat_get_my_query_id() 0
#define pgstat_report_query_id(id, force) ((void) (id))
#endif

#define HAVE_HASH_MEM_MULTIPLIER (PG_VERSION_NUM >= 130000)

/* The early releases of 12 and 13 lose the elements' collation in hash_array_extended(). */
#define SEEDED_ARRAY_HASH_IS_SOUND (PG_VERSION_NUM >= 140000)

#if PG_VERSION_NUM < 150000
#include "storage/shm_mq.h"
#define shm_mq_send(queue, size, data, nowait, flush) shm_mq_send(queue, size, data, nowait)
#endif

#if PG_VERSION_NUM < 140000
#include "catalog/partition.h"
#include "partitioning/partdesc.h"
#define get_partition_parent(relid, even_if_detached) get_partition_parent(relid)
#if defined(GP_VERSION_NUM) && PG_VERSION_NUM < 130000
/* Greenplum 7 fills these fields on demand, yet keeps the macros that only read them. */
#include "utils/partcache.h"
#undef RelationGetPartitionKey
#undef RelationGetPartitionDesc
#define RelationGetPartitionKey(relation) RelationRetrievePartitionKey(relation)
#define RelationGetPartitionDesc(relation, omit_detached) RelationRetrievePartitionDesc(relation)
#elif !defined(RelationGetPartitionDesc)
#define RelationGetPartitionDesc(relation, omit_detached) RelationGetPartitionDesc(relation)
#else
#undef RelationGetPartitionDesc
#define RelationGetPartitionDesc(relation, omit_detached) ((relation)->rd_partdesc)
#endif
#endif

#if PG_VERSION_NUM >= 160000
#define insert_index_entries(target, row, estate, only_summarizing) \
	ExecInsertIndexTuples(target, row, estate, false, false, NULL, NIL, only_summarizing)
#elif PG_VERSION_NUM >= 140000
#define insert_index_entries(target, row, estate, only_summarizing) \
	ExecInsertIndexTuples(target, row, estate, false, false, NULL, NIL)
#else
#include "access/genam.h"
#define insert_index_entries(target, row, estate, only_summarizing) \
	((estate)->es_result_relation_info = (target), \
	 ExecInsertIndexTuples(row, estate, false, NULL, NIL))
#define index_insert(index, values, nulls, address, table, check, unchanged, info) \
	index_insert(index, values, nulls, address, table, check, info)
#endif

#if PG_VERSION_NUM < 160000
#define TU_UpdateIndexes bool
#define TU_None false
#define TU_All true
#endif

#if PG_VERSION_NUM >= 140000
#define rows_to_insert(insert) outerPlan(insert)
#else
#define rows_to_insert(insert) ((Plan *) linitial((insert)->plans))
#endif

#if PG_VERSION_NUM >= 180000
#define init_range_table(estate, plan) \
	ExecInitRangeTable(estate, (plan)->rtable, (plan)->permInfos, (plan)->unprunableRelids)
#elif PG_VERSION_NUM >= 160000
#define init_range_table(estate, plan) ExecInitRangeTable(estate, (plan)->rtable, (plan)->permInfos)
#else
#define init_range_table(estate, plan) ExecInitRangeTable(estate, (plan)->rtable)
#endif

#if PG_VERSION_NUM >= 170000
#define rebuild_index(index, persistence) \
	reindex_index(NULL, index, false, persistence, &(ReindexParams){0})
#elif PG_VERSION_NUM >= 140000
#define rebuild_index(index, persistence) \
	reindex_index(index, false, persistence, &(ReindexParams){0})
#else
#define rebuild_index(index, persistence) reindex_index(index, false, persistence, 0)
#endif

#if PG_VERSION_NUM < 180000
#include "access/genam.h"
#define pgstat_get_my_plan_id() 0
#define pgstat_report_plan_id(id, force) ((void) (id))
#define index_beginscan(table, index, snapshot, instrument, keys, orderings) \
	index_beginscan(table, index, snapshot, keys, orderings)
#endif

#if PG_VERSION_NUM >= 150000
#define HAVE_SECURITY_INVOKER_VIEWS true
#else
#define HAVE_SECURITY_INVOKER_VIEWS false
#define parse_analyze_fixedparams parse_analyze
#define MarkGUCPrefixReserved EmitWarningsOnPlaceholders
#endif

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#define check_plan_permissions(plan) ExecCheckPermissions((plan)->rtable, (plan)->permInfos, true)
#define plan_permissions(plan) ((plan)->permInfos)
#else
#include "utils/tuplesort.h"
#define check_plan_permissions(plan) ExecCheckRTPerms((plan)->rtable, true)
#define plan_permissions(plan) ((plan)->rtable)
#define RTEPermissionInfo RangeTblEntry
#define tuplesort_getdatum(sort, forward, copy, value, is_null, abbreviation) \
	tuplesort_getdatum(sort, forward, value, is_null, abbreviation)
#define stringToQualifiedNameList(text, errors) stringToQualifiedNameList(text)
#define object_ownercheck(catalog, relid, role) pg_class_ownercheck(relid, role)
#define object_aclcheck(catalog, schema, role, mode) pg_namespace_aclcheck(schema, role, mode)
#endif

#if PG_VERSION_NUM >= 160000
#define decode_date_time(...) DecodeDateTime(__VA_ARGS__, &(DateTimeErrorExtra){0})
#else
#define decode_date_time DecodeDateTime
#endif

#if PG_VERSION_NUM >= 140000
#include "access/toast_compression.h"
#define column_compression(column) \
	(CompressionMethodIsValid((column)->attcompression) \
		 ? GetCompressionMethodName((column)->attcompression) \
		 : NULL)
#else
#define column_compression(column) NULL
#endif

#if PG_VERSION_NUM < 180000
#define heap_form_minimal_tuple(columns, values, nulls, extra) \
	heap_form_minimal_tuple(columns, values, nulls)
#define ExecutorRun(query, direction, count) ExecutorRun(query, direction, count, true)
#endif

#endif
