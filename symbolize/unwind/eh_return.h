/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libgcc hands an exception to its handler by overwriting the registers that _Unwind_Resume() and
 * its siblings have saved, return address included, and then returning. From the first of those
 * writes on, the function's CFI combines the handler's registers with the thrower's stack, and so
 * leads to calls that never happened.
 *
 * During that handover, our rule takes the return address from a copy that libgcc keeps, and the
 * unwinder checks the result as it checks a guess. In the last few instructions libgcc also writes
 * to the callers' frames, so those instructions get no rule.
 */
#pragma once

#include "symbolize/elf/file.h"

struct frame_address {
	bool is_known;
	u8 base; /* the stack pointer or the frame pointer */
	s64 offset;
};

/* The code of one function in which its CFI is wrong. @ranges ascend, and unused ones are empty. */
struct eh_return_code {
	struct range ranges[5];
	u64 handover;		   /* the start of the range that runs first */
	struct frame_address copy; /* where libgcc's copy of the return address is */
};

/*
 * Finds that code in @function, whose FDE saves the registers that pass an exception. Returns false
 * if the function has no handover.
 */
bool eh_return_find(struct elf_file *file, struct range function, struct eh_return_code *found);
