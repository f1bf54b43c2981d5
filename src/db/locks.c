/*
 * locks.c
 *		Locks a table with its views, without making their readers deadlock.
 *
 * No order is safe: a query locks a view before its table, but a transaction may have read the
 * table first.  So we queue for each lock in turn, for as long as it takes, as ALTER TABLE would.
 * When that would deadlock, we give all of them back, and begin again with the one that we missed.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "storage/proc.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/timeout.h"
#include "utils/timestamp.h"

#include "db/attempt.h"
#include "db/locks.h"

#define CHECKS_PER_DEADLOCK_TIMEOUT 100
#define MAX_PAUSE_USECS 5000

typedef struct Locking
{
	List *relids;
	Oid awaited;
} Locking;

/* Registered on first use */
static TimeoutId check_timer = MAX_TIMEOUTS;

static void
schedule_check(void)
{
	enable_timeout_after(check_timer, Max(DeadlockTimeout / CHECKS_PER_DEADLOCK_TIMEOUT, 1));
}

/* Runs in a signal handler. */
static void
request_check(void)
{
	CheckDeadLockAlert();
	schedule_check();
}

/*
 * A deadlock fails the process that finds it, and each looks only once, after deadlock_timeout.  By
 * looking all the time we find it first, and keep our place in the queue while there is none.
 */
static void
wait_watchfully(Oid relid)
{
	int settings_level = NewGUCNestLevel();

	/* Each check would write a line. */
	set_config_option("log_lock_waits", "off", PGC_SUSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
					  false);
	if (check_timer == MAX_TIMEOUTS)
		check_timer = RegisterTimeout(USER_TIMEOUT, request_check);
	schedule_check();
	PG_TRY();
	{
		LockRelationOid(relid, AccessExclusiveLock);
	}
	PG_CATCH();
	{
		disable_timeout(check_timer, false);
		PG_RE_THROW();
	}
	PG_END_TRY();
	disable_timeout(check_timer, false);
	AtEOXact_GUC(true, settings_level);
}

static bool
is_waiting(const LockData *locks, int pid)
{
	for (int i = 0; i < locks->nelements; i++)
	{
		if (locks->locks[i].pid == pid && locks->locks[i].waitLockMode != NoLock)
			return true;
	}
	return false;
}

/* Such a process most likely waits for us, and its one deadlock check may be due any moment. */
static bool
has_waiting_holder(Oid relid)
{
	const LockData *locks = GetLockStatusData();
	LOCKTAG tag;

	SET_LOCKTAG_RELATION(tag, MyDatabaseId, relid);
	for (int i = 0; i < locks->nelements; i++)
	{
		const LockInstanceData *lock = &locks->locks[i];

		if (lock->holdMask != 0 && memcmp(&lock->locktag, &tag, sizeof(tag)) == 0 &&
			is_waiting(locks, lock->pid))
			return true;
	}
	return false;
}

static void
lock_in_turn(void *state)
{
	Locking *locking = state;
	ListCell *cell;

	foreach(cell, locking->relids)
	{
		locking->awaited = lfirst_oid(cell);
		if (ConditionalLockRelationOid(locking->awaited, AccessExclusiveLock))
			continue;
		if (cell != list_head(locking->relids) && has_waiting_holder(locking->awaited))
			ereport(ERROR, (errcode(ERRCODE_T_R_DEADLOCK_DETECTED),
							errmsg_internal("a holder of the next lock is waiting")));
		wait_watchfully(locking->awaited);
	}
}

/* Readers that never pause would otherwise meet every round in the same way. */
static void
pause_at_random(void)
{
	pg_usleep(1 + GetCurrentTimestamp() % MAX_PAUSE_USECS);
	CHECK_FOR_INTERRUPTS();
}

void
lock_together(List *relids)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper locking", ALLOCSET_DEFAULT_SIZES);
	Locking locking = {list_copy(relids)};
	TimestampTz start = GetCurrentTimestamp();

	for (;;)
	{
		MemoryContext outer = MemoryContextSwitchTo(context);
		ErrorData *error = attempt(lock_in_turn, &locking);

		MemoryContextSwitchTo(outer);
		if (error == NULL)
			break;

		/* A deadlock over the first lock comes from those that the transaction had before. */
		if (error->sqlerrcode != ERRCODE_T_R_DEADLOCK_DETECTED ||
			locking.awaited == linitial_oid(locking.relids))
			ReThrowError(error);
		if (LockTimeout > 0 &&
			TimestampDifferenceExceeds(start, GetCurrentTimestamp(), LockTimeout))
			ereport(ERROR, (errcode(ERRCODE_LOCK_NOT_AVAILABLE),
							errmsg("canceling statement due to lock timeout")));
		MemoryContextReset(context);
		locking.relids =
			lcons_oid(locking.awaited, list_delete_oid(locking.relids, locking.awaited));
		pause_at_random();
	}
	MemoryContextDelete(context);
}
