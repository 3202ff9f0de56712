/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * Finds the thread pointer of a main thread where the kernel's copy may be stale. On arm64 a new
 * program sets the register itself, and the copy is the previous program's until the thread is next
 * switched out. On a quiet machine, that can take longer than a script runs.
 *
 * glibc tells the kernel of the robust list in its struct pthread, which the thread control block
 * follows. The size of that struct varies by release, so the block is searched for.
 */
#pragma once

#include "bpf/runtime/interp.h"

#define MAX_PTHREAD_TAIL 4096 /* from the robust list to the end of struct pthread */
#define TCB_SIZE 16	      /* also its least alignment */
#define DTV_FIRST_BLOCK 16    /* where the vector of TLS blocks has the first module's */
#define MAX_TLS_ALIGNMENT 4096

/*
 * A thread control block starts with the address of the vector. The first TLS block follows the
 * control block, at its own alignment.
 */
static __always_inline bool is_control_block(struct interp_walker *w, __u64 address)
{
	__u64 vector = read_word(w, address);
	__u64 gap = vector ? read_word(w, vector + DTV_FIRST_BLOCK) - address : 0;

	return gap >= TCB_SIZE && gap <= MAX_TLS_ALIGNMENT && !(gap & (gap - 1));
}

/* For the verifier: a helper's copy of a pointer is a number. */
static __always_inline __u64 robust_list(void)
{
	struct task_struct *task = bpf_get_current_task_btf();

	return (__u64)BPF_CORE_READ(task, robust_list);
}

static long try_control_block(__u32 index, struct interp_walker **context)
{
	__u64 address = (robust_list() / TCB_SIZE + index) * TCB_SIZE;

	if (!is_control_block(*context, address))
		return 0;
	(*context)->thread.pointer = address;
	return 1;
}

/* Corrects w->thread.pointer. The current task must be a main thread. */
__noinline int refresh_thread_pointer(struct interp_walker *w)
{
	__u64 list = robust_list();

	if (!w || !list)
		return 0;
	if (w->thread.pointer - list > MAX_PTHREAD_TAIL || !is_control_block(w, w->thread.pointer))
		bpf_loop(MAX_PTHREAD_TAIL / TCB_SIZE, try_control_block, &w, 0);
	return 0;
}
