/*
 * hashing.h
 *		What the key hash and the fingerprint share.
 */
#ifndef ZIPPER_SIFT_HASHING_H
#define ZIPPER_SIFT_HASHING_H

/* Rows are so short that a call into the library would cost as much as the hashing. */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "fmgr.h"

#include "db/compat.h"

/* The bytes by which a value that is passed by reference compares */
typedef struct Image
{
	const char *bytes;
	Size length;
	void *copy; /* to free, if the value had to be detoasted */
} Image;

static inline Image
image_open(Datum value, int type_length)
{
	Image image = {.bytes = DatumGetPointer(value)};
	struct varlena *plain;

	if (type_length != -1)
	{
		image.length = type_length > 0 ? (Size) type_length : strlen(image.bytes);
		return image;
	}
	plain = PG_DETOAST_DATUM_PACKED(value);
	if ((char *) plain != image.bytes)
		image.copy = plain;
	image.bytes = VARDATA_ANY(plain);
	image.length = VARSIZE_ANY_EXHDR(plain);
	return image;
}

static inline void
image_close(Image image)
{
	if (image.copy != NULL)
		pfree(image.copy);
}

/* The bits of a Datum beyond its type's length depend on which code made it. */
static inline uint64
significant_bits(Datum value, int type_length)
{
	return (uint64) value & (PG_UINT64_MAX >> (BITS_PER_BYTE * (sizeof(uint64) - type_length)));
}

#endif
