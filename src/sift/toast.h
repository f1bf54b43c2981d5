/*
 * toast.h
 *		Fetches many out-of-line values through one index scan.
 */
#ifndef ZIPPER_SIFT_TOAST_H
#define ZIPPER_SIFT_TOAST_H

typedef struct ToastReader ToastReader;

extern ToastReader *toast_reader_create(void);
extern struct varlena *toast_reader_fetch(ToastReader *reader, const struct varlena *pointer);
extern void toast_reader_close(ToastReader *reader);

#endif
