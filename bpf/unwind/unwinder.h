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

#define UNWIND_INLINE static inline __attribute__((always_inline))

#ifdef __bpf__
#include "bpf/maps.h"
#define UNWIND_OPERATION UNWIND_INLINE
/* For the verifier: a global function is checked once, but must test its pointers for NULL. */
#define UNWIND_RARE __noinline
#define unwind_has_step(name) settings.jit_steps[RUNTIME_##name]
#else
#define UNWIND_OPERATION extern /* so that a file need define only the operations that it uses */
#define UNWIND_RARE UNWIND_INLINE
#define unwind_has_step(name) true
#endif

struct unwinder;

/* NOLINTBEGIN(readability-redundant-declaration): a file may define these above its includes */

/* Reads a word of the stack. */
UNWIND_OPERATION bool unwind_read(struct unwinder *u, __u64 address, __u64 *value);

/* Reads the registers that a signal frame has saved into u->signal_context. */
UNWIND_OPERATION bool unwind_read_signal_context(struct unwinder *u, __u64 address);

/* Returns the eight bytes of code at @address, or 0. */
UNWIND_OPERATION __u64 unwind_read_code(struct unwinder *u, __u64 address);

/* Like unwind_read_code(), but returns 0 outside the code of the runtime's own file. */
UNWIND_OPERATION __u64 unwind_read_runtime_code(struct unwinder *u, const struct jit_runtime *jit,
						__u64 address);

/*
 * Looks up the rule for @address. Returns false if a table may cover the address but is not loaded.
 * If no table covers it, the kind is UNWIND_NONE, or UNWIND_GENERATED for generated code.
 */
UNWIND_OPERATION bool unwind_table_rule(struct unwinder *u, __u64 address,
					struct unwind_rule *rule);

/* NOLINTEND(readability-redundant-declaration) */
