/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Cuts one program out of the object's code, without the branches that its settings rule out.
 *
 * The verifier drops those branches too, but only after it has analysed every instruction, which
 * costs nearly as much as verifying it. A branch that is not decided here is still decided there,
 * so this only saves time.
 */
#pragma once

#include "source/bpf/loader/bytecode.h"

/* The contents of a map that is read-only and frozen. */
struct constants {
	u32 map; /* its index */
	const void *data;
	size_t size;
};

/* Fills @program with what can be reached from instruction @entry of @all, which comes first. */
void prune_code(struct bytecode *program, const struct bytecode *all, u32 entry,
		struct constants constants);
