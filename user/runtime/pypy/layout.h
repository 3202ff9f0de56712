/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds PyPy's roots and the fields of its code objects in a file that names none of them. The
 * translator orders fields anew for each release, but it also leaves hundreds of finished code
 * objects in the file's data, and those show which field is which.
 */
#pragma once

#include "bpf/abi/sample.h"
#include "symbolize/range.h"

/* The initialised data of a file. Its pointers must hold the file's own addresses. */
struct pypy_data {
	int fd;
	u64 offset;
	struct range addresses;
};

/*
 * Sets @threads, @handles and @code in @layout, and says whether the name that it has chosen is a
 * qualified one. Returns what is wrong, or NULL.
 */
const char *pypy_find_layout(struct pypy_data data, struct pypy_layout *layout, bool *is_qualified);
