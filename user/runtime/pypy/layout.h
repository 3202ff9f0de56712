/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the weak list of code objects, the ring of threads and the fields of PyCode, in a file that
 * has no symbols for them. The RPython translator orders fields differently in each release. But it
 * also leaves hundreds of prebuilt code objects in the file's data, whose values show which field
 * is which.
 */
#pragma once

#include "bpf/abi/sample.h"
#include "symbolize/range.h"

/* The initialised data of a file. Its pointers must be valid without applying relocations. */
struct pypy_data {
	int fd;
	u64 offset;
	struct range addresses;
};

/*
 * Sets @threads, @handles and @code in @layout. Sets @is_qualified if the name field that was
 * chosen is co_qualname. Returns NULL on success, and otherwise the reason for the failure.
 */
const char *pypy_find_layout(struct pypy_data data, struct pypy_layout *layout, bool *is_qualified);
