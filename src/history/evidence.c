/*
 * evidence.c
 *		What the log keeps in order to know the table's rows again.
 *
 * Rows can be deleted, restored or rolled back by hand, without zipper hearing of it.  So each call
 * leaves the names of the table's files, the address and transaction of a few rows, and a digest of
 * all periods.  The first two are cheap to check; verify.c turns to the third if they have changed.
 * None of them says anything of a key or a value, since every role can read the log.
 */
#include "postgres.h"

#include "access/transam.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_type.h"
#include "storage/itemptr.h"

#include "db/greenplum.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "history/evidence.h"
#include "model/ledger.h"

/* A table whose rows "h" can be sampled, with expressions for a Sample's fields */
typedef struct Sampled
{
	const Table *table;
	const char *start;
	const char *until;
} Sampled;

TimestampTz
sample_bound(const History *history, const Sample *sample)
{
	if (sample->relid == InvalidOid)
		return BEGINNING_OF_TIME;
	return last_bound_before(sample->start, sample->until, planned_from(history));
}

/*
 * Only a heap has xmin, but other storage never reuses a deleted row's address, and so needs none.
 * A table that Greenplum replicates has no system columns, so only the period identifies a row.
 */
static char *
sql_address(const Table *table)
{
	if (greenplum_is_replicated(table->relid))
		return sql_format("{relid}::pg_catalog.oid, 0, '(0,0)'::pg_catalog.tid, 0",
						  SLOT(relid, sql_integer(table->relid)));
	return sql_format("h.tableoid, {segment}, h.ctid, {xmin}",
					  SLOT(segment, greenplum_segment_of("h")),
					  SLOT(xmin, is_stored_here(table, true) ? "h.xmin" : "0"));
}

static Sample
find_sample(const Sampled *sampled, const char *condition)
{
	Sample sample = {0};
	TupleTableSlot *row;
	ItemPointer address;

	if (lacks_partitions(sampled->table))
		return sample;
	row = query_first_row(
		sql_format("SELECT {address}, {start}, {until} FROM {table} h WHERE {condition} LIMIT 1",
				   SLOT(address, sql_address(sampled->table)), SLOT(start, sampled->start),
				   SLOT(until, sampled->until), SLOT(table, sampled->table->sql),
				   SLOT(condition, condition)),
		NULL);
	if (row == NULL)
		return sample;
	address = (ItemPointer) DatumGetPointer(row->tts_values[2]);
	return (Sample){DatumGetObjectId(row->tts_values[0]),
					DatumGetInt32(row->tts_values[1]),
					ItemPointerGetBlockNumberNoCheck(address),
					ItemPointerGetOffsetNumberNoCheck(address),
					DatumGetTransactionId(row->tts_values[3]),
					bound_at(row, 4),
					bound_at(row, 5)};
}

static char *
sql_is_beside(const Sample *sample)
{
	return sql_format("h.tableoid = {relid}::pg_catalog.oid AND {segment} = {number}",
					  SLOT(relid, sql_integer((Oid) sample->relid)),
					  SLOT(segment, greenplum_segment_of("h")),
					  SLOT(number, sql_integer(sample->segment)));
}

static char *
sql_lies_at(const Sample *sample)
{
	char *address = psprintf("(%u,%u)", (BlockNumber) sample->block, (OffsetNumber) sample->offset);

	if (sample->relid == InvalidOid)
		return "true";
	return sql_format("h.ctid = {address} AND {is_beside}",
					  SLOT(address, sql_constant(address, TIDOID)),
					  SLOT(is_beside, sql_is_beside(sample)));
}

static bool
is_same_sample(Sample left, Sample right)
{
	return memcmp(&left, &right, sizeof(Sample)) == 0;
}

/* The bound on the end only prunes partitions. */
static Sample
find_version(const History *history, const char *condition, TimestampTz until)
{
	const Period *period = &history->period;
	Sampled sampled = {history->table, sql_version_start(period, "h"),
					   sql_version_until(period, "h")};

	if (history->table->has_children && IS_VALID_TIMESTAMP(until))
		condition = sql_all(list_make2(pstrdup(condition), sql_lasts_past(period, "h", until - 1)));
	else if (history->table->has_children && until == END_OF_TIME)
		condition = sql_all(list_make2(pstrdup(condition), sql_is_open(period, "h")));
	return find_sample(&sampled, condition);
}

static char *
sql_has_period_of(const Period *period, const Sample *sample)
{
	return sql_format("{start} = {sampled_start} AND {until} = {sampled_until}",
					  SLOT(start, sql_version_start(period, "h")),
					  SLOT(sampled_start, sql_instant(sample->start)),
					  SLOT(until, sql_version_until(period, "h")),
					  SLOT(sampled_until, sql_instant(sample->until)));
}

/* If there is no sample, the table was empty, and must still be. */
static bool
version_is_there(const History *history, const Sample *sample)
{
	char *condition;

	if (sample->relid == InvalidOid)
		return !has_rows(history->table, "true");
	condition = greenplum_is_replicated(history->table->relid)
					? sql_has_period_of(&history->period, sample)
					: sql_lies_at(sample);
	return is_same_sample(*sample, find_version(history, condition, sample->until));
}

static Sample
find_ledger_row(const History *history, const char *condition)
{
	Sampled sampled = {find_ledger(history), "h.time", "h.exact"};
	Sample sample = {0};

	if (sampled.table != NULL)
	{
		begin_ledger_access(history);
		sample = find_sample(&sampled, condition);
		end_ledger_access();
	}
	return sample;
}

/* Samples say little without their addresses, and a table that Greenplum replicates is small. */
static bool
is_replica_unchanged(const History *history)
{
	return !greenplum_is_replicated(history->table->relid) ||
		   tally_versions(history, "true").digest == history->log->evidence.digest;
}

bool
evidence_holds(const History *history)
{
	const Evidence *evidence = &history->log->evidence;
	const Sample *written = &evidence->samples[SAMPLE_LAST_WRITTEN];
	const Sample *latest = &evidence->samples[SAMPLE_LATEST];
	const Sample *remembered = &evidence->samples[SAMPLE_LEDGER];

	return evidence->has_digest &&
		   evidence->storage_stamp == storage_stamp(history->table->relid) &&
		   version_is_there(history, written) && is_replica_unchanged(history) &&
		   (is_same_sample(*latest, *written) || version_is_there(history, latest)) &&
		   is_same_sample(*remembered, find_ledger_row(history, sql_lies_at(remembered)));
}

static bool
has_rows_beside(const History *history, const Sample *written, const char *condition)
{
	return has_rows(history->table,
					sql_all(list_make2(sql_is_beside(written), pstrdup(condition))));
}

/* Is any row left of the sample's transaction?  If that is this one, it may have written a copy. */
static bool
has_rows_of_writer(const History *history, const Sample *written)
{
	if (written->xmin == InvalidTransactionId)
		return version_is_there(history, written);
	return has_rows_beside(
		history, written,
		sql_format("h.xmin = {xmin} AND pg_catalog.age(h.xmin) > 0",
				   SLOT(xmin, sql_constant(sql_integer(written->xmin), XIDOID))));
}

/* Did ALTER TABLE write the rows anew, as it changed a column? */
static bool
has_altered_rows(const History *history, const Sample *written)
{
	return written->xmin != InvalidTransactionId &&
		   has_rows_beside(
			   history, written,
			   sql_format(
				   "h.xmin = ANY (ARRAY(SELECT a.xmin FROM {attributes} a"
				   " WHERE a.attrelid = {relid}::pg_catalog.oid AND {segment} = {number}))",
				   SLOT(attributes, greenplum_catalog_of_segments("pg_catalog.pg_attribute")),
				   SLOT(relid, sql_integer(written->relid)),
				   SLOT(segment, greenplum_segment_of("a")),
				   SLOT(number, sql_integer(written->segment))));
}

/* A vacuum keeps a row's xmin.  Each of Greenplum's segments counts transactions for itself. */
bool
was_refilled(const History *history)
{
	const Sample *written = &history->log->evidence.samples[SAMPLE_LAST_WRITTEN];
	Sample first;

	if (written->xmin == InvalidTransactionId || greenplum_is_replicated(history->table->relid))
		return false;
	first = find_version(history, sql_is_beside(written), BEGINNING_OF_TIME);
	return first.relid != InvalidOid &&
		   TransactionIdFollows((TransactionId) first.xmin, (TransactionId) written->xmin) &&
		   !came_from_update((Oid) first.relid, (BlockNumber) first.block,
							 (OffsetNumber) first.offset) &&
		   !has_rows_of_writer(history, written) && !has_altered_rows(history, written);
}

/* A table that came from a dump has, as a rule, another OID. */
Rewrite
find_rewrite(const History *history)
{
	const Evidence *evidence = &history->log->evidence;
	const Sample *written = &evidence->samples[SAMPLE_LAST_WRITTEN];
	Oid relid = history->table->relid;

	if (!list_member_oid(find_all_inheritors(relid, NoLock, NULL), (Oid) written->relid))
		return REWRITE_TRUSTED;
	if (has_rows_of_writer(history, written))
	{
		if (evidence->storage_stamp == storage_stamp(relid))
			return REWRITE_NONE;
		return written->xmin != InvalidTransactionId ? REWRITE_TRUSTED : REWRITE_UNKNOWN;
	}
	if (has_altered_rows(history, written))
		return REWRITE_TRUSTED;
	return was_refilled(history) ? REWRITE_REFILL : REWRITE_UNKNOWN;
}

/* Leaves out skipped keys, whose entries a later snapshot removes without adding any. */
int64
last_ledger_sequence(const History *history)
{
	Table *ledger = find_ledger(history);
	int64 sequence;

	if (ledger == NULL)
		return 0;
	begin_ledger_access(history);
	sequence = query_number(
		sql_format(
			"SELECT COALESCE(pg_catalog.max(sequence), 0) FROM {ledger} WHERE kind <> {skipped}",
			SLOT(ledger, ledger->sql), SLOT(skipped, sql_integer(ENTRY_SKIPPED))),
		NULL);
	end_ledger_access();
	return sequence;
}

void
require_ledger_through(const History *history, int64 sequence)
{
	if (last_ledger_sequence(history) < sequence)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("the ledger of history \"%s\" lacks events that the history has",
					history->table->name),
			 errhint(
				 "Restore both from the same moment, or call zipper_unregister and zipper_register to adopt the rows as they are.")));
}

static bool
is_live_sample(const History *history, const Sample *sample)
{
	return sample->relid != InvalidOid && version_is_there(history, sample);
}

/* Without a row that was just written, an earlier sample will do, or else any row. */
static void
take_samples(const History *history, Sample written, TimestampTz loaded_through)
{
	Log *log = history->log;
	Sample *samples = log->evidence.samples;
	TimestampTz limit = next_grain(&history->period.clock, loaded_through);

	if (written.relid == InvalidOid && is_live_sample(history, &samples[SAMPLE_LAST_WRITTEN]))
		written = samples[SAMPLE_LAST_WRITTEN];
	if (written.relid == InvalidOid)
		written = find_version(history, "true", BEGINNING_OF_TIME);
	if (written.relid == InvalidOid)
		log->evidence.digest = log->open_keys = 0;

	if (sample_bound(history, &samples[SAMPLE_LATEST]) <=
			last_bound_before(written.start, written.until, limit) ||
		!is_live_sample(history, &samples[SAMPLE_LATEST]))
		samples[SAMPLE_LATEST] = written;
	samples[SAMPLE_LAST_WRITTEN] = written;
	samples[SAMPLE_LEDGER] = find_ledger_row(history, sql_lies_at(&samples[SAMPLE_LEDGER]));
	if (samples[SAMPLE_LEDGER].relid == InvalidOid)
		samples[SAMPLE_LEDGER] = find_ledger_row(history, "true");
	log->evidence.storage_stamp = storage_stamp(history->table->relid);
}

void
take_totals_of(const History *history, const Tally *all_versions)
{
	history->log->open_keys = all_versions->open_keys;
	history->log->evidence.digest = all_versions->digest;
	history->log->evidence.has_digest = true;
}

/* Samples a version that starts or ends at this bound, unless that is BEGINNING_OF_TIME. */
void
renew_evidence(const History *history, TimestampTz latest_bound)
{
	const Period *period = &history->period;
	Sample latest = {0};

	if (latest_bound != BEGINNING_OF_TIME)
		latest = find_version(history,
							  sql_format("({start} = {bound} OR {until} = {bound})",
										 SLOT(start, sql_version_start(period, "h")),
										 SLOT(until, sql_version_until(period, "h")),
										 SLOT(bound, sql_instant(latest_bound))),
							  latest_bound);
	take_samples(history, latest, history->log->latest.time);
	history->log->evidence.ledger_sequence = last_ledger_sequence(history);
}

void
record_tallied_baseline(const History *history, const Tally *tally)
{
	take_totals_of(history, tally);
	renew_evidence(history, tally->latest_bound);
	log_baseline(history->log);
}

void
record_baseline(const History *history)
{
	Tally tally = tally_versions(history, "true");

	record_tallied_baseline(history, &tally);
}

static bool
leaves_ledger_rows(const LoadRecord *record)
{
	const Load *load = &record->load;

	return has_changes(&record->counts) && load->kind != LOAD_LATE_KEYS &&
		   (load->kind == LOAD_EVENTS || (load->flags & LOAD_IS_SCOPED));
}

static Sample
find_written_version(const History *history, const Written *written)
{
	if (written->sample_key == NULL)
		return (Sample){0};
	return find_version(history,
						sql_format("{has_key} AND {has_start}", SLOT(has_key, written->sample_key),
								   SLOT(has_start, sql_starts_at(history, written->sample_start))),
						written->sample_until);
}

/*
 * The counts leave out overwrite_columns, which the next snapshot sets in any case.  But a snapshot
 * that sets only those may undo what an earlier call's witnesses attest, so its own must be heard.
 */
static bool
changed_in_place(const LoadRecord *loads, int count, const Written *written)
{
	bool matters = written->has_witnesses;

	for (int i = 0; i < count; i++)
		matters |= has_changes(&loads[i].counts) || loads[i].load.kind != LOAD_SNAPSHOT;
	return matters && written->sample_key != NULL && written->period_digest == 0;
}

void
record_loads(const History *history, LoadRecord *loads, int count, const Written *written)
{
	Log *log = history->log;

	if (count == 0)
		return;
	log->open_keys += written->open_keys;
	log->evidence.digest += written->period_digest;
	if (!log->evidence.has_digest)
	{
		Tally tally = tally_versions(history, "true");

		take_totals_of(history, &tally);
	}
	for (int i = 0; i < count; i++)
	{
		if (leaves_ledger_rows(&loads[i]) && !purges_deleted_keys(history))
			log->evidence.ledger_sequence = log->sequence + 1;
	}
	if (changed_in_place(loads, count, written))
		loads[count - 1].load.flags |= LOAD_CHANGED_IN_PLACE;
	if (written->changed_versions)
		loads[count - 1].load.flags |= LOAD_CHANGED_VERSIONS;
	take_samples(history, find_written_version(history, written),
				 Max(log->latest.time, loads[count - 1].load.time));
	log_loads(log, loads, count);
}
