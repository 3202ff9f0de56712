/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* BPF sends command lines, since a process may be gone before user space could read them. */
#pragma once

#include "bpf/arguments.h"
#include "bpf/maps.h"
#include "bpf/runtime/interp.h"

/* This many words of a command line are read at every sample, to see whether it has changed. */
#define WATCHED_WORDS 16

/* The key under which each command line was last sent, indexed by process ID modulo the size. */
static __u64 last_sent[4096];

/* A title may overflow the arguments only into an environment that follows them. */
static __always_inline __u64 title_end(const struct mm_struct *mm)
{
	return mm->env_start == mm->arg_end && mm->env_end > mm->arg_end ? mm->env_end :
									   mm->arg_end;
}

static __always_inline __u64 hash_of_title(struct scratch *scratch, const struct mm_struct *mm)
{
	__u64 *words = (__u64 *)scratch->command_line.bytes;
	__u64 size = title_end(mm) - mm->arg_start, hash = 0;

	__builtin_memset(words, 0, WATCHED_WORDS * sizeof(*words));
	if (size > WATCHED_WORDS * sizeof(*words))
		size = WATCHED_WORDS * sizeof(*words);
	bpf_probe_read_user(words, size, (void *)mm->arg_start);
	for (int i = 0; i < WATCHED_WORDS; i++)
		hash = mix(hash, words[i]);
	return hash;
}

/*
 * Servers rewrite their command lines. So a command line is sent again when its start changes, and
 * otherwise about once a second (2^30 ns).
 */
static __always_inline void send_command_line(struct scratch *scratch, struct task_struct *task)
{
	const struct sample *sample = &scratch->sample;
	const struct mm_struct *mm = task->mm;
	__u64 *last = &last_sent[sample->pid % (sizeof(last_sent) / sizeof(*last_sent))];
	__u64 key = sample->image.start_time ^ sample->image.exec_count << 56 ^
		    sample->header.time >> 30 << 32 ^ hash_of_title(scratch, mm);
	__u64 size;

	if (*last == key)
		return;
	size = read_command_line(scratch, mm->arg_start, mm->arg_end, title_end(mm));
	if (size &&
	    !bpf_ringbuf_output(current_ring(), &scratch->command_line, size, BPF_RB_NO_WAKEUP))
		*last = key;
}
