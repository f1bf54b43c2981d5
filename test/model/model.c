#include <string.h>

#include "model.h"
#include "resume.h"
#include "text.h"

void
start_model(Model *model, const Layout *layout)
{
	memset(model, 0, sizeof(Model));
	model->layout = layout;
	model->adopted_through = model->pruned_before = NO_TIME;
	for (int key = 0; key < MAX_KEYS; key++)
		model->timelines[key].voids_stale_rows = !layout->applies_stale_rows;
}

Outcome
play_call(Model *model, const Call *call, int gave_up_at)
{
	switch (call->kind)
	{
		case MERGE_CALL:
			return merge(model, call, gave_up_at);
		case APPLY_CALL:
			return apply(model, call, gave_up_at);
		case BACKFILL_CALL:
			return backfill(model, call, gave_up_at);
		case CORRECT_CALL:
			return correct(model, call);
		case ROLLBACK_CALL:
			return roll_back(model, call, gave_up_at != NEVER_GAVE_UP);
		case PRUNE_CALL:
			return prune(model, call);
		default:
			return erase(model, call);
	}
}

void
refuse(const char **refusals, const char *sqlstate)
{
	if (*refusals == NULL || strstr(*refusals, sqlstate) == NULL)
		append(refusals, " or ", "%s", sqlstate);
}

void
state(Model *model, Timeline *timeline, Statement statement)
{
	statement.serial = model->next_serial++;
	statement.claim = statement.sent;
	if (statement.origin != BY_SNAPSHOT)
	{
		statement.news = statement.sent;
		statement.news_serial = statement.serial;
	}
	add_statement(timeline, statement);
}

/* What was said before a key's last deletion is gone for good, and its numbers start again. */
static void
purge(Timeline *timeline, Chain *chain)
{
	States states;
	Time deleted = NO_TIME;

	fold(timeline, &states);
	for (int i = 0; i < states.length; i++)
		if (!states.states[i].present)
			deleted = states.states[i].time;
	for (int i = 0; i < states.length; i++)
		if (states.states[i].present && states.states[i].time < deleted)
			chain->pruned_count = 0;
	FOR_EACH_STATEMENT(statement, timeline)
		statement->claim.absent |= statement->time < deleted;
}

void
refold(Model *model, int key, int first_new)
{
	resume_after_corrections(&model->timelines[key], first_new);
	rebuild_chain(&model->chains[key], &model->timelines[key], model->layout->deleted_flag != NULL,
				  first_new);
}

void
purge_deleted_keys(Model *model, const Model *before)
{
	for (int key = 0; model->layout->purges && key < MAX_KEYS; key++)
	{
		purge(&model->timelines[key], &model->chains[key]);
		refold(model, key, model->next_serial);
		free_changed_versions(&model->chains[key], &before->chains[key], true);
	}
}

bool
in_scope(const Model *model, int key, int scope)
{
	return scope == NO_SCOPE || scope_of(model->layout, key) == scope;
}

bool
has_statements_since(const Model *model, int scope, int first_new)
{
	for (int key = 0; key < MAX_KEYS; key++)
		FOR_EACH_STATEMENT(statement, &model->timelines[key])
			if (in_scope(model, key, scope) && statement->serial >= first_new)
				return true;
	return false;
}

/* A load, a rollback and a prune note how far the scope had got before this time. */
void
keep_latest_mark(Model *model, int scope, Time until)
{
	Statement *latest = NULL;

	FOR_EACH_STATEMENT(mark, &model->coverage[scope])
		if (mark->time < until)
			latest = mark;
	if (latest != NULL)
		latest->outlasts_events = true;
}

Time
latest_time(const Model *model, int scope)
{
	Time latest = NO_TIME;

	for (int each = 0; each < MAX_SCOPES; each++)
		FOR_EACH_STATEMENT(mark, &model->coverage[each])
			if ((scope == NO_SCOPE || scope == each) && mark->time > latest)
				latest = mark->time;

	/* A feed whose rows are all rejected has only its row in the log. */
	for (int i = 0; scope == NO_SCOPE && i < model->load_count; i++)
		if (model->loads[i].mode != CORRECTION && model->loads[i].time > latest)
			latest = model->loads[i].time;
	return latest;
}

/* After a delta there is none, unless the table stores one. */
Mode
default_mode(const Model *model)
{
	const Load *latest = NULL;

	if (model->layout->stores_delta_mode)
		return DELTA;
	for (const Load *load = model->loads; load < model->loads + model->load_count; load++)
		if (load->mode != CORRECTION && (latest == NULL || load->time >= latest->time))
			latest = load;
	return latest != NULL && latest->mode == DELTA ? MODE_NOT_GIVEN : SNAPSHOT;
}

int
keys_at(const Model *model, int scope, Time time)
{
	int count = 0;

	for (int key = 0; key < MAX_KEYS; key++)
		count += in_scope(model, key, scope) && content_at(&model->chains[key], time);
	return count;
}

bool
is_empty(const Model *model)
{
	for (int key = 0; key < MAX_KEYS; key++)
		if (model->chains[key].length > 0)
			return false;
	return true;
}

bool
is_nearly_full(const Model *model)
{
	bool full = model->load_count > MAX_LOADS / 2;

	for (int key = 0; key < MAX_KEYS; key++)
		full |= model->timelines[key].length > MAX_STATEMENTS / 2;
	for (int scope = 0; scope < MAX_SCOPES; scope++)
		full |= model->coverage[scope].length > MAX_STATEMENTS / 2;
	return full;
}
