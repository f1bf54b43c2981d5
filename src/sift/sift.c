/*
 * sift.c
 *		Drops the rows that have not changed, without a join.
 */
#include "postgres.h"

#include "db/compat.h"
#include "sift/cluster.h"
#include "sift/local.h"
#include "sift/options.h"
#include "sift/sift.h"

static void
append_row(TupleTableSlot *row, void *stage)
{
	stage_append(stage, row);
}

static Stage *
stage_for(Staging *staging, Input *input, TupleDesc columns)
{
	input->emit = append_row;
	input->emit_state = stage_create(staging, columns);
	return input->emit_state;
}

static Candidates
sift_in_backend(Staging *staging, Input *const *inputs, const SiftRequest *request)
{
	Stage *stages[SIDES] = {NULL};
	int64 dropped_pairs;

	for (int side = 0; side < SIDES; side++)
	{
		inputs[side]->emit = request->sink.callback;
		inputs[side]->emit_state = request->sink.state;
		if (request->sink.callback == NULL)
			stages[side] = stage_for(staging, inputs[side], inputs[side]->columns);
	}
	dropped_pairs = sift_locally(inputs, request, zipper_debug_spill);
	return (Candidates){stages[SIDE_SOURCE], stages[SIDE_VERSIONS],
						inputs[SIDE_SOURCE]->passed_rows, dropped_pairs};
}

Candidates
sift(Staging *staging, const SiftRequest *request)
{
	Input *inputs[SIDES];

	inputs[SIDE_SOURCE] = input_plan(SIDE_SOURCE, request->source_query, staging->environment);
	inputs[SIDE_VERSIONS] =
		input_plan(SIDE_VERSIONS, request->versions_query, staging->environment);
	inputs_check_shape(inputs, request->key_columns, request->compared_columns);
	if (ON_GREENPLUM)
		return sift_on_segments(staging, inputs, request);
	return sift_in_backend(staging, inputs, request);
}

static Series
sift_series_in_backend(Staging *staging, Input *input, const SeriesRequest *request)
{
	Stage *rows = stage_for(staging, input, series_columns(input));
	TimeList *times = times_create();

	sift_series_locally(input, request, zipper_debug_spill, times);
	return (Series){rows, times->items, times->count};
}

Series
sift_series(Staging *staging, const char *query, int key_columns, int compared_columns)
{
	SeriesRequest request = {key_columns, compared_columns, zipper_sift != SIFT_OFF};
	Input *input = input_plan(SIDE_SOURCE, query, staging->environment);

	input_check_series_shape(input, key_columns, compared_columns);
	if (ON_GREENPLUM)
		return sift_series_on_segments(staging, input, &request);
	return sift_series_in_backend(staging, input, &request);
}
