/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How x86-64 code takes the address of a constant. symbolize/string_users.c has the contract. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>
#include <string.h>

#define ARCH_REFERENCE_SIZE 8

static inline __u64 arch_data_base(__u64 code, __u64 function)
{
	return 0;
}

static inline bool arch_refers_to(const __u8 *bytes, __u64 address, __u64 base, __u64 target)
{
	__u64 code;

	memcpy(&code, bytes, sizeof(code));
	if ((code & 0xc7fffb) == 0x058d48) /* lea n(%rip), %reg */
		return address + 7 + (__s32)(code >> 24) == target;
	/* mov $n, %reg, in a program that is not position-independent */
	return (__u32)(code >> 8) == target && (code & 0xf8) == 0xb8;
}
