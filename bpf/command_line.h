/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Command lines are sent from here, since a process may be gone before user space could look. */
#pragma once

#include "bpf/arguments.h"
#include "bpf/maps.h"
#include "bpf/runtime/interp.h"

/* So much of a command line is read at every sample, to see whether it has changed. */
#define WATCHED_WORDS 16

/* By the remainder of a process's ID, a hash of what its command line was last sent for. */
static __u64 told[4096];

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

/* Servers rewrite theirs, so it is sent again when its start changes, and every second or so. */
static __always_inline void tell_command_line(struct scratch *scratch, struct task_struct *task)
{
	const struct sample *sample = &scratch->sample;
	const struct mm_struct *mm = task->mm;
	__u64 *last = &told[sample->pid % (sizeof(told) / sizeof(*told))];
	__u64 occasion = sample->image.start_time ^ sample->image.exec_count << 56 ^
			 sample->header.time >> 30 << 32 ^ hash_of_title(scratch, mm);
	__u64 size;

	if (*last == occasion)
		return;
	size = read_command_line(scratch, mm->arg_start, mm->arg_end, title_end(mm));
	if (size && !bpf_ringbuf_output(&ring, &scratch->command_line, size, BPF_RB_NO_WAKEUP))
		*last = occasion;
}
