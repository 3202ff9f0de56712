/* SPDX-License-Identifier: BSD-2-Clause */
/* A radix sort for long lists of addresses, where qsort() would be slowed by its callback. */
#pragma once

#include "base/types.h"

/*
 * Like qsort_r(), for items that start with a u32 key. @order must sort by that key first, and is
 * called only to break ties.
 */
void sort_by_key(void *items, size_t count, size_t size,
		 int (*order)(const void *a, const void *b, void *context), void *context);
