/*
 * source.h
 *		The source that a history stores for zipper_load_all.
 */
#ifndef ZIPPER_MODEL_SOURCE_H
#define ZIPPER_MODEL_SOURCE_H

/* A relation as it was when it was stored.  It has no padding, so memcmp can compare two. */
typedef struct StoredSource
{
	Oid relid;
	NameData schema;
	NameData name;
	NameData owner;
} StoredSource;

extern void describe_source(StoredSource *source, Oid relid);

extern bool is_stored_source(const StoredSource *source, Oid relid);

/* The relation that the source means now, or InvalidOid */
extern Oid lock_stored_source(const StoredSource *source);

#endif
