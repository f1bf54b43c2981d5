/*
 * bulk.h
 *		Lets an INSERT write its rows a page at a time, as COPY does.
 */
#ifndef ZIPPER_BULK_H
#define ZIPPER_BULK_H

#include "executor/execdesc.h"

extern void insert_in_bulk_if_possible(QueryDesc *started);

#endif
