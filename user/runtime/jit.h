/* SPDX-License-Identifier: BSD-2-Clause */
/* What the native unwinder needs to know about the JIT compilers in a process. */
#pragma once

#include "runtime/runtime.h"

/* Returns the runtimes that may have generated the anonymous code of @process, as of @time. */
struct process_jits find_jits(const struct process *process, u64 time, u32 max_depth);

/* The largest max_frames that find_jits() gives for any process. */
u32 most_native_frames(u32 max_depth);

/* Returns a bit for each kind of runtime that has bridges. */
u32 bridging_kinds(void);

/* The addresses in @mapping that have its runtime's generated code: see struct runtime. */
struct range generated_part(const struct mapping *mapping);
