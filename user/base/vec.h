/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Growable arrays of any type. A zeroed array is empty. Growing may move the items. The macros
 * evaluate their @vec argument more than once.
 */
#pragma once

#include <string.h>

#include "base/alloc.h"

#define VEC(type)                \
	struct {                 \
		type *items;     \
		size_t count;    \
		size_t capacity; \
	}

static inline void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
	if (items && needed <= *capacity)
		return items;
	*capacity = max(needed, *capacity + *capacity / 2 + 8);
	return xreallocarray(items, *capacity, item_size);
}

#define vec_reserve(vec, needed) \
	((vec)->items = vec_grow((vec)->items, &(vec)->capacity, needed, sizeof(*(vec)->items)))

/* Appends @n uninitialized items, and returns a pointer to the first. */
#define vec_extend(vec, n)                           \
	({                                           \
		size_t n_ = (n);                     \
		vec_reserve(vec, (vec)->count + n_); \
		(vec)->count += n_;                  \
		(vec)->items + (vec)->count - n_;    \
	})

#define vec_push(vec, ...)                                       \
	do {                                                     \
		__typeof__(*(vec)->items) item_ = (__VA_ARGS__); \
		*vec_extend(vec, 1) = item_;                     \
	} while (0)

#define vec_append(vec, source, n)                                                               \
	do {                                                                                     \
		size_t count_ = (n);                                                             \
		if (count_)                                                                      \
			memcpy(vec_extend(vec, count_), source, count_ * sizeof(*(vec)->items)); \
	} while (0)

/* Replaces @removed items at @index by @added uninitialized items, and returns the first. */
#define vec_splice(vec, index, removed, added)                                \
	({                                                                    \
		size_t at_ = (index), out_ = (removed), in_ = (added);        \
		vec_reserve(vec, (vec)->count - out_ + in_);                  \
		memmove((vec)->items + at_ + in_, (vec)->items + at_ + out_,  \
			((vec)->count - at_ - out_) * sizeof(*(vec)->items)); \
		(vec)->count += in_ - out_;                                   \
		(vec)->items + at_;                                           \
	})

#define vec_last(vec) (&(vec)->items[(vec)->count - 1])

#define vec_sort(vec, order)                                                             \
	do {                                                                             \
		if ((vec)->count > 1)                                                    \
			qsort((vec)->items, (vec)->count, sizeof(*(vec)->items), order); \
	} while (0)

#define vec_deinit(vec)                         \
	do {                                    \
		free((vec)->items);             \
		memset(vec, 0, sizeof(*(vec))); \
	} while (0)

/* Declares @item as a pointer to each item in turn. */
#define vec_for_each(item, vec) \
	for (__auto_type item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

/*
 * In a sorted array, the index of the first item for which @is_before is false, or @count.
 * @is_before is an expression over the index @i.
 */
#define partition_point(count, i, is_before)                  \
	({                                                    \
		size_t low_ = 0, high_ = (count);             \
		while (low_ < high_) {                        \
			size_t i = low_ + (high_ - low_) / 2; \
			if (is_before)                        \
				low_ = i + 1;                 \
			else                                  \
				high_ = i;                    \
		}                                             \
		low_;                                         \
	})
