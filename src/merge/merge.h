/*
 * merge.h
 *		Folds one day into a history.
 */
#ifndef ZIPPER_MERGE_H
#define ZIPPER_MERGE_H

#include "merge/request.h"

extern Counts merge_day(const MergeRequest *request);

#endif
