/* One call that may change the history, with the rows of its source. */
#ifndef CALL_H
#define CALL_H

#include "chain.h"

#define MAX_ROWS 512
#define NULL_KEY (-1)
#define FAR_FUTURE 200000

/* The two order columns are the digits of a rank in this base, with NULL for 0. */
#define RANK_BASE 3

typedef enum Operation
{
	UPSERT,
	DELETE,
	BAD_OPERATION
} Operation;

typedef struct Row
{
	int key;
	Content content;
	int day;
	Operation operation;
	const char *operation_sql;
	int rank;
	int valid_from; /* NO_DAY for no bound */
	int valid_until;
} Row;

typedef enum CallKind
{
	MERGE_CALL,
	BACKFILL_CALL,
	ROLLBACK_CALL
} CallKind;

typedef enum Mode
{
	MODE_NOT_GIVEN,
	SNAPSHOT,
	DELTA
} Mode;

typedef struct Call
{
	CallKind kind;
	int day; /* of a merge, or that a rollback keeps */

	int extras;
	Mode mode;
	double max_delete_ratio;
	bool allow_past;

	int from_day; /* of a backfill; NO_DAY if not given */
	int to_day;
	bool reload;

	bool force;

	int row_count;
	Row rows[MAX_ROWS];
} Call;

#endif
