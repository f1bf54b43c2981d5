/*
 * partitions.c
 *		Partitions by month or year of the end date, with the open rows apart.
 *
 * An open end that sorts last has the last range.  Any other, such as NULL, has a list partition,
 * and the ranges lie one level down, in the default partition beside it.  The open rows cannot be
 * the default partition of the ranges: attaching a range would then lock out their readers.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/partition.h"
#include "catalog/pg_class.h"
#include "catalog/pg_inherits.h"
#include "commands/defrem.h"
#include "miscadmin.h"
#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/layout.h"
#include "db/objects.h"
#include "db/publication.h"
#include "db/query.h"
#include "db/rights.h"
#include "db/sqltext.h"
#include "db/values.h"
#include "history/partitions.h"

/* How far ahead a hint suggests making partitions */
#define DAYS_PREPARED 365

/* A partition, or else the gap between two, whose bounds are SQL constants or NULL */
typedef struct Place
{
	bool exists;
	char *from;
	char *to;
} Place;

bool
makes_partitions(const History *history)
{
	return setting_value(&history->settings, SETTING_PARTITION_BY) != NULL;
}

static char *
sql_partition_by(const char *strategy, const Period *period)
{
	return sql_format("PARTITION BY {strategy} ({end})", SLOT(strategy, strategy),
					  SLOT(end, quote_identifier(period->end.column->name)));
}

char *
sql_partition_clause(const Period *period)
{
	return sql_partition_by(period->open_sorts_last ? "RANGE" : "LIST", period);
}

/* Made apart and then attached, which unlike PARTITION OF does not wait for readers. */
static Oid
attach_partition(const History *history, Oid parent, const char *suffix, const char *bound,
				 const char *own_partitioning)
{
	const Table *table = history->table;
	FormerRole former = become_table_owner(table);
	char *name = ChooseRelationName(table->name, NULL, suffix, table->schema, false);
	char *partition = quote_qualified_identifier(get_namespace_name(table->schema), name);
	Oid relid;

	query_utility(sql_format("CREATE TABLE {partition} (LIKE {parent} INCLUDING DEFAULTS"
							 " INCLUDING CONSTRAINTS INCLUDING GENERATED INCLUDING STORAGE)"
							 " {partitioning} {layout}",
							 SLOT(partition, partition), SLOT(parent, sql_relation(parent)),
							 SLOT(partitioning, own_partitioning),
							 SLOT(layout, greenplum_laid_out_like(parent))));
	hand_to_table_owner(table, sql_format("TABLE {partition}", SLOT(partition, partition)));
	query_utility(sql_format("ALTER TABLE {parent} ATTACH PARTITION {partition} {bound}",
							 SLOT(parent, sql_relation(parent)), SLOT(partition, partition),
							 SLOT(bound, bound)));
	relid = get_relname_relid(name, table->schema);
	revoke_grants(relid, table->owner);
	inherit_layout(relid);
	resume_role(former);
	return relid;
}

void
create_open_partition(const History *history)
{
	const Period *period = &history->period;
	const char *bound = period->open_sorts_last ? "FOR VALUES FROM ({open_end}) TO (MAXVALUE)"
												: "FOR VALUES IN ({open_end})";
	Oid relid = history->table->relid;

	attach_partition(history, relid, "open",
					 sql_format(bound, SLOT(open_end, sql_open_end(period))), "");
	if (!period->open_sorts_last)
		attach_partition(history, relid, "closed", "DEFAULT", sql_partition_by("RANGE", period));
}

static bool
is_ranged_by(Oid relid, const char *column)
{
	Relation relation = relation_open(relid, AccessShareLock);
	PartitionKey key = RelationGetPartitionKey(relation);
	bool result = key != NULL && key->strategy == PARTITION_STRATEGY_RANGE && key->partnatts == 1 &&
				  key->partattrs[0] == get_attnum(relid, column);

	relation_close(relation, NoLock);
	return result;
}

static Oid
parent_of_ranges(const History *history)
{
	const char *end = history->period.end.column->name;
	Oid relid = history->table->relid;

	if (!is_ranged_by(relid, end))
		relid = get_default_partition_oid(relid);
	if (!OidIsValid(relid) || !is_ranged_by(relid, end))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("history \"%s\" is not partitioned by ranges of \"%s\"",
						history->table->name, end),
				 errhint("Leave partition_by unset, or make a new history with zipper_create.")));
	return relid;
}

static Datum
evaluate(const char *expression)
{
	return query_first_row(sql_format("SELECT {value}", SLOT(value, expression)), NULL)
		->tts_values[0];
}

static char *
sql_end_constant(const Period *period, Datum end)
{
	Oid type = period->end.column->type;

	return sql_constant(value_to_text(end, type, period->end.zone), type);
}

/* NULL if there is no such bound, or it is no value. */
static char *
sql_bound(const Period *period, PartitionBoundInfo bounds, int position)
{
	if (position < 0 || position >= bounds->ndatums ||
		bounds->kind[position][0] != PARTITION_RANGE_DATUM_VALUE)
		return NULL;
	return sql_end_constant(period, bounds->datums[position][0]);
}

/* Where a version with this stored end would go. */
static Place
find_place(const Period *period, Oid parent, Datum end)
{
	Relation relation = relation_open(parent, NoLock);
	PartitionKey key = RelationGetPartitionKey(relation);
	PartitionBoundInfo bounds = RelationGetPartitionDesc(relation, true)->boundinfo;
	Place place = {.exists = bounds != NULL && partition_bound_has_default(bounds)};

	if (bounds != NULL && !place.exists)
	{
		bool is_equal;
		int below = partition_range_datum_bsearch(key->partsupfunc, key->partcollation, bounds, 1,
												  &end, &is_equal);

		place.exists = bounds->indexes[below + 1] >= 0;
		if (!place.exists)
			place = (Place){false, sql_bound(period, bounds, below),
							sql_bound(period, bounds, below + 1)};
	}
	relation_close(relation, NoLock);
	return place;
}

/* The start of a day, clipped to the neighbour's bound by the function, GREATEST or LEAST */
static char *
sql_new_bound(const Period *period, DateADT day, const char *function, const char *neighbour)
{
	DayColumn end = end_as_stored(period);
	char *bound =
		sql_constant(first_value_from(&end, start_of_day(day, end.zone)), end.column->type);

	if (neighbour == NULL)
		return bound;
	/* PostgreSQL 12.3 cannot compare text within a bound. */
	return sql_end_constant(
		period, evaluate(sql_format("{function}({bound}, {neighbour})", SLOT(function, function),
									SLOT(bound, bound), SLOT(neighbour, neighbour))));
}

/* A table that a user has partitioned may still lack a place for the open rows. */
void
require_partitions_by_end(const History *history)
{
	const Period *period = &history->period;
	Oid relid = history->table->relid;

	if (!makes_partitions(history) || parent_of_ranges(history) != relid ||
		OidIsValid(get_default_partition_oid(relid)))
		return;
	if (period->open_end == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("no range of history \"%s\" can hold the NULL end of an open row",
						history->table->name),
				 errhint("Choose another open_end, or make a new history with zipper_create.")));
	if (period->open_sorts_last &&
		!find_place(period, relid, evaluate(sql_open_end(period))).exists)
		create_open_partition(history);
}

/* The new range yields to those that a user, or an earlier partition_by, has made. */
static Oid
create_partition(const History *history, Oid parent, const Place *place, DateADT end)
{
	const Period *period = &history->period;
	bool by_year = setting_is(&history->settings, SETTING_PARTITION_BY, "year");
	DateADT first;
	DateADT next;
	int year;
	int month;
	int day;

	j2date(end + POSTGRES_EPOCH_JDATE, &year, &month, &day);
	first = make_day(year, by_year ? 1 : month, 1);
	next = by_year || month == MONTHS_PER_YEAR ? make_day(year + 1, 1, 1)
											   : make_day(year, month + 1, 1);
	next = Min(next, local_day(period->last_time, history->zone) + 1);
	return attach_partition(
		history, parent, by_year ? psprintf("%04d", year) : psprintf("%04d%02d", year, month),
		sql_format("FOR VALUES FROM ({from}) TO ({to})",
				   SLOT(from, sql_new_bound(period, first, "GREATEST", place->from)),
				   SLOT(to, sql_new_bound(period, next, "LEAST", place->to))),
		"");
}

/* Returns the partition that it had to make, or InvalidOid. */
static Oid
make_room(const History *history, TimestampTz until)
{
	const Period *period = &history->period;
	DayColumn stored = end_as_stored(period);
	Oid parent = parent_of_ranges(history);
	Datum end = spell_time(&period->end, until);
	Place place = find_place(period, parent, end);
	TimestampTz end_time;

	if (place.exists || !read_stored_time(&stored, end, &end_time))
		return InvalidOid;
	return create_partition(history, parent, &place, local_day(end_time, history->zone));
}

void
provide_partition(const History *history, TimestampTz until)
{
	DateADT day = local_day(until, history->zone);
	Oid made;

	if (!makes_partitions(history) || TIMESTAMP_NOT_FINITE(until))
		return;
	made = make_room(history, until);
	if (OidIsValid(made))
		refuse_if_replicated(
			made, "a partition",
			psprintf("SELECT zipper_prepare(%s, from_date => '%s', to_date => '%s')",
					 quote_literal_cstr(history->table->sql), day_text(day),
					 day_text(day + DAYS_PREPARED)));
}

/* No partition is shorter than a day, so each day's first and last grain will do. */
void
prepare_partitions(const History *history, TimestampTz from, TimestampTz until)
{
	const Period *period = &history->period;
	Clock days = {history->zone, GRAIN_DAY};
	TimestampTz time = cut_time(&days, Max(from, next_grain(&days, period->first_time)));

	for (; time < until && time <= period->last_time; time = next_grain(&days, time))
	{
		CHECK_FOR_INTERRUPTS();
		make_room(history, time);
		make_room(history, cut_time(&period->clock, next_grain(&days, time) - 1));
	}
}

/* Call this before the history gets its new owner, since ALTER skips the partitions. */
void
hand_partitions_to(const Log *log, Oid new_owner)
{
	Oid owner = owner_of(RelationRelationId, log->history);
	ListCell *cell;

	if (setting_value(&log->settings, SETTING_PARTITION_BY) == NULL)
		return;
	foreach(cell, list_delete_first(find_all_inheritors(log->history, AccessExclusiveLock, NULL)))
	{
		if (owner_of(RelationRelationId, lfirst_oid(cell)) == owner)
			hand_to_role(psprintf("TABLE %s", sql_relation(lfirst_oid(cell))), new_owner);
	}
}
