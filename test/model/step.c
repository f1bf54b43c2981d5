#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "generate.h"
#include "history.h"
#include "lines.h"
#include "play.h"
#include "random.h"
#include "readers.h"
#include "tally.h"
#include "verify.h"

static void
tally_events(const Model *model, int first_new, Time latest)
{
	for (const Timeline *timeline = model->timelines; timeline < model->timelines + MAX_KEYS;
		 timeline++)
		FOR_EACH_STATEMENT(statement, timeline)
			if (statement->serial >= first_new && statement->origin == BY_EVENT)
			{
				tally[LATE_EVENT] += statement->time < latest;
				tally[VOID_EVENT] += timeline->voids_stale_rows && is_stale(timeline, statement);
			}
}

Outcome
predict_and_tally(Model *model, const Call *call, int gave_up_at)
{
	static const Event events[CALL_KINDS] = {
		[APPLY_CALL] = FEED,		[BACKFILL_CALL] = BACKFILL, [CORRECT_CALL] = RANGE_CORRECTION,
		[ROLLBACK_CALL] = ROLLBACK, [PRUNE_CALL] = PRUNING,		[ERASE_CALL] = ERASURE};
	Time latest = latest_time(model, NO_SCOPE);
	Time time = lower_bound(&model->layout->period.clock, call->moment);
	int first_new = model->next_serial;
	Outcome outcome = play_call(model, call, gave_up_at);

	tally_events(model, first_new, latest);
	if (outcome.refusals)
		tally[REFUSAL]++;
	else if (call->kind != MERGE_CALL)
		tally[events[call->kind]]++;
	else
		tally[time > latest ? NEW_LOAD : time == latest ? RERUN : LATE_LOAD]++;
	return outcome;
}

/* Only a backfill that commits can have loaded something before it gave up. */
static int
committed_loads(const Client *client, const Call *call)
{
	if (call->kind != BACKFILL_CALL || PQtransactionStatus(client->connection) != PQTRANS_IDLE)
		return 0;
	return atoi(query(client->connection, "SELECT count(*) FROM " LOADS_SQL));
}

static const char *
source_keys_query(const Client *client)
{
	const Key *key = &keys[client->layout->key_style];
	const char *shown = NULL;

	for (int part = 0; part < key->column_count; part++)
		append(&shown, " || '|' || ", "%s::%s", key->columns[part].name,
			   key->columns[part].canonical_type);
	return text("SELECT %s FROM %s", shown, client->source);
}

/* Returns whether it was accepted. */
static bool
make_call(const Client *client, Model *model, const Call *call)
{
	const char *sql = call_sql(client, call);
	int loads_before = committed_loads(client, call);
	bool is_atomic = PQtransactionStatus(client->connection) != PQTRANS_IDLE;
	int gave_up_at = NEVER_GAVE_UP;
	Reply reply;
	Outcome outcome;

	record(sql);
	reply = ask(client->connection, sql);
	if (reply.sqlstate != NULL)
		record(text("-- refused with %s", reply.sqlstate));
	if (reply.sqlstate != NULL && strcmp(reply.sqlstate, WRONG_STATE) == 0)
		gave_up_at = model->load_count + committed_loads(client, call) - loads_before;
	outcome = predict_and_tally(model, call, gave_up_at);
	/* A backfill that cannot commit does not search for the first bad day. */
	if (is_atomic && outcome.later_refusals != NULL)
		refuse(&outcome.refusals, outcome.later_refusals);
	expect_reply(sql, reply, outcome);
	if (reply.sqlstate == NULL && call->consume)
		expect_rows(client->connection, source_keys_query(client), outcome.rows_left);
	return reply.sqlstate == NULL;
}

/* Here even a backfill is all or nothing. */
static void
make_call_in_transaction(const Client *client, Model *model, const Call *call)
{
	Model inside = *model;
	bool commit;

	execute(client->connection, "BEGIN");
	commit = make_call(client, &inside, call);
	if (commit)
		verify_state(client->connection, &inside);
	commit = commit && chance(50);
	execute(client->connection, commit ? "COMMIT" : "ROLLBACK");
	if (commit)
		*model = inside;
}

void
play_step(Client *client, Model *model)
{
	Call call;

	/* A rewrite must not be taken for a truncation, though that of an empty table is one. */
	if (chance(1) && !is_empty(model))
		execute(client->connection, "VACUUM FULL history");

	if (!is_empty(model) && chance(2))
	{
		adopt_history(client->connection, model);
		adopt_rows(model);
		tally[ADOPTION]++;
	}
	else
	{
		generate_call(&call, model, true);
		prepare_call(client, &call);
		if (call.kind == MERGE_CALL && chance(30))
			verify_diff(client, model, &call);
		if (chance(8))
			make_call_in_transaction(client, model, &call);
		else
			make_call(client, model, &call);
	}
	verify_state(client->connection, model);
}
