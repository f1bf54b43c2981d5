/* Connections, and the transcript of a scenario's SQL that a failure prints. */
#ifndef SERVER_H
#define SERVER_H

#include <stdbool.h>

#include <libpq-fe.h>

#define MAX_CONNECTIONS 9

typedef struct Reply
{
	const char *sqlstate; /* NULL after success */
	const char *message;
	const char *rows; /* a line each, with | between the fields */
} Reply;

extern PGconn *connect_to_server(void);
extern void disconnect_all(void);
extern bool is_greenplum(PGconn *connection);

extern void begin_transcript(const char *options_to_repeat);
extern void record(const char *sql);
extern _Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The SQL may be several statements; the reply has the rows of them all. */
extern void send_sql(PGconn *connection, const char *sql);
extern Reply await_reply(PGconn *connection);
extern Reply ask(PGconn *connection, const char *sql);

/* These two must succeed.  Only a statement that changes something is worth recording. */
extern const char *query(PGconn *connection, const char *sql);
extern void execute(PGconn *connection, const char *sql);

#endif
