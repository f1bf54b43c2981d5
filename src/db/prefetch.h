/*
 * prefetch.h
 *		Asks the processor to bring memory into its cache.
 */
#ifndef ZIPPER_PREFETCH_H
#define ZIPPER_PREFETCH_H

#define CACHE_LINE_BYTES 64

/* The memory need not be readable. */
static inline void
prefetch_bytes(const void *start, int length)
{
	for (int offset = 0; offset < length; offset += CACHE_LINE_BYTES)
		__builtin_prefetch((const char *) start + offset);
}

#endif
