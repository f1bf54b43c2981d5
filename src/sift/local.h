/*
 * local.h
 *		Sifts the rows that this server holds.
 */
#ifndef ZIPPER_SIFT_LOCAL_H
#define ZIPPER_SIFT_LOCAL_H

#include "sift/input.h"
#include "sift/match.h"
#include "sift/times.h"

typedef struct SeriesRequest
{
	int key_columns;
	int compared_columns;
	bool drops; /* or only find where keys vanish? */
} SeriesRequest;

extern int64 sift_locally(Input *const *inputs, const SiftRequest *request, bool force_spill);

extern void sift_series_locally(const Input *input, const SeriesRequest *request, bool force_spill,
								TimeList *times);

#endif
