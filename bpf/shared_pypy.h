/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where one build of PyPy keeps what its walker reads. */
#pragma once

#include <linux/types.h>

struct pypy_layout {
	__u64 codemap;
};

struct pypy_walk {
	__u64 entry;
};
