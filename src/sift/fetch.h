/*
 * fetch.h
 *		Turns the addresses that passed back into rows.
 */
#ifndef ZIPPER_SIFT_FETCH_H
#define ZIPPER_SIFT_FETCH_H

#include "utils/tuplesort.h"

#include "sift/input.h"
#include "sift/store.h"

extern Tuplesortstate *begin_datum_sort(Oid type, Size memory);
extern void fetch_rows(Input *const *inputs, int input_count, Store *store,
					   Tuplesortstate *addresses);

#endif
