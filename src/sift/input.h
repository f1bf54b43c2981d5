/*
 * input.h
 *		One side's query, and the tables under it if the sift can scan them itself.
 */
#ifndef ZIPPER_SIFT_INPUT_H
#define ZIPPER_SIFT_INPUT_H

#include "storage/itemptr.h"
#include "utils/relcache.h"

#include "db/query.h"
#include "sift/entry.h"
#include "sift/lookup.h"

/* A heap table, with the conditions and columns that the query has for it */
typedef struct Leaf
{
	Side side;
	int number; /* in its input */
	Scan *plan;
	Relation table;
	Lookup *lookup; /* NULL to read every page */
} Leaf;

typedef struct Input
{
	Side side;
	const char *query;
	QueryEnvironment *stages;
	PlannedStmt *plan;
	TupleDesc columns;
	int flag_column;
	List *leaves;	  /* NIL if the executor has to feed the sift */
	RowCallback emit; /* takes the rows that pass */
	void *emit_state;
	int64 passed_rows;
} Input;

/* A leaf's number, a block and an offset make up the place in an address. */
#define PLACE_OFFSET_BITS 12
#define PLACE_BLOCK_BITS 32
#define MOST_LEAVES (1 << (ADDRESS_PLACE_BITS - PLACE_BLOCK_BITS - PLACE_OFFSET_BITS))

static inline Address
leaf_address(const Leaf *leaf, BlockNumber block, OffsetNumber offset)
{
	uint64 page = (uint64) leaf->number << PLACE_BLOCK_BITS | block;

	return make_address(leaf->side, page << PLACE_OFFSET_BITS | offset);
}

/* Returns the leaf's number. */
static inline int
leaf_locate(Address address, ItemPointer tuple)
{
	uint64 place = address_place(address);

	ItemPointerSet(tuple, (BlockNumber) (place >> PLACE_OFFSET_BITS),
				   (OffsetNumber) (place & ((1 << PLACE_OFFSET_BITS) - 1)));
	return (int) (place >> (PLACE_BLOCK_BITS + PLACE_OFFSET_BITS));
}

extern Input *input_plan(Side side, const char *query, QueryEnvironment *stages);
extern void input_open_leaves(Input *input, int entry_columns, double expected_rows);
extern void input_close_leaves(Input *input);
extern void inputs_check_shape(Input *const *inputs, int key_columns, int compared_columns);
extern void input_check_series_shape(const Input *input, int key_columns, int compared_columns);

extern uint64 leaves_blocks(List *leaves);

#endif
