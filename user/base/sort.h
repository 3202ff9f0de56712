/* SPDX-License-Identifier: BSD-2-Clause */
/* Sorting long lists of addresses, for which qsort() would spend its time calling the comparison.
 */
#pragma once

#include "base/types.h"

/* As qsort_r(), for items that start with a u32 by which @order sorts first. */
void sort_by_key(void *items, size_t count, size_t size,
		 int (*order)(const void *a, const void *b, void *context), void *context);
