/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Names for code that a process has generated, from its /tmp/perf-PID.map, or else from
 * process/jit/catalog.h.
 *
 * Some runtimes write the map as they compile, and others only when asked or at exit. So an address
 * that the map does not cover gets a placeholder frame, which is named when the process or the run
 * ends.
 *
 * Addresses are reused, so a line names only the samples that ran the code which it describes. That
 * is judged by when the line was written, and by whether the code changed between then and a
 * sample.
 */
#pragma once

#include "process/process.h"
#include "profile/profile.h"

struct jit {
	struct profile *profile;
	u32 unknown_frame;
	u32 nr_placeholders;
};

u32 jit_frame(struct jit *jit, struct process *process, u64 address, u64 time);

/*
 * Names each placeholder frame that the map now has a line for. The others stay unknown. This also
 * happens when the process ends.
 */
void jit_settle(struct process *process);
