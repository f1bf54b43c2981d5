/*
 * events.h
 *		Tells a step's new events from repeats, corrections and stale ones.
 */
#ifndef ZIPPER_FOLD_EVENTS_H
#define ZIPPER_FOLD_EVENTS_H

#include "fold/state.h"

extern bool backfill_passes_over(Fold *fold, const Row *event);

extern void take_remembered_event(Fold *fold, Row *entry);
extern void take_new_event(Fold *fold, Row *event);
extern bool event_is_replaced(const Fold *fold, const Row *event);
extern void end_orders_of_step(Key *key);

#endif
