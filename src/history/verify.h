/*
 * verify.h
 *		Whether the load log still describes the table's rows.
 */
#ifndef ZIPPER_VERIFY_H
#define ZIPPER_VERIFY_H

#include "model/history.h"

extern bool log_describes_rows(const History *history, bool has_any_rows);
extern bool loads_fit_periods(const History *history);

#endif
