/*
 * shapes.c
 *		Which rows a change of each shape deletes, updates and inserts.
 *
 * A merge of day D, whose next loaded day is N, replaces the middle of each changed key's chain:
 *
 *		previous, or current's start | current, or nothing | next, or current's remainder
 *									 D					   N
 *
 * Facts point at rows, so as many as can be are kept.  A correction is made in place; when a
 * version splits, its earlier part keeps the row; when versions join, the earliest row survives.
 */
#include "postgres.h"

#include "merge/shapes.h"

static bool
brings_values(Shape shape)
{
	return action_of(shape) == ACTION_INSERT || action_of(shape) == ACTION_UPDATE;
}

static bool
replaces_current(Shape shape)
{
	return action_of(shape) == ACTION_UPDATE || action_of(shape) == ACTION_DELETE;
}

bool
deletes_key(Shape shape)
{
	return action_of(shape) == ACTION_DELETE;
}

bool
closes_current(Shape shape)
{
	return replaces_current(shape) && (shape & SPANS_BEFORE);
}

bool
corrects_current(Shape shape)
{
	return action_of(shape) == ACTION_UPDATE && !(shape & (SPANS_BEFORE | JOINS_PREVIOUS));
}

/* The current version starts on D, and its row is not needed there. */
static bool
vacates_day(Shape shape)
{
	return replaces_current(shape) && !closes_current(shape) && !corrects_current(shape);
}

bool
removes_current(Shape shape)
{
	return vacates_day(shape) && !(shape & SPANS_AFTER);
}

bool
postpones_current(Shape shape)
{
	return vacates_day(shape) && (shape & SPANS_AFTER);
}

bool
inserts_remainder(Shape shape)
{
	return (closes_current(shape) || corrects_current(shape)) && (shape & SPANS_AFTER);
}

bool
overwrites_current(Shape shape)
{
	return action_of(shape) == ACTION_OVERWRITE;
}

bool
extends_previous(Shape shape)
{
	return (shape & JOINS_PREVIOUS) != 0;
}

/* No row that starts by D can hold the new values. */
static bool
needs_row(Shape shape)
{
	return brings_values(shape) && !extends_previous(shape) && !corrects_current(shape);
}

bool
removes_next(Shape shape)
{
	return (shape & JOINS_NEXT) && !needs_row(shape);
}

bool
advances_next(Shape shape)
{
	return (shape & JOINS_NEXT) && needs_row(shape);
}

bool
inserts_version(Shape shape)
{
	return !(shape & JOINS_NEXT) && needs_row(shape);
}

/* By how much the numbers of the versions from N on change. */
int
numbering_shift(Shape shape)
{
	return inserts_version(shape) + inserts_remainder(shape) - removes_current(shape) -
		   removes_next(shape);
}

bool
renumbers_later_versions(Shape shape)
{
	return numbering_shift(shape) != 0;
}
