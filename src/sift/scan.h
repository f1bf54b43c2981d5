/*
 * scan.h
 *		Reads a heap table a page at a time, without the executor.
 */
#ifndef ZIPPER_SIFT_SCAN_H
#define ZIPPER_SIFT_SCAN_H

#include "access/relscan.h"

#include "sift/fingerprint.h"
#include "sift/input.h"

extern void scan_leaf(const Leaf *leaf, ParallelTableScanDesc shared, Fingerprinter *fingerprinter,
					  EntrySink sink);

#endif
