/*
 * changes.c
 *		Each key's change, with how it meets the versions before and after.
 *
 * Versions start and end only on loaded days.  So on a day not loaded before none ends, and after
 * the latest load none starts; the usual merge has no neighbours to look for.
 */
#include "postgres.h"

#include "db/sqltext.h"
#include "merge/changes.h"
#include "merge/versions.h"

/* The parts of the query that adds the neighbours */
typedef struct Joins
{
	List *items;
	StringInfoData from;
} Joins;

char *
sql_has_action(Action action)
{
	return psprintf("(c.shape" OP(&) "%d)" OP(=) "%d", SHAPE_ACTION, action);
}

static char *
sql_bit(const char *condition, int bit)
{
	return psprintf("CASE WHEN %s THEN %d ELSE 0 END", condition, bit);
}

/*
 * SELECT shape, <fields>, <current address>, earlier_versions FROM <pairs>
 *
 * earlier_versions numbers the last version that begins before the day, where there is a current
 * one.
 */
static char *
sql_classified(const Merge *merge, const Candidates *candidates)
{
	const Mapping *mapping = merge->mapping;
	List *key = sql_key_of_pair(merge);
	List *items = NIL;
	ListCell *cell;

	foreach(cell, mapping->all)
	{
		const char *alias = ((Field *) lfirst(cell))->alias;
		int position = list_length(items);

		items = lappend(items, position < list_length(key)
								   ? psprintf("%s AS %s", (char *) list_nth(key, position), alias)
								   : psprintf("s.%s", alias));
	}
	return psprintf(
		"SELECT %s" OP(+) "%s" OP(+) "%s AS shape, %s, %s,"
									 " v.version" OP(-) "%s AS earlier_versions FROM %s",
		sql_action(merge), sql_bit("v.spans_before", SPANS_BEFORE),
		sql_bit("v.spans_after", SPANS_AFTER), sql_list(items), sql_pass_address("v", "current_"),
		sql_bit("NOT v.spans_before", 1), sql_pairs(merge, candidates));
}

static char *
sql_select_neighbours(const Merge *merge, const char *prefix, DateADT last_day,
					  const char *condition)
{
	const Period *period = &merge->history->period;

	return psprintf("%s, %s, %s AS stored_end, %s AS is_open FROM %s h WHERE %s AND %s",
					sql_stored_fields(merge->mapping->all), sql_address(merge, prefix),
					column_value("h", period->end.column), sql_is_open(period, "h"),
					merge->history->table->sql, sql_lasts_through(period, "h", sql_day(last_day)),
					sql_opaque(condition));
}

/* True if the key gets new values, which the neighbour "n" or "p" has too. */
static char *
sql_joins(const Merge *merge, const char *neighbour, int spanning)
{
	const Mapping *mapping = merge->mapping;

	return psprintf("((%s OR %s) AND (c.shape" OP(&) "%d)" OP(=) "0 AND %s)",
					sql_has_action(ACTION_INSERT), sql_has_action(ACTION_UPDATE), spanning,
					sql_same_values(fields_joined(mapping->key, mapping->tracked), "c", neighbour));
}

static char *
join_previous(const Merge *merge, Joins *joins, Changes *changes)
{
	const Period *period = &merge->history->period;
	char *select =
		psprintf("SELECT %s", sql_select_neighbours(merge, "previous_", merge->day - 1,
													sql_closed_on(period, "h", merge->day)));

	/* Several adopted versions may end within one day. */
	if (day_column_is_timed(&period->end) && merge->day == merge->history->log->adopted_through)
	{
		char *key = sql_fields("p", merge->mapping->key);

		select = psprintf("SELECT DISTINCT ON (%s) * FROM (%s) p ORDER BY %s, previous_start DESC",
						  key, select, key);
		joins->items =
			lappend(joins->items, psprintf("%s AS new_start",
										   sql_start_after(period, merge->day, "p.stored_end")));
		changes->new_start = "c.new_start";
	}
	appendStringInfo(&joins->from, " LEFT JOIN (%s) p ON %s", select,
					 sql_same_key(merge, "c", "p"));
	joins->items = lappend(joins->items, sql_pass_address("p", "previous_"));
	return sql_joins(merge, "p", SPANS_BEFORE);
}

static char *
join_next(const Merge *merge, Joins *joins, Changes *changes)
{
	const Period *period = &merge->history->period;
	char *joins_next = sql_joins(merge, "n", SPANS_AFTER);

	appendStringInfo(&joins->from, " LEFT JOIN (SELECT %s) n ON %s",
					 sql_select_neighbours(merge, "next_", merge->until,
										   sql_starts_on(period, "h", merge->until)),
					 sql_same_key(merge, "c", "n"));
	joins->items = lappend(
		joins->items,
		psprintf(
			"%s, CASE WHEN %s THEN n.stored_end ELSE %s END AS new_end, %s AND n.is_open AS new_is_open",
			sql_pass_address("n", "next_"), joins_next, changes->new_end, joins_next));
	changes->new_end = "c.new_end";
	changes->new_is_open = "c.new_is_open";
	return joins_next;
}

/* A key that comes back goes on counting from where it was deleted. */
static char *
join_last_number(const Merge *merge, Joins *joins, const Stage *classified)
{
	const History *history = merge->history;
	char *key = sql_fields("c", merge->mapping->key);

	appendStringInfo(
		&joins->from,
		" LEFT JOIN (SELECT %s, pg_catalog.max(%s) AS version FROM %s c JOIN %s h ON %s"
		" WHERE %s AND %s GROUP BY %s) l ON %s",
		key, column_value("h", history->version), classified->from, history->table->sql,
		sql_has_key_of(merge, "c"), sql_opaque(sql_has_action(ACTION_INSERT)),
		sql_opaque(sql_starts_by(&history->period, "h", sql_day(merge->day))), key,
		sql_same_key(merge, "c", "l"));
	return "COALESCE(c.earlier_versions, l.version, 0)";
}

/* The version that takes the next one's place keeps its type 1 values, which are the later. */
static char *
sql_joined_fields(const Mapping *mapping, const char *joins_next)
{
	List *items = NIL;
	ListCell *cell;

	foreach(cell, mapping->all)
	{
		const char *alias = ((Field *) lfirst(cell))->alias;

		if (joins_next != NULL && list_member_ptr(mapping->overwritten, lfirst(cell)))
			items = lappend(items, psprintf("CASE WHEN %s THEN n.%s ELSE c.%s END AS %s",
											joins_next, alias, alias, alias));
		else
			items = lappend(items, psprintf("c.%s", alias));
	}
	return sql_list(items);
}

static Stage *
add_neighbours(const Merge *merge, Changes *changes, Stage *classified)
{
	const History *history = merge->history;
	char *earlier_versions = "c.earlier_versions";
	char *joins_previous = "false";
	char *joins_next = NULL;
	Joins joins = {NIL};

	initStringInfo(&joins.from);
	if (log_day(history->log, merge->day) != NULL)
		joins_previous = join_previous(merge, &joins, changes);
	if (merge->until != NO_LATER_DAY)
		joins_next = join_next(merge, &joins, changes);
	if (history->version != NULL)
		earlier_versions = join_last_number(merge, &joins, classified);
	if (joins.from.len == 0)
		return classified;

	return stage_query(merge->staging,
					   psprintf("SELECT c.shape" OP(+) "%s" OP(
									+) "%s AS shape, %s, %s, %s AS earlier_versions FROM %s c%s",
								sql_bit(joins_previous, JOINS_PREVIOUS),
								sql_bit(joins_next ? joins_next : "false", JOINS_NEXT),
								sql_joined_fields(merge->mapping, joins_next),
								sql_list(lcons(sql_pass_address("c", "current_"), joins.items)),
								earlier_versions, classified->from, joins.from.data));
}

static void
tally_shape(Changes *changes, Shape shape, int64 keys)
{
	Action action = action_of(shape);

	changes->tally[shape] = keys;
	changes->counts.inserted += action == ACTION_INSERT ? keys : 0;
	changes->counts.updated += action == ACTION_UPDATE ? keys : 0;
	changes->counts.deleted += action == ACTION_DELETE ? keys : 0;
	changes->counts.unchanged += action == ACTION_KEEP || action == ACTION_OVERWRITE ? keys : 0;
}

static void
tally_row(TupleTableSlot *row, void *changes)
{
	tally_shape(changes, DatumGetInt32(row->tts_values[0]), DatumGetInt64(row->tts_values[1]));
}

/* A first load has only inserts, and counting them again would take a tenth of its time. */
static void
tally_shapes(const Merge *merge, const Candidates *candidates, Changes *changes)
{
	changes->counts.unchanged = candidates->dropped_pairs;
	if (log_latest(merge->history->log) == NULL && merge->mapping->operation == NULL &&
		candidates->source->rows >= 0)
		tally_shape(changes, ACTION_INSERT, candidates->source->rows);
	else
		query_each_row(psprintf("SELECT shape, pg_catalog.count(*) FROM %s c GROUP BY shape",
								changes->stage->from),
					   merge->staging->environment, tally_row, changes);
}

static bool
is_misdated(Shape shape)
{
	return action_of(shape) == ACTION_MISDATED;
}

Changes *
stage_changes(const Merge *merge, const Candidates *candidates)
{
	const Period *period = &merge->history->period;
	QueryEnvironment *stages = merge->staging->environment;
	Changes *changes = palloc0(sizeof(Changes));
	char *key = sql_fields("c", merge->mapping->key);
	char *classified = sql_classified(merge, candidates);

	changes->new_start = sql_start_value(period, merge->day);
	changes->new_end = sql_end_value(period, merge->until);
	changes->new_is_open = merge->until == NO_LATER_DAY ? "true" : "false";
	/* With no versions to join, as in a first load, reading the source's stage again is cheaper. */
	changes->stage = add_neighbours(merge, changes,
									candidates->versions->rows == 0
										? stage_inline(classified)
										: stage_full_join(merge->staging, classified));

	tally_shapes(merge, candidates, changes);
	if (count_shapes(changes, is_misdated) > 0)
		report_misdated(
			merge,
			query_first_row(psprintf("SELECT %s FROM %s c WHERE %s ORDER BY %s LIMIT 1", key,
									 changes->stage->from, sql_has_action(ACTION_MISDATED), key),
							stages));
	return changes;
}

int64
count_shapes(const Changes *changes, ShapeTest test)
{
	int64 keys = 0;

	for (Shape shape = 0; shape < SHAPE_COUNT; shape++)
		keys += test(shape) ? changes->tally[shape] : 0;
	return keys;
}

char *
sql_has_shape(const Changes *changes, ShapeTest test)
{
	List *shapes = NIL;

	for (Shape shape = 0; shape < SHAPE_COUNT; shape++)
	{
		if (changes->tally[shape] > 0 && test(shape))
			shapes = lappend(shapes, psprintf("%d", shape));
	}
	return sql_opaque(psprintf("c.shape" OP(=) "ANY ('{%s}'::integer[])", sql_list(shapes)));
}
