/*
 * entry.h
 *		What the sift keeps of a row.
 */
#ifndef ZIPPER_SIFT_ENTRY_H
#define ZIPPER_SIFT_ENTRY_H

typedef enum Side
{
	SIDE_SOURCE,
	SIDE_VERSIONS
} Side;

#define SIDES 2

/*
 * From the top bit down: a zero, the side, the row's place in its input, and two flags.  So the
 * order of addresses, as integers, is the order in which rows are cheapest to fetch.
 */
typedef uint64 Address;

#define ADDRESS_MUST_PASS 0x1
#define ADDRESS_NULL_KEY 0x2
#define ADDRESS_FLAG_BITS 2
#define ADDRESS_PLACE_BITS 60

typedef struct Entry
{
	uint64 fingerprint_low;
	uint64 key_hash; /* between the halves, lest the compiler store them by way of a vector */
	uint64 fingerprint_high;
	Address address;
} Entry;

typedef struct EntrySink
{
	void (*accept)(const Entry *entries, int count, void *state);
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

#endif
