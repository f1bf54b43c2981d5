/*
 * Stand-ins for the server's allocators, which let AddressSanitizer see zipper's pallocs.
 *
 * The server is not instrumented, and carves small chunks out of large blocks, where an overrun or
 * a use after free goes unnoticed.  A large enough chunk gets a malloc() of its own, though.  So
 * each request is padded to that size, and the padding is poisoned.
 */
#include "postgres.h"

#include "nodes/memnodes.h"
#include "utils/memutils.h"

extern void __asan_poison_memory_region(const volatile void *address, size_t size);

#define OWN_BLOCK_SIZE (ALLOCSET_SEPARATE_THRESHOLD + 1)

static Size
padded_size(MemoryContext context, Size size)
{
	return IsA(context, AllocSetContext) ? Max(size, OWN_BLOCK_SIZE) : size;
}

void *
guarded_MemoryContextAlloc(MemoryContext context, Size size)
{
	Size padded = padded_size(context, size);
	char *chunk = MemoryContextAlloc(context, padded);

	__asan_poison_memory_region(chunk + size, padded - size);
	return chunk;
}

void *
guarded_MemoryContextAllocZero(MemoryContext context, Size size)
{
	return memset(guarded_MemoryContextAlloc(context, size), 0, size);
}

void *
guarded_palloc(Size size)
{
	return guarded_MemoryContextAlloc(CurrentMemoryContext, size);
}

void *
guarded_palloc0(Size size)
{
	return guarded_MemoryContextAllocZero(CurrentMemoryContext, size);
}

/* Growing past the padding makes the server call realloc(), which leaves the old poison behind. */
void *
guarded_repalloc(void *chunk, Size size)
{
	return repalloc(chunk, size + OWN_BLOCK_SIZE + MAXIMUM_ALIGNOF);
}
