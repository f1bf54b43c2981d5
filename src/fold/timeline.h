/*
 * timeline.h
 *		Brings each key's rows together, and folds them where they lie.
 */
#ifndef ZIPPER_FOLD_TIMELINE_H
#define ZIPPER_FOLD_TIMELINE_H

#include "db/bulk.h"
#include "db/stage.h"
#include "fold/edits.h"

typedef struct Timeline Timeline;

/* Where a writer takes the edits, their stage keeps only the first few, as samples. */
#define SAMPLED_EDITS 2

/* The fold's results */
typedef struct Edits
{
	Stage *stages[EDIT_KINDS]; /* NULL where there are none */
	EditSummary summaries[EDIT_KINDS];
	BulkWriter *writers[EDIT_KINDS];
} Edits;

/* Is asked when a kind's first edit comes.  It may return a writer, to take the stage's rows. */
typedef BulkWriter *(*WriterChoice)(EditKind kind, const Stage *stage, void *state);

extern Timeline *timeline_begin(Staging *staging, const FoldPlan *plan, TupleDesc columns);

/* These take rows in the plan's layout, and return their number.  A stage lies beside it. */
extern int64 timeline_add(Timeline *timeline, const char *select, PlanStyle style);
extern int64 timeline_add_stage(Timeline *timeline, const Stage *stage);

/* Takes such rows one by one.  On Greenplum it has no callback, as they are on the segments. */
extern RowSink timeline_sink(Timeline *timeline);

/* For ROW_LOADs, which every key of their scope needs. */
extern void timeline_add_loads(Timeline *timeline, const char *select, PlanStyle style);

/* Is the timeline in this backend, with no stored version in it? */
extern bool timeline_lacks_versions(const Timeline *timeline);

/* Either ends the timeline.  The plan may have gained loads. */
extern Edits *timeline_fold(Timeline *timeline, const FoldPlan *plan, WriterChoice choose_writer,
							void *state);
extern void timeline_list(Timeline *timeline, const FoldPlan *plan, RowCallback callback,
						  void *state);

/* Stages rows in the plan's layout, which on Greenplum then lie with their key's other rows. */
extern Stage *stage_beside_timeline(Staging *staging, const char *select);

#endif
