/*
 * events.c
 *		The event trigger that follows ALTER and DROP, and redirects GRANT.
 */
#include "postgres.h"

#include "commands/event_trigger.h"
#include "miscadmin.h"
#include "utils/snapmgr.h"

#include "commands/grants.h"
#include "db/greenplum.h"
#include "history/follow.h"
#include "model/log.h"

PG_FUNCTION_INFO_V1(zipper_follow_ddl);

Datum
zipper_follow_ddl(PG_FUNCTION_ARGS)
{
	EventTriggerData *trigger = (EventTriggerData *) fcinfo->context;

	if (!CALLED_AS_EVENT_TRIGGER(fcinfo))
		ereport(ERROR, (errcode(ERRCODE_E_R_I_E_EVENT_TRIGGER_PROTOCOL_VIOLATED),
						errmsg("zipper_internal.follow_ddl must be fired as an event trigger")));
	/* An upgrade of the server, or DDL before the extension's update, must not depend on this. */
	if (IsBinaryUpgrade || greenplum_is_segment() || !library_matches_script())
		PG_RETURN_VOID();

	/* DDL acts on the tables as they are now, at any isolation level. */
	PushActiveSnapshot(GetLatestSnapshot());
	if (IsA(trigger->parsetree, GrantStmt))
		redirect_grant((GrantStmt *) trigger->parsetree);
	else if (strcmp(trigger->event, "ddl_command_start") == 0)
		prepare_for_ddl(trigger->parsetree);
	else if (strcmp(trigger->event, "ddl_command_end") == 0)
		follow_alter(trigger->parsetree);
	else
		follow_drop();
	PopActiveSnapshot();
	PG_RETURN_VOID();
}
