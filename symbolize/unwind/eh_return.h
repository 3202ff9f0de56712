/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libgcc hands an exception to its handler by overwriting the registers that _Unwind_Resume() and
 * its siblings have saved, return address included, and then returning. From the first of those
 * writes on, the function's table leads to the handler's registers on the thrower's stack, and so
 * to calls that never happened.
 *
 * During that handover the rule takes the return address from a copy that libgcc keeps, and each
 * sample is checked like a guess. In the last few instructions libgcc writes to the callers' frames
 * too, and there is no rule.
 */
#pragma once

#include "symbolize/elf/file.h"

struct frame_address {
	bool is_known;
	u8 base; /* the stack pointer or the frame pointer */
	s64 offset;
};

/* Ranges in order of address. Those that are not needed are empty. */
struct eh_return_code {
	struct range ranges[5];
	u64 handover;		   /* the start of the first range to run */
	struct frame_address copy; /* of the return address */
};

/* Finds that part of @function, which is one that saves the registers that pass an exception. */
bool eh_return_find(struct elf_file *file, struct range function, struct eh_return_code *found);
