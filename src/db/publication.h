/*
 * publication.h
 *		Keeps a load from making what a subscriber of logical replication would lack.
 */
#ifndef ZIPPER_PUBLICATION_H
#define ZIPPER_PUBLICATION_H

/* Could a subscriber be receiving the rows of this table, or of its partitions? */
extern bool is_replicated(Oid relid);

/*
 * For a load that makes this table, or adds columns to it.  "what" names the new thing,
 * and the statement is the one that would make it on both sides.
 */
extern void refuse_if_replicated(Oid relid, const char *what, const char *statement);

#endif
