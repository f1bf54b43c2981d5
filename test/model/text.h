/* Strings that live until free_texts(), which is called between scenarios. */
#ifndef TEXT_H
#define TEXT_H

#define LENGTH(array) ((int) (sizeof(array) / sizeof((array)[0])))

extern const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Adds an item to a list that starts as NULL. */
extern void append(const char **list, const char *separator, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

extern void free_texts(void);

#endif
