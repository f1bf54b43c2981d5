/*
 * segment.c
 *		Sifts the rows of one Greenplum segment, at the coordinator's request.
 *
 * Anyone may call the function with any text.  The coordinator has checked nothing about that text,
 * so it is held here to a plain SELECT from a table that the caller may read.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/builtins.h"

#include "db/compat.h"
#include "db/result.h"
#include "sift/local.h"
#include "sift/segment.h"

typedef struct Reporter
{
	ResultSet result;
	Datum *values;
	bool *nulls;
	Side side;
	const int *positions;
} Reporter;

PG_FUNCTION_INFO_V1(zipper_sift_segment);

static void
describe_column(TupleDesc columns, int position, Oid type, int32 typmod, Oid collation)
{
	AttrNumber number = (AttrNumber) (position + 1);

	TupleDescInitEntry(columns, number, psprintf("report_%d", position), type, typmod, 0);
	TupleDescInitEntryCollation(columns, number, collation);
}

/* The shared columns are described last as the versions have them, since those define equality. */
ReportLayout
report_layout(Input *const *inputs, int shared_columns)
{
	int next = REPORT_FIXED_COLUMNS + shared_columns;
	int own_columns = inputs[SIDE_SOURCE]->columns->natts + inputs[SIDE_VERSIONS]->columns->natts -
					  SIDES * shared_columns;
	ReportLayout layout = {.columns = CreateTemplateTupleDesc(next + own_columns)};

	describe_column(layout.columns, REPORT_SIDE, INT2OID, -1, InvalidOid);
	describe_column(layout.columns, REPORT_DROPPED_PAIRS, INT8OID, -1, InvalidOid);
	describe_column(layout.columns, REPORT_MAY_REPEAT, BOOLOID, -1, InvalidOid);
	for (int side = 0; side < SIDES; side++)
	{
		layout.positions[side] = palloc(inputs[side]->columns->natts * sizeof(int));
		for (int i = 0; i < inputs[side]->columns->natts; i++)
		{
			Form_pg_attribute column = TupleDescAttr(inputs[side]->columns, i);
			int position = i < shared_columns ? REPORT_FIXED_COLUMNS + i : next++;

			layout.positions[side][i] = position;
			describe_column(layout.columns, position, column->atttypid, column->atttypmod,
							column->attcollation);
		}
	}
	return layout;
}

static void
refuse_query(void)
{
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("a segment can sift only a plain SELECT from one table")));
}

static bool
is_plain_select(List *statements)
{
	SelectStmt *select;

	if (list_length(statements) != 1 || !IsA(linitial_node(RawStmt, statements)->stmt, SelectStmt))
		return false;
	select = (SelectStmt *) linitial_node(RawStmt, statements)->stmt;
	return list_length(select->fromClause) == 1 && IsA(linitial(select->fromClause), RangeVar) &&
		   select->intoClause == NULL && select->withClause == NULL && select->lockingClause == NIL;
}

static bool
reads_only_tables(const PlannedStmt *plan)
{
	ListCell *cell;

	foreach(cell, plan->rtable)
	{
		RangeTblEntry *entry = lfirst_node(RangeTblEntry, cell);

		if (entry->rtekind != RTE_RELATION ||
			(entry->relkind != RELKIND_RELATION && entry->relkind != RELKIND_PARTITIONED_TABLE &&
			 entry->relkind != RELKIND_MATVIEW))
			return false;
	}
	return plan->subplans == NIL && plan->rowMarks == NIL;
}

static Input *
plan_plain_select(Side side, const char *query)
{
	Input *input;

	if (!is_plain_select(pg_parse_query(query)))
		refuse_query();
	input = input_plan(side, query, NULL);
	if (!reads_only_tables(input->plan))
		refuse_query();
	return input;
}

static Reporter *
reporter_create(ResultSet result)
{
	Reporter *reporter = palloc0(sizeof(Reporter));
	int count = result.columns->natts;

	reporter->result = result;
	reporter->values = palloc0(count * sizeof(Datum));
	reporter->nulls = memset(palloc(count * sizeof(bool)), true, count * sizeof(bool));
	return reporter;
}

static void
report_value(Reporter *reporter, int position, Datum value, bool is_null)
{
	reporter->values[position] = value;
	reporter->nulls[position] = is_null;
}

static void
report_row(TupleTableSlot *row, void *state)
{
	Reporter *reporter = state;

	report_value(reporter, REPORT_SIDE, Int16GetDatum(reporter->side), false);
	for (int i = 0; i < row->tts_tupleDescriptor->natts; i++)
		report_value(reporter, reporter->positions[i], row->tts_values[i], row->tts_isnull[i]);
	result_add(&reporter->result, reporter->values, reporter->nulls);
}

static void
report_verdict(Reporter *reporter, Verdict verdict)
{
	report_value(reporter, REPORT_DROPPED_PAIRS, Int64GetDatum(verdict.dropped_pairs), false);
	report_value(reporter, REPORT_MAY_REPEAT, BoolGetDatum(verdict.may_repeat), false);
	result_add(&reporter->result, reporter->values, reporter->nulls);
}

/* sift_segment(source_query, versions_query, key_columns, compared_columns, keep_lone, spill) */
Datum
zipper_sift_segment(PG_FUNCTION_ARGS)
{
	SiftRequest request = {
		.source_query = text_to_cstring(PG_GETARG_TEXT_PP(0)),
		.versions_query = text_to_cstring(PG_GETARG_TEXT_PP(1)),
		.key_columns = PG_GETARG_INT32(2),
		.compared_columns = PG_GETARG_INT32(3),
		.keep_lone_versions = PG_GETARG_BOOL(4),
	};
	Input *inputs[SIDES];
	ReportLayout layout;
	ResultSet result;

	inputs[SIDE_SOURCE] = plan_plain_select(SIDE_SOURCE, request.source_query);
	inputs[SIDE_VERSIONS] = plan_plain_select(SIDE_VERSIONS, request.versions_query);
	inputs_check_shape(inputs, request.key_columns, request.compared_columns);
	layout = report_layout(inputs, request.key_columns + request.compared_columns);
	result = result_begin_with(fcinfo, layout.columns, query_memory_kb());

	for (int side = 0; side < SIDES; side++)
	{
		Reporter *reporter = reporter_create(result);

		reporter->side = (Side) side;
		reporter->positions = layout.positions[side];
		inputs[side]->emit = report_row;
		inputs[side]->emit_state = reporter;
	}
	report_verdict(reporter_create(result), sift_locally(inputs, &request, PG_GETARG_BOOL(5)));
	return (Datum) 0;
}
