/* All that is drawn once for a scenario: the shape of the tables, and their settings. */
#ifndef LAYOUT_H
#define LAYOUT_H

#include "columns.h"
#include "period.h"

#define NO_RATIO (-1.0)

/* The columns that a source has beside its key and values. */
typedef enum Extra
{
	DATE_COLUMN = 1,
	OP_COLUMN = 2,
	ORDER_COLUMNS = 4,
	OWN_PERIOD = 8,
	EXTRA_COMBINATIONS = 16
} Extra;

typedef struct Flag
{
	const char *type;
	const char *yes;
	const char *no;
} Flag;

typedef struct Layout
{
	bool greenplum;
	KeyStyle key_style;
	int key_count;
	Period period;

	bool made_by_zipper;
	const char *partition_by;
	const char *storage;
	bool in_source[VALUE_COLUMNS];
	bool in_history[VALUE_COLUMNS];
	const Flag *current_flag;
	bool numbers_versions;
	bool has_surrogate;
	bool purges;

	int stored_extras;
	bool stores_delta_mode;
	double stored_ratio;

	int delta_percent;
	Spelling date_column;
} Layout;

extern Layout random_layout(bool greenplum);
extern bool is_append_optimized(const Layout *layout);

/* The arguments that name these extras, or switch them off, where "stored" does otherwise. */
extern void append_extra_arguments(const char **arguments, int wanted, int stored);

/* The arguments of zipper_register; it must read those left out from the rows. */
extern const char *settings_sql(const Layout *layout, bool give_open_end, bool give_bound);

/* The definitions of the key and value columns that are wanted. */
extern const char *column_definitions(const Layout *layout, const bool *wanted, bool need_casts);

#endif
