/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Unwind rules for Go, from the table that gives the size of the frame at each address. These rules
 * replace Go's .debug_frame, which is made from the same table but says nothing of the frame
 * pointer, and is wrong wherever the runtime switches stacks.
 */
#pragma once

#include "symbolize/go/function.h"
#include "symbolize/unwind/builder.h"

/* Returns the function's range without its padding. Adds the number of rows read to *@work. */
struct range go_unwind_range(const struct go_module *module, const struct go_function *function,
			     u64 *work);

/* Adds the rules for the range of go_unwind_range() to the builder's current function. */
void go_unwind_function(const struct go_module *module, const struct go_function *function,
			struct unwind_builder *builder);
