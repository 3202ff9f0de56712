/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Reads a command line as /proc/PID/cmdline gives it. This is compiled into the sweeper too. */
#pragma once

#include "bpf/scratch.h"
#include "bpf/walker.h"

/*
 * Fills in scratch->command_line, and returns the size of that record, or 0 on failure. A process
 * that has overwritten the last NUL of its arguments has set a title, which may extend to
 * @title_end. One byte more than MAX_COMMAND_LINE is read, so that user space can tell when the
 * line was cut.
 */
static __always_inline __u64 read_command_line(struct scratch *scratch, __u64 start, __u64 end,
					       __u64 title_end)
{
	struct process_note *note = &scratch->command_line.note;
	char *bytes = scratch->command_line.bytes;
	__u64 size;

	bpf_probe_read_user(bytes, 1, (void *)(end - 1));
	size = bytes[0] && start < end ? title_end - start + 1 : end - start;
	if (size > MAX_COMMAND_LINE + 1)
		size = MAX_COMMAND_LINE + 1;
	if (bytes[0])
		size = bpf_probe_read_user_str(bytes, size, (void *)start);
	else if (bpf_probe_read_user(bytes, size, (void *)start))
		return 0;
	opaque(size);
	if (size > MAX_COMMAND_LINE + 1)
		return 0;
	*note = (struct process_note){ scratch->sample.header, scratch->sample.pid, size };
	note->header.type = RECORD_COMMAND_LINE;
	return sizeof(*note) + size + sizeof(__u64) - 1;
}
