/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/*
 * The operations through which the unwinder reads a thread. The code that uses them (step.h,
 * choose.h, go_step.h and jit.h) is compiled twice. In BPF, live.h implements the operations on the
 * current task. In user space, the cold path implements them on a copy of the stack.
 *
 * Each side also has its own struct unwinder, with at least these members:
 *
 *   struct unwind_state state;
 *   struct arch_signal_context signal_context;
 *
 * BPF's is in bpf/scratch.h. A user-space file defines its own before it includes a step.
 */
#pragma once

#include "bpf/abi/sample.h"
#include "frame.h"

#ifdef __bpf__
#include "bpf/scratch.h"
#endif

#define UNWIND_INLINE static inline __attribute__((always_inline))

struct unwinder;

/* A file need define only the operations that its steps use. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"

/* Reads a word of the stack. */
static bool unwind_read(struct unwinder *u, __u64 address, __u64 *value);

/* Reads the registers that a signal frame has saved into u->signal_context. */
static bool unwind_read_signal_context(struct unwinder *u, __u64 address);

/* Returns the eight bytes of code at @address, or 0. */
static __u64 unwind_read_code(struct unwinder *u, __u64 address);

/* Like unwind_read_code(), but returns 0 outside the code of the runtime's own file. */
static __u64 unwind_read_runtime_code(struct unwinder *u, const struct jit_runtime *jit,
				      __u64 address);

/*
 * Looks up the rule for @address. Returns false if a table may cover the address but is not loaded.
 * If no table covers it, the kind is UNWIND_NONE, or UNWIND_GENERATED for generated code.
 */
static bool unwind_table_rule(struct unwinder *u, __u64 address, struct unwind_rule *rule);

#pragma GCC diagnostic pop
