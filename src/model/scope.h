/*
 * scope.h
 *		A call's scope or key, given as a jsonb object.
 */
#ifndef ZIPPER_SCOPE_H
#define ZIPPER_SCOPE_H

#include "model/history.h"

/*
 * SQL constants for the values that the object gives to these Columns, which must be just the ones
 * that it names.  The argument's name is for messages.
 */
extern List *constants_of_object(const History *history, List *columns, Jsonb *object,
								 const char *argument);

/* The same values, as their types print them */
extern List *texts_of_object(const History *history, List *columns, Jsonb *object,
							 const char *argument);

extern void require_scopes(const History *history);

/* The same for a scope, which a history without scope_columns refuses */
extern List *scope_constants(const History *history, Jsonb *scope);

/* Each of these Columns of the row equals its constant. */
extern char *sql_has_values(const char *alias, List *columns, List *constants);

/* For a row of the history */
extern char *sql_in_scope(const History *history, const char *alias, Jsonb *scope);

#endif
