#include "generate.h"
#include "history.h"
#include "lines.h"
#include "play.h"
#include "random.h"
#include "tally.h"
#include "verify.h"

Outcome
predict_and_tally(Model *model, const Call *call)
{
	int latest = latest_day(model);
	Outcome outcome = apply_call(model, call);

	if (outcome.refusals)
		tally[REFUSAL]++;
	else if (call->kind != MERGE_CALL)
		tally[call->kind == BACKFILL_CALL ? BACKFILL : ROLLBACK]++;
	else
		tally[call->day > latest ? NEW_DAY : call->day == latest ? RERUN : LATE_DAY]++;
	return outcome;
}

/* Returns whether it was accepted. */
static bool
make_call(const Client *client, Model *model, const Call *call)
{
	const char *sql = call_sql(client, call);
	Reply reply;

	record(sql);
	reply = ask(client->connection, sql);
	expect_reply(sql, reply, predict_and_tally(model, call));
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
	if (chance(4) && !is_empty(model))
		execute(client->connection, "VACUUM FULL history");

	if (!is_empty(model) && chance(3))
	{
		adopt_history(client->connection, model);
		adopt_rows(model);
		tally[ADOPTION]++;
	}
	else
	{
		generate_call(&call, model, true);
		prepare_call(client, &call);
		if (call.kind == MERGE_CALL)
			verify_diff(client, model, &call);
		if (chance(8))
			make_call_in_transaction(client, model, &call);
		else
			make_call(client, model, &call);
	}
	verify_state(client->connection, model);
}
