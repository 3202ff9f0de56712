// SPDX-License-Identifier: BSD-2-Clause
/* The step out of PyPy's generated code, at each instruction that builds or drops a frame. */
#include "tests/unit/runtime/step_harness.h"

#define PYPY ((struct process_jits){ .pypy = { CALLER } })
#define BOTH ((struct process_jits){ .count = 2, .pypy = { BYSTANDER }, .ruby = { CALLER } })

#if HAS_JIT_RULES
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

static void a_pypy_frame_is_never_guessed(void **state)
{
	struct unwinder u = entered(PYPY);

	SP(&u) = CFA - 0x200;
	assert_int_equal(step(&u), WALK_NO_TABLE);
	put_pypy_entry(&u, SP(&u), 1);
	assert_int_equal(step(&u), WALK_NO_TABLE);
}

#ifdef HAS_RUNTIME_ruby
static void two_compilers_share_a_process(void **state)
{
	struct unwinder u = in_pypy_body();

	u.jits = (struct process_jits){ .count = 2, .pypy = { CALLER }, .ruby = { BYSTANDER } };
	SP(&u) -= 32;
	expect_caller(&u, 0);

	u = entered(BOTH);
	WORD(&u, CFA - 8) = AFTER_INDIRECT_CALL;
	WORD(&u, CFA - 16) = CALLERS_FP;
	FP(&u) = CFA - 16;
	SP(&u) = CFA - 48;
	expect_caller(&u, 0);
}

/* The frame pointer leads to a sound record, but that belongs to a caller of the frame. */
static void rubys_default_rule_does_not_apply_to_a_frame_that_may_be_pypys(void **state)
{
	struct unwinder far = entered(BOTH), near = entered(BOTH);

	SP(&far) = CFA - 0x200;
	assert_int_equal(step(&far), WALK_NO_TABLE);

	SP(&near) = CFA;
	WORD(&near, CALLERS_FP + 8) = near.jits.pypy.start + 0x10;
	assert_int_equal(step(&near), WALK_NO_TABLE);
}
#endif

#if ARCH_REG_LR == UNWIND_NO_REG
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
#else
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
#endif
#endif /* HAS_JIT_RULES */

static void any_stack_is_safe_and_no_step_leads_down(void **state)
{
	check_random_stacks(PYPY, PYPY_JITTED);
#ifdef HAS_RUNTIME_ruby
	check_random_stacks(BOTH, PYPY_JITTED);
#endif
}

int main(void)
{
	const struct CMUnitTest tests[] = {
#if HAS_JIT_RULES
		cmocka_unit_test(a_pypy_frame_is_found_above_what_its_stubs_push),
		cmocka_unit_test(a_pypy_frame_is_never_guessed),
		cmocka_unit_test(each_instruction_of_pypys_prologue),
#ifdef HAS_RUNTIME_ruby
		cmocka_unit_test(two_compilers_share_a_process),
		cmocka_unit_test(rubys_default_rule_does_not_apply_to_a_frame_that_may_be_pypys),
#endif
#endif
		cmocka_unit_test(any_stack_is_safe_and_no_step_leads_down),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
