/* Makes and registers the history table of a scenario, which is named "history". */
#ifndef HISTORY_H
#define HISTORY_H

#include "model.h"
#include "server.h"

/* Starts from an empty schema "model". */
extern void create_history(PGconn *connection, const Layout *layout);

/* Unregisters the table and has it adopted, with fewer settings if its rows decide them. */
extern void adopt_history(PGconn *connection, const Model *model);

#endif
