/*
 * refusals.c
 *		Words the errors that the fold reports.
 */
#include "postgres.h"

#include "utils/builtins.h"

#include "merge/refusals.h"
#include "merge/rows.h"

/* The parts of a message */
typedef struct Refused
{
	const Merge *merge;
	Refusal refusal;
	const char *history;
	const char *source;
	const char *subject; /* "key (id)=(1)" or "scope (region)=(eu)"; NULL for a whole load */
	TimestampTz instant;
	const char *time;
	const char *other_time;
	bool is_of_row;
} Refused;

static Refused
describe_refusal(const Merge *merge, Refusal refusal, TimestampTz time, TimestampTz other_time)
{
	return (Refused){
		merge, refusal, merge->history->table->name,   merge->mapping->source->name,
		NULL,  time,	time_text(merge->clock, time), time_text(merge->clock, other_time)};
}

static char *
dated_subject(const Refused *refused)
{
	return refused->subject ? psprintf("date %s of %s", refused->time, refused->subject)
							: psprintf("date %s", refused->time);
}

static char *
rollback_hint(const Refused *refused)
{
	const Merge *merge = refused->merge;
	const Log *log = merge->history->log;
	TimestampTz time = cut_time(merge->clock, refused->instant);

	return psprintf(
		"Roll back with zipper_rollback(%s, '%s'%s), then merge each day again in order.",
		quote_literal_cstr(merge->history->table->sql),
		time_text(merge->clock, cut_time(merge->clock, add_to_time(time, -1))),
		log->load_count > 0 && time <= log->loads[0].time ? ", force => true" : "");
}

static const char *
why_past_is_unknown(const Refused *refused)
{
	switch (refused->refusal)
	{
		case REFUSE_PURGED_PAST:
			return "The history purges deleted keys, so their past is gone.";
		case REFUSE_ADOPTED_PAST:
			return psprintf(
				"Its rows were adopted through %s, and which days they stand for is unknown.",
				refused->other_time);
		default:
			return psprintf(
				"The delta of %s built on what is there now, and its rows are not remembered.",
				refused->other_time);
	}
}

static void
report_time(const Refused *refused)
{
	const Merge *merge = refused->merge;
	const Period *period = &merge->history->period;

	if (refused->refusal == REFUSE_TIME_OF_DAY)
		require_grain_for_time_of_day(merge->history);
	if (refused->refusal == REFUSE_OUT_OF_RANGE)
		ereport(
			ERROR,
			(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
			 errmsg("%s is out of range for history \"%s\"", dated_subject(refused),
					refused->history),
			 errdetail("It takes dates from %s to %s.", time_text(merge->clock, period->first_time),
					   time_text(merge->clock, cut_time(merge->clock, period->last_time))),
			 errhint("Check the date; it must lie before the open end.")));
	if (refused->refusal == REFUSE_FUTURE)
		ereport(ERROR,
				(errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE),
				 errmsg("%s is in the future", dated_subject(refused)),
				 errdetail("Once it is loaded into \"%s\", every date before it is in the past.",
						   refused->history),
				 errhint("If the date is right, pass allow_future => true.")));
	if (refused->refusal == REFUSE_PRUNED_PAST)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("%s is in the pruned past of history \"%s\"", dated_subject(refused),
							   refused->history),
						errdetail("Nothing is known of the time before %s.", refused->other_time),
						errhint("Leave out the earlier rows, with from_date or a view.")));
	if (refused->refusal == REFUSE_PAST)
		ereport(ERROR, (errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
						errmsg("%s is before the latest load of history \"%s\", %s",
							   dated_subject(refused), refused->history, refused->other_time),
						errhint("If the date is right, pass allow_past => true.")));
	ereport(
		ERROR,
		(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		 errmsg("%s is before the latest load of history \"%s\", %s", dated_subject(refused),
				refused->history, time_text(merge->clock, merge->history->log->latest.exact)),
		 errdetail("%s", why_past_is_unknown(refused)),
		 refused->is_of_row
			 ? errhint(
				   "%s  Or leave out such rows with from_date, and set their values with zipper_correct.",
				   rollback_hint(refused))
			 : errhint("%s", rollback_hint(refused))));
}

void
refuse_time(const Merge *merge, Refusal refusal, TimestampTz time, TimestampTz other_time)
{
	Refused refused = describe_refusal(merge, refusal, time, other_time);

	report_time(&refused);
}

static void
report_null_key(const Refused *refused, const TupleTableSlot *row)
{
	const Mapping *mapping = refused->merge->mapping;
	const Field *field = list_nth(
		mapping->key, (int) ((bool *) memchr(row->tts_isnull, true, list_length(mapping->key)) -
							 row->tts_isnull));

	ereport(ERROR, (errcode(ERRCODE_NOT_NULL_VIOLATION),
					errmsg("key column \"%s\" is NULL in source \"%s\"", field->source->name,
						   refused->source),
					errdetail("A row has the %s.", refused->subject),
					errhint("Give the row a key, or leave it out with on_bad_key => 'skip'.")));
}

static void
report_bad_time(const Refused *refused, const TupleTableSlot *row)
{
	Layout layout = merge_layout(refused->merge);
	int unreadable = fixed_column(&layout, AT_UNREADABLE);
	const char *column = refused->merge->mapping->date_source->name;

	if (row->tts_isnull[unreadable])
		ereport(ERROR, (errcode(ERRCODE_NOT_NULL_VIOLATION),
						errmsg("date column \"%s\" is NULL for %s in source \"%s\"", column,
							   refused->subject, refused->source),
						errhint("Give the row a date, or leave it out with a view.")));
	ereport(
		ERROR,
		(errcode(ERRCODE_INVALID_DATETIME_FORMAT),
		 errmsg("value \"%s\" of column \"%s\" is not a date, for %s",
				TextDatumGetCString(row->tts_values[unreadable]), column, refused->subject),
		 errhint(
			 "Spell it YYYY-MM-DD, YYYYMMDD or as an ISO 8601 time, or convert it in a view.")));
}

static void
report_duplicates(const Refused *refused, const Batch *batch, int64 count)
{
	if (refused->merge->mapping->order != NIL)
		ereport(ERROR, (errcode(ERRCODE_CARDINALITY_VIOLATION),
						errmsg("%s has differing rows in source \"%s\" that tie in order_by",
							   refused->subject, refused->source),
						batch->has_moment ? 0 : errdetail("They are dated %s.", refused->time),
						errhint("Add a column to order_by that tells which is the later.")));
	ereport(
		ERROR,
		(errcode(ERRCODE_CARDINALITY_VIOLATION),
		 errmsg("%s occurs %lld times in source \"%s\"", refused->subject, (long long) count,
				refused->source),
		 batch->has_moment ? 0 : errdetail("The rows are dated %s.", refused->time),
		 batch->kind == LOAD_CORRECTION ? errhint("Give each key one row.")
		 : refused->merge->mapping->date != NULL
			 ? errhint(
				   "Remove the duplicates, pass order_by to let the latest win, or pass on_bad_key => 'skip'.")
			 : errhint(
				   "Remove the duplicates, pass order_by to let the latest win, or pass date_column if the source holds several days.")));
}

static void
report_order(const Refused *refused, int place)
{
	if (refused->refusal == REFUSE_TEXT_ORDER)
		ereport(
			ERROR,
			(errcode(ERRCODE_DATATYPE_MISMATCH),
			 errmsg("column \"%s\" cannot order the rows of %s as text",
					((Column *) list_nth(refused->merge->mapping->order, place))->name,
					refused->subject),
			 errdetail(
				 "Its values begin with digits and differ in length, and as text 999 comes after 1000."),
			 errhint("Cast it to a number or a timestamp in a view of the source.")));
	ereport(
		ERROR,
		(errcode(ERRCODE_DATA_EXCEPTION),
		 errmsg("the row of %s at %s is stale", refused->subject, refused->time),
		 errdetail("The key has a greater order_by at an earlier time, %s.", refused->other_time),
		 errhint(
			 "If the feed sends old rows again, pass on_stale => 'ignore'.  If the time should decide, pass on_stale => 'apply'.")));
}

static void
report_unknown(const Refused *refused, const Batch *batch)
{
	if (refused->refusal == REFUSE_ADOPTED_VERSION)
		ereport(
			ERROR,
			(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			 errmsg("the load of %s would overwrite an adopted version of %s", refused->time,
					refused->subject),
			 errdetail(
				 "That version of history \"%s\" starts within the same grain, and no source can bring it back.",
				 refused->history),
			 errhint(
				 "To keep both, load a later time or set a finer grain with zipper_register.  To overwrite it, %s.",
				 batch->has_moment						? "pass allow_past => true"
				 : refused->merge->request->is_backfill ? "pass reload => true"
														: "use zipper_correct")));
	if (refused->refusal == REFUSE_GAINED_ROWS)
		ereport(ERROR,
				(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				 errmsg("date %s of source \"%s\" has changed for %s since it was merged",
						refused->time, refused->source, refused->subject),
				 errdetail("Later deltas built on it, and their rows are not remembered."),
				 errhint("%s  Or leave that date out with from_date.", rollback_hint(refused))));
	ereport(
		ERROR,
		(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		 errmsg("cannot work out the values of %s at %s", refused->subject, refused->time),
		 errdetail(
			 "A row that no longer counts had replaced values of the same time, which were never stored."),
		 errhint("Set the values with zipper_correct, or send a whole row for that time.")));
}

static void
report_incomparable(const Refused *refused)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
		 errmsg("cannot tell whether the row of %s at %s is a repeat", refused->subject,
				refused->time),
		 errdetail(
			 "It ties with an event that a snapshot or a correction has overruled, and the history's columns have changed since, or its rows were restored."),
		 errhint(
			 "If its values should count, set them with zipper_correct.  Then pass on_stale => 'ignore' once, without consume, to take the row for a repeat.")));
}

static void
report_foreign_versions(const Refused *refused)
{
	ereport(
		ERROR,
		(errcode(ERRCODE_INTEGRITY_CONSTRAINT_VIOLATION),
		 errmsg("history \"%s\" holds versions that zipper did not write", refused->history),
		 refused->refusal == REFUSE_OVERLAP
			 ? errdetail(
				   "The %s has a NULL in it, an unreadable period, or several versions at once.",
				   refused->subject)
			 : errdetail("The %s has a version that starts or ends at %s, which was never loaded.",
						 refused->subject, refused->time),
		 errhint(
			 "Mend any faults that zipper_check lists.  Then call zipper_unregister and zipper_register, to adopt the rows as they are.")));
}

void
report_refusal(const Merge *merge, const Batch *batch, const TupleTableSlot *row)
{
	int64 number = DatumGetInt64(fixed_value(merge, row, AT_SEQUENCE));
	bool is_of_load = DatumGetInt64(fixed_value(merge, row, AT_HASH)) != 0;
	TimestampTz exact = DatumGetTimestampTz(fixed_value(merge, row, AT_EXACT));
	Refused refused = describe_refusal(
		merge, DatumGetInt32(fixed_value(merge, row, AT_FLAGS)),
		exact != END_OF_TIME ? exact : DatumGetTimestampTz(fixed_value(merge, row, AT_TIME)),
		DatumGetTimestampTz(fixed_value(merge, row, AT_UNTIL)));

	refused.is_of_row = !is_of_load;
	if (!is_of_load)
		refused.subject = psprintf("key %s", describe_fields(merge, merge->mapping->key, row));
	else if (merge->history->scope != NIL)
		refused.subject = psprintf("scope %s", describe_fields(merge, scope_fields(merge), row));

	switch (refused.refusal)
	{
		case REFUSE_NULL_KEY:
			report_null_key(&refused, row);
			break;
		case REFUSE_BAD_TIME:
			report_bad_time(&refused, row);
			break;
		case REFUSE_DUPLICATES:
			report_duplicates(&refused, batch, number);
			break;
		case REFUSE_TEXT_ORDER:
		case REFUSE_STALE:
			report_order(&refused, (int) number);
			break;
		case REFUSE_ADOPTED_VERSION:
		case REFUSE_LOST_VALUES:
		case REFUSE_GAINED_ROWS:
			report_unknown(&refused, batch);
			break;
		case REFUSE_INCOMPARABLE:
			report_incomparable(&refused);
			break;
		case REFUSE_OVERLAP:
		case REFUSE_UNLOADED_BOUND:
			report_foreign_versions(&refused);
			break;
		default:
			report_time(&refused);
	}
}
