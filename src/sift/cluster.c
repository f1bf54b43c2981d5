/*
 * cluster.c
 *		Has every segment of a Greenplum cluster sift its own rows.
 *
 * That is right only if rows with equal keys are on the same segment, which the caller sees to.
 * The segments' reports go into one stage, and only their totals come to the coordinator.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/timestamp.h"

#include "db/sqltext.h"
#include "db/values.h"
#include "sift/cluster.h"
#include "sift/options.h"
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

/* Gives the key columns the query's names for them, which the DISTRIBUTED clause uses. */
static void
name_keys(const ReportLayout *layout, const Input *input, int key_columns)
{
	for (int i = 0; i < key_columns; i++)
		TupleDescAttr(layout->columns, layout->positions[input->side][i])->attname =
			TupleDescAttr(input->columns, i)->attname;
}

static char *
is_on_side(const ReportLayout *layout, Side side)
{
	return sql_format("{column} = {side}", SLOT(column, column_name(layout->columns, REPORT_SIDE)),
					  SLOT(side, sql_integer(side)));
}

static Stage *
view_of_side(const Stage *reports, const ReportLayout *layout, Side side, TupleDesc columns)
{
	List *renamed = NIL;

	for (int i = 0; i < columns->natts; i++)
		renamed = lappend(renamed, sql_format("{column} AS {name}",
											  SLOT(column, column_name(layout->columns,
																	   layout->positions[side][i])),
											  SLOT(name, column_name(columns, i))));
	return stage_inline(sql_format("SELECT {columns} FROM {reports} report WHERE {on_side}",
								   SLOT(columns, sql_list(renamed)), SLOT(reports, reports->from),
								   SLOT(on_side, is_on_side(layout, side))));
}

/* A pair of queries */

static char *
pair_call(const SiftRequest *request)
{
	return sql_format("zipper_internal.sift_segment({source}, {versions}, {keys}, {compared},"
					  " {keep_lone}, {spill})",
					  SLOT(source, sql_constant(request->source_query, TEXTOID)),
					  SLOT(versions, sql_constant(request->versions_query, TEXTOID)),
					  SLOT(keys, sql_integer(request->key_columns)),
					  SLOT(compared, sql_integer(request->compared_columns)),
					  SLOT(keep_lone, sql_boolean(request->keep_lone_versions)),
					  SLOT(spill, sql_boolean(zipper_debug_spill)));
}

static void
read_totals(Candidates *candidates, const Stage *reports, const ReportLayout *layout)
{
	TupleTableSlot *totals = query_first_row(
		sql_format("SELECT pg_catalog.count(*) FILTER (WHERE {is_source}), "
				   "pg_catalog.count(*) FILTER (WHERE {is_version}), "
				   "pg_catalog.sum({dropped})::pg_catalog.int8 "
				   "FROM {reports} report",
				   SLOT(is_source, is_on_side(layout, SIDE_SOURCE)),
				   SLOT(is_version, is_on_side(layout, SIDE_VERSIONS)),
				   SLOT(dropped, column_name(layout->columns, REPORT_DROPPED_PAIRS)),
				   SLOT(reports, reports->from)),
		NULL);

	candidates->source->rows = candidates->source_rows = DatumGetInt64(totals->tts_values[0]);
	candidates->versions->rows = DatumGetInt64(totals->tts_values[1]);
	candidates->dropped_pairs = DatumGetInt64(totals->tts_values[2]);
}

Candidates
sift_on_segments(Staging *staging, Input *const *inputs, const SiftRequest *request)
{
	ReportLayout layout =
		pair_report_layout(inputs, request->key_columns + request->compared_columns);
	Candidates candidates;
	Stage *reports;

	name_keys(&layout, inputs[SIDE_VERSIONS], request->key_columns);
	reports = stage_in_place(staging, layout.columns, pair_call(request));
	candidates.source = view_of_side(reports, &layout, SIDE_SOURCE, inputs[SIDE_SOURCE]->columns);
	candidates.versions =
		view_of_side(reports, &layout, SIDE_VERSIONS, inputs[SIDE_VERSIONS]->columns);
	read_totals(&candidates, stage_without_distribution(reports), &layout);
	return candidates;
}

/* A series */

typedef struct SeriesTotals
{
	TimeList *times; /* those that have rows */
	int64 passed_rows;
	int fewest_times; /* that a segment knew of */
	int most_times;
} SeriesTotals;

static char *
times_constant(const TimeList *times)
{
	Datum *values = palloc(times->count * sizeof(Datum));
	ArrayType *array;

	for (int i = 0; i < times->count; i++)
		values[i] = TimestampTzGetDatum(times->items[i].time);
	array = construct_array(values, times->count, TIMESTAMPTZOID, sizeof(TimestampTz),
							FLOAT8PASSBYVAL, 'd');
	return sql_constant(value_to_text(PointerGetDatum(array), TIMESTAMPTZARRAYOID, pg_tzset("GMT")),
						TIMESTAMPTZARRAYOID);
}

static char *
series_call(const Input *input, const SeriesRequest *request, const TimeList *known_times)
{
	return sql_format("zipper_internal.sift_series_segment({query}, {keys}, {compared}, {drops},"
					  " {times}, {spill})",
					  SLOT(query, sql_constant(input->query, TEXTOID)),
					  SLOT(keys, sql_integer(request->key_columns)),
					  SLOT(compared, sql_integer(request->compared_columns)),
					  SLOT(drops, sql_boolean(request->drops)),
					  SLOT(times, times_constant(known_times)),
					  SLOT(spill, sql_boolean(zipper_debug_spill)));
}

/* The rows that passed make up the group without a time. */
static void
add_to_totals(TupleTableSlot *group, void *state)
{
	SeriesTotals *totals = state;
	const Datum *values = group->tts_values;

	if (group->tts_isnull[0])
	{
		totals->passed_rows = DatumGetInt64(values[1]);
		return;
	}
	if (DatumGetInt64(values[2]) > 0)
		times_add(totals->times, DatumGetTimestampTz(values[0]), DatumGetInt64(values[2]));
	totals->fewest_times = Min(totals->fewest_times, DatumGetInt32(values[3]));
	totals->most_times = Max(totals->most_times, DatumGetInt32(values[4]));
}

static SeriesTotals
read_series_totals(const Stage *reports, const ReportLayout *layout)
{
	SeriesTotals totals = {.times = times_create(), .fewest_times = PG_INT32_MAX};

	query_each_row(
		sql_format("SELECT {time}, pg_catalog.count(*), pg_catalog.sum({rows})::pg_catalog.int8, "
				   "pg_catalog.min({time_count}), pg_catalog.max({time_count}) "
				   "FROM {reports} report GROUP BY 1",
				   SLOT(time, column_name(layout->columns, REPORT_TIME)),
				   SLOT(rows, column_name(layout->columns, REPORT_ROWS)),
				   SLOT(time_count, column_name(layout->columns, REPORT_TIME_COUNT)),
				   SLOT(reports, reports->from)),
		NULL, add_to_totals, &totals);
	times_sort(totals.times);
	return totals;
}

/*
 * Each segment must know all the times of the series.  Nearly always it has rows at each, so no
 * scan is spent on finding them first.  If some segment knew of other times than the whole series
 * has, the sift is run again with the right ones.
 */
Series
sift_series_on_segments(Staging *staging, const Input *input, const SeriesRequest *request)
{
	ReportLayout layout = series_report_layout(input);
	SeriesTotals totals = {.times = times_create()};
	Stage *reports;
	Stage *rows;

	name_keys(&layout, input, request->key_columns);
	do
	{
		reports =
			stage_in_place(staging, layout.columns, series_call(input, request, totals.times));
		totals = read_series_totals(stage_without_distribution(reports), &layout);
	} while (totals.fewest_times < totals.times->count || totals.most_times > totals.times->count);

	rows = view_of_side(reports, &layout, SIDE_SOURCE, input->columns);
	rows->rows = totals.passed_rows;
	return (Series){rows, totals.times->items, totals.times->count};
}
