/*
 * store.h
 *		Bytes that are appended once and read back by offset, in memory for as long as they fit.
 */
#ifndef ZIPPER_SIFT_STORE_H
#define ZIPPER_SIFT_STORE_H

typedef struct Store Store;

extern Store *store_create(Size memory, bool wants_huge_pages);
extern uint64 store_append(Store *store, const void *data, Size length);
extern void store_read(Store *store, uint64 offset, void *data, Size length);
extern bool store_has_spilled(const Store *store);
extern void store_close(Store *store);

#endif
