/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the tests of the step out of generated code share: an unwinder over a made-up stack. It
 * builds with any architecture's frame.h.
 */
#pragma once

#include "bpf/abi/sample.h"
#include "frame.h"
#include "tests/unit/unit.h"

#define STACK 0x10000
#define STACK_WORDS 256
#define CFA (STACK + 0x400)
#define CALLERS_FP (CFA + 0x40)

#define JIT_CODE 0x700000
#define AFTER_INDIRECT_CALL 0x5010
#define AFTER_DIRECT_CALL 0x5020

#define CALLER .start = 0x5000, .size = 0x100
#define BYSTANDER .start = 0x6000, .size = 0x100

#define WORD(u, address) ((u)->stack[((address)-STACK) / 8])

struct unwinder {
	struct unwind_state state;
	struct arch_signal_context signal_context;
	struct process_jits jits;
	u64 code; /* at JIT_CODE */
	u64 stack[STACK_WORDS];
};

static inline bool unwind_read(struct unwinder *u, u64 address, u64 *value)
{
	if (address - STACK >= sizeof(u->stack) || address % 8)
		return false;
	*value = WORD(u, address);
	return true;
}

static inline bool unwind_read_signal_context(struct unwinder *u, u64 address)
{
	return false;
}

static inline u64 unwind_read_code(struct unwinder *u, u64 address)
{
	return address == JIT_CODE ? u->code : 0;
}

static inline u64 unwind_read_runtime_code(struct unwinder *u, const struct jit_runtime *jit,
					   u64 address)
{
	if (address - jit->start >= jit->size)
		return 0;
	if (address + 8 == AFTER_INDIRECT_CALL)
		return 0xd0ffe7894cee894c; /* mov %r13, %rsi; mov %r12, %rdi; call *%rax */
	return address + 8 == AFTER_DIRECT_CALL ? 0xffff1234e8e7894c : 0;
}

#include "bpf/unwind/jit.h"

static inline enum walk_end step(struct unwinder *u)
{
	struct unwind_rule rule = { .kind = UNWIND_GENERATED };

	unwind_jit_rule(u, &u->jits, &rule);
	return unwind_step(u, &rule, &(struct native_frame){});
}

/* A caller has just entered generated code. Its frame pointer leads to a record further up. */
static inline struct unwinder entered(struct process_jits jits)
{
	struct unwinder u = { .jits = jits, .state.interrupted = true };

	u.state.regs.pc = JIT_CODE;
	u.state.regs.r[ARCH_REG_SP] = CFA;
	u.state.regs.r[ARCH_REG_FP] = CALLERS_FP;
	WORD(&u, CALLERS_FP + 8) = AFTER_DIRECT_CALL;
#if ARCH_REG_LR == UNWIND_NO_REG
	u.state.regs.r[ARCH_REG_SP] -= 8;
	WORD(&u, CFA - 8) = AFTER_INDIRECT_CALL;
#else
	u.state.regs.r[ARCH_REG_LR] = AFTER_INDIRECT_CALL;
#endif
	return u;
}

#define SP(u) ((u)->state.regs.r[ARCH_REG_SP])
#define FP(u) ((u)->state.regs.r[ARCH_REG_FP])

/* Were @u interrupted before the instructions in @code, a step would lead to its caller. */
static inline void expect_caller(const struct unwinder *u, u64 code)
{
	struct unwinder copy = *u;
	u64 fp = 0;

	copy.code = code;
	expect(step(&copy) == WALK_ON && copy.state.regs.pc == AFTER_INDIRECT_CALL &&
		       SP(&copy) == CFA && get_register(&copy, ARCH_REG_FP, &fp) &&
		       fp == CALLERS_FP,
	       "at %#llx, %llu bytes down: pc %#llx, sp %#llx, fp %#llx", code, CFA - SP(u),
	       copy.state.regs.pc, SP(&copy), fp);
}

/* No step over a random stack leads down. @mark is a word that the compiler's rule looks for. */
static inline void check_random_stacks(struct process_jits jits, u64 mark)
{
	size_t ends[WALK_NR_ENDS] = {};

	for (int round = 0; round < 10000; round++) {
		struct unwinder u = { .jits = jits, .code = random_u64() };
		u64 sp = STACK + 8 * random_below(STACK_WORDS);

		for (size_t i = 0; i < STACK_WORDS; i++) {
			u64 kinds[] = { STACK + 8 * random_below(STACK_WORDS), mark,
					AFTER_INDIRECT_CALL, random_u64() };

			u.stack[i] = kinds[random_below(ARRAY_SIZE(kinds))];
		}
		u.state.regs.pc = JIT_CODE;
		u.state.regs.r[ARCH_REG_SP] = sp;
		u.state.regs.r[ARCH_REG_FP] = u.stack[0];
		u.state.interrupted = random_below(2);
		ends[step(&u)]++;
		assert_true(u.state.regs.r[ARCH_REG_SP] >= sp);
	}
	assert_true(ends[WALK_ON] && ends[WALK_NO_TABLE]);
}
