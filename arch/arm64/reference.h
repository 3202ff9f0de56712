/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How arm64 code takes the address of a constant. symbolize/string_users.c has the contract. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>
#include <string.h>

/* The compiler may put other instructions between the two halves of an address. */
#define ARCH_REFERENCE_SIZE 128

static inline __u64 arch_data_base(__u64 code, __u64 function)
{
	return 0;
}

static inline bool arch_may_refer_to(const __u8 *bytes, __u32 size, __u64 address, __u64 target)
{
	return true;
}

static inline bool insn_is_adr_or_adrp(__u32 insn)
{
	return (insn & 0x1f000000) == 0x10000000;
}

static inline __u64 adr_or_adrp_result(__u32 insn, __u64 address)
{
	__s64 distance = ((__s32)(insn << 8) >> 11 & ~3) | (__s32)(insn >> 29 & 3);

	return insn >> 31 ? (address & ~0xfffULL) + distance * 4096 : address + distance;
}

/* adrp and then add. A linker may put adr in the place of the first, or of both. */
static inline bool arch_refers_to(const __u8 *bytes, __u64 address, __u64 base, __u64 target)
{
	__u32 first, insn, reg;

	memcpy(&first, bytes, sizeof(first));
	if (!insn_is_adr_or_adrp(first))
		return false;
	if (adr_or_adrp_result(first, address) != (target & ~0xfffULL))
		return adr_or_adrp_result(first, address) == target;
	reg = first & 31;
	for (int at = sizeof(insn); at < ARCH_REFERENCE_SIZE; at += sizeof(insn)) {
		memcpy(&insn, bytes + at, sizeof(insn));
		if ((insn & ~31U) == (0x91000000 | (target & 0xfff) << 10 | reg << 5))
			return true;
		if (insn_is_adr_or_adrp(insn) && (insn & 31) == reg)
			break;
	}
	return false;
}
