/*
 * reconcile.c
 *		Turns a key's stored and wanted versions into deletes, updates and inserts.
 *
 * Only this file knows about row identity, numbering and tombstones.
 *
 * Other tables may refer to the rows, so as many as possible are kept.  A wanted version takes the
 * stored row that starts when it does, or else the first that overlaps it and has its values.  So a
 * correction is made in place; when a version splits, its earlier part keeps the row; and when
 * versions join, the earliest row survives.
 */
#include "postgres.h"

#include "fold/reconcile.h"

static bool
is_tombstone(const Row *version)
{
	return (version->flags & VERSION_IS_TOMBSTONE) != 0;
}

static bool
wants_values(const Reconciler *reconciler, const Row *values, bool tombstone)
{
	const Wanted *wanted = &reconciler->wanted;

	return wanted->values != NULL && wanted->is_tombstone == tombstone &&
		   same_fields(reconciler->type, wanted->values, values, 0,
					   versioned_fields(reconciler->type->layout));
}

static void
emit_edit(Reconciler *reconciler, const Edit *edit)
{
	if (!reconciler->plan->lists_differences)
		emit(reconciler->emitter, edit);
}

static Edit
edit_of_row(EditKind kind, const Row *row)
{
	return (Edit){kind,
				  is_tombstone(row) ? VERSION_WAS_TOMBSTONE : 0,
				  .exact = row->exact,
				  .was_until = row->until,
				  .source = row,
				  .key_only = true,
				  .stored = row};
}

static void
delete_unless_taken(Reconciler *reconciler)
{
	if (reconciler->stored != NULL && !reconciler->stored_is_taken)
	{
		Edit edit = edit_of_row(EDIT_DELETE, reconciler->stored);

		emit_edit(reconciler, &edit);
	}
	reconciler->stored_is_taken = true;
}

/* The version that starts now, or NULL where the last one ends. */
void
reconcile_stored(Reconciler *reconciler, Row *version)
{
	delete_unless_taken(reconciler);
	/* The key's earlier versions may not have been read, or may have been pruned. */
	if (version != NULL && !reconciler->is_numbered && !is_new(version))
		reconciler->last_number = version->sequence - 1;
	reconciler->is_numbered |= version != NULL;
	hold(&reconciler->stored, version);
	reconciler->stored_is_taken = false;
}

static int
what_to_set(const Reconciler *reconciler, TimestampTz until)
{
	const Layout *layout = reconciler->type->layout;
	const Wanted *wanted = &reconciler->wanted;
	const Row *row = wanted->row;
	int sets = 0;

	if (!wants_values(reconciler, row, is_tombstone(row)))
		sets |= SETS_VALUES | SETS_OVERWRITTEN | SETS_IGNORED;
	if (!same_fields(reconciler->type, wanted->latest, row, versioned_fields(layout),
					 compared_fields(layout)))
		sets |= SETS_OVERWRITTEN;
	if (wanted->start != row->exact)
		sets |= SETS_START;
	/* Ignored columns hold what they did when the version opened. */
	if (wanted->start < row->exact)
		sets |= SETS_IGNORED;
	if (until != row->until)
		sets |= SETS_UNTIL;
	if (reconciler->plan->has_numbers && reconciler->last_number != row->sequence)
		sets |= SETS_NUMBER;
	return sets;
}

/* No two versions of a key may overlap or share a number, even between two statements. */
static void
update_row(Reconciler *reconciler, Edit *edit, int sets)
{
	const Row *row = edit->stored;
	TimestampTz start = edit->time;
	TimestampTz until = edit->until;
	int grows = (start < row->exact ? SETS_START : 0) | (until > row->until ? SETS_UNTIL : 0);
	int shrinks = sets & (SETS_START | SETS_UNTIL) & ~grows;

	edit->key_only = !(sets & (SETS_VALUES | SETS_IGNORED));
	if (!(sets & SETS_NUMBER) && !(grows && shrinks))
	{
		edit->kind = (grows ? EDIT_EXTEND : EDIT_SHORTEN) | sets;
		emit_edit(reconciler, edit);
		return;
	}

	edit->kind = EDIT_SHORTEN | (sets & ~grows);
	edit->time = Max(start, row->exact);
	edit->until = Min(until, row->until);
	emit_edit(reconciler, edit);

	edit->kind = EDIT_SETTLE | grows | (sets & SETS_NUMBER);
	edit->flags =
		edit->flags & VERSION_IS_TOMBSTONE ? VERSION_IS_TOMBSTONE | VERSION_WAS_TOMBSTONE : 0;
	edit->exact = edit->time;
	edit->was_until = edit->until;
	edit->time = start;
	edit->until = until;
	edit->key_only = true;
	emit_edit(reconciler, edit);
}

static void
forget_wanted(Wanted *wanted)
{
	hold(&wanted->values, NULL);
	hold(&wanted->latest, NULL);
	hold(&wanted->row, NULL);
}

static void
end_wanted(Reconciler *reconciler, TimestampTz until)
{
	Wanted *wanted = &reconciler->wanted;
	const Row *row = wanted->row;
	Edit edit;
	int sets;

	if (wanted->values == NULL)
		return;
	reconciler->last_number++;
	reconciler->is_numbered = true;
	sets = row ? what_to_set(reconciler, until) : SETS_ANYTHING;
	if (sets == 0)
	{
		forget_wanted(wanted);
		return;
	}

	edit = row ? edit_of_row(EDIT_SHORTEN, row) : (Edit){EDIT_INSERT, .exact = wanted->start};
	edit.flags |= wanted->is_tombstone ? VERSION_IS_TOMBSTONE : 0;
	edit.time = wanted->start;
	edit.until = until;
	edit.sequence = reconciler->last_number;
	edit.source = wanted->values;
	edit.overwritten = wanted->latest;
	if (row == NULL)
		emit_edit(reconciler, &edit);
	else
		update_row(reconciler, &edit, sets);
	forget_wanted(wanted);
}

/* What the tombstone of an absent key holds, or NULL if it gets none. */
static Row *
tombstone_values(const Reconciler *reconciler)
{
	if (!reconciler->plan->has_tombstones)
		return NULL;
	/* An adopted table may have gaps, or tombstones that hold other values. */
	if (!reconciler->differs && stored_state(reconciler) == NULL)
		return reconciler->stored;
	return reconciler->wanted.values;
}

/* From this time on the key has this state, which is NULL if it is absent. */
void
reconcile_wanted(Reconciler *reconciler, TimestampTz time, Row *state)
{
	const RowType *type = reconciler->type;
	Wanted *wanted = &reconciler->wanted;
	Row *stored = reconciler->stored;
	bool tombstone = state == NULL;
	Row *values = NULL;
	Row *latest = NULL;
	bool is_as_stored;
	bool was_apart;

	hold(&values, tombstone ? tombstone_values(reconciler) : state);
	hold(&latest, tombstone && values != NULL && values != stored ? wanted->latest : values);
	is_as_stored = same_state(type, values, stored, versioned_fields(type->layout)) &&
				   (stored == NULL || is_tombstone(stored) == tombstone);

	/* Identical neighbours that were adopted stay as they are, until a load changes one. */
	was_apart = is_as_stored && !reconciler->differs && stored != NULL && stored->exact == time;
	if (values == NULL || was_apart || !wants_values(reconciler, values, tombstone))
	{
		end_wanted(reconciler, time);
		hold(&wanted->values, values);
		wanted->start = time;
		wanted->is_tombstone = tombstone;
	}
	hold(&wanted->latest, latest);

	if (values != NULL && wanted->row == NULL && stored != NULL && !reconciler->stored_is_taken &&
		(is_as_stored || stored->exact == wanted->start))
	{
		hold(&wanted->row, stored);
		reconciler->stored_is_taken = true;
	}
	reconciler->differs =
		!is_as_stored ||
		(stored != NULL && !same_fields(type, latest, stored, versioned_fields(type->layout),
										compared_fields(type->layout)));
	hold(&values, NULL);
	hold(&latest, NULL);
}

/* The key is deleted now, and all its earlier versions go with it. */
void
reconcile_purge(Reconciler *reconciler, TimestampTz time, const Row *key)
{
	/* The purge takes this row, so no later version may. */
	delete_unless_taken(reconciler);
	emit_edit(reconciler, &(Edit){EDIT_PURGE, .time = time, .source = key, .key_only = true});
	reconciler->last_number = 0;
	reconciler->is_numbered = true;
}

void
reconcile_end_key(Reconciler *reconciler)
{
	end_wanted(reconciler, END_OF_TIME);
	reconcile_stored(reconciler, NULL);
	reconciler->last_number = 0;
	reconciler->is_numbered = false;
	reconciler->differs = false;
}
