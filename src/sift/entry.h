/*
 * entry.h
 *		What the sift keeps of a row.
 */
#ifndef ZIPPER_SIFT_ENTRY_H
#define ZIPPER_SIFT_ENTRY_H

#include "datatype/timestamp.h"

/* A series has only a source. */
typedef enum Side
{
	SIDE_SOURCE,
	SIDE_VERSIONS
} Side;

#define SIDES 2

/*
 * From the top bit down: a zero, the side, the row's place in its input, and three flags.  So the
 * order of addresses, as integers, is the order in which rows are cheapest to fetch.
 */
typedef uint64 Address;

#define ADDRESS_MUST_PASS 0x1
#define ADDRESS_NULL_KEY 0x2
#define ADDRESS_UNMATCHED 0x4 /* set on an address that passes; see sift.h */
#define ADDRESS_FLAG_BITS 3
#define ADDRESS_PLACE_BITS 59

typedef struct Entry
{
	uint64 fingerprint_low;
	uint64 key_hash; /* separates the halves, so that they are not stored through a vector */
	uint64 fingerprint_high;
	Address address;
} Entry;

/* The entry of a row in a series */
typedef struct TimedEntry
{
	Entry entry;
	uint64 key_image; /* a fingerprint of the key alone, which tells keys with one hash apart */
	TimestampTz time;
} TimedEntry;

/* No timestamp has this value. */
#define NO_TIME (DT_NOBEGIN + 1)

/* Takes arrays of Entry, or of TimedEntry if the sift is of a series. */
typedef struct EntrySink
{
	void (*accept)(const void *entries, int count, void *state);
	void *state;
} EntrySink;

static inline Address
make_address(Side side, uint64 place)
{
	return ((uint64) side << ADDRESS_PLACE_BITS | place) << ADDRESS_FLAG_BITS;
}

static inline Side
address_side(Address address)
{
	return (Side) (address >> (ADDRESS_PLACE_BITS + ADDRESS_FLAG_BITS));
}

static inline uint64
address_place(Address address)
{
	return (address >> ADDRESS_FLAG_BITS) & ((UINT64CONST(1) << ADDRESS_PLACE_BITS) - 1);
}

static inline bool
have_same_fingerprint(const Entry *left, const Entry *right)
{
	return left->fingerprint_low == right->fingerprint_low &&
		   left->fingerprint_high == right->fingerprint_high;
}

static inline bool
must_either_pass(const Entry *left, const Entry *right)
{
	return ((left->address | right->address) & ADDRESS_MUST_PASS) != 0;
}

/* Are the rows identical, and free to be dropped? */
static inline bool
may_drop(const Entry *left, const Entry *right)
{
	return have_same_fingerprint(left, right) && !must_either_pass(left, right);
}

#endif
