/* What each call should do, worked out in memory from the documented rules alone. */
#ifndef MODEL_H
#define MODEL_H

#include "call.h"
#include "chain.h"
#include "layout.h"

#define MAX_LOADS 512

#define NULL_VALUE "23502"
#define DUPLICATE_KEY "21000"
#define BAD_DATA "22000"
#define BAD_OPTION "22023"
#define FUTURE_DATE "22008"
#define WRONG_STATE "55000"

typedef struct Counts
{
	int inserted;
	int updated;
	int deleted;
	int unchanged;
	int rejected;
	bool in_doubt; /* only their sum is certain */
} Counts;

/* A row of zipper_loads */
typedef struct Load
{
	Time time;
	Mode mode;
	Counts counts;
} Load;

typedef struct Model
{
	const Layout *layout;
	int next_serial;
	Timeline timelines[MAX_KEYS];
	Chain chains[MAX_KEYS];

	/* For each scope, a statement without a claim at each time that a load spoke of */
	Timeline coverage[MAX_SCOPES];
	Time adopted_through;
	Time pruned_before;
	bool has_erased;

	bool log_in_doubt; /* after a call of which the manual does not say how it is logged */
	int load_count;
	Load loads[MAX_LOADS];
} Model;

typedef struct Outcome
{
	const char *refusals;		/* NULL, or the SQLSTATEs of all the rules that the call breaks */
	const char *later_refusals; /* those that a backfill would meet after the first */
	const char *rows;
	bool any_rows;
	const char *rows_left; /* the keys that a consumed source still holds */
} Outcome;

/*
 * zipper may refuse a load that needs values which it never stored, or may manage without them.
 * For such choices the model is told how many loads the log had when zipper gave up with 55000.
 */
#define NEVER_GAVE_UP MAX_LOADS

/* model.c */
extern void start_model(Model *model, const Layout *layout);
extern Outcome play_call(Model *model, const Call *call, int gave_up_at);
extern void refuse(const char **refusals, const char *sqlstate);
extern void state(Model *model, Timeline *timeline, Statement statement);
extern void refold(Model *model, int key, int first_new);
extern void purge_deleted_keys(Model *model, const Model *before);
extern bool in_scope(const Model *model, int key, int scope);
extern bool has_statements_since(const Model *model, int scope, int first_new);
extern void keep_latest_mark(Model *model, int scope, Time until);
extern Time latest_time(const Model *model, int scope);
extern Mode default_mode(const Model *model);
extern int keys_at(const Model *model, int scope, Time time);
extern bool is_empty(const Model *model);
extern bool is_nearly_full(const Model *model);

/* loads.c */
extern Outcome merge(Model *model, const Call *call, int gave_up_at);
extern Outcome apply(Model *model, const Call *call, int gave_up_at);
/* backfill.c */
extern Outcome backfill(Model *model, const Call *call, int gave_up_at);

/* upkeep.c */
extern Outcome correct(Model *model, const Call *call);
extern Outcome roll_back(Model *model, const Call *call, bool zipper_refused);
extern Outcome prune(Model *model, const Call *call);
extern Outcome erase(Model *model, const Call *call);
extern void adopt_rows(Model *model);

#endif
