/*
 * feed.h
 *		Reads an input through the executor.
 */
#ifndef ZIPPER_SIFT_FEED_H
#define ZIPPER_SIFT_FEED_H

#include "sift/fingerprint.h"
#include "sift/input.h"
#include "sift/record.h"
#include "sift/store.h"

extern void feed_input(const Input *input, Store *store, Fingerprinter *fingerprinter,
					   EntrySink sink);
extern void feed_recall(Store *store, const RecordFormat *format, Address address,
						TupleTableSlot *row);

#endif
