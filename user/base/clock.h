/* SPDX-License-Identifier: BSD-2-Clause */
/* Times are nanoseconds on CLOCK_MONOTONIC, which BPF and the side-band records also use. */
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

static inline u64 now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

/* A timeout for poll() that does not end before @deadline. */
static inline int msec_until(u64 deadline)
{
	u64 now = now_ns();

	return deadline > now ? (int)((deadline - now + NSEC_PER_MSEC - 1) / NSEC_PER_MSEC) : 0;
}
