/*
 * step.h
 *		Works out one key's state at one cut time.
 */
#ifndef ZIPPER_FOLD_STEP_H
#define ZIPPER_FOLD_STEP_H

#include "fold/state.h"

extern void open_step(Fold *fold, TimestampTz time);
extern void move_stored_bound(Fold *fold, TimestampTz bound, Row *version);
extern void begin_statements(Fold *fold);
extern void close_step(Fold *fold);

/* These take an event, or NULL for a statement that sets every field. */
extern void apply_stored(Fold *fold, const Row *event);
extern void apply_again(Fold *fold, Row *event);
extern void withdraw_stored(Fold *fold, const Row *event);
extern void apply_new(Fold *fold, Row *event);

extern void begin_correction(Fold *fold, Row *correction);
extern void end_correction(Fold *fold);
extern void remember(Fold *fold, EntryKind kind, const Row *row, int flags, int64 hash);
extern void forget(Fold *fold, const Row *entry);
extern void refuse_step(Fold *fold, Refusal refusal, TimestampTz other_time);

#endif
