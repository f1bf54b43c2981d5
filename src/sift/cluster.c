/*
 * cluster.c
 *		Has every segment of a Greenplum cluster sift its own rows.
 *
 * That is right only if rows with equal keys are on the same segment, which the caller sees to.
 * The segments' reports go into one stage, and only their totals come to the coordinator.
 */
#include "postgres.h"

#include "catalog/pg_type.h"

#include "db/sqltext.h"
#include "sift/cluster.h"
#include "sift/segment.h"

static const char *
column_name(TupleDesc columns, int position)
{
	return quote_identifier(NameStr(TupleDescAttr(columns, position)->attname));
}

static const char *
sql_boolean(bool value)
{
	return value ? "true" : "false";
}

/* The stage's distribution names key columns as the queries do. */
static void
name_keys(const ReportLayout *layout, const Input *input, int key_columns)
{
	for (int i = 0; i < key_columns; i++)
		TupleDescAttr(layout->columns, layout->positions[input->side][i])->attname =
			TupleDescAttr(input->columns, i)->attname;
}

static char *
column_definitions(TupleDesc columns)
{
	List *definitions = NIL;

	for (int i = 0; i < columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(columns, i);
		char *type = sql_type(column->atttypid, column->atttypmod);

		definitions = lappend(definitions, psprintf("%s %s", column_name(columns, i),
													sql_collate(type, column->attcollation)));
	}
	return sql_list(definitions);
}

static Stage *
stage_reports(Staging *staging, const SiftRequest *request, const ReportLayout *layout)
{
	return stage_query(
		staging,
		psprintf(
			"SELECT * FROM zipper_internal.sift_segment(%s, %s, %d, %d, %s, %s) AS report (%s)",
			sql_constant(request->source_query, TEXTOID),
			sql_constant(request->versions_query, TEXTOID), request->key_columns,
			request->compared_columns, sql_boolean(request->keep_lone_versions),
			sql_boolean(zipper_debug_spill), column_definitions(layout->columns)));
}

static char *
is_on_side(const ReportLayout *layout, Side side)
{
	return psprintf("%s" OP(=) "%d", column_name(layout->columns, REPORT_SIDE), side);
}

static Stage *
view_of_side(const Stage *reports, const ReportLayout *layout, const Input *input)
{
	List *columns = NIL;

	for (int i = 0; i < input->columns->natts; i++)
		columns = lappend(columns,
						  psprintf("%s AS %s",
								   column_name(layout->columns, layout->positions[input->side][i]),
								   column_name(input->columns, i)));
	return stage_inline(psprintf("SELECT %s FROM %s report WHERE %s", sql_list(columns),
								 reports->from, is_on_side(layout, input->side)));
}

static void
read_totals(Candidates *candidates, const Stage *reports, const ReportLayout *layout)
{
	TupleTableSlot *totals = query_first_row(
		psprintf(
			"SELECT pg_catalog.count(*) FILTER (WHERE %s), pg_catalog.count(*) FILTER (WHERE %s), "
			"pg_catalog.sum(%s)::pg_catalog.int8, pg_catalog.bool_or(%s) FROM %s report",
			is_on_side(layout, SIDE_SOURCE), is_on_side(layout, SIDE_VERSIONS),
			column_name(layout->columns, REPORT_DROPPED_PAIRS),
			column_name(layout->columns, REPORT_MAY_REPEAT), reports->from),
		NULL);

	candidates->source->rows = DatumGetInt64(totals->tts_values[0]);
	candidates->versions->rows = DatumGetInt64(totals->tts_values[1]);
	candidates->dropped_pairs = DatumGetInt64(totals->tts_values[2]);
	candidates->may_repeat = DatumGetBool(totals->tts_values[3]);
}

Candidates
sift_on_segments(Staging *staging, Input *const *inputs, const SiftRequest *request)
{
	ReportLayout layout = report_layout(inputs, request->key_columns + request->compared_columns);
	Candidates candidates;
	Stage *reports;

	name_keys(&layout, inputs[SIDE_VERSIONS], request->key_columns);
	reports = stage_reports(staging, request, &layout);
	candidates.source = view_of_side(reports, &layout, inputs[SIDE_SOURCE]);
	candidates.versions = view_of_side(reports, &layout, inputs[SIDE_VERSIONS]);
	read_totals(&candidates, reports, &layout);
	return candidates;
}
