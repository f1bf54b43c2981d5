/*
 * parallel.h
 *		Shares the scanning of leaves with parallel workers.
 */
#ifndef ZIPPER_SIFT_PARALLEL_H
#define ZIPPER_SIFT_PARALLEL_H

#include "access/parallel.h"

#include "sift/fingerprint.h"

typedef struct Workers Workers;

extern Workers *scan_leaves(List *leaves, List *columns, Fingerprinter *fingerprinter,
							EntrySink sink);
extern int workers_planned(const Workers *workers);
extern void workers_end(Workers *workers);
extern void workers_end_if_unsafe(Workers *workers);

extern PGDLLEXPORT void zipper_sift_worker(dsm_segment *segment, shm_toc *toc);

#endif
