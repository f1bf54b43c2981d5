/*
 * segment.c
 *		Sifts the rows of one Greenplum segment, at the coordinator's request.
 *
 * Anyone may call these functions with any text.  The coordinator has checked nothing about that
 * text, so it is restricted here to a plain SELECT from a table that the caller may read.
 */
#include "postgres.h"

#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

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
PG_FUNCTION_INFO_V1(zipper_sift_series_segment);

static void
describe_column(TupleDesc columns, int position, Oid type, int32 typmod, Oid collation)
{
	AttrNumber number = (AttrNumber) (position + 1);

	TupleDescInitEntry(columns, number, psprintf("report_%d", position), type, typmod, 0);
	TupleDescInitEntryCollation(columns, number, collation);
}

static bool
has_column_like(TupleDesc columns, int position, Form_pg_attribute wanted)
{
	Form_pg_attribute column;

	if (position >= columns->natts)
		return false;
	column = TupleDescAttr(columns, position);
	return column->atttypid == wanted->atttypid && column->atttypmod == wanted->atttypmod &&
		   column->attcollation == wanted->attcollation;
}

/* The shared columns are described last as the versions have them, since those define equality. */
static ReportLayout
report_layout(List *total_types, const TupleDesc *sides, int side_count, int shared_columns)
{
	int first_shared = REPORT_SIDE + 1 + list_length(total_types);
	int next = first_shared + sides[0]->natts;
	ReportLayout layout = {0};

	layout.columns = CreateTemplateTupleDesc(next + sides[side_count - 1]->natts);
	describe_column(layout.columns, REPORT_SIDE, INT2OID, -1, InvalidOid);
	for (int i = 0; i < list_length(total_types); i++)
		describe_column(layout.columns, REPORT_SIDE + 1 + i, list_nth_oid(total_types, i), -1,
						InvalidOid);
	for (int side = 0; side < side_count; side++)
	{
		layout.positions[side] = palloc(sides[side]->natts * sizeof(int));
		for (int i = 0; i < sides[side]->natts; i++)
		{
			Form_pg_attribute column = TupleDescAttr(sides[side], i);
			bool is_shared = i < shared_columns || has_column_like(sides[0], i, column);
			int position = is_shared ? first_shared + i : next++;

			layout.positions[side][i] = position;
			describe_column(layout.columns, position, column->atttypid, column->atttypmod,
							column->attcollation);
		}
	}
	layout.columns->natts = next;
	return layout;
}

ReportLayout
pair_report_layout(Input *const *inputs, int shared_columns)
{
	TupleDesc sides[] = {inputs[SIDE_SOURCE]->columns, inputs[SIDE_VERSIONS]->columns};

	return report_layout(list_make1_oid(INT8OID), sides, SIDES, shared_columns);
}

ReportLayout
series_report_layout(const Input *input)
{
	return report_layout(list_make3_oid(TIMESTAMPTZOID, INT8OID, INT4OID), &input->columns, 1, 0);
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
report_rows_of(Input *input, ResultSet result, const ReportLayout *layout)
{
	Reporter *reporter = reporter_create(result);

	reporter->side = input->side;
	reporter->positions = layout->positions[input->side];
	input->emit = report_row;
	input->emit_state = reporter;
}

static void
report_totals(Reporter *reporter, int64 dropped_pairs)
{
	report_value(reporter, REPORT_DROPPED_PAIRS, Int64GetDatum(dropped_pairs), false);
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
	layout = pair_report_layout(inputs, request.key_columns + request.compared_columns);
	result = result_begin_with(fcinfo, layout.columns, query_memory_kb());

	for (int side = 0; side < SIDES; side++)
		report_rows_of(inputs[side], result, &layout);
	report_totals(reporter_create(result), sift_locally(inputs, &request, PG_GETARG_BOOL(5)));
	return (Datum) 0;
}

static TimeList *
known_times(ArrayType *array)
{
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	TimeList *times = times_create();
	Datum time;
	bool is_null;

	while (array_iterate(iterator, &time, &is_null))
	{
		if (!is_null)
			times_add(times, DatumGetTimestampTz(time), 0);
	}
	return times;
}

static void
report_times(Reporter *reporter, const TimeList *times)
{
	report_value(reporter, REPORT_TIME_COUNT, Int32GetDatum(times->count), false);
	for (int i = 0; i < times->count; i++)
	{
		report_value(reporter, REPORT_TIME, TimestampTzGetDatum(times->items[i].time), false);
		report_value(reporter, REPORT_ROWS, Int64GetDatum(times->items[i].rows), false);
		result_add(&reporter->result, reporter->values, reporter->nulls);
	}
}

/* sift_series_segment(query, key_columns, compared_columns, drops, known_times, force_spill) */
Datum
zipper_sift_series_segment(PG_FUNCTION_ARGS)
{
	Input *input = plan_plain_select(SIDE_SOURCE, text_to_cstring(PG_GETARG_TEXT_PP(0)));
	SeriesRequest request = {PG_GETARG_INT32(1), PG_GETARG_INT32(2), PG_GETARG_BOOL(3)};
	TimeList *times = known_times(PG_GETARG_ARRAYTYPE_P(4));
	ReportLayout layout;
	ResultSet result;

	input_check_series_shape(input, request.key_columns, request.compared_columns);
	layout = series_report_layout(input);
	result = result_begin_with(fcinfo, layout.columns, query_memory_kb());

	report_rows_of(input, result, &layout);
	sift_series_locally(input, &request, PG_GETARG_BOOL(5), times);
	report_times(reporter_create(result), times);
	return (Datum) 0;
}
