/*
 * defaults.h
 *		The settings that a table's definition suggests.
 */
#ifndef ZIPPER_DEFAULTS_H
#define ZIPPER_DEFAULTS_H

#include "db/relation.h"
#include "model/settings.h"

extern List *key_of_source(const Table *source, const Settings *options);
extern void default_from_definition(const Table *table, const Table *source,
									const Settings *options, Settings *settings);

#endif
