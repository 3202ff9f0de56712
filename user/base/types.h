/* SPDX-License-Identifier: BSD-2-Clause */
/* The short integer names, and the few macros that every file wants. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s8 s8;
typedef __s16 s16;
typedef __s32 s32;
typedef __s64 s64;

#define KiB (1ULL << 10)
#define MiB (1ULL << 20)
#define GiB (1ULL << 30)

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* @unit is a power of two. */
#define round_down(x, unit) ((x) & ~((__typeof__(x))(unit)-1))
#define round_up(x, unit) round_down((x) + (unit)-1, unit)

#define swap(a, b)                      \
	({                              \
		__auto_type old_ = (a); \
		(a) = (b);              \
		(b) = old_;             \
	})

#define min(a, b)                     \
	({                            \
		__auto_type a_ = (a); \
		__auto_type b_ = (b); \
		a_ < b_ ? a_ : b_;    \
	})
#define max(a, b)                     \
	({                            \
		__auto_type x_ = (a); \
		__auto_type y_ = (b); \
		x_ > y_ ? x_ : y_;    \
	})

/* The result that qsort() wants, for two numbers. */
#define compare(a, b) (((a) > (b)) - ((a) < (b)))

/* Reads a number that another thread, or a BPF program, may be changing. */
#define read_once(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)

#define __printf(format_arg, first_arg) __attribute__((format(printf, format_arg, first_arg)))

/* Runs @function on the variable's address when it goes out of scope. */
#define __cleanup(function) __attribute__((cleanup(function)))
