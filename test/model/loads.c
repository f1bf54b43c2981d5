/* Loads a batch, and makes those of zipper_merge and zipper_apply. */
#include <stddef.h>

#include "counts.h"
#include "guards.h"
#include "tally.h"
#include "text.h"

static Load
describe_load(const Model *before, const Model *after, const Batch *batch)
{
	Load load = {.time = time_of_batch(before->layout, batch)};

	load.mode = batch->origin == BY_SNAPSHOT ? SNAPSHOT : DELTA;
	load.counts = batch->moment.exact == NO_TIME && batch->call->kind != MERGE_CALL
					  ? count_events(before, after, batch)
					  : count_keys(before, after, batch, load.time);
	/* A backfill may count against the history before the call, or after its earlier snapshots. */
	load.counts.in_doubt |= batch->call->kind == BACKFILL_CALL && batch->origin == BY_SNAPSHOT &&
							load.time <= latest_time(before, NO_SCOPE);
	FOR_EACH_ENTRY(entry, batch)
		load.counts.rejected += entry->rejected;
	return load;
}

/* A backfill reads its old days again, and logs only those that bring something. */
static bool
is_logged(const Model *before, const Model *after, const Batch *batch, const Load *load)
{
	if (batch->call->kind != BACKFILL_CALL)
		return true;
	if (batch->origin == BY_SNAPSHOT)
		return batch->scopes != batch->revisited ||
			   load->counts.inserted + load->counts.updated + load->counts.deleted > 0;
	return has_statements_since(after, NO_SCOPE, before->next_serial) ||
		   load->time >= latest_time(before, NO_SCOPE);
}

Outcome
load_batch(Model *model, const Batch *batch, int gave_up_at)
{
	static Model after;
	const char *refusals = batch->refusals;
	Load load;

	after = *model;
	state_batch(&after, batch);
	guard_times(&refusals, model, batch, model->load_count >= gave_up_at);
	guard_order(&refusals, model, &after, batch);
	guard_adopted_versions(&refusals, model, &after, batch);
	guard_deletes(&refusals, model, &after, batch);
	if (model->load_count >= gave_up_at && needs_unstored_values(model, &after))
	{
		tally[UNKNOWN_VALUES] += refusals == NULL;
		refuse(&refusals, WRONG_STATE);
	}
	if (refusals)
		return (Outcome){.refusals = refusals};

	load = describe_load(model, &after, batch);
	for (int scope = 0; scope < MAX_SCOPES; scope++)
		FOR_EACH_STATEMENT(mark, &after.coverage[scope])
			mark->deleted_keys |= mark->serial >= model->next_serial && load.counts.deleted > 0;
	if (load.time != NO_TIME && batch->scopes != 0 && is_logged(model, &after, batch, &load))
	{
		after.loads[after.load_count++] = load;
		mark_rejected_rows(&after, batch, load.time);
		if (!model->layout->has_scopes)
			keep_latest_mark(&after, 0, load.time + 1);
	}
	if (batch->call->kind != BACKFILL_CALL || !batch->call->is_delta)
		purge_deleted_keys(&after, model);
	*model = after;
	return (Outcome){.rows = shown_counts(load.counts), .any_rows = load.counts.in_doubt};
}

Outcome
merge(Model *model, const Call *call, int gave_up_at)
{
	Batch batch;
	Outcome outcome;

	read_merge(&batch, model, call);
	outcome = load_batch(model, &batch, gave_up_at);

	/* How a key counts that has rows at several times of the day is not specified. */
	if (batch.moment.exact == NO_TIME && outcome.refusals == NULL)
		model->log_in_doubt = outcome.any_rows = true;
	return outcome;
}

static const char *
keys_left(const Layout *layout, const Batch *batch)
{
	const char *lines = NULL;

	FOR_EACH_ROW(row, batch->call)
	{
		bool consumed = false;

		FOR_EACH_ENTRY(entry, batch)
			consumed |= entry->row == row && !entry->rejected;
		if (!consumed)
			append(&lines, "\n", "%s",
				   row->key == NULL_KEY ? "NULL" : shown_key(layout->key_style, row->key, false));
	}
	return lines;
}

Outcome
apply(Model *model, const Call *call, int gave_up_at)
{
	const Clock *clock = &model->layout->period.clock;
	Batch batch;
	Outcome outcome;

	read_rows(&batch, model->layout, call, BY_EVENT, NO_MOMENT, lower_bound(clock, call->from),
			  upper_bound(clock, call->to));
	reject_duplicates(&batch, model);
	outcome = load_batch(model, &batch, gave_up_at);
	outcome.rows_left = keys_left(model->layout, &batch);
	return outcome;
}
