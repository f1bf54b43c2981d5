/* Checks what the server holds, and what its reading calls say, against the model. */
#ifndef VERIFY_H
#define VERIFY_H

#include "client.h"
#include "model.h"

extern const char *history_query(const Layout *layout);

/*
 * NULL if the rows of that query are the model's.  The model learns from them the
 * surrogates of new rows, and which of the allowed untracked values were kept.
 */
extern const char *history_difference(Model *model, const char *rows);

/* The history, the log, zipper_check, and zipper_diff_dates and the helpers on random days. */
extern void verify_state(PGconn *connection, Model *model);

/* zipper_diff, for a merge that is prepared and not yet made. */
extern void verify_diff(const Client *client, const Model *model, const Call *call);

#endif
