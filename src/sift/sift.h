/*
 * sift.h
 *		Drops the rows that have not changed, without a join.
 */
#ifndef ZIPPER_SIFT_H
#define ZIPPER_SIFT_H

#include "sift/request.h"

/*
 * Sifts a source against the versions.  In the rows that pass, the boolean has a new meaning: it is
 * true in a version that is "unmatched", which is sure to differ from every row of the source.
 */
extern Candidates sift(Staging *staging, const SiftRequest *request);

/*
 * Sifts a series of snapshots, each against the one before.  The query returns the key columns, the
 * compared columns, the must-pass boolean, a timestamptz "time", and any further columns.
 *
 * A row is dropped only if it repeats its key's row at the previous time, each is the key's only
 * row at its time, and neither must pass.  A row with no time passes, and is counted in none.
 *
 * Where a key has rows at one time and none at the next, a copy of one of them is added, with that
 * next time.  These copies alone come out as unmatched.  For this, keys are told apart by
 * their images.  So a key with two spellings, such as 1.0 and 1.00, vanishes once for each, perhaps
 * at a time when a row with the other passes.  A key with a NULL in it never vanishes.
 *
 * If the sink has a callback, the rows go there and not into a stage.
 *
 * On Greenplum the query must be a plain SELECT from a table that is distributed by key.
 */
extern Series sift_series(Staging *staging, const char *query, int key_columns,
						  int compared_columns, RowSink sink);

#endif
