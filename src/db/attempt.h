/*
 * attempt.h
 *		Work that may fail without ending the transaction.
 */
#ifndef ZIPPER_ATTEMPT_H
#define ZIPPER_ATTEMPT_H

/* Runs the work in a subtransaction.  If it fails, undoes it and returns the error. */
extern ErrorData *attempt(void (*work)(void *state), void *state);

/* Starts a new transaction, in the same memory context.  Needs a nonatomic SPI connection. */
extern void commit_and_go_on(void);

#endif
