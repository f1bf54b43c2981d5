/* The statements that a source's rows make, before the history is looked at. */
#ifndef BATCH_H
#define BATCH_H

#include "model.h"

typedef struct Entry
{
	int key;
	const Row *row;
	Statement statement;
	bool rejected;
	bool is_moot; /* it ties with another row, but a later one outdoes both */
} Entry;

typedef struct Batch
{
	const Layout *layout;
	const Call *call;
	Origin origin;
	Moment moment; /* of the whole load, or NO_MOMENT if the rows count from their own times */
	Moment scope_moments[MAX_SCOPES]; /* the same, unless a backfill rereads the scope's day */
	const char *refusals;
	unsigned scopes; /* a bit for each that it covers */
	unsigned
		revisited;	  /* of those, where a backfill's snapshot only adds the keys that came late */
	unsigned thinned; /* of those, where it adds only the keys that were skipped */
	int length;
	Entry entries[MAX_ROWS];
} Batch;

#define FOR_EACH_ENTRY(each, batch) \
	for (__typeof__(&(batch)->entries[0]) each = (batch)->entries; \
		 (each) < (batch)->entries + (batch)->length; (each)++)

/* Takes the rows that are dated from the one time until the other, and all if none is dated. */
extern void read_rows(Batch *batch, const Layout *layout, const Call *call, Origin origin,
					  Moment moment, Time from, Time until);
extern void reject_duplicates(Batch *batch, const Model *model);
extern Moment moment_of_rows(const Model *model, const Call *call, Time from, Time until);

/* Both, as a merge's options say */
extern void read_merge(Batch *batch, const Model *model, const Call *call);

/* Its own time, or that of its latest row */
extern Time time_of_batch(const Layout *layout, const Batch *batch);
extern bool covers(const Batch *batch, int scope);
extern bool is_revisited(const Batch *batch, int scope);
extern const Entry *greatest_entry(const Batch *batch, int key);

/* Adds the batch to the timelines, and folds them. */
extern void state_batch(Model *model, const Batch *batch);
extern void mark_rejected_rows(Model *model, const Batch *batch, Time logged);

/* Does so unless a guard refuses, and logs the load. */
extern Outcome load_batch(Model *model, const Batch *batch, int gave_up_at);

#endif
