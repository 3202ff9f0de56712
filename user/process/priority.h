/* SPDX-License-Identifier: BSD-2-Clause */
/* The scheduling priority of our own threads. */
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#define URGENT_NICE (-15)

/* Raises the priority of a thread that runs briefly but must not wait for a CPU. */
static inline void raise_thread_priority(void)
{
	setpriority(PRIO_PROCESS, gettid(), URGENT_NICE);
}
