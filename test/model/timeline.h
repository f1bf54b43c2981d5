/*
 * Everything that was ever said about one key, and what follows from it.
 *
 * Nothing here is kept up to date: fold() reads the whole list each time.  It
 * looks at the order of arrival only where the manual lets that decide, so a
 * history that agrees with it cannot depend on how the loads were shuffled,
 * batched or repeated.
 */
#ifndef TIMELINE_H
#define TIMELINE_H

#include "clock.h"
#include "columns.h"

#define MAX_STATEMENTS 512

typedef struct Claim
{
	bool absent;
	unsigned as_before; /* a bit for each column that a partial update leaves alone */
	Content content;
} Claim;

typedef enum Origin
{
	BY_DECREE, /* adopted, or a bound of a correction */
	BY_SNAPSHOT,
	BY_PLAIN_DELTA,
	BY_EVENT /* any row that zipper remembers */
} Origin;

typedef struct Statement
{
	int serial; /* counts up as statements arrive */
	Origin origin;
	Time time;
	Moment moment;
	int rank; /* its order_by, where 0 is all NULL */
	Claim sent;
	Claim claim;  /* the same, unless it was corrected or purged */
	bool silent;  /* a snapshot's, of a key that it skipped */
	bool is_echo; /* a snapshot's, which only repeats what the key held */
	bool corrected;
	int correction; /* which one this decree belongs to, or 0 */
	bool ends_correction;
	int resumed_serial; /* at such an end, of the call that last gave it other values */
	bool is_empty_load;
	bool deleted_keys;	  /* said of a whole load */
	bool outlasts_events; /* a scope's mark, which stays if its events are erased */

	/* What it says for the time after a correction, and since when; see resume.c */
	int news_serial;
	Claim news;
	bool by_backfill;
	bool irreplaceable; /* consumed, or a correction */
} Statement;

/* In order of time, and within a time of arrival */
typedef struct Timeline
{
	bool voids_stale_rows;
	int length;
	Statement statements[MAX_STATEMENTS];
} Timeline;

#define FOR_EACH_STATEMENT(each, timeline) \
	for (__typeof__(&(timeline)->statements[0]) each = (timeline)->statements; \
		 (each) < (timeline)->statements + (timeline)->length; (each)++)

/* What a key holds from a time at which some statement counts */
typedef struct State
{
	Time time;
	bool present;
	Content content;
	const Statement *last;
	const Statement *setters[TRACKED_COLUMNS]; /* which gave each value, if any did */
} State;

typedef struct States
{
	int length;
	State states[SLOTS];
} States;

extern void add_statement(Timeline *timeline, Statement statement);
extern void remove_statements_from(Timeline *timeline, Time time);

/* NULL stands for a key that is absent. */
extern Claim claim_to_hold(const Content *content);
extern bool same_claim(const Claim *a, const Claim *b);

/* Of two events of one time: negative if the first counts first, and 0 for a tie */
extern int compare_events(const Statement *a, const Statement *b);

extern bool events_tie(const Statement *a, const Statement *b);

/* Whether both have a time of day, and the first is the earlier */
extern bool is_earlier_in_day(Moment a, Moment b);

/* Whether a delta row or an event of this time came before the statement with this serial */
extern bool has_old_delta(const Timeline *timeline, Time time, int first_new);
extern bool is_repeat(const Timeline *timeline, const Statement *statement);
extern bool is_stale(const Timeline *timeline, const Statement *statement);
extern bool is_in_force(const Timeline *timeline, const Statement *statement);

/* The state after each statement in force, whose count is returned, and after each time's last */
extern int trace(const Timeline *timeline, State *steps);
extern void fold(const Timeline *timeline, States *states);

/* A key is absent before its first state. */
extern State state_at(const States *states, Time time);

#endif
