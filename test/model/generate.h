/* Draws calls.  It looks at the model only to make them interesting, and predicts nothing. */
#ifndef GENERATE_H
#define GENERATE_H

#include "model.h"

#define MAX_BACKFILL_DAYS 5

extern void generate_call(Call *call, const Model *model, bool may_backfill);

/* A day in or near the part of the calendar that is loaded. */
extern int random_day(const Model *model);

#endif
