// SPDX-License-Identifier: BSD-2-Clause
/* The unwind step over made-up stacks and rules. It builds with any architecture's frame.h. */
#include "bpf/abi/sample.h"
#include "frame.h"
#include "unit.h"

#define STACK 0x10000
#define STACK_WORDS 512

struct unwinder {
	struct unwind_state state;
	struct arch_signal_context signal_context;
	u64 stack[STACK_WORDS];
	u32 code[8];		     /* at address 0x10 */
	struct unwind_rule table[4]; /* for the addresses from 0x1000 times the index */
};

static u64 *word_at(struct unwinder *u, u64 address, size_t size)
{
	u64 offset = address - STACK;

	return offset <= sizeof(u->stack) - size && offset % 8 == 0 ? &u->stack[offset / 8] : NULL;
}

static bool unwind_read(struct unwinder *u, u64 address, u64 *value)
{
	u64 *word = word_at(u, address, sizeof(*value));

	if (word)
		*value = *word;
	return word;
}

static bool unwind_read_signal_context(struct unwinder *u, u64 address)
{
	u64 *context = word_at(u, address, sizeof(u->signal_context));

	return context && memcpy(&u->signal_context, context, sizeof(u->signal_context));
}

static u64 unwind_read_code(struct unwinder *u, u64 address)
{
	u64 code = 0;

	if (address - 0x10 <= sizeof(u->code) - sizeof(code))
		memcpy(&code, (const char *)u->code + address - 0x10, sizeof(code));
	return code;
}

static bool unwind_table_rule(struct unwinder *u, u64 address, struct unwind_rule *rule)
{
	*rule = u->table[address / 0x1000 % ARRAY_SIZE(u->table)];
	return true;
}

#include "bpf/unwind/choose.h"

#define AT(offset) (STACK + (offset))
#define WORD(u, offset) ((u)->stack[(offset) / 8])
#define RA_BELOW_CFA .save[UNWIND_RA] = { UNWIND_AT_CFA, -8 }

static struct unwinder interrupted_at(u64 pc, u64 sp, u64 fp)
{
	struct unwinder u = { .state = { .regs.pc = pc, .interrupted = true } };

	u.state.regs.r[ARCH_REG_SP] = sp;
	u.state.regs.r[ARCH_REG_FP] = fp;
	return u;
}

static enum walk_end step(struct unwinder *u, struct native_frame *frame)
{
	struct unwind_rule rule;

	assert_true(unwind_choose_rule(u, &rule));
	return unwind_step(u, &rule, frame ?: &(struct native_frame){});
}

static void assert_steps_to(struct unwinder *u, u64 pc, u64 sp)
{
	assert_int_equal(step(u, NULL), WALK_ON);
	assert_int_equal(u->state.regs.pc, pc);
	assert_int_equal(u->state.regs.r[ARCH_REG_SP], sp);
}

static void a_saved_frame_pointer_reaches_a_later_frame(void **state)
{
	struct unwinder u = interrupted_at(0x10, AT(0), 0xbad);
	struct native_frame frame;

	u.table[0] = (struct unwind_rule){ UNWIND_CFA, ARCH_REG_SP, .cfa_offset = 32, RA_BELOW_CFA,
					   .save[UNWIND_FP] = { UNWIND_AT_CFA, -24 } };
	u.table[1] =
		(struct unwind_rule){ UNWIND_CFA, ARCH_REG_SP, .cfa_offset = 16, RA_BELOW_CFA };
	u.table[2] =
		(struct unwind_rule){ UNWIND_CFA, ARCH_REG_FP, .cfa_offset = 16, RA_BELOW_CFA };
	u.table[3] = (struct unwind_rule){ .kind = UNWIND_OUTERMOST };
	WORD(&u, 8) = AT(400);
	WORD(&u, 24) = 0x2000; /* a call as the last instruction of table[1]'s code */
	WORD(&u, 40) = 0x2010;
	WORD(&u, 408) = 0x3010;

	assert_steps_to(&u, 0x2000, AT(32));
	assert_steps_to(&u, 0x2010, AT(48));
	assert_steps_to(&u, 0x3010, AT(416));
	assert_int_equal(step(&u, &frame), WALK_ENTRY);
	assert_int_equal(frame.pc, 0x300f);
	assert_int_equal(frame.sp, AT(416));
}

static void a_loaded_cfa(void **state)
{
	struct unwinder u = interrupted_at(0x10, AT(0), 0);

	u.table[0] = (struct unwind_rule){ UNWIND_CFA_LOADED, ARCH_REG_SP, 9, 8, 16, RA_BELOW_CFA };
	u.state.regs.r[9] = 3;
	WORD(&u, 16 + 3 * 8) = AT(200);
	WORD(&u, 200) = 0x20;
	assert_steps_to(&u, 0x20, AT(208));
	/* The index register is not known in a frame that made a call. */
	assert_int_equal(step(&u, NULL), WALK_BAD_RULE);
}

static void a_plt_slot_that_has_pushed(void **state)
{
	for (u64 pc = 0x10; pc < 0x20; pc++) {
		struct unwinder u = interrupted_at(pc, AT(0), 0);

		u.table[0] =
			(struct unwind_rule){ UNWIND_CFA_PLT, ARCH_REG_SP, 0, 11, 8, RA_BELOW_CFA };
		WORD(&u, 0) = 0x100;
		WORD(&u, 8) = 0x200;
		assert_steps_to(&u, pc < 0x1b ? 0x100 : 0x200, pc < 0x1b ? AT(8) : AT(16));
	}
}

static void a_return_address_in_a_register_is_good_once(void **state)
{
	struct unwinder u = interrupted_at(0x10, AT(0), 0);

	u.table[0] = (struct unwind_rule){ UNWIND_CFA, ARCH_REG_SP,
					   .save[UNWIND_RA] = { UNWIND_IN_REG, 5 } };
	u.state.regs.r[5] = 0x40;
	assert_steps_to(&u, 0x40, AT(0));
	assert_int_equal(step(&u, NULL), WALK_BAD_RULE);
}

static void a_signal_frame_restores_every_register(void **state)
{
	struct unwinder u = interrupted_at(0x10, AT(0), 0);
	struct arch_signal_context context;
	struct unwind_regs expected = {};
	struct native_frame frame;

	for (size_t i = 0; i < STACK_WORDS; i++)
		u.stack[i] = 0x100 + i;
	memcpy(&context, &WORD(&u, ARCH_SIGNAL_CONTEXT_OFFSET), sizeof(context));
	arch_copy_regs(&expected, &context);
	u.table[0].kind = UNWIND_SIGNAL;
	u.state.interrupted = false;
	u.state.saved_at[UNWIND_FP] = SAVED_LOST;

	assert_int_equal(step(&u, &frame), WALK_ON);
	assert_int_equal(frame.pc, 0x10);
	assert_memory_equal(&u.state.regs, &expected, sizeof(expected));
	assert_int_equal(unwind_address(&u.state), expected.pc);
	assert_int_equal(u.state.saved_at[UNWIND_FP], 0);
}

static void a_guess_never_claims_an_entry_point_far_from_the_top(void **state)
{
	struct unwinder u = interrupted_at(0x10, AT(0), AT(64));

	WORD(&u, 0) = 1; /* no back chain, and not the null that ends one */
	u.state.initial_sp = AT(4000);
	assert_int_equal(step(&u, NULL), WALK_NO_TABLE);
	u.state.initial_sp = AT(32);
	assert_int_equal(step(&u, NULL), WALK_ENTRY);
}

#if ARCH_REG_LR != UNWIND_NO_REG
static void a_leaf_with_no_table_returns_through_its_link_register(void **state)
{
	struct unwinder u = interrupted_at(0x10, AT(0), AT(0)), has_called;

	u.table[1] = u.table[2] = ARCH_RULE_NO_FRAME;
	WORD(&u, 0) = AT(32);
	WORD(&u, 8) = WORD(&u, 48) = 0x2010; /* where a frame record or the back chain would lead */
	has_called = u;

	u.state.regs.r[ARCH_REG_LR] = 0x1010;
	assert_steps_to(&u, 0x1010, AT(0));
	has_called.state.regs.r[ARCH_REG_LR] = 0x8;
	assert_int_equal(step(&has_called, NULL), WALK_ON);
	assert_int_equal(has_called.state.regs.pc, 0x2010);
}

static void a_return_address_that_follows_no_call_starts_a_coroutine(void **state)
{
#if ARCH_HAS_BACK_CHAIN
	/* addis r2, r12, 1; addi r2, r2, 8; mflr r0 */
	const u32 code[] = { 0x3c4c0001, 0x38420008, 0x7c0802a6 }, call = 0x48000101;
#else
	/* nop; b .-8; stp x29, x30, [sp, #-16]! */
	const u32 code[] = { 0xd503201f, 0x17fffffe, 0xa9bf7bfd }, call = 0x94000040;
#endif
	struct unwinder u = interrupted_at(0x18, AT(0), 0), has_called;
	struct native_frame frame;

	memcpy(u.code, code, sizeof(code));
	u.state.interrupted = false;
	u.table[0] =
		(struct unwind_rule){ UNWIND_CFA, ARCH_REG_SP, .cfa_offset = 16, RA_BELOW_CFA };
	WORD(&u, 8) = 0x1010;
	has_called = u;
	has_called.code[1] = call;

	assert_int_equal(step(&u, &frame), WALK_ENTRY);
	assert_int_equal(frame.pc, 0x18);
	assert_steps_to(&has_called, 0x1010, AT(16));
}
#endif

#if ARCH_NO_TABLE_LOSES_SP
static void a_frame_record_finds_the_lost_stack_pointer(void **state)
{
	struct unwinder u = interrupted_at(0x10, AT(0), AT(0)), no_record;

	u.table[1] = (struct unwind_rule){ UNWIND_CFA, ARCH_REG_SP, .cfa_offset = 48,
					   .save = { [UNWIND_FP] = { UNWIND_AT_CFA, -48 },
						     [UNWIND_RA] = { UNWIND_AT_CFA, -40 } } };
	WORD(&u, 0) = AT(96); /* the record is at the bottom of a frame of 96 bytes */
	WORD(&u, 8) = 0x1010;
	WORD(&u, 104) = 0x2010;
	assert_int_equal(step(&u, NULL), WALK_ON);

	no_record = u;
	no_record.table[1].save[UNWIND_FP].where = UNWIND_SAME;
	assert_int_equal(step(&no_record, NULL), WALK_NO_TABLE);
	assert_steps_to(&u, 0x2010, AT(144));
	assert_false(u.state.sp_is_lost);
}

static void a_signature_is_stripped_to_the_width_of_addresses(void **state)
{
	assert_int_equal(arch_code_address(0x0035aaaabbbb1234, 0xffffc0001230), 0xaaaabbbb1234);
	assert_int_equal(arch_code_address(0x00351255bbbb1234, 0x7fc0001230), 0x55bbbb1234);
}

static void code_may_lie_above_the_stack_in_52_bits(void **state)
{
	struct unwinder u = interrupted_at(0x10, AT(0), 0);

	u.state.initial_sp = 0xffffc0001230;
	u.state.far_bits = 0xfULL << 48;
	u.table[0] =
		(struct unwind_rule){ UNWIND_CFA, ARCH_REG_SP, .cfa_offset = 16, RA_BELOW_CFA };
	WORD(&u, 8) = 0x005ffffff7f01234;
	assert_steps_to(&u, 0x000ffffff7f01234, AT(16));
}
#endif

#if ARCH_HAS_BACK_CHAIN
static void the_back_chain_stands_in_for_a_lost_frame_pointer(void **state)
{
	struct unwinder u = interrupted_at(0x10, AT(0), 0);

	u.table[1] = (struct unwind_rule){ UNWIND_CFA, ARCH_REG_FP, .cfa_offset = 64,
					   .save[UNWIND_RA] = { UNWIND_AT_CFA, 16 } };
	WORD(&u, 0) = AT(32);
	WORD(&u, 32) = AT(320);
	WORD(&u, 48) = 0x1010;
	WORD(&u, 336) = 0x2010;
	assert_steps_to(&u, 0x1010, AT(32));
	assert_steps_to(&u, 0x2010, AT(320));
}

static void an_epilogue_that_the_table_leaves_out(void **state)
{
	/* addi r1, r1, 48; ld r0, 16(r1); ld r30, -16(r1); mtlr r0; blr */
	static const u32 epilogue[] = { 0x38210030, 0xe8010010, 0xebc1fff0, 0x7c0803a6,
					0x4e800020 };

	for (size_t i = 0; i < ARRAY_SIZE(epilogue); i++) {
		struct unwinder u = interrupted_at(0x10 + 4 * i, i ? AT(48) : AT(0), 0);

		memcpy(u.code, epilogue, sizeof(epilogue));
		u.table[0] = (struct unwind_rule){ UNWIND_CFA, ARCH_REG_SP, .cfa_offset = 48,
						   .save[UNWIND_RA] = { UNWIND_AT_CFA, 16 } };
		WORD(&u, 64) = 0x1010;
		assert_steps_to(&u, 0x1010, AT(48));
	}
}
#endif

static void any_rule_over_any_stack_is_safe(void **state)
{
	size_t ends[WALK_NR_ENDS] = {};

	for (int round = 0; round < 2000; round++) {
		struct unwinder u = interrupted_at(random_u64(), AT(64), AT(128));

		for (size_t i = 0; i < STACK_WORDS; i++)
			u.stack[i] =
				random_below(4) ? AT(8 * random_below(STACK_WORDS)) : random_u64();
		for (size_t i = 0; i < ARRAY_SIZE(u.table); i++) {
			struct unwind_rule *rule = &u.table[i];

			*rule = (struct unwind_rule){
				random_below(8),
				random_below(2) ? ARCH_REG_SP : random_below(256),
				random_below(256),
				random_below(256),
				8 * (int)random_below(64),
				{}
			};
			for (size_t column = 0; column < UNWIND_NR_COLUMNS; column++)
				rule->save[column] =
					(struct unwind_save){ random_below(6),
							      8 * (int)random_below(16) - 64 };
		}
		for (int depth = 0; depth < 8; depth++)
			ends[step(&u, NULL)]++;
	}
	assert_true(ends[WALK_ON] && ends[WALK_UNREADABLE] && ends[WALK_BAD_RULE]);
	assert_false(ends[WALK_COLD] || ends[WALK_DEPTH]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_saved_frame_pointer_reaches_a_later_frame),
		cmocka_unit_test(a_loaded_cfa),
		cmocka_unit_test(a_plt_slot_that_has_pushed),
		cmocka_unit_test(a_return_address_in_a_register_is_good_once),
		cmocka_unit_test(a_signal_frame_restores_every_register),
		cmocka_unit_test(a_guess_never_claims_an_entry_point_far_from_the_top),
#if ARCH_REG_LR != UNWIND_NO_REG
		cmocka_unit_test(a_leaf_with_no_table_returns_through_its_link_register),
		cmocka_unit_test(a_return_address_that_follows_no_call_starts_a_coroutine),
#endif
#if ARCH_NO_TABLE_LOSES_SP
		cmocka_unit_test(a_frame_record_finds_the_lost_stack_pointer),
		cmocka_unit_test(a_signature_is_stripped_to_the_width_of_addresses),
		cmocka_unit_test(code_may_lie_above_the_stack_in_52_bits),
#endif
#if ARCH_HAS_BACK_CHAIN
		cmocka_unit_test(the_back_chain_stands_in_for_a_lost_frame_pointer),
		cmocka_unit_test(an_epilogue_that_the_table_leaves_out),
#endif
		cmocka_unit_test(any_rule_over_any_stack_is_safe),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
