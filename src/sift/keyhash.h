/*
 * keyhash.h
 *		Hashes keys, so that equal keys hash alike and others seldom do.
 */
#ifndef ZIPPER_SIFT_KEYHASH_H
#define ZIPPER_SIFT_KEYHASH_H

#include "catalog/pg_attribute.h"

#include "sift/batch.h"

typedef struct KeyHasher KeyHasher;

extern KeyHasher *key_hasher_create(Form_pg_attribute column);
extern void key_hasher_mix(KeyHasher *hasher, const Vector *keys, const Selection *selection,
						   Entry *entries);

#endif
