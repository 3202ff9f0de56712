// SPDX-License-Identifier: BSD-2-Clause
/*
 * The step out of generated code, at each instruction that builds or drops a frame. It builds with
 * any architecture's frame.h.
 */
#include "bpf/abi/sample.h"
#include "frame.h"
#include "unit.h"

#define STACK 0x10000
#define STACK_WORDS 256
#define CFA (STACK + 0x400)
#define CALLERS_FP (CFA + 0x40)

#define JIT_CODE 0x700000
#define AFTER_INDIRECT_CALL 0x5010
#define AFTER_DIRECT_CALL 0x5020

#define CALLER .start = 0x5000, .size = 0x100
#define BYSTANDER .start = 0x6000, .size = 0x100
#define PYPY ((struct process_jits){ .pypy = { CALLER } })
#define YJIT ((struct process_jits){ .ruby = { CALLER, .variant = RUBY_YJIT } })
#define ZJIT ((struct process_jits){ .ruby = { CALLER, .variant = RUBY_ZJIT } })
#define BOTH ((struct process_jits){ .pypy = { BYSTANDER }, .ruby = { CALLER } })

#define WORD(u, address) ((u)->stack[((address)-STACK) / 8])

struct unwinder {
	struct unwind_state state;
	struct arch_signal_context signal_context;
	struct process_jits jits;
	u64 code; /* at JIT_CODE */
	u64 stack[STACK_WORDS];
};

static bool unwind_read(struct unwinder *u, u64 address, u64 *value)
{
	if (address - STACK >= sizeof(u->stack) || address % 8)
		return false;
	*value = WORD(u, address);
	return true;
}

static bool unwind_read_signal_context(struct unwinder *u, u64 address)
{
	return false;
}

static u64 unwind_read_code(struct unwinder *u, u64 address)
{
	return address == JIT_CODE ? u->code : 0;
}

static u64 unwind_read_runtime_code(struct unwinder *u, const struct jit_runtime *jit, u64 address)
{
	if (address - jit->start >= jit->size)
		return 0;
	if (address + 8 == AFTER_INDIRECT_CALL)
		return 0xd0ffe7894cee894c; /* mov %r13, %rsi; mov %r12, %rdi; call *%rax */
	return address + 8 == AFTER_DIRECT_CALL ? 0xffff1234e8e7894c : 0;
}

#include "bpf/unwind/jit.h"

static enum walk_end step(struct unwinder *u)
{
	struct unwind_rule rule = { .kind = UNWIND_GENERATED };

	unwind_jit_rule(u, &u->jits, &rule);
	return unwind_step(u, &rule, &(struct native_frame){});
}

#if HAS_JIT_RULES
/* A caller has just entered generated code. Its frame pointer leads to a record further up. */
static struct unwinder entered(struct process_jits jits)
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
static void expect_caller(const struct unwinder *u, u64 code)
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

static void put_pypy_entry(struct unwinder *u, u64 frame, u64 kind)
{
	WORD(u, frame + ARCH_PYPY_FRAME.entry + 8) = frame;
	WORD(u, frame + ARCH_PYPY_FRAME.entry + 16) = kind;
}

static struct unwinder in_pypy_body(void)
{
	struct unwinder u = entered(PYPY);

	SP(&u) = CFA - ARCH_PYPY_FRAME.size;
	FP(&u) = 0x9000000; /* an object in the heap */
	WORD(&u, SP(&u) + ARCH_PYPY_FRAME.fp) = CALLERS_FP;
	WORD(&u, SP(&u) + ARCH_PYPY_FRAME.ra) = AFTER_INDIRECT_CALL;
	put_pypy_entry(&u, SP(&u), PYPY_JITTED);
	put_pypy_entry(&u, CFA, PYPY_JITTED); /* as when the caller is generated too */
	return u;
}

static void a_pypy_frame_is_found_above_what_its_stubs_push(void **state)
{
	for (u64 pushed = 0; pushed <= ARCH_PYPY_FRAME.max_pushed; pushed += 8) {
		struct unwinder u = in_pypy_body();

		SP(&u) -= pushed;
		expect_caller(&u, 0);
		u.state.interrupted = false;
		expect_caller(&u, 0);
	}
}

static void two_compilers_share_a_process(void **state)
{
	struct unwinder u = in_pypy_body();

	u.jits = (struct process_jits){ .pypy = { CALLER }, .ruby = { BYSTANDER } };
	SP(&u) -= 32;
	expect_caller(&u, 0);

	u = entered(BOTH);
	WORD(&u, CFA - 8) = AFTER_INDIRECT_CALL;
	WORD(&u, CFA - 16) = CALLERS_FP;
	FP(&u) = CFA - 16;
	SP(&u) = CFA - 48;
	expect_caller(&u, 0);
}

static void a_pypy_frame_is_never_guessed(void **state)
{
	struct unwinder u = entered(PYPY);

	SP(&u) = CFA - 0x200;
	assert_int_equal(step(&u), WALK_NO_TABLE);
	put_pypy_entry(&u, SP(&u), 1);
	assert_int_equal(step(&u), WALK_NO_TABLE);
}

static void a_frame_record_of_ruby_gives_the_stack_pointer(void **state)
{
	for (u64 size = 16; size < 0x200; size += 16) {
		struct unwinder u = entered(YJIT);

		WORD(&u, CFA - 8) = AFTER_INDIRECT_CALL;
		WORD(&u, CFA - 16) = CALLERS_FP;
		FP(&u) = CFA - 16;
		SP(&u) = CFA - size;
		expect_caller(&u, 0);
		assert_int_equal(step(&u), WALK_ON);
		assert_false(u.state.sp_is_lost);
	}
}
#endif

#if ARCH_YJIT_MAX_FRAME
static void push(struct unwinder *u, u64 value)
{
	SP(u) -= 8;
	WORD(u, SP(u)) = value;
}

static void each_instruction_of_pypys_prologue(void **state)
{
	struct unwinder u = entered(PYPY);

	put_pypy_entry(&u, CFA, PYPY_JITTED);
	expect_caller(&u, 0x12345678e9);       /* jmp, over the next one */
	expect_caller(&u, 0x48000000b8ec8148); /* sub $0xb8, %rsp */
	expect_caller(&u, 0xc3);	       /* ret */
	SP(&u) -= 0xb8;
	put_pypy_entry(&u, CFA, 0);
	expect_caller(&u, 0xb4894860246c8948); /* mov %rbp, 0x60(%rsp) */
	expect_caller(&u, 0x000000b024b48948); /* mov %rsi, 0xb0(%rsp) */
	expect_caller(&u, 0x0000009824848d48); /* lea 0x98(%rsp), %rax */
	u.state.regs.r[0] = SP(&u) + 0x98;
	expect_caller(&u, 0x4810894c48568b4c); /* mov 0x48(%rsi), %r10 */
	expect_caller(&u, 0x480860894810894c); /* mov %r10, (%rax) */
	expect_caller(&u, 0x1040c74808608948); /* mov %rsp, 8(%rax) */
	expect_caller(&u, 0x000000031040c748); /* movq $3, 16(%rax) */

	u = in_pypy_body();
	expect_caller(&u, 0x000000031040c748); /* the same, to any other object */
}

static void yjit_without_a_frame_pointer(void **state)
{
	static const u64 registers[] = { AFTER_INDIRECT_CALL, AFTER_DIRECT_CALL, 0, JIT_CODE };
	struct unwinder u = entered(YJIT);

	expect_caller(&u, 0x24b8 | 0xc3ULL << 40); /* mov $0x24, %eax; ret */
	for (int i = 0; i < 12; i++) {
		expect_caller(&u, 0x5541); /* push %r13 */
		push(&u, registers[i % ARRAY_SIZE(registers)]);
	}
	u.state.interrupted = false;
	expect_caller(&u, 0);
	u.state.saved_at[UNWIND_FP] = SAVED_LOST;
	assert_int_equal(step(&u), WALK_ON);
	assert_int_equal(SP(&u), CFA);
}

static void yjit_with_a_frame_pointer(void **state)
{
	struct unwinder u = entered(YJIT);

	expect_caller(&u, 0x55); /* push %rbp */
	push(&u, FP(&u));
	expect_caller(&u, 0x55e58948); /* mov %rsp, %rbp */
	FP(&u) = SP(&u);
	expect_caller(&u, 0x554155); /* push %rbp, again */
	expect_caller(&u, 0xc35d);   /* pop %rbp */
	push(&u, FP(&u));
	expect_caller(&u, 0xc35d5d);
}

static void an_old_return_address_does_not_end_a_zjit_frame(void **state)
{
	struct unwinder u = entered(ZJIT);

	push(&u, FP(&u));
	FP(&u) = SP(&u);
	push(&u, AFTER_INDIRECT_CALL);
	push(&u, 0);
	expect_caller(&u, 0);
}
#elif HAS_JIT_RULES
static void each_instruction_of_pypys_prologue(void **state)
{
	static const u32 code[] = {
		0xa9bb77fe, /* stp x30, x29, [sp, #-80]! */
		0xa90453f3, /* stp x19, x20, [sp, #64] */
		0xf9402430, /* ldr x16, [x1, #72] */
		0xf90013f0, /* str x16, [sp, #32] */
		0x910003f1, /* mov x17, sp */
		0xf90017f1, /* str x17, [sp, #40] */
		0xd2800070, /* mov x16, #3 */
		0xf9001bf0, /* str x16, [sp, #48] */
		0x910083f0, /* add x16, sp, #32 */
	};
	struct unwinder u = entered(PYPY);

	put_pypy_entry(&u, CFA, PYPY_JITTED);
	expect_caller(&u, INSN_RET);
	for (size_t i = 0; i + 1 < ARRAY_SIZE(code); i++) {
		expect_caller(&u, code[i] | (u64)code[i + 1] << 32);
		SP(&u) = CFA - 80;
		WORD(&u, SP(&u)) = AFTER_INDIRECT_CALL;
		WORD(&u, SP(&u) + 8) = CALLERS_FP;
	}
}

static void ruby_before_and_after_its_frame(void **state)
{
	struct unwinder u = entered(YJIT);

	expect_caller(&u, 0x910003fda9bf7bfd); /* stp x29, x30, [sp, #-16]! */
	expect_caller(&u, 0xd65f03c0d2800480); /* mov x0, #0x24; ret */
	SP(&u) -= 16;
	WORD(&u, SP(&u)) = CALLERS_FP;
	WORD(&u, SP(&u) + 8) = AFTER_INDIRECT_CALL;
	expect_caller(&u, 0x910003fd); /* mov x29, sp */
}
#endif

static void any_stack_is_safe_and_no_step_leads_down(void **state)
{
	const struct process_jits all[] = { PYPY, YJIT, ZJIT, BOTH };
	size_t ends[WALK_NR_ENDS] = {};

	for (int round = 0; round < 20000; round++) {
		struct unwinder u = { .jits = all[random_below(ARRAY_SIZE(all))],
				      .code = random_u64() };
		u64 sp = STACK + 8 * random_below(STACK_WORDS);

		for (size_t i = 0; i < STACK_WORDS; i++) {
			u64 kinds[] = { STACK + 8 * random_below(STACK_WORDS), PYPY_JITTED,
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

int main(void)
{
	const struct CMUnitTest tests[] = {
#if HAS_JIT_RULES
		cmocka_unit_test(a_pypy_frame_is_found_above_what_its_stubs_push),
		cmocka_unit_test(a_pypy_frame_is_never_guessed),
		cmocka_unit_test(two_compilers_share_a_process),
		cmocka_unit_test(each_instruction_of_pypys_prologue),
		cmocka_unit_test(a_frame_record_of_ruby_gives_the_stack_pointer),
#endif
#if ARCH_YJIT_MAX_FRAME
		cmocka_unit_test(yjit_without_a_frame_pointer),
		cmocka_unit_test(yjit_with_a_frame_pointer),
		cmocka_unit_test(an_old_return_address_does_not_end_a_zjit_frame),
#elif HAS_JIT_RULES
		cmocka_unit_test(ruby_before_and_after_its_frame),
#endif
		cmocka_unit_test(any_stack_is_safe_and_no_step_leads_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
