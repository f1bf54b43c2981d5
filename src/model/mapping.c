/*
 * mapping.c
 *		Which column of a source feeds which column of a history.
 */
#include "postgres.h"

#include "utils/builtins.h"
#include "utils/typcache.h"
#include "utils/varlena.h"

#include "db/cast.h"
#include "model/ledger.h"
#include "model/mapping.h"

typedef struct Matching
{
	const History *history;
	Mapping *mapping;
	List *steering;
	bool is_settled;  /* has a load shown which columns the source has? */
	bool is_foreseen; /* if not, does source_namesakes list the period-like columns that it may
						 have? */
	List *unmatched;  /* columns of the source */
	List *inexact;	  /* those that no column of the history has the exact name of */
} Matching;

List *
joined_lists(List *first, List *second)
{
	return list_concat(list_copy(first), list_copy(second));
}

List *
field_targets(List *fields)
{
	List *columns = NIL;
	ListCell *cell;

	foreach(cell, fields)
		columns = lappend(columns, ((Field *) lfirst(cell))->target);
	return columns;
}

/* The date, op and order columns, which describe a delivery rather than a key. */
List *
steering_columns(const Table *source, const Settings *options)
{
	return list_concat(list_concat(setting_columns(options, SETTING_DATE_COLUMN, source),
								   setting_columns(options, SETTING_OP_COLUMN, source)),
					   setting_columns(options, SETTING_ORDER_BY, source));
}

static const Column *
near_miss(const Table *table, const char *name)
{
	ListCell *cell;

	foreach(cell, table->columns)
	{
		Column *column = lfirst(cell);

		if (varstr_levenshtein(name, (int) strlen(name), column->name, (int) strlen(column->name),
							   1, 1, 1, true) == 1)
			return column;
	}
	return NULL;
}

/* With no source at hand, only a name that looks like a slip of the finger can be refused. */
void
check_ignored_names(const History *history, const Table *source)
{
	const Table *table = history->table;
	ListCell *cell;

	foreach(cell, setting_names(&history->settings, SETTING_IGNORE_COLUMNS))
	{
		const char *name = lfirst(cell);
		const Column *meant;

		if (find_column(table->columns, name) || (source && find_column(source->columns, name)))
			continue;
		meant = near_miss(table, name);
		if (source != NULL)
			ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
							errmsg("ignored column \"%s\" is in neither \"%s\" nor \"%s\"", name,
								   table->name, source->name),
							meant ? errhint("Perhaps ignore_columns was meant to hold \"%s\".",
											meant->name)
								  : errhint("Correct ignore_columns with zipper_register.")));
		if (meant != NULL)
			ereport(
				ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN),
				 errmsg("ignored column \"%s\" is not in \"%s\"", name, table->name),
				 errhint(
					 "Perhaps you meant \"%s\".  If the source has such a column, pass the source too.",
					 meant->name)));
	}
}

static Column *
match_column(Matching *matching, const Column *target)
{
	Column *column = column_named(matching->unmatched, target->name);

	if (column == NULL)
		column = find_column(matching->inexact, target->name);
	/* Another column of the history may have an equal claim to it. */
	if (column == NULL || find_column(matching->history->table->columns, column->name) != target)
		return NULL;
	matching->unmatched = list_delete_ptr(matching->unmatched, column);
	return column;
}

static Field *
make_field(Column *target, Column *source)
{
	Field *field = palloc0(sizeof(Field));

	field->target = target;
	field->source = source;
	return field;
}

static void
report_missing_column(const Matching *matching, const Column *target, bool is_key)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_UNDEFINED_COLUMN),
		 errmsg("source \"%s\" lacks %s column \"%s\" of history \"%s\"",
				matching->mapping->source->name, is_key ? "key" : "tracked", target->name,
				matching->history->table->name),
		 is_key
			 ? errhint("If it was renamed, rename it in the history too.")
			 : errhint(
				   "If it was renamed, rename it in the history too.  Otherwise set on_missing_column => 'set_null', or add it to ignore_columns, with zipper_register.")));
}

static Field *
feed_column(const Matching *matching, Column *target, Column *source, bool is_key)
{
	const History *history = matching->history;

	if (source == NULL &&
		(is_key || !setting_is(&history->settings, SETTING_ON_MISSING_COLUMN, "set_null")))
		report_missing_column(matching, target, is_key);
	if (source != NULL && !can_assign(source, target))
		ereport(ERROR,
				(errcode(ERRCODE_DATATYPE_MISMATCH),
				 errmsg("column \"%s\" has type %s in source \"%s\" but %s in history \"%s\"",
						source->name, format_type_be(source->type), matching->mapping->source->name,
						format_type_be(target->type), history->table->name),
				 errhint("Cast it in a view of the source, or change the history's column.")));
	return make_field(target, source);
}

static List *
match_required(Matching *matching, List *targets, bool is_key)
{
	List *fields = NIL;
	ListCell *cell;

	foreach(cell, targets)
		fields = lappend(fields, feed_column(matching, lfirst(cell),
											 match_column(matching, lfirst(cell)), is_key));
	return fields;
}

static bool
was_last_loaded_by_1_0(const History *history)
{
	const Log *log = history->log;

	return log != NULL && log->has_loads && (log->latest.flags & LOAD_BEFORE_LEDGER);
}

/*
 * The date, op and order columns are not tracked.  But one call's options must not change what is
 * tracked, so a column keeps the role that it had when first loaded.  A further order_by column,
 * which a call adds only to break ties, is tracked like any data.
 */
static bool
stays_untracked(const Matching *matching, const Column *target, const Column *source)
{
	const History *history = matching->history;
	const Mapping *mapping = matching->mapping;
	ListCell *cell;

	if (list_member_ptr(history->tracked, target))
		return false;
	if (position_of_name(setting_names(&history->settings, SETTING_STEERING_COLUMNS),
						 target->name) >= 0)
		return true;
	foreach(cell, setting_names(&history->settings, SETTING_ORDER_BY))
	{
		if (find_column(mapping->source->columns, lfirst(cell)) == source)
			return true;
	}
	/* Version 1.0 did not record them, and left every order column untracked. */
	if (was_last_loaded_by_1_0(history) &&
		setting_value(&history->settings, SETTING_SOURCE_PERIOD) == NULL)
		return list_member_ptr(matching->steering, source);
	return source == mapping->date_source || source == mapping->operation ||
		   (mapping->order != NIL && source == linitial(mapping->order));
}

/* A column that is neither fed nor tracked is left to its default. */
static void
match_optional(Matching *matching, List *targets)
{
	const History *history = matching->history;
	Mapping *mapping = matching->mapping;
	ListCell *cell;

	foreach(cell, targets)
	{
		Column *target = lfirst(cell);
		Column *source = match_column(matching, target);
		bool is_ignored = list_member_ptr(history->ignored, target);

		/* A version that splits must still pass such a column's value to its later part. */
		if (source == NULL && is_ignored && !target->has_default)
			mapping->ignored = lappend(mapping->ignored, make_field(target, NULL));
		if (source == NULL && !list_member_ptr(history->tracked, target))
			continue;
		if (!is_ignored && stays_untracked(matching, target, source))
			mapping->untracked_steering = lappend(mapping->untracked_steering, target);
		if (is_ignored || list_member_ptr(mapping->untracked_steering, target))
			mapping->ignored =
				lappend(mapping->ignored, feed_column(matching, target, source, false));
		else
			mapping->tracked =
				lappend(mapping->tracked, feed_column(matching, target, source, false));
	}
}

static bool
is_ignored_name(const Matching *matching, const Column *column)
{
	ListCell *cell;

	foreach(cell, setting_names(&matching->history->settings, SETTING_IGNORE_COLUMNS))
	{
		if (find_column(matching->mapping->source->columns, lfirst(cell)) == column)
			return true;
	}
	return false;
}

static bool
is_kept_by_history(const History *history, const Column *column)
{
	return column->is_generated || column == history->flag || column == history->version ||
		   column == history->surrogate || list_member_ptr(history->tool_columns, column);
}

/*
 * Before a load has settled it: may the source's column of this name be taken for the history's own
 * one, and not for data?  Version 1.0 did not record that, and either guess could lose rows.
 */
static bool
is_known_namesake(const Matching *matching, const Column *column)
{
	const History *history = matching->history;
	const Table *source = matching->mapping->source;
	Column *namesake = find_column(source->columns, column->name);

	if (!matching->is_foreseen || namesake == NULL ||
		list_member_ptr(matching->steering, namesake) ||
		position_of_name(setting_names(&history->settings, SETTING_SOURCE_NAMESAKES),
						 column->name) >= 0)
		return true;
	if (was_last_loaded_by_1_0(history))
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("cannot tell whether column \"%s\" of source \"%s\" is new", namesake->name,
					source->name),
			 errdetail(
				 "It is named like one that zipper fills in history \"%s\", and version 1.0 did not record whether the source had it.",
				 history->table->name),
			 errhint(
				 "If earlier loads had it too, run SELECT zipper_register(%s, source => %s, force => true).  If it is new, rename it or leave it out with a view.",
				 quote_literal_cstr(history->table->sql), quote_literal_cstr(source->sql))));
	return false;
}

/* A source may have had such a column from the start, as a copy of a history does. */
static bool
is_passed_over(Matching *matching, Column *column)
{
	const History *history = matching->history;

	if (!is_kept_by_history(history, column))
		return false;
	if (column->is_generated ||
		position_of_name(setting_names(&history->settings, SETTING_STEERING_COLUMNS),
						 column->name) >= 0)
		return true;
	if (matching->is_settled || !is_known_namesake(matching, column))
		return false;
	matching->mapping->untracked_steering = lappend(matching->mapping->untracked_steering, column);
	return true;
}

static void
report_new_kept_column(const Matching *matching, const Column *column)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_DUPLICATE_COLUMN),
		 errmsg(
			 "column \"%s\" of source \"%s\" is new, and named like one that zipper fills in history \"%s\"",
			 column->name, matching->mapping->source->name, matching->history->table->name),
		 errhint("Rename it or leave it out with a view, or rename the history's column.")));
}

static void
report_new_period_column(const Matching *matching, const Column *column)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_UNDEFINED_COLUMN),
		 errmsg(
			 "column \"%s\" of source \"%s\" is new, and named like the period of history \"%s\"",
			 column->name, matching->mapping->source->name, matching->history->table->name),
		 errdetail("The source did not have it at first, so it does not say when a row counts."),
		 errhint(
			 "Rename it in a view, rename the history's column, or set on_new_column to 'ignore' with zipper_register.")));
}

/* The source's deleted rows would be taken for live ones. */
static void
report_fed_tombstone_flag(const Matching *matching, const Column *column)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_DUPLICATE_COLUMN),
		 errmsg("column \"%s\" of source \"%s\" is named like the deleted_column of history \"%s\"",
				column->name, matching->mapping->source->name, matching->history->table->name),
		 errhint(
			 "If it marks deleted rows, pass it as op_column, with delete_values.  Otherwise leave it out with a view.")));
}

/* What is left of the source is new, unless the history keeps a column of that name for itself. */
static void
match_new_columns(Matching *matching)
{
	const History *history = matching->history;
	Mapping *mapping = matching->mapping;
	ListCell *cell;

	if (setting_is(&history->settings, SETTING_ON_NEW_COLUMN, "ignore"))
		return;
	foreach(cell, list_difference_ptr(matching->unmatched, matching->steering))
	{
		Column *column = lfirst(cell);
		Column *namesake = find_column(history->table->columns, column->name);
		Field *field = make_field(column, column);

		if (is_ignored_name(matching, column) || (namesake && is_passed_over(matching, namesake)))
			continue;
		if (namesake && is_kept_by_history(history, namesake))
			report_new_kept_column(matching, column);
		if (list_member_ptr(history->period.columns, namesake))
			report_new_period_column(matching, column);
		if (namesake != NULL && namesake == history->deleted)
			report_fed_tombstone_flag(matching, column);
		if (!setting_is(&history->settings, SETTING_ON_NEW_COLUMN, "add"))
			ereport(
				ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN),
				 errmsg("column \"%s\" of source \"%s\" is not in history \"%s\"", column->name,
						mapping->source->name, history->table->name),
				 errhint(
					 "Add it to the history, or use zipper_register to set on_new_column to 'add' or 'ignore'.  If it dates the rows, pass it as date_column.")));
		field->is_new = true;
		mapping->tracked = lappend(mapping->tracked, field);
	}
}

/* Which of the period's columns a source has is settled at the first load. */
static Column *
match_own_period(Matching *matching, const Settings *settings, const Column *column,
				 const char *bound)
{
	bool is_own = setting_value(settings, SETTING_SOURCE_PERIOD) == NULL
					  ? is_known_namesake(matching, column)
					  : setting_is(settings, SETTING_SOURCE_PERIOD, "both") ||
							setting_is(settings, SETTING_SOURCE_PERIOD, bound);

	return is_own ? match_column(matching, column) : NULL;
}

static void
match_steering_columns(Matching *matching, const Settings *options)
{
	Mapping *mapping = matching->mapping;
	const Period *period = &matching->history->period;
	List *date = setting_columns(options, SETTING_DATE_COLUMN, mapping->source);
	List *operation = setting_columns(options, SETTING_OP_COLUMN, mapping->source);
	ListCell *cell;

	mapping->own_start = match_own_period(matching, options, linitial(period->columns), "start");
	if (period->range == NULL)
		mapping->own_end = match_own_period(matching, options, lsecond(period->columns), "end");
	if (date != NIL)
	{
		mapping->date_source = linitial(date);
		mapping->date = date_column_of(mapping->source, mapping->date_source, &period->clock);
	}
	mapping->operation = operation ? linitial(operation) : NULL;
	mapping->order = setting_columns(options, SETTING_ORDER_BY, mapping->source);

	foreach(cell, mapping->order)
	{
		Column *column = lfirst(cell);

		if (!OidIsValid(lookup_type_cache(column->type, TYPECACHE_GT_OPR)->gt_opr))
			ereport(ERROR,
					(errcode(ERRCODE_DATATYPE_MISMATCH),
					 errmsg("column \"%s\" of \"%s\" has type %s, which has no order", column->name,
							mapping->source->name, format_type_be(column->type)),
					 errhint("Set order_by to a sequence number or a time stamp.")));
	}
}

static Mapping *
number_fields(Mapping *mapping)
{
	int number = 0;
	ListCell *cell;

	mapping->all = joined_lists(joined_lists(mapping->key, mapping->tracked),
								joined_lists(mapping->overwritten, mapping->ignored));
	foreach(cell, mapping->all)
		((Field *) lfirst(cell))->alias = psprintf("c%d", ++number);
	return mapping;
}

Mapping *
map_source(const History *history, Table *source, const Settings *options)
{
	Mapping *mapping = palloc0(sizeof(Mapping));
	Matching matching = {.history = history,
						 .mapping = mapping,
						 .steering = steering_columns(source, options),
						 .is_settled =
							 setting_value(&history->settings, SETTING_SOURCE_PERIOD) != NULL &&
							 !setting_is(options, SETTING_SOURCE_PERIOD, "both"),
						 .is_foreseen = setting_value(options, SETTING_SOURCE_PERIOD) == NULL &&
										history->log != NULL &&
										(was_last_loaded_by_1_0(history) ||
										 is_stored_source(history->log->source, source->relid)),
						 .unmatched = list_copy(source->columns)};
	ListCell *cell;

	mapping->source = source;
	check_ignored_names(history, source);
	foreach(cell, source->columns)
	{
		if (column_named(history->table->columns, ((Column *) lfirst(cell))->name) == NULL)
			matching.inexact = lappend(matching.inexact, lfirst(cell));
	}

	match_steering_columns(&matching, options);
	mapping->key = match_required(&matching, scope_first(history), true);
	match_optional(&matching, history->ordinary);
	match_optional(&matching, history->ignored);
	mapping->overwritten = match_required(&matching, history->overwritten, false);
	match_new_columns(&matching);
	return number_fields(mapping);
}

/* So that later loads give each column the same role. */
void
remember_mapping(const Mapping *mapping, Settings *settings)
{
	List *steering = setting_names(settings, SETTING_STEERING_COLUMNS);
	ListCell *cell;

	setting_store_names(settings, SETTING_TRACKED_COLUMNS,
						column_names(field_targets(mapping->tracked)));
	foreach(cell, column_names(mapping->untracked_steering))
	{
		if (position_of_name(steering, lfirst(cell)) < 0)
			steering = lappend(steering, lfirst(cell));
	}
	setting_store_names(settings, SETTING_STEERING_COLUMNS, steering);

	if (setting_value(settings, SETTING_SOURCE_PERIOD) != NULL)
		return;
	if (mapping->own_start != NULL)
		settings->values[SETTING_SOURCE_PERIOD] = mapping->own_end ? "both" : "start";
	else
		settings->values[SETTING_SOURCE_PERIOD] = mapping->own_end ? "end" : "none";
}

/* So that a column that the source gains before its first load is seen to be new. */
void
remember_namesakes(History *history, const Table *source)
{
	List *namesakes = NIL;
	ListCell *cell;

	foreach(cell, history->table->columns)
	{
		Column *column = lfirst(cell);

		if ((list_member_ptr(history->period.columns, column) ||
			 is_kept_by_history(history, column)) &&
			find_column(source->columns, column->name) != NULL)
			namesakes = lappend(namesakes, column);
	}
	setting_store_names(&history->settings, SETTING_SOURCE_NAMESAKES, column_names(namesakes));
	log_settings(history->log, &history->settings);
}

static List *
fields_of_history(List *columns)
{
	List *fields = NIL;
	ListCell *cell;

	foreach(cell, columns)
		fields = lappend(fields, make_field(lfirst(cell), lfirst(cell)));
	return fields;
}

/* For comparing one date of a history with another. */
Mapping *
map_history_to_itself(const History *history)
{
	Mapping *mapping = palloc0(sizeof(Mapping));

	mapping->source = history->table;
	mapping->key = fields_of_history(scope_first(history));
	mapping->tracked = fields_of_history(compared_columns(history));
	mapping->ignored = fields_of_history(joined_lists(history->overwritten, history->ignored));
	return number_fields(mapping);
}
