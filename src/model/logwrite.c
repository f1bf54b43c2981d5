/*
 * logwrite.c
 *		Appends to what zipper_internal.log records about one history.
 *
 * The caller holds the history's lock, so the only entries that it can have missed are those that
 * its snapshot is too old for, or that a trigger's call made meanwhile.  Either is an error.
 */
#include "postgres.h"

#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "db/compat.h"
#include "db/logtable.h"
#include "db/storage.h"
#include "model/log.h"

/* A backfill's entries are inserted this many at a time. */
#define ROWS_PER_INSERT 100

static void
report_stale_log(const Log *log)
{
	ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
					errmsg("history \"%s\" was changed by another call during this one",
						   get_rel_name(log->history)),
					errhint("Try again.")));
}

static void
require_current(const Log *log)
{
	if (log->writable && log_table_has_row_after(log->history, log->sequence))
		report_stale_log(log);
}

/* Planning an INSERT takes far more memory than its entries, so none of it is kept. */
static void
insert_entries(const Log *log, const Entry *entries, int count)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "zipper log insert", ALLOCSET_DEFAULT_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	List *rows = NIL;

	for (int i = 0; i < count; i++)
		rows = lappend(rows, sql_entry(&entries[i], log->history, log->opened_at));
	if (!insert_into_log_table(rows))
		report_stale_log(log);
	MemoryContextSwitchTo(outer);
	MemoryContextDelete(context);
}

static void
append_entries(Log *log, Entry *entries, int count)
{
	require_current(log);
	for (int i = 0; i < count; i++)
	{
		entries[i].sequence = ++log->sequence;
		log_keep_entry(log, &entries[i]);
	}
	for (int first = 0; log->writable && first < count; first += ROWS_PER_INSERT)
		insert_entries(log, entries + first, Min(count - first, ROWS_PER_INSERT));
	log_summarize(log);
}

static void
append_entry(Log *log, Entry entry)
{
	append_entries(log, &entry, 1);
}

static Totals
current_totals(const Log *log)
{
	return (Totals){log->open_keys, log->remembered_through, log->latest_batch, log->evidence};
}

static void
append_with_totals(Log *log, Entry entry)
{
	Totals totals = current_totals(log);

	entry.totals = &totals;
	append_entry(log, entry);
}

static Entry
timed_entry(const Log *log, LogEvent event, TimestampTz time, TimestampTz exact)
{
	Clock clock = log_clock(log);
	Entry entry = {.event = event, .first_sequence = log->sequence + 1, .keys = -1};

	set_entry_time(&entry, &clock, cut_time(&clock, time), exact);
	return entry;
}

/* Fails at once if the transaction's snapshot is older than the history's last change. */
void
log_lock(Log *log)
{
	if (LOG_LOCKS_BY_INSERT)
		append_entry(log, (Entry){.event = LOGGED_LOCK});
	else
		require_current(log);
}

void
log_settings(Log *log, const Settings *settings)
{
	if (!log->registered || !settings_agree(&log->settings, settings, SETTING_COUNT - 1))
		append_entry(log, (Entry){.event = LOGGED_SETTINGS,
								  .settings = MemoryContextStrdup(log->context,
																  settings_to_json(settings))});
}

void
log_source(Log *log, Oid relid)
{
	StoredSource *source = MemoryContextAllocZero(log->context, sizeof(StoredSource));

	describe_source(source, relid);
	if (log->source == NULL || memcmp(source, log->source, sizeof(StoredSource)) != 0)
		append_entry(log, (Entry){.event = LOGGED_SOURCE, .source = source});
}

void
log_ledger(Log *log, Oid ledger)
{
	if (ledger != log->ledger)
		append_entry(log, (Entry){.event = LOGGED_LEDGER, .ledger = ledger});
}

void
log_adoption(Log *log, TimestampTz through, int64 open_keys)
{
	pg_tz *zone = log_clock(log).zone;
	Entry entry = timed_entry(log, LOGGED_ADOPTION, through, through);

	entry.load.kind = LOAD_ADOPTION;
	if (through != start_of_day(entry.date, zone))
		entry.load.flags = LOAD_HAS_TIME_OF_DAY;
	entry.keys = log->open_keys = open_keys;
	log->evidence = (Evidence){.storage_stamp = storage_stamp(log->history),
							   .ledger_sequence = log->evidence.ledger_sequence};
	append_with_totals(log, entry);
}

static Entry
load_entry(Log *log, const Load *load)
{
	bool is_plain = load->kind == LOAD_SNAPSHOT || load->kind == LOAD_PLAIN_DELTA;
	bool is_batch = !is_plain || (load->flags & LOAD_IS_SCOPED);
	Entry entry = timed_entry(log, is_batch ? LOGGED_BATCH : LOGGED_LOAD, load->time, load->exact);

	entry.load.kind = load->kind;
	entry.load.flags = load->flags;
	if (is_batch && counts_as_latest(load) && is_later_load(load, &log->latest_batch))
		log->latest_batch = *load;
	if (is_batch)
		log->remembered_through = Max(log->remembered_through, load->exact);
	return entry;
}

static void
append_failure(const Log *log, const char *sqlstate)
{
	Entry entry = {.event = LOGGED_FAILURE, .sequence = log->sequence, .error = sqlstate};

	insert_into_log_table(list_make1(sql_entry(&entry, log->history, GetCurrentTimestamp())));
}

void
log_loads(Log *log, const LoadRecord *records, int count)
{
	Entry *entries = palloc(count * sizeof(Entry));
	Entry *last = &entries[count - 1];
	Totals totals;

	for (int i = 0; i < count; i++)
	{
		Load load = records[i].load;

		load.sequence = log->sequence + 1 + i;
		entries[i] = load_entry(log, &load);
		entries[i].counts = records[i].counts;
		entries[i].keys = load.flags & LOAD_IS_SCOPED ? -1 : records[i].keys;
	}
	if (last->keys < 0 && last->load.time >= log->latest.time &&
		last->load.exact >= log->remembered_through)
		last->keys = log->open_keys;
	totals = current_totals(log);
	last->totals = &totals;
	append_entries(log, entries, count);
	if (log->writable && log->last_error != NULL)
		append_failure(log, NULL);
}

void
log_remainder(Log *log, const Load *latest)
{
	Load load = *latest;
	Entry entry;

	load.sequence = log->sequence + 1;
	entry = load_entry(log, &load);
	entry.is_remainder = true;
	append_with_totals(log, entry);
}

void
log_remembered(Log *log, TimestampTz through)
{
	if (through <= log->remembered_through)
		return;
	log->remembered_through = through;
	log_baseline(log);
}

void
log_baseline(Log *log)
{
	append_with_totals(log, (Entry){.event = LOGGED_BASELINE});
}

void
log_edit(Log *log, int64 missing_keys)
{
	append_with_totals(log, (Entry){.event = LOGGED_EDIT, .counts.deleted = missing_keys});
}

void
log_erasure(Log *log, int64 open_keys)
{
	append_with_totals(log, (Entry){.event = LOGGED_ERASURE, .counts.deleted = open_keys});
}

void
log_prune(Log *log, TimestampTz before)
{
	append_with_totals(log, timed_entry(log, LOGGED_PRUNE, before, before));
}

void
log_rollback(Log *log, TimestampTz keep_through, int64 missing_keys)
{
	Entry entry = timed_entry(log, LOGGED_ROLLBACK, keep_through, keep_through);

	entry.counts.deleted = missing_keys;
	append_with_totals(log, entry);
}

void
log_scope_rollback(Log *log, Numbers voids, int64 missing_keys)
{
	append_with_totals(
		log, (Entry){.event = LOGGED_ROLLBACK, .voids = voids, .counts.deleted = missing_keys});
}

void
log_restore(Log *log, int64 sequence, const Totals *totals)
{
	log_take_totals(log, totals);
	append_with_totals(log, (Entry){.event = LOGGED_RESTORE, .back_to = sequence});
}

void
log_doubt(Log *log, int64 sequence)
{
	append_entry(log, (Entry){.event = LOGGED_DOUBT, .back_to = sequence});
}

void
log_forget_loads(Log *log)
{
	log_restore(log, 0, NULL);
}

void
log_unregister(Log *log)
{
	log_take_totals(log, NULL);
	append_entry(log, (Entry){.event = LOGGED_UNREGISTER});
}

/* It takes no sequence number of its own, so it cannot upset a load that holds the lock. */
void
log_failure(Oid history, const char *sqlstate)
{
	Log *log;

	if (get_rel_name(history) == NULL ||
		pg_class_aclcheck(history, GetUserId(), ACL_INSERT) != ACLCHECK_OK)
		return;
	PushActiveSnapshot(GetTransactionSnapshot());
	log = log_read(history, false);
	if (log->registered &&
		strcmp(log->last_error ? log->last_error : "", sqlstate ? sqlstate : "") != 0)
		append_failure(log, sqlstate);
	PopActiveSnapshot();
}

/* Only for dropped tables, whose OIDs may come back. */
void
log_erase(List *histories)
{
	if (histories != NIL)
		delete_from_log_table(histories);
}
