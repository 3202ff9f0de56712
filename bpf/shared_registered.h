/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where a file that includes bpfprof.h keeps what its walker reads. */
#pragma once

#include <linux/types.h>

struct registered_layout {
	__u64 module; /* an address in the file */
};
