// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/lock_queue.h"

#include <bpf/bpf.h>

static void add_queue(struct program *program, u32 pid, u64 head)
{
	struct lock_queues queues = {};

	bpf_map_lookup_elem(program->lock_queues_fd, &pid, &queues);
	if (add_lock_queue(&queues, head))
		bpf_map_update_elem(program->lock_queues_fd, &pid, &queues, BPF_ANY);
	program->globals->has_lock_queues = true;
}

u64 lock_queue_watch(struct program *program, const struct sample *sample,
		     const struct user_thread *thread)
{
	struct lock_node node = { sample->pid, thread->lock_node };
	struct lock_waiter waiter;

	if (!thread->lock_queue)
		return 0;
	add_queue(program, sample->pid, thread->lock_queue);
	if (!thread->futex)
		return 0;
	if (!bpf_map_lookup_elem(program->lock_waiters_fd, &node, &waiter) &&
	    waiter.queued > sample->since)
		return waiter.queued;
	waiter = (struct lock_waiter){ .since = sample->since, .clock = sample->clock };
	if (sample->state == WAIT_SLEEPING)
		bpf_map_update_elem(program->lock_waiters_fd, &node, &waiter, BPF_ANY);
	return 0;
}
