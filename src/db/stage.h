/*
 * stage.h
 *		Intermediate results that later queries read.
 */
#ifndef ZIPPER_STAGE_H
#define ZIPPER_STAGE_H

#include "utils/tuplestore.h"

#include "db/query.h"

/* The stages of one command */
typedef struct Staging
{
	QueryEnvironment *environment; /* to pass with each query that reads a stage */
	const char *distribution;	   /* Greenplum: the DISTRIBUTED clause of each stage */
	List *stores;
	List *tables;
} Staging;

typedef struct Stage
{
	char *from; /* stands for the rows in FROM, before an alias */
	int64 rows; /* -1 if unknown */
	bool is_table;
	bool has_large_values;			 /* so that sorting its rows would overrun the memory limit */
	EphemeralNamedRelation relation; /* if the rows are in this backend */
} Stage;

extern Staging *staging_begin(const char *distribution);
extern void staging_end(Staging *staging);

extern Stage *stage_query(Staging *staging, const char *select);
extern Stage *stage_styled_query(Staging *staging, const char *select, PlanStyle style);
extern Stage *stage_inline(const char *select);

extern int stage_memory_kb(void);
extern Stage *stage_create(Staging *staging, TupleDesc columns);
extern void stage_append(Stage *stage, TupleTableSlot *row);

extern Stage *stage_create_table(Staging *staging, TupleDesc columns, const char *distribution);
extern Stage *stage_in_place(Staging *staging, TupleDesc columns, const char *call);
extern Stage *stage_without_distribution(const Stage *table);
extern int64 stage_insert(Stage *stage, const char *select, PlanStyle style);

extern bool have_same_types(TupleDesc left, TupleDesc right);
extern char *sql_column_definitions(TupleDesc columns);

#endif
