/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * All the code of one function. Compilers move what seldom runs to a part of its own, which has an
 * unwind entry but, in a stripped file, no name.
 */
#pragma once

#include "base/vec.h"
#include "symbolize/binary.h"

typedef VEC(struct range) range_list;

/*
 * Adds the part of a function that holds @address to @parts, and then its other parts. @symbols are
 * those of binary_list_symbols().
 */
void find_function_parts(struct binary *binary, const struct symbol_table *symbols, u64 address,
			 range_list *parts);
