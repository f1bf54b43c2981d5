/*
 * fingerprint.h
 *		Reduces rows to entries.
 */
#ifndef ZIPPER_SIFT_FINGERPRINT_H
#define ZIPPER_SIFT_FINGERPRINT_H

#include "access/tupdesc.h"

#include "sift/batch.h"

#define SECRET_BYTES 192

/* What every process of one sift must agree on.  It holds no pointer. */
typedef struct Recipe
{
	int key_columns;
	int flag_column; /* which is also the number of keys and compared columns */
	bool keys_only;	 /* leave the fingerprints zero, as there is nothing to compare with */
	uint64 key_seed;
	uint8 secret[SECRET_BYTES];
} Recipe;

typedef struct Fingerprinter Fingerprinter;

extern Recipe recipe_draw(int key_columns, int compared_columns);

extern Fingerprinter *fingerprinter_create(const Recipe *recipe, TupleDesc columns);
extern void fingerprinter_close(Fingerprinter *fingerprinter);
extern const Recipe *fingerprinter_recipe(const Fingerprinter *fingerprinter);
extern void fingerprint_batch(Fingerprinter *fingerprinter, const Batch *batch, EntrySink sink);

#endif
