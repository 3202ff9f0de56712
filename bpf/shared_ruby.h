/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* Where one build of CRuby keeps what its walker reads. */
#pragma once

#include <linux/types.h>

struct ruby_layout {
	__u64 symbols;
};
