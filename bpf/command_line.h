/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Command lines are sent from here, since a process may be gone before user space could look. */
#pragma once

#include "bpf/maps.h"

/* By the remainder of a process's ID, a hash of what its command line was last sent for. */
static __u64 told[4096];

/* Once for each program, and again every second or so, as servers rewrite theirs. */
static __always_inline void tell_command_line(struct scratch *scratch, struct task_struct *task)
{
	const struct sample *sample = &scratch->sample;
	struct process_note *note = &scratch->command_line.note;
	__u64 *last = &told[sample->pid % (sizeof(told) / sizeof(*told))];
	__u64 occasion = sample->image.start_time ^ sample->image.exec_count << 56 ^
			 sample->header.time >> 30 << 32;
	__u64 start = task->mm->arg_start, size = task->mm->arg_end - start;

	if (*last == occasion)
		return;
	if (size > MAX_COMMAND_LINE)
		size = MAX_COMMAND_LINE;
	*note = (struct process_note){ sample->header, sample->pid, size };
	note->header.type = RECORD_COMMAND_LINE;
	if (!bpf_probe_read_user(scratch->command_line.bytes, size, (void *)start) &&
	    !bpf_ringbuf_output(&ring, note, sizeof(*note) + size + sizeof(__u64),
				BPF_RB_NO_WAKEUP))
		*last = occasion;
}
