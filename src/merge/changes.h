/*
 * changes.h
 *		Each key's change, with how it meets the versions before and after.
 */
#ifndef ZIPPER_CHANGES_H
#define ZIPPER_CHANGES_H

#include "merge/classify.h"

/* A Shape is an Action and these bits.  It decides all that is written for a key. */
#define SHAPE_ACTION 0x07
#define SPANS_BEFORE 0x08	/* the day's version began on an earlier day */
#define SPANS_AFTER 0x10	/* it is still valid on the next loaded day */
#define JOINS_PREVIOUS 0x20 /* the new values are those of the version that ends on the day */
#define JOINS_NEXT 0x40		/* or of the one that starts on the next loaded day */
#define SHAPE_COUNT 0x80

typedef int Shape;
typedef bool (*ShapeTest)(Shape shape);

/*
 * A row "c" per key: its shape, its fields with their new values, and the addresses of its current,
 * previous and next versions.
 */
typedef struct Changes
{
	Stage *stage;
	int64 tally[SHAPE_COUNT];
	Counts counts;

	/* Expressions for the version that holds the new values */
	char *new_start;
	char *new_end;
	char *new_is_open;
} Changes;

extern Changes *stage_changes(const Merge *merge, const Candidates *candidates);
extern int64 count_shapes(const Changes *changes, ShapeTest test);
extern char *sql_has_shape(const Changes *changes, ShapeTest test);
extern char *sql_has_action(Action action);

static inline Action
action_of(Shape shape)
{
	return (Action) (shape & SHAPE_ACTION);
}

#endif
