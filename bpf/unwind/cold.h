/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The kernel's half of the cold path: when a table is not loaded, the rest of the stack is sent to
 * user space, which finishes the walk.
 */
#pragma once

#include "bpf/unwind/native.h"

/* A stack pointer that is further than this from the top is taken for a coroutine's. */
#define MAX_THREAD_STACK (256U << 20)

#define OWN_STACK_SIZE (4 * STACK_PAGE_SIZE)

static long note_vma_end(struct task_struct *task, struct vm_area_struct *vma,
			 struct stack_bounds **context)
{
	(*context)->end = vma->vm_end;
	return 0;
}

/*
 * Returns how many bytes of stack may lie above @sp, or at least MAX_COLD_STACK if no end is found
 * that near. The main thread's stack ends at the initial stack pointer, and C libraries put a
 * thread's control block on top of its stack. bpf_find_vma() is the last resort, because it fails
 * while another thread is mapping memory.
 */
static __always_inline __u64 stack_left(struct stack_bounds *stacks, struct task_struct *task,
					__u64 sp, __u64 thread_pointer)
{
	__u64 initial_sp = task->mm->start_stack;

	if (initial_sp - sp < MAX_COLD_STACK)
		return initial_sp - sp;
	if (thread_pointer - sp < MAX_COLD_STACK)
		return thread_pointer - sp;
	stacks->end = 0;
	bpf_find_vma(task, sp, note_vma_end, &stacks, 0);
	return stacks->end - sp;
}

static __always_inline __u64 thread_stack_top(struct task_struct *task, __u64 thread_pointer)
{
	return task->pid == task->tgid ? task->mm->start_stack : thread_pointer;
}

static __always_inline void find_stacks(struct stack_bounds *stacks, struct task_struct *task,
					__u64 sp, __u64 thread_pointer)
{
	__u64 top = thread_stack_top(task, thread_pointer);
	__u64 size = task->sas_ss_sp + task->sas_ss_size - sp;

	*stacks = (struct stack_bounds){ .top = top & -STACK_PAGE_SIZE };
	if (size >= task->sas_ss_size) {
		size = stack_left(stacks, task, sp, thread_pointer);
		if (size < MAX_COLD_STACK || top - sp > MAX_THREAD_STACK)
			stacks->top = 0;
		if (size >= MAX_COLD_STACK)
			size = stacks->top ? STACK_END_SIZE : MAX_COLD_STACK / 2;
	}
	stacks->start = (sp - ARCH_RED_ZONE) & -sizeof(__u64);
	stacks->end = (sp + (size < MAX_COLD_STACK ? size : MAX_COLD_STACK) + TOP_MARGIN) &
		      -sizeof(__u64);
}

/*
 * Generated code may have left a stack of its own to call C, and then only its frame pointer leads
 * back. That register may hold anything, so little is copied from there.
 */
static __always_inline void add_frame_pointer_stack(struct stack_bounds *stacks, __u64 fp)
{
	if (fp % sizeof(__u64) || fp < STACK_PAGE_SIZE || stacks->others[0].end ||
	    (fp + OWN_STACK_SIZE > stacks->start && fp < stacks->end))
		return;
	stacks->others[0] = (struct stack_range){ fp, fp + OWN_STACK_SIZE };
}

/* Stack copies must leave room in the ring for samples: a short stack is better than none. */
static __always_inline bool ring_has_room(void)
{
	return bpf_ringbuf_query(current_ring(), BPF_RB_AVAIL_DATA) + sizeof(struct stack_page) <=
	       globals.ring_size / 4 * 3;
}

/* Sends from the window's address to the end of its page, or to u->copy_end if that comes first. */
static __always_inline bool send_page(struct unwinder *u)
{
	struct stack_page *page = &u->window;
	__u64 size = STACK_PAGE_SIZE - page->address % STACK_PAGE_SIZE;

	if (size > u->copy_end - page->address)
		size = u->copy_end - page->address;
	page->size = size;
	opaque(size);
	return size <= STACK_PAGE_SIZE &&
	       !bpf_probe_read_user(page->bytes, size, (void *)page->address) &&
	       !bpf_ringbuf_output(current_ring(), page, sizeof(*page) - STACK_PAGE_SIZE + size,
				   BPF_RB_NO_WAKEUP);
}

/* Continues past an unreadable page: a large frame may have untouched pages below its callers. */
static long send_going_up(__u32 index, struct unwinder **context)
{
	struct unwinder *u = *context;

	if (!ring_has_room())
		return 1;
	send_page(u);
	u->window.address += u->window.size;
	return u->window.address >= u->copy_end;
}

static long send_going_down(__u32 index, struct unwinder **context)
{
	struct unwinder *u = *context;

	if (!ring_has_room() || !send_page(u))
		return 1;
	u->window.address -= STACK_PAGE_SIZE;
	return 0;
}

/* For the verifier: a global function is checked once, however many stacks there are. */
__noinline int send_stack(struct unwinder *u, __u64 start, __u64 end)
{
	if (!u || start >= end)
		return 0;
	u->window.address = start;
	u->copy_end = end;
	bpf_loop(MAX_COLD_STACK / STACK_PAGE_SIZE + 2, send_going_up, &u, 0);
	return 0;
}

/* Adds the unwinder's state to the sample, and sends the stacks' pages ahead of the sample. */
static __always_inline void start_cold_path(struct scratch *scratch, struct task_struct *task,
					    __u64 thread_pointer)
{
	struct unwinder *u = &scratch->unwinder;
	struct unwind_state *state;

	/* FP and AUX may be saved in frames that the walk has left, which are not copied. */
	unwind_load(u, ARCH_REG_FP);
	unwind_load(u, ARCH_REG_AUX);
	u->state.code = unwind_read_code(u, u->state.regs.pc);
	find_stacks(&u->stacks, task, u->state.regs.r[ARCH_REG_SP], thread_pointer);
	add_go_stacks(scratch, &u->stacks);
	if (u->state.lacks_rule)
		add_frame_pointer_stack(&u->stacks, u->state.regs.r[ARCH_REG_FP]);
	/* For the verifier: Linux 6.1 loses the bound of an offset that is spilled for a call. */
	state = sample_room(scratch, WORDS(*state));
	if (state)
		bpf_probe_read_kernel(state, sizeof(*state), &u->state); /* serves as memcpy() */
	scratch->nr_words += WORDS(*state);

	u->window.header = scratch->sample.header;
	u->window.header.type = RECORD_STACK_PAGE;
	send_stack(u, u->stacks.start, u->stacks.end);
	send_stack(u, u->stacks.others[0].start, u->stacks.others[0].end);
	send_stack(u, u->stacks.others[1].start, u->stacks.others[1].end);
	if (!u->stacks.top)
		return;
	u->window.address = u->stacks.top;
	u->copy_end = ~0ULL;
	bpf_loop(STACK_END_SIZE / STACK_PAGE_SIZE, send_going_down, &u, 0);
}
