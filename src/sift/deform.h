/*
 * deform.h
 *		Splits heap tuples into columns.
 */
#ifndef ZIPPER_SIFT_DEFORM_H
#define ZIPPER_SIFT_DEFORM_H

#include "access/htup.h"
#include "access/tupdesc.h"

#include "sift/batch.h"

typedef struct Deformer Deformer;

extern Deformer *deformer_create(TupleDesc descriptor);
extern Vector *deformer_vector(Deformer *deformer, AttrNumber attribute);
extern void deformer_prefetch(Deformer *deformer, const char *page);
extern void deform_tuples(Deformer *deformer, const HeapTupleHeader *tuples, int count);

#endif
