/*
 * log.c
 *		What zipper_internal.log records about one history.
 *
 * The log is only appended to, and a view leaves out the entries that later ones void.  Entries are
 * numbered per history, so a transaction whose snapshot misses one collides with it.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_type.h"
#include "commands/extension.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/syscache.h"

#include "db/compat.h"
#include "db/query.h"
#include "db/rights.h"
#include "db/sqltext.h"
#include "db/storage.h"
#include "model/log.h"

PG_FUNCTION_INFO_V1(zipper_table_id_in);

#define LOG_TABLE "zipper_internal.log"

typedef struct Entry
{
	const char *event;
	bool has_day;
	DateADT day;
	bool is_delta;
	const Counts *counts;
	int64 keys;
	const Settings *settings;
} Entry;

typedef struct Reading
{
	Log *log;
	MemoryContext context;
} Reading;

enum
{
	READ_SEQUENCE,
	READ_STAMP,
	READ_EVENT,
	READ_DATE,
	READ_IS_DELTA,
	READ_INSERTED,
	READ_UPDATED,
	READ_DELETED,
	READ_KEYS,
	READ_SETTINGS
};

Datum
zipper_table_id_in(PG_FUNCTION_ARGS)
{
	const char *name = PG_GETARG_CSTRING(0);

	PG_RETURN_OID(RangeVarGetRelid(makeRangeVarFromNameList(stringToQualifiedNameList(name, NULL)),
								   NoLock, true));
}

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

/* The position of the first loaded day that is not before this one. */
static int
day_position(const Log *log, DateADT day)
{
	int position = log->day_count;

	while (position > 0 && log->days[position - 1].day >= day)
		position--;
	return position;
}

const LoadedDay *
log_day_after(const Log *log, DateADT day)
{
	int position = day_position(log, day + 1);

	return position < log->day_count ? &log->days[position] : NULL;
}

const LoadedDay *
log_day(const Log *log, DateADT day)
{
	int position = day_position(log, day);

	return position < log->day_count && log->days[position].day == day ? &log->days[position]
																	   : NULL;
}

const LoadedDay *
log_latest(const Log *log)
{
	return log->day_count > 0 ? &log->days[log->day_count - 1] : NULL;
}

DateADT
log_latest_day(const Log *log)
{
	return log->day_count > 0 ? log_latest(log)->day : NO_EARLIER_DAY;
}

static void
note_day(Log *log, const Entry *entry)
{
	int position = day_position(log, entry->day);
	LoadedDay *day;

	if (position == log->day_count || log->days[position].day != entry->day)
	{
		if (log->day_count == log->day_capacity)
		{
			log->day_capacity *= 2;
			log->days = repalloc(log->days, log->day_capacity * sizeof(LoadedDay));
		}
		memmove(&log->days[position + 1], &log->days[position],
				(log->day_count++ - position) * sizeof(LoadedDay));
		log->days[position] = (LoadedDay){.day = entry->day};
	}
	day = &log->days[position];
	day->had_snapshot |= !entry->is_delta;
	day->ended_with_delta = entry->is_delta;
	day->keys = entry->keys;
}

static void
forget_days(Log *log)
{
	log->day_count = 0;
	log->has_loads = false;
	log->adopted_through = log->last_change = NO_EARLIER_DAY;
}

static void
note_load(Log *log, const Entry *entry)
{
	const Counts *counts = entry->counts;

	/* A rerun or a late day may undo the change that an earlier load made. */
	if (entry->day <= log_latest_day(log))
		log->last_change = NO_EARLIER_DAY;
	else if (counts->inserted > 0 || counts->updated > 0 || counts->deleted > 0)
		log->last_change = entry->day;
	log->has_loads = true;
	note_day(log, entry);
}

static void
note_entry(Log *log, const Entry *entry)
{
	if (strcmp(entry->event, "settings") == 0 && entry->settings != NULL)
	{
		log->registered = true;
		log->settings = *entry->settings;
	}
	else if (strcmp(entry->event, "unregister") == 0)
	{
		log->registered = false;
		log->settings = (Settings){{NULL}};
		forget_days(log);
	}
	else if (strcmp(entry->event, "adopt") == 0 && entry->has_day)
	{
		log->adopted_through = entry->day;
		note_day(log, entry);
	}
	else if (strcmp(entry->event, "load") == 0 && entry->has_day)
		note_load(log, entry);
}

static int64
number_or_zero(const TupleTableSlot *row, int column)
{
	return row->tts_isnull[column] ? 0 : DatumGetInt64(row->tts_values[column]);
}

static void
read_entry(TupleTableSlot *row, void *state)
{
	Reading *reading = state;
	Counts counts = {number_or_zero(row, READ_INSERTED), number_or_zero(row, READ_UPDATED),
					 number_or_zero(row, READ_DELETED)};
	Entry entry = {.event = TextDatumGetCString(row->tts_values[READ_EVENT]),
				   .has_day = !row->tts_isnull[READ_DATE],
				   .day = DatumGetDateADT(row->tts_values[READ_DATE]),
				   .is_delta = DatumGetBool(row->tts_values[READ_IS_DELTA]),
				   .counts = &counts,
				   .keys = number_or_zero(row, READ_KEYS)};
	MemoryContext outer = MemoryContextSwitchTo(reading->context);
	Settings settings;

	if (!row->tts_isnull[READ_SETTINGS])
	{
		settings = settings_from_json(DatumGetJsonbP(row->tts_values[READ_SETTINGS]));
		entry.settings = &settings;
	}
	reading->log->sequence = number_or_zero(row, READ_SEQUENCE);
	if (!row->tts_isnull[READ_STAMP])
		reading->log->storage_stamp = number_or_zero(row, READ_STAMP);
	note_entry(reading->log, &entry);
	MemoryContextSwitchTo(outer);
}

Log *
log_read(Oid history, bool writable)
{
	Log *log = palloc0(sizeof(Log));
	Reading reading = {log, CurrentMemoryContext};

	log->history = history;
	log->writable = writable;
	log->opened_at = GetCurrentTimestamp();
	log->day_capacity = 16;
	log->days = palloc(log->day_capacity * sizeof(LoadedDay));
	forget_days(log);

	query_each_row(
		psprintf("SELECT sequence, storage_stamp, event, date,"
				 " (mode" OP(=) "'delta') IS TRUE, inserted, updated, deleted, keys, settings"
								" FROM zipper_internal.log_in_force"
								" WHERE history" OP(=) "'%u'::pg_catalog.oid ORDER BY sequence",
				 history),
		NULL, read_entry, &reading);
	return log;
}

/* Others may write only about tables that they own, and a merge needs no more than grants. */
static uint64
write_as_log_owner(const char *sql)
{
	Oid relid = get_relname_relid("log", get_namespace_oid("zipper_internal", false));
	FormerRole former = become_role(describe_table(relid)->owner);
	uint64 written = query_write(sql, NULL, PLAN_FREELY);

	resume_role(former);
	return written;
}

/* From "date" to "storage_stamp".  Only entries that vouch for the rows carry a stamp. */
static char *
entry_values(const Log *log, const Entry *entry)
{
	const Counts *counts = entry->counts;
	char *load = "NULL, NULL, NULL, NULL, NULL";

	if (counts != NULL)
		load = psprintf("'%s', " INT64_FORMAT ", " INT64_FORMAT ", " INT64_FORMAT ", " INT64_FORMAT,
						entry->is_delta ? "delta" : "snapshot", counts->inserted, counts->updated,
						counts->deleted, counts->unchanged);
	return psprintf("%s, %s, %s, %s, %s", entry->has_day ? sql_day(entry->day) : "NULL", load,
					entry->has_day ? psprintf(INT64_FORMAT, entry->keys) : "NULL",
					entry->settings ? quote_literal_cstr(settings_to_json(entry->settings))
									: "NULL",
					entry->has_day ? psprintf(INT64_FORMAT, storage_stamp(log->history)) : "NULL");
}

static void
append_entry(Log *log, const Entry *entry)
{
	char *duration;
	char *insert;

	note_entry(log, entry);
	if (!log->writable)
		return;

	duration = sql_constant(
		psprintf(INT64_FORMAT " microseconds", Max(GetCurrentTimestamp() - log->opened_at, 0)),
		INTERVALOID);
	insert = psprintf("INSERT INTO " LOG_TABLE " VALUES ('%u'::pg_catalog.regclass, " INT64_FORMAT
					  ", '%s', %s, %s, %s, %s)"
					  " ON CONFLICT DO NOTHING",
					  log->history, ++log->sequence, entry->event, entry_values(log, entry),
					  quote_literal_cstr(GetUserNameFromId(GetUserId(), false)),
					  quote_literal_cstr(timestamptz_to_str(log->opened_at)), duration);
	if (write_as_log_owner(insert) != 1)
		ereport(ERROR, (errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
						errmsg("history \"%s\" was changed by another call during this one",
							   get_rel_name(log->history)),
						errhint("Try again.")));
}

/* Fails at once if the transaction's snapshot is older than the history's last change. */
void
log_lock(Log *log)
{
	append_entry(log, &(Entry){.event = "lock"});
}

void
log_settings(Log *log, const Settings *settings)
{
	if (!log->registered || !settings_agree(&log->settings, settings, SETTING_COUNT - 1))
		append_entry(log, &(Entry){.event = "settings", .settings = settings});
}

void
log_adoption(Log *log, DateADT through, int64 keys)
{
	append_entry(log, &(Entry){.event = "adopt", .has_day = true, .day = through, .keys = keys});
}

void
log_load(Log *log, DateADT day, bool is_delta, const Counts *counts)
{
	Entry entry = {
		.event = "load", .has_day = true, .day = day, .is_delta = is_delta, .counts = counts};

	if (!is_delta)
		entry.keys = counts->inserted + counts->updated + counts->unchanged;
	else
		entry.keys =
			(log->day_count > 0 ? log_latest(log)->keys : 0) + counts->inserted - counts->deleted;
	append_entry(log, &entry);
}

/* The struct keeps the days that this voids; read the log again to be rid of them. */
void
log_rollback(Log *log, DateADT keep_through)
{
	append_entry(log, &(Entry){.event = "rollback", .has_day = true, .day = keep_through});
}

void
log_unregister(Log *log)
{
	append_entry(log, &(Entry){.event = "unregister"});
}

static char *
sql_is_among(List *relids)
{
	List *numbers = NIL;
	ListCell *cell;

	foreach(cell, relids)
		numbers = lappend(numbers, psprintf("%u", (Oid) lfirst_int(cell)));
	return psprintf("history" OP(=) "ANY ('{%s}'::pg_catalog.oid[])", sql_list(numbers));
}

/* Those of a query's OIDs that the log mentions, as integers.  Greenplum cannot join its catalogs
 * to the log. */
List *
log_histories_among(const char *select)
{
	List *relids = query_integers(select);

	if (relids == NIL)
		return NIL;
	return query_integers(
		psprintf("SELECT DISTINCT history FROM " LOG_TABLE " WHERE %s", sql_is_among(relids)));
}

/* Only for dropped tables, whose OIDs may come back. */
void
log_erase(List *histories)
{
	if (histories != NIL)
		write_as_log_owner(psprintf("DELETE FROM " LOG_TABLE " WHERE %s", sql_is_among(histories)));
}
