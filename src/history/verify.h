/*
 * verify.h
 *		Whether the load log still describes the table's rows.
 */
#ifndef ZIPPER_VERIFY_H
#define ZIPPER_VERIFY_H

#include "model/history.h"

typedef enum Agreement
{
	ROWS_AGREE,	   /* perhaps after loads that a restore undid were struck from the log */
	ROWS_ARE_GONE, /* the table was emptied */
	ROWS_ARE_NEW   /* they must be adopted afresh */
} Agreement;

/* With force, rows that may come from a copy of unknown age are taken to be up to date. */
extern Agreement compare_log_with_rows(const History *history, bool force);

/* Would the rows read back as loaded under this history's settings, which may be new? */
extern bool loads_fit_periods(const History *history);

#endif
