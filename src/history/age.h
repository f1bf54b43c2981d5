/*
 * age.h
 *		Whether the rows have the last loads, where their periods do not tell.
 */
#ifndef ZIPPER_AGE_H
#define ZIPPER_AGE_H

#include "history/evidence.h"

/*
 * Forgets the last loads if witnesses show that the rows lack them, and doubts them if nothing
 * shows it either way.  Fails if the table was refilled with rows that may lack a load's periods.
 * "match" is what go_back_to_copy returned.
 */
extern void settle_age_of_rows(const History *history, const Tally *tally, int64 match,
							   Rewrite rewrite);

#endif
