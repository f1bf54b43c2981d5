/*
 * mapping.h
 *		Which column of a source feeds which column of a history.
 */
#ifndef ZIPPER_MAPPING_H
#define ZIPPER_MAPPING_H

#include "model/dated.h"
#include "model/history.h"

/* A column of the history that a merge writes */
typedef struct Field
{
	char *alias; /* its name in generated queries, where the user's names could clash */
	Column *target;
	Column *source; /* NULL if the source has lost it */
	bool is_new;	/* the history has yet to get this column */
} Field;

typedef struct Mapping
{
	/* Lists of Fields; "all" is the other four, in this order */
	List *key; /* with the scope first */
	List *tracked;
	List *overwritten;
	List *ignored;
	List *all;

	/* Columns of the source that steer the merge, or NULL */
	Table *source;
	Column *date_source;
	DateColumn *date;
	Column *own_start; /* or a range */
	Column *own_end;
	Column *operation;
	List *order;

	List *untracked_steering; /* columns of the history */
} Mapping;

extern Mapping *map_source(const History *history, Table *source, const Settings *options);
extern Mapping *map_history_to_itself(const History *history);
extern void remember_mapping(const Mapping *mapping, Settings *settings);
extern void remember_namesakes(History *history, const Table *source);
extern List *steering_columns(const Table *source, const Settings *options);
extern void check_ignored_names(const History *history, const Table *source);

extern List *joined_lists(List *first, List *second);
extern List *field_targets(List *fields);

#endif
