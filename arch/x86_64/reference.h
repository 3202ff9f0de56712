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

/* Looks only at the operands of the two forms below, in loops that the compiler vectorizes. */
static inline bool arch_may_refer_to(const __u8 *bytes, __u32 size, __u64 address, __u64 target)
{
	__u32 found = 0;

	for (__u32 phase = 0; phase < sizeof(__u32); phase++) {
		const __u8 *start = bytes + phase;
		__u32 distance = target - (address + phase + 7);

		for (size_t i = 0; i < size / sizeof(__u32); i++, distance -= sizeof(__u32)) {
			__u32 absolute, relative;

			memcpy(&absolute, start + i * sizeof(__u32) + 1, sizeof(absolute));
			memcpy(&relative, start + i * sizeof(__u32) + 3, sizeof(relative));
			found |= -(absolute == (__u32)target) | -(relative == distance);
		}
	}
	return found;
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
