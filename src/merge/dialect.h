/*
 * dialect.h
 *		How a feed says that a row deletes its key, or leaves a column as it was.
 */
#ifndef ZIPPER_MERGE_DIALECT_H
#define ZIPPER_MERGE_DIALECT_H

#include "merge/request.h"

/* Boolean expressions on the source "s".  These two are NULL pointers where they are never true. */
extern char *sql_deletes(const Merge *merge);
extern char *sql_is_placeholder(const Merge *merge, const Field *field);

extern bool has_partial_updates(const Merge *merge);

/* A row's AT_COLUMNS_SET, or NULL if every row sets every column */
extern char *sql_columns_set(const Merge *merge);

/* The history's setting patched_columns, with any fields that this call adds to it */
extern List *patched_columns(const Merge *merge);

#endif
