/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Times are nanoseconds on the kernel's own CLOCK_MONOTONIC, which BPF and the side-band records
 * use. In a time namespace clock_gettime() adds an offset to that clock, which now_ns() removes.
 */
#pragma once

#include <time.h>

#include "base/types.h"

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

static inline u64 timespec_ns(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static inline u64 clock_ns(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return timespec_ns(time);
}

u64 now_ns(void);

/* Converts @time for the system calls that wait until an absolute time on CLOCK_MONOTONIC. */
struct timespec monotonic_deadline(u64 time);

/* A timeout for poll() that does not end before @deadline. */
static inline int msec_until(u64 deadline)
{
	u64 now = now_ns();

	return deadline > now ? (int)((deadline - now + NSEC_PER_MSEC - 1) / NSEC_PER_MSEC) : 0;
}
