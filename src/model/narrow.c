/*
 * narrow.c
 *		Lets indexes and partitions find a range of days in text or numbers, misspelled ones too.
 *
 * A misspelled value can sort anywhere, so the range alone would pass over it, and its key would
 * look deleted.  What can be left out safely is whatever must begin with another month or day.
 * Partition bounds show that without reading a row, and an index with one look at each month.
 */
#include "postgres.h"

#include "access/relation.h"
#include "catalog/pg_type.h"
#include "partitioning/partbounds.h"
#include "partitioning/partdesc.h"
#include "utils/lsyscache.h"
#include "utils/partcache.h"

#include "db/attempt.h"
#include "db/compat.h"
#include "db/origin.h"
#include "db/query.h"
#include "db/sqltext.h"
#include "model/narrow.h"

#define MAX_ZONE_OFFSET ((MAX_TZDISP_HOUR + 1) * USECS_PER_HOUR)

/* After this many steps, reading the table is likely the shorter way. */
#define MAX_WALK_STEPS 1000

/* Text that begins with a real day, less leap days, given what stands between its fields */
#define DAY_REGEX(dash) \
	"(19|[2-9][0-9])[0-9][0-9]" dash "((0[1-9]|1[0-2])" dash "(0[1-9]|1[0-9]|2[0-8])" \
	"|(0[13-9]|1[0-2])" dash "(29|30)|(0[13578]|1[02])" dash "31)"

typedef struct Search
{
	const DayColumn *column;
	const char *value;
	const Table *source;
	Origin origin;
	DateADT first; /* the days of the range */
	DateADT last;
	DateADT earliest; /* the days that a time in the range may begin with, in some zone */
	DateADT latest;
	ErrorData **failure; /* of a neighbouring day's program, whose partition is left out */
} Search;

static char *sql_by_partitions(const Search *search, Oid relid);

static char *
sql_value(const Search *search, const char *text)
{
	return sql_constant(text, search->column->column->type);
}

static char *
sql_day_value(const Search *search, DateADT day, const char *pattern)
{
	DayColumn spelled = {search->column->column, .zone = zone_named("GMT")};

	find_spelling(&spelled, pattern);
	return sql_value(search, first_value_from(&spelled, midnight_of(day)));
}

/* Takes constants, either of which may be NULL for no bound. */
static char *
sql_between(const Search *search, const char *from, const char *until)
{
	List *bounds = NIL;

	if (from != NULL)
		bounds = lappend(
			bounds, sql_format("{value} >= {from}", SLOT(value, search->value), SLOT(from, from)));
	if (until != NULL)
		bounds = lappend(bounds, sql_format("{value} < {until}", SLOT(value, search->value),
											SLOT(until, until)));
	return sql_all(bounds);
}

static char *
sql_among(const Search *search, List *constants)
{
	if (constants == NIL)
		return "false";
	return sql_format("{value} = ANY (ARRAY[{constants}])", SLOT(value, search->value),
					  SLOT(constants, sql_list(constants)));
}

/* The values that begin with a day of the range, and the times that begin with a day beside it */
static char *
sql_in_pattern(const Search *search, const char *pattern)
{
	List *ranges = list_make1(sql_between(search, sql_day_value(search, search->first, pattern),
										  sql_day_value(search, search->last + 1, pattern)));

	for (DateADT day = search->earliest; day <= search->latest; day++)
	{
		if (day == search->first)
			day = search->last;
		else
			ranges =
				lappend(ranges, sql_format("({value} > {day} AND {value} < {next})",
										   SLOT(value, search->value),
										   SLOT(day, sql_day_value(search, day, pattern)),
										   SLOT(next, sql_day_value(search, day + 1, pattern))));
	}
	return sql_any(ranges);
}

static char *
sql_in_any_pattern(const Search *search)
{
	char *compact = sql_in_pattern(search, COMPACT_PATTERN);

	if (!day_column_is_text(search->column))
		return compact;
	return sql_any(list_make2(sql_in_pattern(search, DASHED_PATTERN), compact));
}

static bool
concerns_search(const Search *search, DateADT first, DateADT last)
{
	return last >= search->earliest && first <= search->latest;
}

/*
 * Do all values from one bound to another have a field of two digits that ends at this length?
 * Not so the texts from '2026-09' to '2026-10', among which is '2026-1'.
 */
static bool
share_field(const Search *search, const char *lower, const char *upper, int length)
{
	return strncmp(lower, upper, length - (day_column_is_text(search->column) ? 1 : 2)) == 0;
}

/* A NULL is no bound. */
static bool
interval_concerns_search(const Search *search, const char *lower, const char *upper)
{
	IsoPrefix from;
	IsoPrefix until;

	if (lower == NULL || upper == NULL)
		return true;
	from = digits_prefix(search->column, lower);
	until = digits_prefix(search->column, upper);

	if (from.day_length > 0 && from.day_length == until.day_length &&
		share_field(search, lower, upper, from.day_length))
		return concerns_search(search, from.first,
							   upper[until.day_length] == '\0' ? until.first - 1 : until.first);
	if (from.month_length > 0 && from.month_length == until.month_length &&
		share_field(search, lower, upper, from.month_length))
		return concerns_search(search, from.month_first, until.month_last);
	return true;
}

/* NULL stands for MINVALUE and MAXVALUE, and for what lies beyond the first and the last bound. */
static char *
range_bound(const Search *search, PartitionBoundInfo bounds, int position)
{
	if (position < 0 || position >= bounds->ndatums ||
		bounds->kind[position][0] != PARTITION_RANGE_DATUM_VALUE)
		return NULL;
	return digits_text(search->column, bounds->datums[position][0]);
}

static char *
sql_between_bounds(const Search *search, PartitionBoundInfo bounds, int lower, int upper)
{
	char *from = range_bound(search, bounds, lower);
	char *until = range_bound(search, bounds, upper);

	return sql_between(search, from ? sql_value(search, from) : NULL,
					   until ? sql_value(search, until) : NULL);
}

static Search
without_zones(const Search *search)
{
	Search plain = *search;

	plain.earliest = search->first;
	plain.latest = search->last;
	return plain;
}

static char *
sql_is_first_day(const Search *search)
{
	return sql_among(search, list_make2(sql_day_value(search, search->first, DASHED_PATTERN),
										sql_day_value(search, search->first, COMPACT_PATTERN)));
}

static char *
sql_any_row(const Search *search, const char *condition)
{
	return sql_format("SELECT 1 FROM {source} s WHERE {condition} LIMIT 1",
					  SLOT(source, search->source->sql), SLOT(condition, condition));
}

static void
read_first_row(void *select)
{
	query_first_row(select, NULL);
}

static void
refuse_neighbour(ErrorData *error)
{
	error->hint = pstrdup(
		"A neighbouring day's partition is read too, as it may hold times in another zone.  Mend it, or pass the day's own partition as the source.");
	ReThrowError(error);
}

static void
mention_neighbour(const ErrorData *error)
{
	ereport(NOTICE, (errmsg("a neighbouring day's foreign partition is taken to be empty"),
					 errdetail_internal("%s", error->message)));
}

/*
 * Is the foreign partition below this bound without its file or remote table, as tomorrow's may be?
 * The failure of a program does not say why, and is left for excuse_failed_program to judge.
 */
static bool
has_not_arrived(const Search *search, PartitionDesc partitions, int position)
{
	ErrorData *error = attempt(read_first_row,
							   sql_any_row(search, sql_between_bounds(search, partitions->boundinfo,
																	  position - 1, position)));

	if (error == NULL)
		return false;
	if (error->sqlerrcode == ERRCODE_EXTERNAL_ROUTINE_EXCEPTION)
		*search->failure = error;
	else if (error->sqlerrcode == ERRCODE_UNDEFINED_FILE ||
			 error->sqlerrcode == ERRCODE_UNDEFINED_TABLE)
		mention_neighbour(error);
	else
		refuse_neighbour(error);
	return true;
}

/* The partition that holds the values just below a bound, or InvalidOid if it is of no use */
static Oid
wanted_partition(const Search *search, PartitionDesc partitions, int position)
{
	PartitionBoundInfo bounds = partitions->boundinfo;
	char *lower = range_bound(search, bounds, position - 1);
	char *upper = range_bound(search, bounds, position);
	Search plain = without_zones(search);
	int index = bounds->indexes[position];

	/* Nothing lies before MINVALUE, or after MAXVALUE. */
	if (index < 0 && (lower != NULL || upper != NULL))
		index = bounds->default_index;
	if (index < 0 || !interval_concerns_search(search, lower, upper))
		return InvalidOid;

	/* A time with a zone may lie in a neighbouring day, but a load need not wait for that day. */
	if (get_rel_relkind(partitions->oids[index]) == RELKIND_FOREIGN_TABLE &&
		!interval_concerns_search(&plain, lower, upper) &&
		has_not_arrived(search, partitions, position))
		return InvalidOid;
	return partitions->oids[index];
}

/* A cheap test to put first, which lets most wanted rows through before the others are tried. */
static char *
sql_likeliest(const Search *search)
{
	Search plain = without_zones(search);

	return search->first == search->last ? sql_is_first_day(search) : sql_in_any_pattern(&plain);
}

static char *
sql_by_ranges(const Search *search, PartitionDesc partitions)
{
	PartitionBoundInfo bounds = partitions->boundinfo;
	List *ranges = list_make1(sql_likeliest(search));
	int run = 0; /* neighbouring intervals so far that are wanted whole */

	for (int i = 0; i <= bounds->ndatums + 1; i++)
	{
		Oid wanted = i <= bounds->ndatums ? wanted_partition(search, partitions, i) : InvalidOid;
		char *part = OidIsValid(wanted) ? sql_by_partitions(search, wanted) : NULL;

		if (OidIsValid(wanted) && part == NULL)
		{
			run++;
			continue;
		}
		if (run > 0)
			ranges = lappend(ranges, sql_between_bounds(search, bounds, i - run - 1, i - 1));
		if (part != NULL)
			ranges = lappend(
				ranges, sql_all(list_make2(sql_between_bounds(search, bounds, i - 1, i), part)));
		run = 0;
	}
	return sql_any(ranges);
}

static char *
sql_by_lists(const Search *search, PartitionBoundInfo bounds)
{
	List *listed = NIL;
	List *wanted = NIL;

	for (int i = 0; i < bounds->ndatums; i++)
	{
		char *text = digits_text(search->column, bounds->datums[i][0]);
		IsoPrefix prefix = digits_prefix(search->column, text);
		bool is_plain_day = text[prefix.day_length] == '\0';

		listed = lappend(listed, sql_value(search, text));
		if (is_plain_day ? prefix.last >= search->first && prefix.first <= search->last
						 : concerns_search(search, prefix.first, prefix.last))
			wanted = lappend(wanted, llast(listed));
	}
	if (!partition_bound_has_default(bounds))
		return sql_among(search, wanted);
	return sql_format("({wanted} OR {value} <> ALL (ARRAY[{listed}]))",
					  SLOT(wanted, sql_among(search, wanted)), SLOT(value, search->value),
					  SLOT(listed, sql_list(listed)));
}

/* For partitions by something else, each of which may be divided by the date in turn */
static char *
sql_by_subpartitions(const Search *search, PartitionDesc partitions)
{
	List *parts = NIL;

	for (int i = 0; i < partitions->nparts; i++)
	{
		char *part = sql_by_partitions(search, partitions->oids[i]);

		if (part == NULL)
			return NULL;
		if (parts == NIL || strcmp(part, llast(parts)) != 0)
			parts = lappend(parts, part);
	}
	return sql_any(parts);
}

/* NULL if the table has no partitions whose bounds help.  Locks no partition that holds rows. */
static char *
sql_by_partitions(const Search *search, Oid relid)
{
	Relation table;
	PartitionDesc partitions;
	char *condition;

	if (get_rel_relkind(relid) != RELKIND_PARTITIONED_TABLE)
		return NULL;
	table = relation_open(relid, AccessShareLock);
	partitions = RelationGetPartitionDesc(table, true);
	if (partitions->nparts == 0)
		condition = NULL;
	else if (!is_partition_key(table, search->origin.column) || partitions->boundinfo->ndatums == 0)
		condition = sql_by_subpartitions(search, partitions);
	else if (partitions->boundinfo->strategy == PARTITION_STRATEGY_RANGE)
		condition = sql_by_ranges(search, partitions);
	else
		condition = sql_by_lists(search, partitions->boundinfo);
	relation_close(table, NoLock);
	return condition;
}

/* The least value after two texts, or the least of all, or NULL if there is none */
static char *
next_value(const Search *search, const char *after, const char *also_after)
{
	char *column = sql_column(NULL, search->origin.column);
	char *condition = sql_format("{column} IS NOT NULL", SLOT(column, column));
	TupleTableSlot *row;

	if (after != NULL)
		condition = sql_format("{column} > {after} AND {column} > {also}", SLOT(column, column),
							   SLOT(after, sql_value(search, after)),
							   SLOT(also, sql_value(search, also_after)));
	row = query_first_row(
		sql_format("SELECT {column} FROM {table} WHERE {condition} ORDER BY 1 LIMIT 1",
				   SLOT(column, column), SLOT(table, sql_relation(search->origin.relid)),
				   SLOT(condition, condition)),
		NULL);
	return row ? digits_text(search->column, row->tts_values[0]) : NULL;
}

/*
 * Returns the value up to which the walk of the index can skip, because those in between are either
 * outside the range or matched by sql_in_any_pattern.  Returns NULL if this value is misspelled,
 * and must be listed in the condition.
 */
static const char *
skip_from(const Search *search, const char *text)
{
	IsoPrefix prefix = digits_prefix(search->column, text);

	if (prefix.month_length > 0 &&
		(!concerns_search(search, prefix.month_first, prefix.month_last) ||
		 (search->first <= prefix.month_first && prefix.month_last <= search->last &&
		  prefix.day_length > 0)))
		return psprintf("%.*s%s", prefix.month_length, text, prefix.is_dashed ? "-99" : "99");
	if (prefix.day_length == 0)
		return NULL;
	return day_column_is_text(search->column) ? psprintf("%.*sZ", prefix.day_length, text) : text;
}

static char *
sql_by_index(const Search *search)
{
	char *text = next_value(search, NULL, NULL);
	List *strays = NIL;

	for (int step = 0; text != NULL; step++)
	{
		const char *skip = skip_from(search, text);

		if (step == MAX_WALK_STEPS)
			return NULL;
		if (skip == NULL)
			strays = lappend(strays, sql_value(search, text));
		text = next_value(search, text, skip ? skip : text);
	}
	return sql_any(list_make2(sql_in_any_pattern(search), sql_among(search, strays)));
}

/* Built-in operators only, which a foreign server can apply before it sends the rows */
static char *
sql_for_foreign_server(const Search *search)
{
	if (day_column_is_text(search->column))
		return sql_format(
			"({patterns} OR {value} !~ {day})", SLOT(patterns, sql_in_any_pattern(search)),
			SLOT(value, search->value),
			SLOT(day, sql_constant("^(" DAY_REGEX("-") "|" DAY_REGEX("") ")", TEXTOID)));

	/* Within 99 of a day lies all of its month. */
	return sql_format("(({value} >= ({first} - 99) AND {value} < ({next} + 99))"
					  " OR {value} < 19000100 OR {value} > 99991299"
					  " OR {value} % 10000 < 100 OR {value} % 10000 >= 1300)",
					  SLOT(value, search->value),
					  SLOT(first, sql_day_value(search, search->first, COMPACT_PATTERN)),
					  SLOT(next, sql_day_value(search, search->last + 1, COMPACT_PATTERN)));
}

static char *
sql_by_storage(const Search *search)
{
	Oid relid = search->origin.relid;
	Relation table = relation_open(relid, AccessShareLock);
	char *condition = sql_by_partitions(search, relid);

	if (table->rd_rel->relkind == RELKIND_FOREIGN_TABLE)
		condition = sql_for_foreign_server(search);
	else if (condition == NULL && can_walk_values(table, search->origin.column))
		condition = sql_by_index(search);
	relation_close(table, NoLock);
	return condition;
}

static bool
has_candidate(const Search *search, char *candidates, char *condition)
{
	return query_first_row(sql_any_row(search, sql_all(list_make2(candidates, condition))), NULL) !=
		   NULL;
}

/*
 * A neighbouring day matters only for its times with a zone.  It is taken to have none if the
 * wanted days have rows, and all that can be read of them and their neighbours are plain dates.
 */
static void
excuse_failed_program(const Search *search, char *candidates)
{
	char *has_time =
		sql_format("pg_catalog.length({value}::pg_catalog.text) > {plain}",
				   SLOT(value, search->value), SLOT(plain, sql_integer(strlen(DASHED_PATTERN))));

	if (!has_candidate(search, candidates, sql_likeliest(search)) ||
		has_candidate(search, candidates, has_time))
		refuse_neighbour(*search->failure);
	mention_neighbour(*search->failure);
}

/* Clamps the day to just outside the years that text or a number can spell. */
static DateADT
bounded_day(TimestampTz instant, pg_tz *zone)
{
	DateADT day = local_day(instant, zone);

	return Max(Min(day, make_day(10000, 1, 1)), make_day(1, 1, 1) - 1);
}

static Search
begin_search(const DayColumn *column, const char *value, TimestampTz from, TimestampTz last)
{
	Search search = {column, value};
	pg_tz *greenwich = zone_named("GMT");

	search.earliest = search.first = bounded_day(from, column->zone);
	search.latest = search.last = Max(bounded_day(last, column->zone), search.first);
	if (has_room_for_time(column))
	{
		search.earliest =
			Min(search.first, bounded_day(add_to_time(from, -MAX_ZONE_OFFSET), greenwich));
		search.latest =
			Max(search.last, bounded_day(add_to_time(last, MAX_ZONE_OFFSET), greenwich));
	}
	return search;
}

char *
sql_candidate_rows(const Table *source, const DayColumn *column, const char *value,
				   TimestampTz from, TimestampTz until)
{
	Search search = begin_search(column, value, from, add_to_time(until, -1));
	Oid collation = column->column->collation;
	ErrorData *failure = NULL;
	char *condition;

	search.source = source;
	search.failure = &failure;
	/* A nondeterministic collation may take a misspelled value for a proper one. */
	if ((OidIsValid(collation) && !get_collation_isdeterministic(collation)) ||
		!find_origin(source, column->column, &search.origin))
		return pstrdup("true");

	condition = sql_by_storage(&search);
	if (condition == NULL)
		return pstrdup("true");
	if (failure != NULL)
		excuse_failed_program(&search, condition);
	return sql_format("({condition} OR {value} IS NULL)", SLOT(condition, condition),
					  SLOT(value, value));
}
