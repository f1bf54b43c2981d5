/*
 * parallel.h
 *		Shares the scanning of leaves with parallel workers.
 */
#ifndef ZIPPER_SIFT_PARALLEL_H
#define ZIPPER_SIFT_PARALLEL_H

#include "access/parallel.h"

#include "sift/fingerprint.h"

typedef struct Crew Crew;

extern Crew *crew_scan(List *leaves, List *columns, Fingerprinter *fingerprinter, EntrySink sink);
extern int crew_workers_planned(const Crew *crew);
extern void crew_dismiss(Crew *crew);

extern PGDLLEXPORT void zipper_sift_worker(dsm_segment *segment, shm_toc *toc);

#endif
