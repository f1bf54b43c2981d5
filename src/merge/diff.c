/*
 * diff.c
 *		Lists what differs between a source and a history, or two dates of a history.
 */
#include "postgres.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/array.h"

#include "db/json.h"
#include "db/sqltext.h"
#include "db/values.h"
#include "history/open.h"
#include "merge/candidates.h"
#include "merge/classify.h"
#include "merge/diff.h"
#include "merge/guards.h"
#include "merge/source.h"
#include "merge/versions.h"

enum
{
	DIFF_ACTION,
	DIFF_KEY,
	DIFF_CHANGED_COLUMNS,
	DIFF_OLD_ROW,
	DIFF_NEW_ROW,
	DIFF_COLUMNS
};

typedef struct Row
{
	Datum *values;
	bool *nulls;
} Row;

typedef struct Diff
{
	const Merge *merge;
	ResultSet *result;
	TupleDesc row_columns;
	JsonWriter *key_writer;
	JsonWriter *row_writer;
} Diff;

static Row
unpack_row(const Diff *diff, Datum record)
{
	TupleDesc columns = diff->row_columns;
	Row row = {palloc(columns->natts * sizeof(Datum)), palloc(columns->natts * sizeof(bool))};
	HeapTupleData tuple = {.t_data = DatumGetHeapTupleHeader(record)};

	tuple.t_len = HeapTupleHeaderGetDatumLength(tuple.t_data);
	heap_deform_tuple(&tuple, columns, row.values, row.nulls);
	return row;
}

static Datum
changed_columns(const Diff *diff, Row old, Row new)
{
	const Mapping *mapping = diff->merge->mapping;
	int compared = list_length(mapping->key) + list_length(mapping->tracked);
	Datum *names = palloc(compared * sizeof(Datum));
	int count = 0;

	for (int i = 0; i < compared; i++)
	{
		Form_pg_attribute column = TupleDescAttr(diff->row_columns, i);

		if (!same_image(old.values[i], old.nulls[i], new.values[i], new.nulls[i], column->attlen,
						column->attbyval))
			names[count++] = CStringGetTextDatum(NameStr(column->attname));
	}
	return PointerGetDatum(construct_array(names, count, TEXTOID, -1, false, 'i'));
}

static void
add_difference(TupleTableSlot *pair, void *state)
{
	static const char *const names[] = {
		[ACTION_INSERT] = "insert", [ACTION_UPDATE] = "update", [ACTION_DELETE] = "delete"};
	Diff *diff = state;
	Datum *after_key = pair->tts_values + list_length(diff->merge->mapping->key);
	Action action = DatumGetInt32(after_key[0]);
	Row old = unpack_row(diff, after_key[1]);
	Row new = unpack_row(diff, after_key[2]);
	Datum values[DIFF_COLUMNS] = {0};
	bool nulls[DIFF_COLUMNS] = {[DIFF_CHANGED_COLUMNS] = action != ACTION_UPDATE,
								[DIFF_OLD_ROW] = action == ACTION_INSERT,
								[DIFF_NEW_ROW] = action == ACTION_DELETE};

	if (action == ACTION_MISDATED)
		report_misdated(diff->merge, pair);
	values[DIFF_ACTION] = CStringGetTextDatum(names[action]);
	values[DIFF_KEY] = write_json(diff->key_writer, pair->tts_values, pair->tts_isnull);
	if (!nulls[DIFF_CHANGED_COLUMNS])
		values[DIFF_CHANGED_COLUMNS] = changed_columns(diff, old, new);
	if (!nulls[DIFF_OLD_ROW])
		values[DIFF_OLD_ROW] = write_json(diff->row_writer, old.values, old.nulls);
	if (!nulls[DIFF_NEW_ROW])
		values[DIFF_NEW_ROW] = write_json(diff->row_writer, new.values, new.nulls);
	result_add(diff->result, values, nulls);
}

/* The two rows are packed as records: side by side, a wide table's would be too many columns. */
static void
list_differences(const Merge *merge, const Candidates *candidates, ResultSet *result)
{
	const Mapping *mapping = merge->mapping;
	pg_tz *zone = merge->history->zone;
	Diff diff = {merge, result, describe_row(field_targets(mapping->all)),
				 json_writer(field_targets(mapping->key), zone),
				 json_writer(field_targets(mapping->all), zone)};
	char *key = sql_list(sql_key_of_pair(merge));
	char *action = sql_action(merge);

	query_each_row(psprintf("SELECT %s, %s, ROW(%s), ROW(%s) FROM %s"
							" WHERE %s" OP(=) "ANY ('{%d, %d, %d, %d}'::integer[]) ORDER BY %s",
							key, action, sql_fields("v", mapping->all),
							sql_fields("s", mapping->all), sql_pairs(merge, candidates), action,
							ACTION_INSERT, ACTION_UPDATE, ACTION_DELETE, ACTION_MISDATED, key),
				   merge->staging->environment, add_difference, &diff);
}

/* Skips the guards against a mistake, since it is how one looks into what they refused. */
void
diff_day(const MergeRequest *request, ResultSet *result)
{
	Merge *merge = begin_merge(request, false);
	Candidates candidates;

	guard_range(merge);
	guard_mode(merge);
	candidates = candidates_of_day(merge);
	list_differences(merge, &candidates, result);
	end_merge(merge);
}

/* A version that is valid on both days is no difference, and need not be read. */
static char *
sql_valid_only_on(const Period *period, const char *alias, DateADT day, DateADT other_day)
{
	char *other = sql_day(nearest_day_in_range(period, other_day));

	/* Only one bound can exclude the other day, and a condition on one column can use its index. */
	return psprintf("%s AND NOT %s", sql_valid_on(period, alias, day),
					other_day > day ? sql_lasts_through(period, alias, other)
									: sql_starts_by(period, alias, other));
}

void
diff_dates(Oid relid, DateADT from_day, DateADT to_day, ResultSet *result)
{
	History *history = open_registered_history(relid, USE_TO_READ);
	const Period *period = &history->period;
	Merge *merge = begin_comparison(history);
	Candidates candidates = find_candidates(
		merge,
		sql_select_source(merge, history->table->sql,
						  sql_valid_only_on(period, "s", to_day, from_day)),
		sql_select_versions(merge, "false", sql_valid_only_on(period, "h", from_day, to_day)));

	list_differences(merge, &candidates, result);
	end_merge(merge);
}
