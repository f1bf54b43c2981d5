/*
 * parking.h
 *		Keeps large values in a temporary file while their rows are sorted.
 */
#ifndef ZIPPER_SIFT_PARKING_H
#define ZIPPER_SIFT_PARKING_H

#include "executor/tuptable.h"
#include "nodes/pg_list.h"

typedef struct Parking Parking;

extern Parking *parking_begin(TupleDesc columns, List *sort_columns);
extern void park_large_values(Parking *parking, Datum *values, const bool *nulls);
extern void restore_parked_values(Parking *parking, Datum *values, const bool *nulls);
extern bool parking_is_used(const Parking *parking);
extern void parking_end(Parking *parking);

#endif
