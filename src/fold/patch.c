/*
 * patch.c
 *		Applies partial updates, which set some fields and leave the rest.
 */
#include "postgres.h"

#include "fold/patch.h"

static void
read_columns_set(Patch *patch, const FoldPlan *plan, const char *bits, int length)
{
	const Layout *layout = &plan->layout;

	resetStringInfo(&patch->columns_set);
	appendBinaryStringInfo(&patch->columns_set, bits, length);
	for (int field = 0; field < all_fields(layout); field++)
	{
		int bit = plan->column_bits[field];

		patch->sets[field] =
			field < layout->key || (bit >= 0 && bit < length * BITS_PER_BYTE &&
									(bits[bit / BITS_PER_BYTE] & 1 << bit % BITS_PER_BYTE) != 0);
	}
	patch->sets_all = memchr(patch->sets, false, compared_fields(layout)) == NULL;
}

Patch *
patch_create(const FoldPlan *plan)
{
	Patch *patch = palloc(sizeof(Patch));

	initStringInfo(&patch->columns_set);
	patch->sets = palloc(all_fields(&plan->layout) * sizeof(bool));
	read_columns_set(patch, plan, "", 0);
	return patch;
}

/* NULL unless the event is a partial update.  The next call overwrites the result. */
const Patch *
patch_of(const Fold *fold, const Row *event)
{
	Patch *patch = fold->patch;
	bytea *bits;
	int length;

	if (event == NULL || (event->flags & ENTRY_DELETES) ||
		!has_column(fold->type, event, AT_COLUMNS_SET))
		return NULL;
	bits = DatumGetByteaPP(event->values[fixed_column(fold->type->layout, AT_COLUMNS_SET)]);
	length = (int) VARSIZE_ANY_EXHDR(bits);
	if (length != patch->columns_set.len ||
		memcmp(VARDATA_ANY(bits), patch->columns_set.data, length) != 0)
		read_columns_set(patch, fold->plan, VARDATA_ANY(bits), length);
	return patch;
}

bool
sets_every_field(const Fold *fold, const Row *event)
{
	const Patch *patch = patch_of(fold, event);

	return patch == NULL || patch->sets_all;
}

/* Of those that are compared */
bool
set_same_fields(const Fold *fold, const Row *left, const Row *right)
{
	Size size = compared_fields(fold->type->layout) * sizeof(bool);
	const bool *left_sets;

	if (sets_every_field(fold, left) || sets_every_field(fold, right))
		return sets_every_field(fold, left) && sets_every_field(fold, right);
	left_sets = memcpy(palloc(size), patch_of(fold, left)->sets, size);
	return memcmp(left_sets, patch_of(fold, right)->sets, size) == 0;
}

Row *
mixed_state(const Fold *fold, const bool *is_chosen, const Row *chosen, const Row *rest)
{
	const Layout *layout = fold->type->layout;
	const Row *with_key = chosen != NULL && (is_chosen[0] || rest == NULL) ? chosen : rest;
	int count = fold->type->columns->natts;
	Datum *values;
	bool *nulls;

	if (with_key == NULL)
		return NULL;
	values = memcpy(palloc(count * sizeof(Datum)), with_key->values, count * sizeof(Datum));
	nulls = memcpy(palloc(count * sizeof(bool)), with_key->nulls, count * sizeof(bool));
	for (int field = layout->key; field < all_fields(layout); field++)
	{
		const Row *giver = is_chosen[field] ? chosen : rest;
		int i = field_column(layout, field);

		values[i] = giver ? giver->values[i] : 0;
		nulls[i] = giver ? giver->nulls[i] : true;
	}
	return row_from_values(fold->type, values, nulls);
}

Row *
state_after(const Fold *fold, const Row *before, const Row *event, Row *values)
{
	const Patch *patch = patch_of(fold, event);

	return values == NULL || patch == NULL ? values
										   : mixed_state(fold, patch->sets, values, before);
}
