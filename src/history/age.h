/*
 * age.h
 *		Whether the rows have the last loads, where their periods do not tell.
 */
#ifndef ZIPPER_AGE_H
#define ZIPPER_AGE_H

#include "history/tally.h"

/*
 * Forgets the last loads if witnesses show that the rows lack them.  Fails if the rows may come
 * from a copy whose age nothing shows, unless no more than the latest time's values are in doubt.
 * "match" is what go_back_to_copy returned.
 */
extern void settle_age_of_rows(const History *history, const Tally *tally, int64 match,
							   bool may_be_copy);

#endif
