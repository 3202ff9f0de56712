/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the moment at which a sleeping thread starts to wait for its interpreter's lock.
 *
 * Some interpreters move a thread into the lock's queue without waking it, so the scheduler sees
 * nothing. A walker reports such a queue in struct user_thread. The queue is then polled whenever a
 * thread of the process leaves a CPU or is sampled. Polls are frequent if the interpreter has a
 * timer thread that runs as the queue gets its first node, and then periodically until the queue is
 * empty.
 */
#pragma once

#include "bpf/sched/clock.h"

#define MAX_NEW_WAITERS 1024 /* in one poll */

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1024);
	__type(key, __u32);
	__type(value, struct lock_queues);
} lock_queues SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 8192);
	__type(key, struct lock_node);
	__type(value, struct lock_waiter);
} lock_waiters SEC(".maps");

static const struct lock_queues no_lock_queues;

/*
 * Registers the lock queue that a walker found in the sample just taken, and the thread's node if
 * the thread is asleep.
 *
 * For the verifier: here and below, keys and values are copied to the stack, since Linux 6.1 does
 * not accept any that come from a global function's arguments.
 */
__noinline int watch_lock_queue(struct scratch *scratch)
{
	struct user_thread *thread;
	const struct sample *sample;
	struct lock_queues *queues;
	__u32 pid;

	if (!settings.waits || !scratch || !scratch->walker.thread.lock_queue)
		return 0;
	thread = &scratch->walker.thread;
	sample = within_reach(&scratch->sample);
	pid = sample->pid;
	queues = bpf_map_lookup_elem(&lock_queues, &pid);
	if (!queues) {
		bpf_map_update_elem(&lock_queues, &pid, &no_lock_queues, BPF_NOEXIST);
		queues = bpf_map_lookup_elem(&lock_queues, &pid);
		globals.has_lock_queues = true;
	}
	if (queues)
		add_lock_queue(queues, thread->lock_queue);
	if (thread->futex && sample->state == WAIT_SLEEPING) {
		struct lock_node node = { pid, thread->lock_node };
		struct lock_waiter waiter = { .since = sample->since, .clock = sample->clock };

		bpf_map_update_elem(&lock_waiters, &node, &waiter, BPF_ANY);
	}
	thread->lock_queue = 0;
	return 0;
}

/* Visits one node. The loop goes from the tail towards the head, as far as the previous tail. */
static long visit_lock_node(__u32 index, struct lock_poll **context)
{
	struct lock_poll *poll = *context;
	struct lock_waiter seen = { .queued = poll->time };
	struct lock_node node = poll->node;
	const struct lock_waiter *waiter;

	if (node.address == poll->queue.head || node.address == poll->queue.last_tail ||
	    bpf_probe_read_user(&poll->links, sizeof(poll->links), (void *)node.address) ||
	    poll->links.next != poll->follower)
		return 1;
	waiter = bpf_map_lookup_elem(&lock_waiters, &node);
	if (waiter && waiter->clock && !ring_is_crowded()) {
		describe_queuing(&poll->note, waiter->clock, waiter->since, poll->time);
		send_record(&poll->note, sizeof(poll->note), false);
	}
	bpf_map_update_elem(&lock_waiters, &node, &seen, BPF_ANY);
	poll->follower = node.address;
	poll->node.address = poll->links.previous;
	return 0;
}

/* For the verifier: a global function is checked once, however often a loop calls it. */
__noinline int poll_lock_queue(struct lock_poll *poll, struct lock_queue *queue)
{
	if (!settings.waits || !poll || !queue)
		return 0;
	poll->queue = *queue;
	if (bpf_probe_read_user(&poll->links, sizeof(poll->links), (void *)poll->queue.head) ||
	    poll->links.previous == poll->queue.last_tail)
		return 0;
	queue->last_tail = poll->node.address = poll->links.previous;
	poll->follower = poll->queue.head;
	bpf_loop(MAX_NEW_WAITERS, visit_lock_node, &poll, 0);
	return 0;
}

/* @task must be the current task. */
static __always_inline void poll_lock_queues(struct task_struct *task)
{
	struct lock_queues *queues;
	struct scratch *scratch;
	__u32 pid;

	if (!globals.has_lock_queues)
		return;
	pid = process_id(task);
	queues = is_target(pid) ? bpf_map_lookup_elem(&lock_queues, &pid) : NULL;
	scratch = queues ? own_scratch() : NULL;
	if (!scratch)
		return;
	scratch->lock_poll.node.pid = pid;
	scratch->lock_poll.time = bpf_ktime_get_ns();
	for (__u32 i = 0; i < MAX_LOCK_QUEUES && queues->items[i].head; i++)
		poll_lock_queue(&scratch->lock_poll, &queues->items[i]);
}
