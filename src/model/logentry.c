/*
 * logentry.c
 *		One row of zipper_internal.log.
 *
 * A table's owner can write its part of the log, so nothing that is read here is trusted to have
 * the right shape.
 */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"

#include "db/compat.h"
#include "db/sqltext.h"
#include "model/logentry.h"

PG_FUNCTION_INFO_V1(zipper_start_of_day);

typedef enum LogColumn
{
	AT_HISTORY,
	AT_SEQUENCE,
	AT_EVENT,
	AT_DATE,
	AT_MODE,
	AT_INSERTED,
	AT_UPDATED,
	AT_DELETED,
	AT_UNCHANGED,
	AT_KEYS,
	AT_SETTINGS,
	AT_STORAGE_STAMP,
	AT_ROLE,
	AT_STARTED_AT,
	AT_DURATION,
	AT_TIME,
	AT_EXACT,
	AT_KIND,
	AT_FLAGS,
	AT_REJECTED,
	AT_FIRST_SEQUENCE,
	AT_BACK_TO,
	AT_VOIDS,
	AT_SOURCE,
	AT_SOURCE_SCHEMA,
	AT_SOURCE_NAME,
	AT_SOURCE_OWNER,
	AT_LEDGER,
	AT_ERROR,
	AT_OPEN_KEYS,
	AT_DIGEST,
	AT_SAMPLES,
	AT_REMEMBERED_THROUGH,
	AT_LEDGER_SEQUENCE,
	AT_LATEST_BATCH
} LogColumn;

#define LOG_COLUMN_COUNT (AT_LATEST_BATCH + 1)
#define SAMPLE_NUMBERS ((int) (SAMPLE_COUNT * sizeof(Sample) / sizeof(int64)))
#define LOAD_NUMBERS 5

const Load no_load = {.time = BEGINNING_OF_TIME, .exact = BEGINNING_OF_TIME};

static const char *const event_names[] = {
	[LOGGED_BATCH] = "batch",		[LOGGED_LOAD] = "load",
	[LOGGED_ADOPTION] = "adopt",	[LOGGED_ROLLBACK] = "rollback",
	[LOGGED_RESTORE] = "restore",	[LOGGED_PRUNE] = "prune",
	[LOGGED_ERASURE] = "erase",		[LOGGED_BASELINE] = "baseline",
	[LOGGED_SETTINGS] = "settings", [LOGGED_SOURCE] = "source",
	[LOGGED_LEDGER] = "ledger",		[LOGGED_UNREGISTER] = "unregister",
	[LOGGED_FAILURE] = "failure",	[LOGGED_LOCK] = "lock",
	[LOGGED_EDIT] = "edit",			[LOGGED_DOUBT] = "doubt",
};

static const char *const mode_names[] = {
	[LOAD_SNAPSHOT] = "snapshot",  [LOAD_PLAIN_DELTA] = "delta",	 [LOAD_EVENTS] = "delta",
	[LOAD_LATE_KEYS] = "snapshot", [LOAD_CORRECTION] = "correction", [LOAD_ADOPTION] = NULL,
};

/* Never fails, since one owner's hand-written row must not break the views for all. */
Datum
zipper_start_of_day(PG_FUNCTION_ARGS)
{
	DateADT day = PG_GETARG_DATEADT(0);
	pg_tz *zone = pg_tzset(text_to_cstring(PG_GETARG_TEXT_PP(1)));

	if (zone == NULL || day < make_day(1, 1, 1) || day > make_day(9999, 12, 31))
		PG_RETURN_NULL();
	PG_RETURN_TIMESTAMPTZ(start_of_day(day, zone));
}

static int
compare_descending(const void *left, const void *right)
{
	int64 a = *(const int64 *) left;
	int64 b = *(const int64 *) right;

	return (a < b) - (a > b);
}

bool
has_number(Numbers numbers, int64 number)
{
	return bsearch(&number, numbers.values, numbers.count, sizeof(int64), compare_descending) !=
		   NULL;
}

bool
is_load_entry(const Entry *entry)
{
	return entry->event == LOGGED_BATCH || entry->event == LOGGED_LOAD ||
		   entry->event == LOGGED_ADOPTION;
}

Load
entry_load(const Entry *entry, pg_tz *zone)
{
	Load load = entry->load;

	load.sequence = entry->sequence;
	if (!entry->has_time)
		load.time = start_of_day(entry->date, zone);
	if (!entry->has_exact)
		load.exact = load.time;
	return load;
}

void
set_entry_time(Entry *entry, const Clock *clock, TimestampTz time, TimestampTz exact)
{
	entry->date = local_day(time, clock->zone);
	entry->has_time = clock->grain != GRAIN_DAY;
	entry->has_exact = exact != time;
	entry->load.time = time;
	entry->load.exact = exact;
}

static int64
number_at(const TupleTableSlot *row, LogColumn column, int64 if_null)
{
	return row->tts_isnull[column] ? if_null : DatumGetInt64(row->tts_values[column]);
}

static int32
integer_at(const TupleTableSlot *row, LogColumn column, int32 if_null)
{
	return row->tts_isnull[column] ? if_null : DatumGetInt32(row->tts_values[column]);
}

static NameData
name_at(const TupleTableSlot *row, LogColumn column)
{
	return row->tts_isnull[column] ? (NameData){{0}} : *DatumGetName(row->tts_values[column]);
}

static bool
text_is(const TupleTableSlot *row, LogColumn column, const char *wanted)
{
	text *value = row->tts_isnull[column] ? NULL : DatumGetTextPP(row->tts_values[column]);

	return value != NULL && VARSIZE_ANY_EXHDR(value) == strlen(wanted) &&
		   memcmp(VARDATA_ANY(value), wanted, strlen(wanted)) == 0;
}

static Numbers
numbers_at(const TupleTableSlot *row, LogColumn column)
{
	ArrayType *array;

	if (row->tts_isnull[column])
		return (Numbers){NULL, 0};
	array = DatumGetArrayTypePCopy(row->tts_values[column]);
	return (Numbers){(int64 *) ARR_DATA_PTR(array),
					 ARR_HASNULL(array) ? 0 : ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array))};
}

/* An unknown event is read as a lock, which has no effect. */
static LogEvent
read_event(const TupleTableSlot *row)
{
	LogEvent event = 0;

	while (event < LOGGED_LOCK && !text_is(row, AT_EVENT, event_names[event]))
		event++;
	return event;
}

static Load
read_load(const TupleTableSlot *row, LogEvent event)
{
	LoadKind plain_kind = text_is(row, AT_MODE, "delta") ? LOAD_PLAIN_DELTA : LOAD_SNAPSHOT;

	return (Load){.time = number_at(row, AT_TIME, 0),
				  .exact = number_at(row, AT_EXACT, 0),
				  .kind = event == LOGGED_ADOPTION ? LOAD_ADOPTION
												   : integer_at(row, AT_KIND, plain_kind),
				  .flags = integer_at(row, AT_FLAGS, LOAD_BEFORE_LEDGER)};
}

static StoredSource *
read_source(const TupleTableSlot *row)
{
	StoredSource *source = palloc(sizeof(StoredSource));

	*source = (StoredSource){.relid = (Oid) integer_at(row, AT_SOURCE, 0),
							 .schema = name_at(row, AT_SOURCE_SCHEMA),
							 .name = name_at(row, AT_SOURCE_NAME),
							 .owner = name_at(row, AT_SOURCE_OWNER)};
	return source;
}

Entry
read_entry(const TupleTableSlot *row)
{
	LogEvent event = read_event(row);
	Entry entry = {.event = event,
				   .sequence = number_at(row, AT_SEQUENCE, 0),
				   .first_sequence =
					   number_at(row, AT_FIRST_SEQUENCE, number_at(row, AT_SEQUENCE, 0)),
				   .date = integer_at(row, AT_DATE, DATEVAL_NOBEGIN),
				   .has_time = !row->tts_isnull[AT_TIME],
				   .has_exact = !row->tts_isnull[AT_EXACT],
				   .load = read_load(row, event),
				   .is_remainder = event == LOGGED_BATCH && row->tts_isnull[AT_MODE],
				   .counts = {number_at(row, AT_INSERTED, 0), number_at(row, AT_UPDATED, 0),
							  number_at(row, AT_DELETED, 0), number_at(row, AT_UNCHANGED, 0),
							  number_at(row, AT_REJECTED, 0)},
				   .keys = number_at(row, AT_KEYS, -1),
				   .back_to = number_at(row, AT_BACK_TO, PG_INT64_MAX),
				   .voids = numbers_at(row, AT_VOIDS),
				   .source = event == LOGGED_SOURCE ? read_source(row) : NULL,
				   .ledger = (Oid) integer_at(row, AT_LEDGER, 0)};

	if (!row->tts_isnull[AT_ERROR])
		entry.error = TextDatumGetCString(row->tts_values[AT_ERROR]);
	if (!row->tts_isnull[AT_SETTINGS])
		entry.settings =
			DatumGetCString(DirectFunctionCall1(jsonb_out, row->tts_values[AT_SETTINGS]));
	return entry;
}

/* NULL if the row has none */
Totals *
read_totals(const TupleTableSlot *row)
{
	Numbers samples;
	Numbers latest;
	Totals *totals;

	if (row->tts_isnull[AT_STORAGE_STAMP])
		return NULL;
	totals = palloc(sizeof(Totals));
	*totals =
		(Totals){.open_keys = number_at(row, AT_OPEN_KEYS, -1),
				 .remembered_through = number_at(row, AT_REMEMBERED_THROUGH, BEGINNING_OF_TIME),
				 .latest_batch = no_load,
				 .evidence = {.storage_stamp = number_at(row, AT_STORAGE_STAMP, 0),
							  .has_digest = !row->tts_isnull[AT_DIGEST],
							  .digest = (uint64) number_at(row, AT_DIGEST, 0),
							  .ledger_sequence = number_at(row, AT_LEDGER_SEQUENCE, 0)}};

	samples = numbers_at(row, AT_SAMPLES);
	if (samples.count == SAMPLE_NUMBERS)
		memcpy(totals->evidence.samples, samples.values, sizeof(totals->evidence.samples));
	latest = numbers_at(row, AT_LATEST_BATCH);
	if (latest.count == LOAD_NUMBERS)
		totals->latest_batch = (Load){latest.values[0], latest.values[1], latest.values[2],
									  (int32) latest.values[3], (int32) latest.values[4]};
	return totals;
}

static char *
sql_numbers(const int64 *numbers, int count)
{
	List *items = NIL;

	for (int i = 0; i < count; i++)
		items = lappend(items, sql_integer(numbers[i]));
	return psprintf("'{%s}'", sql_list(items));
}

static char *
sql_table_id(Oid relid)
{
	return psprintf("%u::pg_catalog.oid::pg_catalog.regclass", relid);
}

static void
spell_entry_time(const Entry *entry, const char **values)
{
	values[AT_DATE] = sql_constant(day_text(entry->date), DATEOID);
	if (entry->has_time)
		values[AT_TIME] = sql_instant(entry->load.time);
	if (entry->has_exact)
		values[AT_EXACT] = sql_instant(entry->load.exact);
}

static void
spell_load(const Entry *entry, const char **values)
{
	const char *mode = entry->is_remainder ? NULL : mode_names[entry->load.kind];

	spell_entry_time(entry, values);
	values[AT_KIND] = sql_integer(entry->load.kind);
	values[AT_FLAGS] = sql_integer(entry->load.flags);
	values[AT_FIRST_SEQUENCE] = sql_integer(entry->first_sequence);
	if (entry->keys >= 0)
		values[AT_KEYS] = sql_integer(entry->keys);
	if (mode == NULL)
		return;
	values[AT_MODE] = quote_literal_cstr(mode);
	values[AT_INSERTED] = sql_integer(entry->counts.inserted);
	values[AT_UPDATED] = sql_integer(entry->counts.updated);
	values[AT_DELETED] = sql_integer(entry->counts.deleted);
	values[AT_UNCHANGED] = sql_integer(entry->counts.unchanged);
	values[AT_REJECTED] = sql_integer(entry->counts.rejected);
}

static void
spell_totals(const Totals *totals, const char **values)
{
	const Evidence *evidence = &totals->evidence;
	const Load *latest = &totals->latest_batch;
	int64 samples[SAMPLE_NUMBERS];

	values[AT_STORAGE_STAMP] = sql_integer(evidence->storage_stamp);
	values[AT_OPEN_KEYS] = sql_integer(totals->open_keys);
	if (evidence->has_digest)
	{
		memcpy(samples, evidence->samples, sizeof(samples));
		values[AT_SAMPLES] = sql_numbers(samples, SAMPLE_NUMBERS);
		values[AT_DIGEST] = sql_integer((int64) evidence->digest);
	}
	if (totals->remembered_through != BEGINNING_OF_TIME)
		values[AT_REMEMBERED_THROUGH] = sql_instant(totals->remembered_through);
	if (evidence->ledger_sequence > 0)
		values[AT_LEDGER_SEQUENCE] = sql_integer(evidence->ledger_sequence);
	if (latest->time != BEGINNING_OF_TIME)
		values[AT_LATEST_BATCH] = sql_numbers(
			(int64[]){latest->time, latest->exact, latest->sequence, latest->kind, latest->flags},
			LOAD_NUMBERS);
}

static void
spell_source(const StoredSource *source, const char **values)
{
	values[AT_SOURCE] = sql_table_id(source->relid);
	values[AT_SOURCE_SCHEMA] = quote_literal_cstr(NameStr(source->schema));
	values[AT_SOURCE_NAME] = quote_literal_cstr(NameStr(source->name));
	values[AT_SOURCE_OWNER] = quote_literal_cstr(NameStr(source->owner));
}

static void
spell_particulars(const Entry *entry, const char **values)
{
	if (entry->counts.deleted > 0)
		values[AT_DELETED] = sql_integer(entry->counts.deleted);

	if (is_load_entry(entry))
		spell_load(entry, values);
	else if (entry->voids.values != NULL)
		values[AT_VOIDS] = sql_numbers(entry->voids.values, entry->voids.count);
	else if (entry->event == LOGGED_ROLLBACK || entry->event == LOGGED_PRUNE)
		spell_entry_time(entry, values);
	else if (entry->event == LOGGED_RESTORE || entry->event == LOGGED_DOUBT)
		values[AT_BACK_TO] = sql_integer(entry->back_to);
	else if (entry->settings != NULL)
		values[AT_SETTINGS] = quote_literal_cstr(entry->settings);
	else if (entry->error != NULL)
		values[AT_ERROR] = quote_literal_cstr(entry->error);
	else if (entry->source != NULL)
		spell_source(entry->source, values);
	else if (OidIsValid(entry->ledger))
		values[AT_LEDGER] = sql_table_id(entry->ledger);
}

char *
sql_entry(const Entry *entry, Oid history, TimestampTz started_at)
{
	int64 duration = Max(GetCurrentTimestamp() - started_at, 0);
	const char *values[LOG_COLUMN_COUNT] = {
		[AT_HISTORY] = sql_table_id(history),
		[AT_SEQUENCE] = sql_integer(entry->sequence),
		[AT_EVENT] = quote_literal_cstr(event_names[entry->event]),
		[AT_ROLE] = quote_literal_cstr(GetUserNameFromId(GetUserId(), false)),
		[AT_STARTED_AT] = sql_instant(started_at),
		[AT_DURATION] =
			sql_constant(psprintf(INT64_FORMAT " microseconds", duration), INTERVALOID)};
	List *items = NIL;

	spell_particulars(entry, values);
	if (entry->totals != NULL)
		spell_totals(entry->totals, values);
	for (int i = 0; i < LOG_COLUMN_COUNT; i++)
		items = lappend(items, pstrdup(values[i] != NULL ? values[i] : "NULL"));
	return psprintf("(%s)", sql_list(items));
}
