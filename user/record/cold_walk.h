/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The cold path. Where the kernel had no unwind table, a sample comes with its registers and a copy
 * of its stack, and user space finishes the walk by the same steps.
 */
#pragma once

#include "process/process.h"
#include "process/walk.h"

/* The pages that came with a cold sample, in rising order of address. */
typedef VEC(struct stack_page) stack_copy;

/* Adds frames to @walk from where the cold @sample stops, as many as @max_depth allows. */
void walk_resume(struct walk *walk, const struct sample *sample, const stack_copy *stack,
		 const struct process *process, u32 max_depth);
