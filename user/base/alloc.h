/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Allocation that does not fail. Callers check any size that comes from a file or from another
 * process against a limit first, so a failure here means that the machine is out of memory.
 */
#pragma once

#include <stdlib.h>

#include "base/types.h"

/* @handler must not return. Without one, running out of memory aborts. */
void set_out_of_memory_handler(void (*handler)(void));

/* Returns @memory, which a library has allocated. NULL counts as running out of memory. */
void *checked_allocation(void *memory);

void *xmalloc(size_t size);
void *xcalloc(size_t count, size_t size);
void *xrealloc(void *old, size_t size); /* libiberty calls this too */
void *xreallocarray(void *old, size_t count, size_t size);
void *xmemdup(const void *data, size_t size);
char *xstrdup(const char *string);
char *xstrndup(const char *string, size_t length);
char *xasprintf(const char *format, ...) __printf(1, 2);

static inline void free_indirect(void *pointer)
{
	free(*(void **)pointer);
}

/* Marks a pointer that is freed when it goes out of scope. */
#define __free __cleanup(free_indirect)
