/*
 * versions.h
 *		The queries that read a history's versions, and the conditions that find them again.
 */
#ifndef ZIPPER_VERSIONS_H
#define ZIPPER_VERSIONS_H

#include "merge/request.h"

extern char *sql_select_versions(const Merge *merge, const char *misdated, const char *condition);
extern char *sql_versions_of_day(const Merge *merge);
extern bool reads_only_open_versions(const Merge *merge);
extern char *sql_is_of_day(const Merge *merge);

extern char *sql_same_key(const Merge *merge, const char *left, const char *right);
extern char *sql_has_key_of(const Merge *merge, const char *stage);
extern char *sql_same_values(List *fields, const char *left, const char *right);
extern char *sql_stored_fields(List *fields);

extern bool finds_rows_by_address(const Merge *merge);
extern char *sql_address(const Merge *merge, const char *prefix);
extern char *sql_pass_address(const char *alias, const char *prefix);
extern char *sql_is_at_address(const Merge *merge, const char *stage, const char *prefix);

#endif
