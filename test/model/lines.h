/* Compares the server's replies with the model's, as lines in any order. */
#ifndef LINES_H
#define LINES_H

#include "model.h"
#include "server.h"

/* NULL if they agree, else a report.  Expected lines that are NULL stand for none. */
extern const char *lines_difference(const char *expected, const char *actual);

/* The rest of the first line that starts so, or NULL. */
extern const char *rest_of_line(const char *lines, const char *start);

extern bool is_refused_as(Reply reply, Outcome outcome);
extern void expect_reply(const char *sql, Reply reply, Outcome outcome);
extern void expect_rows(PGconn *connection, const char *sql, const char *expected);

#endif
