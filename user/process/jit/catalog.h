/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The names and unwind rules that JIT compilers have published for a process: in a jitdump file,
 * through the GDB JIT interface, or with __register_frame(). Each is read when it is first needed.
 */
#pragma once

#include "arch/unwind.h"
#include "process/process.h"

/*
 * Call this once a stack has gone through code of an unknown compiler. Until then no name is
 * sought, since the search reads the symbols of every mapped file.
 */
void jit_catalog_open(struct process *process);

/* The demangled name of the code at @address at @time, or NULL. It is valid until the next call. */
const char *jit_catalog_name(struct process *process, u64 address, u64 time);

bool jit_catalog_rule(struct process *process, u64 address, u64 time, struct unwind_rule *rule);
