/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The kernel's half of the cold path: when a table is not loaded, the rest of the stack is sent to
 * user space, which finishes the walk.
 */
#pragma once

#include "bpf/native.h"

static long note_vma_end(struct task_struct *task, struct vm_area_struct *vma,
			 struct unwinder **context)
{
	(*context)->word = vma->vm_end;
	return 0;
}

/*
 * How much there may be above @sp. The main thread's stack ends at the initial stack pointer, and C
 * libraries put a thread's control block on top of its stack. Asking for the mapping comes last,
 * because that fails while another thread maps memory.
 */
static __always_inline __u64 stack_left(struct unwinder *u, struct task_struct *task, __u64 sp,
					__u64 thread_pointer)
{
	if (u->state.initial_sp - sp < MAX_COLD_STACK)
		return u->state.initial_sp - sp;
	if (thread_pointer - sp < MAX_COLD_STACK)
		return thread_pointer - sp;
	u->word = 0;
	bpf_find_vma(task, sp, note_vma_end, &u, 0);
	return u->word - sp < MAX_COLD_STACK ? u->word - sp : MAX_COLD_STACK;
}

static long send_page(__u32 index, struct unwinder **context)
{
	struct stack_page *page = &(*context)->window;

	/* Stack copies may not crowd out samples: a short stack is better than none. */
	if (bpf_ringbuf_query(&ring, BPF_RB_AVAIL_DATA) + sizeof(*page) >
	    settings.ring_size / 4 * 3)
		return 1;
	/* The untouched pages of a large frame are absent, and the callers lie beyond them. */
	if (!bpf_probe_read_user(page->bytes, sizeof(page->bytes), (void *)page->address))
		bpf_ringbuf_output(&ring, page, sizeof(*page), BPF_RB_NO_WAKEUP);
	page->address += sizeof(page->bytes);
	return 0;
}

static __always_inline void hand_over(struct scratch *scratch, struct task_struct *task,
				      __u64 thread_pointer)
{
	struct unwinder *u = &scratch->unwinder;
	struct unwind_state *state = sample_room(scratch, WORDS(*state));
	__u64 sp = u->state.regs.r[ARCH_REG_SP], size;

	/* These may be saved in frames that have been left behind. */
	unwind_load(u, UNWIND_FP, ARCH_REG_FP);
	unwind_load(u, UNWIND_AUX, ARCH_REG_AUX);
	if (state)
		*state = u->state;
	scratch->nr_words += WORDS(*state);

	u->window.header = scratch->sample.header;
	u->window.header.type = RECORD_STACK_PAGE;
	u->window.address = (sp - ARCH_RED_ZONE) & -STACK_PAGE_SIZE;
	size = sp - u->window.address + stack_left(u, task, sp, thread_pointer);
	bpf_loop(size / STACK_PAGE_SIZE + 1, send_page, &u, 0);
}
