// SPDX-License-Identifier: BSD-2-Clause
/* The step out of YJIT's and ZJIT's code, at each instruction that builds or drops a frame. */
#include "tests/unit/runtime/step_harness.h"

#define YJIT ((struct process_jits){ .ruby = { CALLER, .variant = RUBY_YJIT } })
#define ZJIT ((struct process_jits){ .ruby = { CALLER, .variant = RUBY_ZJIT } })

#if HAS_JIT_RULES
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
	check_random_stacks(YJIT, AFTER_DIRECT_CALL);
	check_random_stacks(ZJIT, AFTER_DIRECT_CALL);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
#if HAS_JIT_RULES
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
