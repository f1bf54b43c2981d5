/* What each call should do, worked out in memory from the documented rules alone. */
#ifndef MODEL_H
#define MODEL_H

#include "call.h"
#include "layout.h"

#define MAX_LOADS 512

typedef struct Load
{
	int day;
	Mode mode;
	int inserted;
	int updated;
	int deleted;
	int unchanged;
} Load;

typedef struct Model
{
	const Layout *layout;
	Chain chains[MAX_KEYS];
	int adopted_through;
	int load_count;
	Load loads[MAX_LOADS];
} Model;

typedef struct Outcome
{
	const char *refusals; /* NULL, or the SQLSTATEs of all the rules that the call breaks */
	const char *rows;
} Outcome;

/* What every key should hold once a day is merged. */
typedef struct Target
{
	const char *refusals;
	Mode mode;
	bool mentioned[MAX_KEYS];
	const Content *contents[MAX_KEYS];
} Target;

extern int latest_day(const Model *model);
extern int next_loaded_day(const Model *model, int day);
extern Mode default_mode(const Model *model);
extern bool is_empty(const Model *model);

extern Target read_source(const Model *model, const Call *call, int day);
extern Outcome apply_call(Model *model, const Call *call);
extern void adopt_rows(Model *model);

#endif
