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
#include "commands/defrem.h"
#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"
#include "utils/datetime.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"
#include "utils/rel.h"

#include "db/compat.h"
#include "db/greenplum.h"
#include "db/query.h"
#include "db/rights.h"
#include "db/sqltext.h"
#include "db/values.h"
#include "history/partitions.h"

/* A partition, or else the gap between two, whose bounds are SQL constants or NULL */
typedef struct Place
{
	bool exists;
	char *from;
	char *to;
} Place;

char *
sql_partition_clause(const Period *period)
{
	return psprintf("PARTITION BY %s (%s)", period->open_sorts_last ? "RANGE" : "LIST",
					quote_identifier(period->end.column->name));
}

/* Made apart and then attached, which unlike PARTITION OF does not wait for readers. */
static void
attach_partition(const History *history, Oid parent, const char *suffix, const char *bound,
				 const char *own_partitioning)
{
	const Table *table = history->table;
	FormerRole former = become_table_owner(table);
	char *name = quote_qualified_identifier(
		get_namespace_name(table->schema),
		ChooseRelationName(table->name, NULL, suffix, table->schema, false));

	query_utility(psprintf("CREATE TABLE %s (LIKE %s INCLUDING DEFAULTS INCLUDING CONSTRAINTS"
						   " INCLUDING GENERATED INCLUDING STORAGE) %s %s",
						   name, sql_relation(parent), own_partitioning,
						   greenplum_laid_out_like(parent)));
	hand_to_table_owner(table, psprintf("TABLE %s", name));
	query_utility(
		psprintf("ALTER TABLE %s ATTACH PARTITION %s %s", sql_relation(parent), name, bound));
	resume_role(former);
}

void
create_open_partition(const History *history)
{
	const Period *period = &history->period;
	Period ranges = {.end = period->end, .open_sorts_last = true};
	char *open_end = sql_end_value(period, NO_LATER_DAY);
	Oid relid = history->table->relid;

	if (period->open_sorts_last)
		attach_partition(history, relid, "open",
						 psprintf("FOR VALUES FROM (%s) TO (MAXVALUE)", open_end), "");
	else
	{
		attach_partition(history, relid, "open", psprintf("FOR VALUES IN (%s)", open_end), "");
		attach_partition(history, relid, "closed", "DEFAULT", sql_partition_clause(&ranges));
	}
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
	return query_first_row(psprintf("SELECT %s", expression), NULL)->tts_values[0];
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

/* Where a version that is valid until this day would go. */
static Place
find_place(const Period *period, Oid parent, DateADT until)
{
	Datum end = evaluate(sql_end_value(period, until));
	Relation relation = relation_open(parent, NoLock);
	PartitionKey key = RelationGetPartitionKey(relation);
	PartitionBoundInfo bounds = RelationGetPartitionDesc(relation, true)->boundinfo;
	Place place = {.exists = bounds != NULL && partition_bound_has_default(bounds)};

	if (bounds != NULL && !place.exists)
	{
		bool is_equal;
		int below = partition_range_datum_bsearch(key->partsupfunc, key->partcollation, bounds, 1,
												  &end, &is_equal);

		place = (Place){bounds->indexes[below + 1] >= 0, sql_bound(period, bounds, below),
						sql_bound(period, bounds, below + 1)};
	}
	relation_close(relation, NoLock);
	return place;
}

/* The start of a day, or the neighbour's bound if the function prefers that. */
static char *
sql_new_bound(const Period *period, DateADT day, const char *function, const char *neighbour)
{
	char *bound = sql_spell_day(&period->end, sql_day(day));

	if (neighbour == NULL)
		return bound;
	/* PostgreSQL 12.3 cannot compare text within a bound. */
	return sql_end_constant(period, evaluate(psprintf("%s(%s, %s)", function, bound, neighbour)));
}

/* A table that a user has partitioned may still lack a place for the open rows. */
void
require_partitions_by_end(const History *history)
{
	const Period *period = &history->period;
	Oid relid = history->table->relid;

	if (setting_value(&history->settings, SETTING_PARTITION_BY) == NULL ||
		parent_of_ranges(history) != relid || OidIsValid(get_default_partition_oid(relid)))
		return;
	if (period->open_end == NULL)
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("no range of history \"%s\" can hold the NULL end of an open row",
						history->table->name),
				 errhint("Choose another open_end, or make a new history with zipper_create.")));
	if (period->open_sorts_last && !find_place(period, relid, NO_LATER_DAY).exists)
		create_open_partition(history);
}

/*
 * Makes room for versions that are valid until this day, if partition_by is set.  The new range
 * yields to those that a user, or an earlier partition_by, has made.
 */
void
provide_partition(const History *history, DateADT until)
{
	const Period *period = &history->period;
	bool by_year = setting_is(&history->settings, SETTING_PARTITION_BY, "year");
	DateADT first;
	DateADT next;
	Oid parent;
	Place place;
	int year;
	int month;
	int day;

	if (setting_value(&history->settings, SETTING_PARTITION_BY) == NULL)
		return;
	parent = parent_of_ranges(history);
	place = find_place(period, parent, until);
	if (place.exists)
		return;

	j2date(until - period->inclusive + POSTGRES_EPOCH_JDATE, &year, &month, &day);
	first = make_day(year, by_year ? 1 : month, 1);
	next = by_year || month == MONTHS_PER_YEAR ? make_day(year + 1, 1, 1)
											   : make_day(year, month + 1, 1);
	attach_partition(
		history, parent, by_year ? psprintf("%04d", year) : psprintf("%04d%02d", year, month),
		psprintf("FOR VALUES FROM (%s) TO (%s)",
				 sql_new_bound(period, first, "GREATEST", place.from),
				 sql_new_bound(period, Min(next, period->last_day + 1), "LEAST", place.to)),
		"");
}
