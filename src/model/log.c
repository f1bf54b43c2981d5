/*
 * log.c
 *		Reads what zipper_internal.log records about one history.
 *
 * The log is only appended to, so a later entry may void earlier ones.  A feed that is applied
 * every minute makes too many entries to read on each call.  Those are "batches", and the last
 * entry of each call carries the totals that would otherwise have to be worked out from them.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_extension.h"
#include "commands/extension.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "db/compat.h"
#include "db/logtable.h"
#include "db/query.h"
#include "model/log.h"
#include "model/period.h"

/* What the entries seen so far, in a walk from the newest, have voided among the older ones */
typedef struct Voiding
{
	bool voids_all;
	int64 back_to;
	DateADT kept_date;
	TimestampTz kept_time;
	List *voids; /* of Numbers */
	MemoryContext context;
} Voiding;

typedef struct Walk
{
	Voiding voiding;
	EntryCallback callback;
	void *state;
	bool shows_void;
} Walk;

typedef struct Reading
{
	Log *log;
	bool has_totals;
} Reading;

static char *
script_version(void)
{
	Relation catalog = table_open(ExtensionRelationId, AccessShareLock);
	HeapTuple tuple = get_catalog_object_by_oid(catalog, Anum_pg_extension_oid,
												get_extension_oid("zipper", false));
	bool is_null;
	char *version = TextDatumGetCString(
		heap_getattr(tuple, Anum_pg_extension_extversion, RelationGetDescr(catalog), &is_null));

	table_close(catalog, AccessShareLock);
	return version;
}

bool
library_matches_script(void)
{
	return strcmp(script_version(), ZIPPER_VERSION) == 0;
}

void
require_matching_script(void)
{
	if (!library_matches_script())
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("the zipper library has version %s, but this database has version %s",
					ZIPPER_VERSION, script_version()),
			 errhint(
				 "Reconnect and run ALTER EXTENSION zipper UPDATE, or install the library that matches.")));
}

uint64
period_hash(TimestampTz start, TimestampTz until)
{
	TimestampTz bounds[] = {start, until};

	return DatumGetUInt64(hash_any_extended((const unsigned char *) bounds, sizeof(bounds), 0));
}

bool
counts_as_latest(const Load *load)
{
	return load->kind != LOAD_LATE_KEYS && load->kind != LOAD_CORRECTION;
}

/* Within a cut time: by their uncut times where both have a time of day, else by call order. */
bool
is_later_load(const Load *load, const Load *other)
{
	if (load->time != other->time)
		return load->time > other->time;
	if ((load->flags & other->flags & LOAD_HAS_TIME_OF_DAY) && load->exact != other->exact)
		return load->exact > other->exact;
	return load->sequence > other->sequence;
}

Clock
log_clock(const Log *log)
{
	return (Clock){zone_named(setting_value(&log->settings, SETTING_TIME_ZONE)),
				   grain_from_settings(&log->settings)};
}

static Voiding
begin_voiding(void)
{
	return (Voiding){.back_to = PG_INT64_MAX,
					 .kept_date = DATEVAL_NOEND,
					 .kept_time = END_OF_TIME,
					 .context = CurrentMemoryContext};
}

static void
note_voids(Voiding *voiding, Numbers voids)
{
	MemoryContext outer = MemoryContextSwitchTo(voiding->context);
	Numbers *copy = palloc(sizeof(Numbers));

	*copy = (Numbers){palloc(voids.count * sizeof(int64)), voids.count};
	memcpy(copy->values, voids.values, voids.count * sizeof(int64));
	voiding->voids = lappend(voiding->voids, copy);
	MemoryContextSwitchTo(outer);
}

static bool
is_rolled_back(const Voiding *voiding, const Entry *entry)
{
	ListCell *cell;

	foreach(cell, voiding->voids)
	{
		if (has_number(*(Numbers *) lfirst(cell), entry->sequence))
			return true;
	}
	return entry->date > voiding->kept_date ||
		   (entry->has_time && entry->load.time > voiding->kept_time);
}

/* Takes each entry in turn, newest first.  The view log_in_force has the same rules for loads. */
static bool
is_in_force(Voiding *voiding, const Entry *entry)
{
	bool is_about_rows = entry->event <= LOGGED_BASELINE;

	voiding->voids_all |= entry->event == LOGGED_UNREGISTER;
	if (voiding->voids_all || (is_about_rows && entry->sequence > voiding->back_to))
		return false;

	if (entry->event == LOGGED_RESTORE)
		voiding->back_to = entry->back_to;
	else if (entry->event == LOGGED_ROLLBACK && entry->voids.values != NULL)
		note_voids(voiding, entry->voids);
	else if (entry->event == LOGGED_ROLLBACK)
	{
		voiding->kept_date = Min(voiding->kept_date, entry->date);
		if (entry->has_time)
			voiding->kept_time = Min(voiding->kept_time, entry->load.time);
	}
	return !is_load_entry(entry) || !is_rolled_back(voiding, entry);
}

static bool
visit_row(TupleTableSlot *row, void *state)
{
	Walk *walk = state;
	Entry entry = read_entry(row);

	entry.is_void = !is_in_force(&walk->voiding, &entry);
	if (walk->voiding.voids_all)
		return false;
	if (entry.is_void && !walk->shows_void)
		return true;
	entry.totals = read_totals(row);
	return walk->callback(&entry, walk->state);
}

void
log_walk_back(const Log *log, EntryCallback callback, void *state)
{
	Walk walk = {begin_voiding(), callback, state};

	scan_log_table(log->history, LOG_WHOLE, visit_row, &walk);
}

void
log_walk_all(const Log *log, EntryCallback callback, void *state)
{
	Walk walk = {begin_voiding(), callback, state, .shows_void = true};

	scan_log_table(log->history, LOG_WHOLE, visit_row, &walk);
}

static const Entry *
newest_entry(const Log *log, LogEvent event)
{
	for (int i = log->entry_count - 1; i >= 0 && log->entries[i]->event != LOGGED_UNREGISTER; i--)
	{
		if (log->entries[i]->event == event)
			return log->entries[i];
	}
	return NULL;
}

static Oid
logged_ledger(const Log *log)
{
	const Entry *entry = newest_entry(log, LOGGED_LEDGER);

	return entry != NULL ? entry->ledger : InvalidOid;
}

static void
summarize_registration(Log *log)
{
	const Entry *settings = newest_entry(log, LOGGED_SETTINGS);
	const Entry *source = newest_entry(log, LOGGED_SOURCE);
	const Entry *failure = newest_entry(log, LOGGED_FAILURE);

	log->registered = settings != NULL && settings->settings != NULL;
	log->settings = (Settings){{NULL}};
	if (log->registered)
		log->settings = settings_from_json(
			DatumGetJsonbP(DirectFunctionCall1(jsonb_in, CStringGetDatum(settings->settings))));
	log->source = source != NULL ? source->source : NULL;
	log->ledger = logged_ledger(log);
	log->last_error = failure != NULL ? failure->error : NULL;
}

static int
compare_loads(const void *left, const void *right)
{
	const Load *a = left;
	const Load *b = right;

	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

/* Fills the array from its end, so that it is in order already unless some load came late. */
static void
collect_loads(Log *log)
{
	pg_tz *zone = log_clock(log).zone;
	Voiding voiding = begin_voiding();
	Load *first = (Load *) palloc(log->entry_count * sizeof(Load)) + log->entry_count;
	int64 doubted_after = PG_INT64_MAX;

	log->load_count = 0;
	log->pruned_before = BEGINNING_OF_TIME;
	for (int i = log->entry_count - 1; i >= 0; i--)
	{
		const Entry *entry = log->entries[i];

		if (!is_in_force(&voiding, entry))
			continue;
		if (entry->event == LOGGED_PRUNE)
			log->pruned_before = Max(log->pruned_before, entry_load(entry, zone).time);
		if (entry->event == LOGGED_DOUBT)
			doubted_after = Min(doubted_after, entry->back_to);
		if (entry->event == LOGGED_LOAD || entry->event == LOGGED_ADOPTION)
		{
			*--first = entry_load(entry, zone);
			/* A snapshot that is merged again would replace the events of its time. */
			if (entry->sequence > doubted_after && first->time > log->latest_batch.time)
				first->flags |= LOAD_IS_DOUBTED;
			log->load_count++;
		}
	}
	log->loads = first;
	qsort(log->loads, log->load_count, sizeof(Load), compare_loads);
}

/* Works out from the entries whatever the totals do not hold. */
void
log_summarize(Log *log)
{
	MemoryContext outer = MemoryContextSwitchTo(log->context);

	summarize_registration(log);
	collect_loads(log);
	log->latest = no_load;
	log->has_loads = log->latest_batch.time != BEGINNING_OF_TIME;
	log->adopted_through = BEGINNING_OF_TIME;
	for (const Load *load = log->loads; load < log->loads + log->load_count; load++)
	{
		if (load->kind == LOAD_ADOPTION)
			log->adopted_through = load->exact;
		else
			log->has_loads = true;
		if (is_later_load(load, &log->latest))
			log->latest = *load;
	}
	if (is_later_load(&log->latest_batch, &log->latest))
		log->latest = log->latest_batch;
	MemoryContextSwitchTo(outer);
}

/* NULL stands for the totals of an empty history. */
void
log_take_totals(Log *log, const Totals *totals)
{
	Totals none = {.remembered_through = BEGINNING_OF_TIME,
				   .latest_batch = no_load,
				   .evidence.has_digest = true};

	if (totals == NULL)
		totals = &none;
	log->open_keys = totals->open_keys;
	log->remembered_through = totals->remembered_through;
	log->latest_batch = totals->latest_batch;
	log->evidence = totals->evidence;
}

/* Keeps a copy without the totals.  What else the entry points to must last as long as the log. */
void
log_keep_entry(Log *log, const Entry *entry)
{
	Entry *copy = MemoryContextAlloc(log->context, sizeof(Entry));

	if (log->entry_count == log->entry_capacity)
	{
		log->entry_capacity *= 2;
		log->entries = repalloc(log->entries, log->entry_capacity * sizeof(Entry *));
	}
	*copy = *entry;
	copy->totals = NULL;
	log->entries[log->entry_count++] = copy;
}

static bool
keep_row(TupleTableSlot *row, void *state)
{
	Reading *reading = state;
	Log *log = reading->log;
	MemoryContext outer = MemoryContextSwitchTo(log->context);
	Entry entry = read_entry(row);

	log->sequence = Max(log->sequence, entry.sequence);
	log_keep_entry(log, &entry);
	if (!reading->has_totals && (entry.totals = read_totals(row)) != NULL)
	{
		log_take_totals(log, entry.totals);
		reading->has_totals = true;
	}
	MemoryContextSwitchTo(outer);
	return entry.event != LOGGED_UNREGISTER;
}

static void
reverse_entries(Log *log)
{
	for (int low = 0, high = log->entry_count - 1; low < high; low++, high--)
	{
		Entry *entry = log->entries[low];

		log->entries[low] = log->entries[high];
		log->entries[high] = entry;
	}
}

/* Version 1.0 kept no total, but the keys of its latest load are the open ones. */
static int64
keys_of_latest_load(const Log *log)
{
	for (int i = log->entry_count - 1; i >= 0; i--)
	{
		if (log->entries[i]->sequence == log->latest.sequence && is_load_entry(log->entries[i]))
			return Max(log->entries[i]->keys, 0);
	}
	return 0;
}

Log *
log_read(Oid history, bool writable)
{
	Log *log = palloc0(sizeof(Log));
	Reading reading = {log};

	log->history = history;
	log->writable = writable;
	log->opened_at = GetCurrentTimestamp();
	log->context = CurrentMemoryContext;
	log->entry_capacity = 16;
	log->entries = palloc(log->entry_capacity * sizeof(Entry *));
	log_take_totals(log, NULL);

	scan_log_table(history, LOG_OUTLINE, keep_row, &reading);
	reverse_entries(log);
	/* Of a dropped table only the ledger matters, and bad settings must not stop the DROP. */
	if (get_rel_name(history) == NULL)
	{
		log->ledger = logged_ledger(log);
		return log;
	}
	log_summarize(log);
	if (log->open_keys < 0)
		log->open_keys = keys_of_latest_load(log);
	return log;
}

bool
has_any_load(const Log *log)
{
	return log->has_loads || log->load_count > 0 || log->remembered_through != BEGINNING_OF_TIME;
}

bool
was_unregistered(const Log *log)
{
	return log->entry_count > 0 && log->entries[0]->event == LOGGED_UNREGISTER;
}

/* Runs a query for table OIDs, and returns those that the log mentions. */
List *
log_histories_among(const char *select)
{
	return tables_in_log(query_integers(select));
}
