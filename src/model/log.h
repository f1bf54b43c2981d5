/*
 * log.h
 *		What zipper_internal.log records about one history.
 */
#ifndef ZIPPER_LOG_H
#define ZIPPER_LOG_H

#include "model/day.h"
#include "model/settings.h"

/* In keys, against what the history held for the date before */
typedef struct Counts
{
	int64 inserted;
	int64 updated;
	int64 deleted;
	int64 unchanged;
} Counts;

/* A date that was loaded, however often, or adopted through */
typedef struct LoadedDay
{
	DateADT day;
	bool had_snapshot;
	bool ended_with_delta;
	int64 keys;
} LoadedDay;

typedef struct Log
{
	Oid history;
	bool writable; /* if not, entries change only this struct */
	TimestampTz opened_at;
	int64 sequence;
	int64 storage_stamp;

	bool registered;
	Settings settings;
	LoadedDay *days; /* in date order */
	int day_count;
	int day_capacity;
	DateADT adopted_through;
	DateADT last_change; /* a day on which some version must start or end, if one is known */
	bool has_loads;
} Log;

extern bool library_matches_script(void);
extern void require_matching_script(void);

extern Log *log_read(Oid history, bool writable);
extern const LoadedDay *log_day(const Log *log, DateADT day);
extern const LoadedDay *log_day_after(const Log *log, DateADT day);
extern const LoadedDay *log_latest(const Log *log);
extern DateADT log_latest_day(const Log *log);

extern void log_lock(Log *log);
extern void log_settings(Log *log, const Settings *settings);
extern void log_adoption(Log *log, DateADT through, int64 keys);
extern void log_load(Log *log, DateADT day, bool is_delta, const Counts *counts);
extern void log_rollback(Log *log, DateADT keep_through);
extern void log_unregister(Log *log);

extern List *log_histories_among(const char *select);
extern void log_erase(List *histories);

#endif
