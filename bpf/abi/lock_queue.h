/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The keys and values of the maps in bpf/sched/lock_queue.h, which the sweeper also writes to. */
#pragma once

#include <stdbool.h>

#include "bpf/abi/waits.h"

#define MAX_LOCK_QUEUES 8 /* of one process, which may have several interpreter locks */

/* A queue is a circular, doubly linked list in the target. */
struct lock_links {
	__u64 next;
	__u64 previous;
};

/* The value of the lock_queues map, whose key is a process ID. Entries in use come first. */
struct lock_queues {
	struct lock_queue {
		__u64 head;
		__u64 last_tail; /* at the last poll */
	} items[MAX_LOCK_QUEUES];
};

struct lock_node {
	__u64 pid;
	__u64 address;
};

/*
 * The value of the lock_waiters map, whose key is a struct lock_node. It has either the start and
 * the clock ID of a sleep that is being watched, or the time at which the node was last found to
 * have joined a queue.
 */
struct lock_waiter {
	__u64 since;
	__u64 clock;
	__u64 queued;
};

/* What a CPU keeps between the iterations of a poll. */
struct lock_poll {
	struct lock_queue queue;
	struct lock_node node;
	struct lock_links links;
	__u64 follower; /* the node that was visited last */
	__u64 time;
	struct clock_note note;
};

/* Returns false if the queue was already listed. In a full list, it replaces another queue. */
static inline bool add_lock_queue(struct lock_queues *queues, __u64 head)
{
	for (__u32 i = 0; i < MAX_LOCK_QUEUES; i++) {
		if (queues->items[i].head == head)
			return false;
		if (!queues->items[i].head) {
			queues->items[i].head = head;
			return true;
		}
	}
	queues->items[(head >> 4 ^ head >> 10) % MAX_LOCK_QUEUES] =
		(struct lock_queue){ .head = head };
	return true;
}

static inline void describe_queuing(struct clock_note *note, __u32 clock, __u64 since, __u64 time)
{
	*note = (struct clock_note){ .header = { RECORD_CLOCK, 0, time },
				     .since = since,
				     .time = time,
				     .clock = clock,
				     .event = CLOCK_QUEUED,
				     .state = WAIT_LOCK };
}
