#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "text.h"

typedef struct Allocation
{
	struct Allocation *older;
	char characters[];
} Allocation;

static Allocation *newest;

static __attribute__((format(printf, 1, 0))) const char *
format_text(const char *format, va_list arguments)
{
	va_list measured;
	size_t size;
	Allocation *allocation;

	va_copy(measured, arguments);
	size = vsnprintf(NULL, 0, format, measured) + 1;
	va_end(measured);

	allocation = malloc(sizeof(Allocation) + size);
	if (allocation == NULL)
		abort();
	vsnprintf(allocation->characters, size, format, arguments);
	allocation->older = newest;
	newest = allocation;
	return allocation->characters;
}

const char *
text(const char *format, ...)
{
	va_list arguments;
	const char *result;

	va_start(arguments, format);
	result = format_text(format, arguments);
	va_end(arguments);
	return result;
}

void
append(const char **list, const char *separator, const char *format, ...)
{
	va_list arguments;
	const char *item;

	va_start(arguments, format);
	item = format_text(format, arguments);
	va_end(arguments);
	*list = *list ? text("%s%s%s", *list, separator, item) : item;
}

void
free_texts(void)
{
	while (newest != NULL)
	{
		Allocation *older = newest->older;

		free(newest);
		newest = older;
	}
}
