/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds all the code of one function. Compilers split rarely run code off into a cold part, which
 * has its own unwind entry but, in a stripped file, no name.
 */
#pragma once

#include "base/vec.h"
#include "symbolize/binary.h"

typedef VEC(struct range) range_list;

/*
 * Appends to @parts the part of a function that holds @address, and then that function's other
 * parts. @symbols comes from binary_list_symbols().
 */
void find_function_parts(struct binary *binary, const struct symbol_table *symbols, u64 address,
			 range_list *parts);
