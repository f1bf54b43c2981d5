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

/* Returns the stage that the input's rows will go to, or NULL if the sink takes them. */
static Stage *
direct_rows(Staging *staging, Input *input, RowSink sink)
{
	Stage *stage = sink.callback ? NULL : stage_create(staging, input->columns);

	input->emit = stage ? append_row : sink.callback;
	input->emit_state = stage ? stage : sink.state;
	return stage;
}

static Candidates
sift_in_backend(Staging *staging, Input *const *inputs, const SiftRequest *request)
{
	Stage *source = direct_rows(staging, inputs[SIDE_SOURCE], request->sink);
	Stage *versions = direct_rows(staging, inputs[SIDE_VERSIONS], request->sink);
	int64 dropped_pairs = sift_locally(inputs, request, zipper_debug_spill);

	return (Candidates){source, versions, inputs[SIDE_SOURCE]->passed_rows, dropped_pairs};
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
sift_series_in_backend(Staging *staging, Input *input, const SeriesRequest *request, RowSink sink)
{
	Stage *rows = direct_rows(staging, input, sink);
	TimeList *times = times_create();

	sift_series_locally(input, request, zipper_debug_spill, times);
	return (Series){rows, times->items, times->count};
}

Series
sift_series(Staging *staging, const char *query, int key_columns, int compared_columns,
			RowSink sink)
{
	SeriesRequest request = {key_columns, compared_columns, zipper_sift != SIFT_OFF};
	Input *input = input_plan(SIDE_SOURCE, query, staging->environment);

	input_check_series_shape(input, key_columns, compared_columns);
	if (ON_GREENPLUM)
		return sift_series_on_segments(staging, input, &request);
	return sift_series_in_backend(staging, input, &request, sink);
}
