/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the profiled programs share: functions that stay on the stack as written, and work that is
 * measured in CPU time, so that a busy or emulated machine gives the same number of samples.
 */
#pragma once

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A function that is never inlined, cloned or merged with its twin. */
#if __has_attribute(noipa)
#define FRAME __attribute__((noipa, unused))
#else
#define FRAME __attribute__((noinline, unused))
#endif

#define INLINE static inline __attribute__((always_inline))

/* Define outer() > inner(), whose body is the argument and may use `us`. */
#define DEFINE_CHAIN(body)               \
	static FRAME void inner(long us) \
	{                                \
		body;                    \
	}                                \
	static FRAME void outer(long us) \
	{                                \
		inner(us);               \
	}

/* Repeat the statement that follows for @us of this thread's CPU time. */
#define for_cpu_time(us) for (long long end = cpu_us() + (us); cpu_us() < end;)

INLINE long long clock_us(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

INLINE long long cpu_us(void)
{
	return clock_us(CLOCK_THREAD_CPUTIME_ID);
}

INLINE void count_to(long limit)
{
	for (long i = 0; i < limit; i++)
		__asm__ volatile("");
}

/* Reads the clock seldom enough to stay the leaf, and often enough to overshoot by a few percent.
 */
static FRAME void spin(long us)
{
	for_cpu_time(us) count_to(us < 5000 ? us * 100 : 500000);
}

INLINE const char *argument(int argc, char **argv, int index)
{
	if (index >= argc)
		errx(2, "argument %d is missing", index);
	return argv[index];
}

/* Every program's first argument is its CPU time in milliseconds. */
INLINE long duration_us(int argc, char **argv)
{
	return (long)(strtod(argument(argc, argv, 1), NULL) * 1000);
}

INLINE long number_argument(int argc, char **argv, int index)
{
	return strtol(argument(argc, argv, index), NULL, 0);
}

INLINE int mode_is(int argc, char **argv, const char *mode)
{
	return strcmp(argument(argc, argv, 2), mode) == 0;
}
