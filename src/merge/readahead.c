/*
 * readahead.c
 *		Reads many days of a source in one pass, and hands them out across transactions.
 *
 * Without an index or partitions on the date, a scan for each day would take quadratic time.  On
 * PostgreSQL the rows wait in a tuplestore, sorted by day; on Greenplum in an indexed temporary
 * table.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/namespace.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/sqltext.h"
#include "merge/readahead.h"

#define TABLE_NAME "zipper_stage_backfill"
#define TABLE "pg_temp." TABLE_NAME

struct ReadAhead
{
	MemoryContext context;
	char *source_names; /* a select list that restores them */
	List *days;

	/* On PostgreSQL */
	Tuplestorestate *rows; /* each begins with its day */
	TupleTableSlot *next_row;
};

static List *
columns_in_use(const Mapping *mapping)
{
	const DayColumn *periods[] = {mapping->own_start, mapping->own_end};
	List *columns = list_copy(mapping->order);
	ListCell *cell;

	foreach(cell, mapping->all)
		columns = list_append_unique_ptr(columns, ((Field *) lfirst(cell))->source);
	for (size_t i = 0; i < lengthof(periods); i++)
	{
		if (periods[i] != NULL)
			columns = list_append_unique_ptr(columns, unconstify(Column *, periods[i]->column));
	}
	return list_delete_ptr(list_append_unique_ptr(columns, mapping->operation), NULL);
}

/* A toast pointer would not outlive this transaction's snapshot. */
static void
store_row(TupleTableSlot *row, void *state)
{
	ReadAhead *ahead = state;
	TupleDesc columns = row->tts_tupleDescriptor;
	DateADT day = DatumGetDateADT(row->tts_values[0]);
	HeapTuple tuple = heap_form_tuple(columns, row->tts_values, row->tts_isnull);

	tuplestore_puttuple(ahead->rows,
						HeapTupleHasExternal(tuple) ? toast_flatten_tuple(tuple, columns) : tuple);
	if (ahead->days == NIL || llast_int(ahead->days) != day)
	{
		MemoryContext outer = MemoryContextSwitchTo(ahead->context);

		ahead->days = lappend_int(ahead->days, day);
		MemoryContextSwitchTo(outer);
	}
}

/* The file belongs to no transaction, so after an error only this would remove it. */
void
abandon_read_ahead(ReadAhead *ahead)
{
	if (ahead->rows != NULL)
		tuplestore_end(ahead->rows);
	ahead->rows = NULL;
}

static void
read_into_backend(ReadAhead *ahead, const char *select)
{
	char *sorted = psprintf("%s ORDER BY 1", select);
	PlannedStmt *plan = query_plan(sorted, NULL, PLAN_FREELY);

	ahead->rows = tuplestore_begin_heap(false, true, query_memory_kb());
	ahead->next_row = MakeSingleTupleTableSlot(ExecCleanTypeFromTL(plan->planTree->targetlist),
											   &TTSOpsMinimalTuple);
	PG_TRY();
	{
		query_execute(plan, sorted, NULL, store_row, ahead);
	}
	PG_CATCH();
	{
		abandon_read_ahead(ahead);
		PG_RE_THROW();
	}
	PG_END_TRY();
	tuplestore_gettupleslot(ahead->rows, true, false, ahead->next_row);
}

static void
read_into_table(ReadAhead *ahead, const char *select)
{
	/* A backfill that failed after its first commit has left its table. */
	if (OidIsValid(RangeVarGetRelid(makeRangeVar("pg_temp", TABLE_NAME, -1), NoLock, true)))
		query_utility("DROP TABLE " TABLE);
	query_create_table_as(psprintf("CREATE TEMPORARY TABLE " TABLE " USING heap AS %s %s", select,
								   greenplum_distributed_by(NIL)));
	query_utility("CREATE INDEX ON " TABLE " (day)");
	ahead->days = query_integers("SELECT DISTINCT day FROM " TABLE " ORDER BY day");
}

/* The expressions call the source "s".  The current memory context must outlast the commits. */
ReadAhead *
read_ahead(const Mapping *mapping, const char *day, const char *condition)
{
	ReadAhead *ahead = palloc0(sizeof(ReadAhead));
	List *stored = NIL;
	List *restored = NIL;
	char *select;
	ListCell *cell;

	foreach(cell, columns_in_use(mapping))
	{
		const char *name = quote_identifier(((Column *) lfirst(cell))->name);
		int number = list_length(stored) + 1;

		stored = lappend(stored, psprintf("s.%s AS c%d", name, number));
		restored = lappend(restored, psprintf("c%d AS %s", number, name));
	}
	ahead->context = CurrentMemoryContext;
	ahead->source_names = sql_list(restored);
	select = psprintf("SELECT %s AS day, %s FROM %s s WHERE %s", day, sql_list(stored),
					  mapping->source->sql, condition);

	if (ON_GREENPLUM)
		read_into_table(ahead, select);
	else
		read_into_backend(ahead, select);
	return ahead;
}

/* In order, as integers. */
List *
read_ahead_days(const ReadAhead *ahead)
{
	return ahead->days;
}

static Stage *
stage_next_day(ReadAhead *ahead, Staging *staging, DateADT day)
{
	TupleTableSlot *row = ahead->next_row;
	Stage *stage = stage_create(staging, row->tts_tupleDescriptor);
	MemoryContext outer = MemoryContextSwitchTo(ahead->context);
	bool is_null;

	while (!TTS_EMPTY(row) && DatumGetDateADT(slot_getattr(row, 1, &is_null)) == day)
	{
		CHECK_FOR_INTERRUPTS();
		stage_append(stage, row);
		tuplestore_gettupleslot(ahead->rows, true, false, row);
	}
	MemoryContextSwitchTo(outer);
	return stage;
}

/* A DayFetcher.  Each day must be asked for once, in order. */
Stage *
fetch_day_read_ahead(Staging *staging, DateADT day, void *state)
{
	ReadAhead *ahead = state;

	if (ON_GREENPLUM)
		return stage_inline(psprintf("SELECT %s FROM " TABLE " WHERE day" OP(=) "%s",
									 ahead->source_names, sql_day(day)));
	return stage_inline(psprintf("SELECT %s FROM %s", ahead->source_names,
								 stage_next_day(ahead, staging, day)->from));
}

void
end_read_ahead(ReadAhead *ahead)
{
	if (ON_GREENPLUM)
		query_utility("DROP TABLE " TABLE);
	abandon_read_ahead(ahead);
}
