/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* What the Ruby walker keeps between the rounds of its loops, and between samples. */
#pragma once

#include <linux/types.h>

struct ruby_walk {
	__u64 context;
};

struct ruby_cache {
	__u64 key;
};
