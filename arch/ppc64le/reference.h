/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* How POWER code takes the address of a constant. symbolize/string_users.c has the contract. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>
#include <string.h>

/* The compiler may put other instructions between the two halves of an address. */
#define ARCH_REFERENCE_SIZE 128

/* The high halves of instructions. */
#define INSN_ADDI(to, from) (14U << 10 | (to) << 5 | (from))
#define INSN_ADDIS(to, from) (15U << 10 | (to) << 5 | (from))
#define INSN_TO_ANY (31U << 5)

#define REG_TOC 2

/* A global entry point sets the TOC pointer, from its own address in r12 or outright. */
static inline __u64 arch_data_base(__u64 code, __u64 function)
{
	__s64 value = (__s16)code * 65536LL + (__s16)(code >> 32);
	__u16 first = code >> 16;

	if (code >> 48 != INSN_ADDI(REG_TOC, REG_TOC))
		return 0;
	if (first == INSN_ADDIS(REG_TOC, 12))
		return function + value;
	return first == INSN_ADDIS(REG_TOC, 0) ? value : 0;
}

static inline bool arch_may_refer_to(const __u8 *bytes, __u32 size, __u64 address, __u64 target)
{
	return true;
}

static inline bool insn_is_addi(__u32 insn, __u32 from, __s16 value)
{
	return (insn >> 16 & ~INSN_TO_ANY) == INSN_ADDI(0, from) && (__s16)insn == value;
}

/* addis and then addi from the TOC pointer; addi alone, near to it; or Power10's pla. */
static inline bool arch_refers_to(const __u8 *bytes, __u64 address, __u64 base, __u64 target)
{
	__s64 high = (__s64)(target - base + 0x8000) >> 16;
	__s16 low = target - base;
	__u32 first, insn, reg;

	memcpy(&first, bytes, sizeof(first));
	memcpy(&insn, bytes + sizeof(first), sizeof(insn));
	if (first >> 18 == 0x06100000 >> 18)
		return insn_is_addi(insn, 0, insn) &&
		       address + ((__s32)(first << 14) >> 14) * 65536LL + (__u16)insn == target;
	if (!base)
		return false;
	if (!high && insn_is_addi(first, REG_TOC, low))
		return true;
	if ((first >> 16 & ~INSN_TO_ANY) != INSN_ADDIS(0, REG_TOC) || (__s16)first != high)
		return false;
	reg = first >> 21 & 31;
	for (int at = sizeof(insn); at < ARCH_REFERENCE_SIZE; at += sizeof(insn)) {
		memcpy(&insn, bytes + at, sizeof(insn));
		if (insn_is_addi(insn, reg, low))
			return true;
		if (insn >> 16 == INSN_ADDIS(reg, REG_TOC))
			break;
	}
	return false;
}
