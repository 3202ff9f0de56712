/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the places in a process where JIT compilers may have described their code. */
#pragma once

#include "process/process.h"
#include "symbolize/function_parts.h"

struct jit_anchors {
	range_list gdb;		  /* each starts at a __jit_debug_descriptor */
	range_list libgcc;	  /* variables, among which are the roots of libgcc's lists */
	struct mapped_file *dump; /* a reference to the jitdump file, or NULL */
};

/*
 * Fills in zeroed @anchors. @inner_pid is the process's ID in its own namespace. The first search
 * of a file reads its symbol tables.
 */
void jit_anchors_find(struct jit_anchors *anchors, const struct process *process, u32 inner_pid);
void jit_anchors_deinit(struct jit_anchors *anchors);
