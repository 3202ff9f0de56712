/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The cold path. Where the kernel had no unwind table, a sample comes with its registers and a copy
 * of its stack, and user space finishes the walk by the same steps.
 */
#pragma once

#include "record/learner.h"

/* The pages that came with a cold sample, in rising order of address. */
typedef VEC(struct stack_page) stack_copy;

/* The unwinder's state at the point where BPF left off. */
static inline const struct unwind_state *cold_state(const struct sample *sample)
{
	return (const struct unwind_state *)sample_items(sample) - 1;
}

/*
 * Adds frames to @walk from where @learner's cold sample stops, as many as @max_depth allows.
 * @learner's process is NULL if its mappings are not known.
 */
void walk_resume(struct walk *walk, struct learner *learner, const stack_copy *stack,
		 u32 max_depth);
