/*
 * store.c
 *		Bytes that are appended once and read back by offset, in memory for as long as they fit.
 *
 * The first bytes stay in memory and the rest go to a temporary file, so that an input a little too
 * large pays only for the excess.  After an error the resource owner removes the file.
 */
#include "postgres.h"

#include <sys/mman.h>

#include "commands/tablespace.h"
#include "pgstat.h"
#include "storage/fd.h"

#include "db/greenplum.h"
#include "sift/store.h"

/* Small enough for malloc to recycle, which matters to a sift of a hundred rows */
#define BLOCK_BYTES ((Size) 64 * 1024)

/* Blocks are cut from slabs, which double up to this size. */
#define LARGEST_SLAB_BYTES ((Size) 32 * 1024 * 1024)
#define HUGE_PAGE_BYTES ((Size) 2 * 1024 * 1024)

/* A short read fetches this much, since its neighbours are often wanted next. */
#define WINDOW_BYTES ((Size) 4096)

struct Store
{
	MemoryContext context;
	uint64 size;

	uint64 memory_size; /* offsets from here on are in the file */
	char **blocks;
	Size block_count;
	bool wants_huge_pages;

	File file; /* negative until needed */
	uint64 file_size;
	char *unwritten; /* the bytes that follow the file's */
	Size unwritten_size;

	char *window;
	uint64 window_offset;
	Size window_size;
};

Store *
store_create(Size memory, bool wants_huge_pages)
{
	Store *store = palloc0(sizeof(Store));

	store->context = CurrentMemoryContext;
	store->memory_size = memory / BLOCK_BYTES * BLOCK_BYTES;
	store->blocks = palloc(0);
	store->wants_huge_pages = wants_huge_pages;
	store->file = -1;
	return store;
}

/* Faulting in small pages would take a tenth of the sift's time.  The kernel is free to decline. */
static void
ask_for_huge_pages(char *slab, Size size)
{
#ifdef MADV_HUGEPAGE
	uintptr_t start = TYPEALIGN(HUGE_PAGE_BYTES, slab);
	uintptr_t end = TYPEALIGN_DOWN(HUGE_PAGE_BYTES, slab + size);

	if (start < end)
		(void) madvise(slab + (start - (uintptr_t) slab), end - start, MADV_HUGEPAGE);
#endif
}

static void
add_slab(Store *store)
{
	Size room = Min(store->memory_size - store->size, LARGEST_SLAB_BYTES);
	Size size = Min(Max(store->size, BLOCK_BYTES), room);
	char *slab = MemoryContextAlloc(store->context, size);

	if (store->wants_huge_pages)
		ask_for_huge_pages(slab, size);
	store->blocks =
		repalloc(store->blocks, (store->block_count + size / BLOCK_BYTES) * sizeof(char *));
	for (Size offset = 0; offset < size; offset += BLOCK_BYTES)
		store->blocks[store->block_count++] = slab + offset;
}

/* The functions that append or read a part return how many of the bytes they dealt with. */
static Size
append_to_memory(Store *store, const char *data, Size length)
{
	Size block = store->size / BLOCK_BYTES;
	Size used = store->size % BLOCK_BYTES;

	if (block == store->block_count)
		add_slab(store);
	length = Min(length, BLOCK_BYTES - used);
	memcpy(store->blocks[block] + used, data, length);
	return length;
}

static Size
read_from_memory(const Store *store, uint64 offset, char *data, Size length)
{
	Size skipped = offset % BLOCK_BYTES;

	length = Min(length, BLOCK_BYTES - skipped);
	memcpy(data, store->blocks[offset / BLOCK_BYTES] + skipped, length);
	return length;
}

static void
open_file(Store *store)
{
	PrepareTempTablespaces();
	store->file = greenplum_open_temporary_file();
	store->unwritten = MemoryContextAlloc(store->context, BLOCK_BYTES);
	store->window = MemoryContextAlloc(store->context, WINDOW_BYTES);
}

static void
write_out(Store *store)
{
	int size = (int) store->unwritten_size;

	if (FileWrite(store->file, store->unwritten, size, (off_t) store->file_size,
				  WAIT_EVENT_BUFFILE_WRITE) != size)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not write to file \"%s\": %m", FilePathName(store->file))));
	store->file_size += size;
	store->unwritten_size = 0;
}

static Size
append_to_file(Store *store, const char *data, Size length)
{
	if (store->file < 0)
		open_file(store);
	length = Min(length, BLOCK_BYTES - store->unwritten_size);
	memcpy(store->unwritten + store->unwritten_size, data, length);
	store->unwritten_size += length;
	if (store->unwritten_size == BLOCK_BYTES)
		write_out(store);
	return length;
}

static Size
read_some(const Store *store, uint64 offset, char *data, Size length)
{
	int size = (int) FileRead(store->file, data, (int) Min(length, BLOCK_BYTES), (off_t) offset,
							  WAIT_EVENT_BUFFILE_READ);

	if (size == 0)
		errno = EIO;
	if (size <= 0)
		ereport(ERROR, (errcode_for_file_access(),
						errmsg("could not read file \"%s\": %m", FilePathName(store->file))));
	return size;
}

static Size
read_from_file(Store *store, uint64 offset, char *data, Size length)
{
	if (offset + length > store->file_size && store->unwritten_size > 0)
		write_out(store);
	if (length >= WINDOW_BYTES)
		return read_some(store, offset, data, length);

	if (offset < store->window_offset || offset >= store->window_offset + store->window_size)
	{
		store->window_size = read_some(store, offset, store->window, WINDOW_BYTES);
		store->window_offset = offset;
	}
	length = Min(length, store->window_offset + store->window_size - offset);
	memcpy(data, store->window + (offset - store->window_offset), length);
	return length;
}

/* Returns the offset of the first byte. */
uint64
store_append(Store *store, const void *data, Size length)
{
	uint64 start = store->size;

	while (store->size < start + length)
	{
		Size done = store->size - start;
		const char *rest = (const char *) data + done;

		if (store->size < store->memory_size)
			store->size += append_to_memory(store, rest, length - done);
		else
			store->size += append_to_file(store, rest, length - done);
	}
	return start;
}

void
store_read(Store *store, uint64 offset, void *data, Size length)
{
	Size done = 0;

	Assert(offset + length <= store->size);
	while (done < length)
	{
		uint64 next = offset + done;
		char *rest = (char *) data + done;

		if (next < store->memory_size)
			done += read_from_memory(store, next, rest, length - done);
		else
			done += read_from_file(store, next - store->memory_size, rest, length - done);
	}
}

bool
store_has_spilled(const Store *store)
{
	return store->file >= 0;
}

/* Its memory goes with its context. */
void
store_close(Store *store)
{
	if (store_has_spilled(store))
		FileClose(store->file);
}
