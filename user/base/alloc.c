// SPDX-License-Identifier: BSD-2-Clause
#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void (*out_of_memory)(void);

void set_out_of_memory_handler(void (*handler)(void))
{
	out_of_memory = handler;
}

void *checked_allocation(void *memory)
{
	if (memory)
		return memory;
	if (out_of_memory)
		out_of_memory();
	abort();
}

void *xmalloc(size_t size)
{
	return checked_allocation(malloc(size ?: 1));
}

void *xcalloc(size_t count, size_t size)
{
	return checked_allocation(calloc(count ?: 1, size ?: 1));
}

void *xrealloc(void *old, size_t size)
{
	return checked_allocation(realloc(old, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return checked_allocation(reallocarray(old, count ?: 1, size ?: 1));
}

void *xmemdup(const void *data, size_t size)
{
	void *copy = xmalloc(size);

	return size ? memcpy(copy, data, size) : copy;
}

char *xstrdup(const char *string)
{
	return checked_allocation(strdup(string));
}

char *xstrndup(const char *string, size_t length)
{
	return checked_allocation(strndup(string, length));
}

char *xasprintf(const char *format, ...)
{
	char *string;
	va_list args;

	va_start(args, format);
	if (vasprintf(&string, format, args) < 0)
		string = NULL;
	va_end(args);
	return checked_allocation(string);
}
