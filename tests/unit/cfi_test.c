// SPDX-License-Identifier: BSD-2-Clause
/* The CFI compiler, on sections that are assembled here. */
#include <dwarf.h>

#include "frame.h"
#include "symbolize/unwind/cfi.h"
#include "tests/unit/unit.h"

#define SP ARCH_REG_SP
#define FP ARCH_REG_FP
#define RA 100 /* a column that is no architecture's register */
#define OTHER 9

#define EH_FRAME_ADDRESS 0x8000000
#define F 0x1000 /* where the first function is */

#define CODE(...) (const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ })
#define BLOCK(...) sizeof((const u8[]){ __VA_ARGS__ }), __VA_ARGS__
#define ADVANCE(n) (DW_CFA_advance_loc | (n))
#define BREG(reg, offset) DW_OP_breg0 + (reg), ((offset)&0x7f)
#define ON_ENTRY DW_CFA_def_cfa, SP, 8, DW_CFA_offset_extended, RA, 1

#define RULE(...) ((struct unwind_rule){ __VA_ARGS__, .save[UNWIND_RA] = { UNWIND_AT_CFA, -8 } })
#define FRAME(size, ...) RULE(UNWIND_CFA, SP, .cfa_offset = (size), ##__VA_ARGS__)
#define ONLY(what) ((struct unwind_rule){ .kind = (what) })

static struct fixture {
	struct bytes eh, debug, *section;
	bool wide;  /* whether entries get 64-bit lengths */
	size_t cie; /* the position of the last CIE */
	struct cfi_input input;
	struct unwind_table table;
	struct damage damage;
} t;

static int reset(void **state)
{
	vec_deinit(&t.eh);
	vec_deinit(&t.debug);
	unwind_table_deinit(&t.table);
	t = (struct fixture){ .section = &t.eh, .input.code = { 0, 0x1000000 } };
	return 0;
}

static void begin_entry(size_t size, bool is_cie)
{
	size_t id_size = t.wide && t.section == &t.debug ? 8 : 4;

	if (t.wide)
		put_integer(t.section, ~0U, 4);
	put_integer(t.section, id_size + size, t.wide ? 8 : 4);
	if (t.section == &t.eh)
		put_integer(t.section, is_cie ? 0 : t.eh.count - t.cie, id_size);
	else
		put_integer(t.section, is_cie ? ~0ULL : t.cie, id_size);
}

static void raw_cie(const u8 *body, size_t size)
{
	t.cie = t.section->count;
	begin_entry(size, true);
	vec_append(t.section, body, size);
}

#define RELATIVE (DW_EH_PE_pcrel | DW_EH_PE_sdata4)
#define eh_cie(ra, ...) raw_cie(CODE(1, 'z', 'R', 0, 1, 0x78, ra, 1, RELATIVE, __VA_ARGS__))

static void fde(u64 start, u64 size, const u8 *code, size_t code_size)
{
	bool is_eh = t.section == &t.eh;

	if (is_eh && !t.eh.count)
		eh_cie(RA, ON_ENTRY);
	begin_entry((is_eh ? 9 : 16) + code_size, false);
	put_integer(t.section, is_eh ? start - EH_FRAME_ADDRESS - t.eh.count : start,
		    is_eh ? 4 : 8);
	/* The fifth byte is an augmentation size of 0. */
	put_integer(t.section, size, is_eh ? 5 : 8);
	vec_append(t.section, code, code_size);
}

static void plain_fde(u64 start, u64 size, u8 frame_size)
{
	fde(start, size, CODE(DW_CFA_def_cfa_offset, frame_size));
}

static void compile(bool damaged)
{
	t.input.eh_frame = cursor_over(t.eh.items, t.eh.count);
	t.input.eh_frame_address = EH_FRAME_ADDRESS;
	t.input.debug_frame = cursor_over(t.debug.items, t.debug.count);
	assert_true(cfi_compile(&t.input, &t.table, &t.damage));
	expect(t.damage.found == damaged, "damage: '%s'", t.damage.first.message);
}

static void assert_rule(u64 address, struct unwind_rule rule)
{
	const struct unwind_rule *found = unwind_table_rule_at(&t.table, address);

	expect(!memcmp(found, &rule, sizeof(rule)), "at %#llx: a wrong rule, of kind %d, offset %d",
	       address, found->kind, found->cfa_offset);
}

static void assert_function(u64 start, u64 end, struct unwind_rule rule)
{
	const u64 addresses[] = { start, end - 1 };
	struct range found;

	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		assert_true(
			unwind_table_function_at(&t.table, addresses[i], &found.start, &found.end));
		assert_int_equal(found.start, start);
		assert_int_equal(found.end, end);
		assert_rule(addresses[i], rule);
	}
}

/* Compiles one more function, and checks its rule. */
static void gives(struct unwind_rule rule, const u8 *code, size_t size)
{
	u64 start = F + 16 * t.eh.count;

	fde(start, 16, code, size);
	unwind_table_deinit(&t.table);
	compile(false);
	assert_function(start, start + 16, rule);
}

static void follows_a_prologue_and_two_epilogues(void **state)
{
	struct unwind_rule body =
		RULE(UNWIND_CFA, FP, .cfa_offset = 16, .save[UNWIND_FP] = { UNWIND_AT_CFA, -16 });

	fde(F, 0x30000,
	    CODE(ADVANCE(4), DW_CFA_def_cfa_offset, 16, DW_CFA_offset | FP, 2,
		 DW_CFA_def_cfa_register, FP, DW_CFA_advance_loc1, 100, DW_CFA_remember_state,
		 DW_CFA_def_cfa, SP, 8, DW_CFA_restore | FP, DW_CFA_advance_loc2, 0, 1,
		 DW_CFA_restore_state, DW_CFA_advance_loc4, 0, 0, 2, 0, DW_CFA_def_cfa_sf, SP, 0x7f,
		 DW_CFA_same_value, FP));
	compile(false);
	assert_rule(F - 1, ONLY(UNWIND_NONE));
	assert_rule(F + 3, FRAME(8));
	assert_rule(F + 4, body);
	assert_rule(F + 104, FRAME(8));
	assert_rule(F + 360, body);
	assert_rule(F + 0x18000, body);
	assert_rule(F + 0x20000 + 359, body);
	assert_rule(F + 0x20000 + 360, FRAME(8));
	assert_function(F, F + 0x30000, FRAME(8));
	assert_rule(F + 0x30000, ONLY(UNWIND_NONE));
}

static void merges_rows_but_not_functions(void **state)
{
	fde(F, 16,
	    CODE(ADVANCE(1), DW_CFA_offset | OTHER, 2, ADVANCE(1), DW_CFA_GNU_args_size, 16,
		 ADVANCE(1), DW_CFA_AARCH64_negate_ra_state, ADVANCE(13), DW_CFA_undefined, RA));
	plain_fde(F + 16, 16, 8);
	compile(false);
	assert_int_equal(t.table.nr_rows, 3);
	assert_function(F, F + 16, FRAME(8));
	assert_function(F + 16, F + 32, FRAME(8));
}

static void sorts_separates_and_discards(void **state)
{
	plain_fde(F + 0x50000, 16, 16);
	plain_fde(F + 8, 16, 24);
	put_integer(&t.eh, 0, 4);
	t.wide = true;
	plain_fde(F, 16, 32);
	plain_fde(F, 16, 40);
	plain_fde(F + 4, 0, 48);
	plain_fde(0, 2 * F, 56);
	plain_fde(~0ULL, 16, 64);
	compile(false);
	assert_int_equal(t.table.base, F);
	assert_function(F, F + 8, FRAME(32));
	assert_function(F + 8, F + 24, FRAME(24));
	assert_rule(F + 24, ONLY(UNWIND_NONE));
	assert_rule(F + 0x4ffff, ONLY(UNWIND_NONE));
	assert_function(F + 0x50000, F + 0x50010, FRAME(16));
}

static void debug_frame_and_plts_fill_gaps(void **state)
{
	plain_fde(F + 16, 16, 16);
	plain_fde(F + 64, 16, 16);
	t.section = &t.debug;
	raw_cie(CODE(3, 0, 1, 0x78, RA, ON_ENTRY));
	plain_fde(F, 20, 24);
	t.wide = true;
	raw_cie(CODE(4, 0, 8, 0, 4, 0x78, RA, ON_ENTRY));
	fde(F + 24, 16, CODE(ADVANCE(1), DW_CFA_def_cfa_offset, 32));
	plain_fde(F + 64, 16, 40);
	t.input.plts[0] = (struct range){ F + 96, F + 128 };
	t.input.plts[2] = (struct range){ F + 64, F + 80 };
	compile(false);
	assert_function(F, F + 16, FRAME(24));
	assert_function(F + 16, F + 32, FRAME(16));
	assert_function(F + 32, F + 40, FRAME(32));
	assert_function(F + 64, F + 80, FRAME(16));
	assert_function(F + 96, F + 128, ARCH_RULE_NO_FRAME);
}

static void knows_where_the_return_address_is(void **state)
{
	struct unwind_rule in_other = FRAME(8);

	in_other.save[UNWIND_RA] = (struct unwind_save){ UNWIND_IN_REG, OTHER };
	gives(ONLY(UNWIND_OUTERMOST), CODE(DW_CFA_undefined, RA));
	gives(FRAME(8), CODE(DW_CFA_undefined, RA, DW_CFA_restore_extended, RA));
	gives(in_other, CODE(DW_CFA_register, RA, OTHER));
	/* arm64's DW_CFA_AARCH64_negate_ra_state_with_pc, and DW_CFA_AARCH64_set_ra_state */
	gives(FRAME(24), CODE(0x2c, DW_CFA_def_cfa_offset, 24));
	gives(FRAME(24), CODE(0x2b, 2, 0x7c, DW_CFA_def_cfa_offset, 24));
	gives(ONLY(UNWIND_UNSUPPORTED), CODE(DW_CFA_same_value, RA));
	gives(ONLY(UNWIND_UNSUPPORTED), CODE(DW_CFA_expression, RA, BLOCK(BREG(OTHER, 0))));
	eh_cie(OTHER, DW_CFA_def_cfa, SP, 8);
	gives(in_other, CODE(DW_CFA_nop));
	raw_cie(CODE(1, 'z', 'P', 'L', 'R', 'S', 0, 1, 0x78, RA, 7, DW_EH_PE_indirect | RELATIVE, 1,
		     2, 3, 4, DW_EH_PE_omit, RELATIVE));
	gives(ONLY(UNWIND_SIGNAL), CODE(ADVANCE(1), DW_CFA_undefined, RA));
}

#define CFA_IS(...) CODE(DW_CFA_def_cfa_expression, BLOCK(__VA_ARGS__))

static void recognises_cfa_expressions(void **state)
{
	struct unwind_rule plt = RULE(UNWIND_CFA_PLT, SP, 0, 11, 8);

	gives(plt, CFA_IS(BREG(SP, 8), DW_OP_bregx, RA, 0, DW_OP_lit15, DW_OP_and, DW_OP_lit11,
			  DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus));
	gives(plt, CFA_IS(DW_OP_const1u, 15, DW_OP_bregx, RA, 0, DW_OP_and, DW_OP_lit10, DW_OP_gt,
			  DW_OP_lit8, DW_OP_mul, BREG(SP, 0), DW_OP_plus, DW_OP_plus_uconst, 8));
	gives(RULE(UNWIND_CFA_LOADED, FP, UNWIND_NO_REG, 0, -8), CFA_IS(BREG(FP, -8), DW_OP_deref));
	gives(RULE(UNWIND_CFA_LOADED, SP, OTHER, 16, 8),
	      CFA_IS(BREG(SP, 8), BREG(OTHER, 0), DW_OP_lit8, DW_OP_mul, DW_OP_plus, DW_OP_deref,
		     DW_OP_plus_uconst, 16));
	gives(RULE(UNWIND_CFA_CHASED, SP, UNWIND_NO_REG, 8, 56),
	      CFA_IS(BREG(SP, 56), DW_OP_deref, DW_OP_plus_uconst, 0, DW_OP_deref,
		     DW_OP_plus_uconst, 8));
	gives(FRAME(40), CFA_IS(BREG(SP, 32), DW_OP_const2s, 0xf8, 0xff, DW_OP_minus));
	gives(FRAME(8),
	      CODE(DW_CFA_def_cfa_expression, BLOCK(DW_OP_lit0), DW_CFA_def_cfa_register, SP));
}

static void never_guesses(void **state)
{
	struct unwind_rule unsupported = ONLY(UNWIND_UNSUPPORTED);

	gives(unsupported, CFA_IS(BREG(SP, 8), DW_OP_deref, DW_OP_deref, DW_OP_deref));
	gives(unsupported, CFA_IS(BREG(SP, 8), DW_OP_deref, DW_OP_plus_uconst, 8, DW_OP_deref));
	gives(unsupported, CFA_IS(BREG(SP, 8), DW_OP_deref, DW_OP_plus_uconst, 0x80, 2));
	gives(unsupported, CFA_IS(BREG(SP, 8), DW_OP_lit15, DW_OP_and));
	gives(unsupported, CFA_IS(BREG(SP, 8), BREG(OTHER, 0), DW_OP_plus, DW_OP_deref));
	gives(unsupported, CFA_IS(DW_OP_plus));
	gives(unsupported, CODE(DW_CFA_def_cfa_offset, 0x80, 0x80, 0x80, 0x80, 0x10));
	gives(unsupported, CODE(DW_CFA_register, SP, OTHER));
	gives(unsupported, CODE(DW_CFA_offset | SP, 2));
	gives(unsupported, CODE(DW_CFA_def_cfa, ARCH_REG_ARGUMENT, 0));
	gives(FRAME(8), CODE(DW_CFA_val_offset, SP, 0));
}

#define FP_SAVED(where, offset) FRAME(8, .save[UNWIND_FP] = { where, offset })

static void follows_saved_registers(void **state)
{
	gives(FP_SAVED(UNWIND_AT_FP, -16), CODE(DW_CFA_expression, FP, BLOCK(BREG(FP, -16))));
	gives(FP_SAVED(UNWIND_AT_CFA, 24), CODE(DW_CFA_expression, FP, BLOCK(BREG(SP, 32))));
	gives(FP_SAVED(UNWIND_AT_CFA, 16), CODE(DW_CFA_offset_extended_sf, FP, 0x7e));
	gives(FP_SAVED(UNWIND_IN_REG, OTHER), CODE(DW_CFA_register, FP, OTHER));
	gives(FP_SAVED(UNWIND_LOST, 0), CODE(DW_CFA_undefined, FP));
	gives(FP_SAVED(UNWIND_LOST, 0), CODE(DW_CFA_val_offset, FP, 2));
	gives(FP_SAVED(UNWIND_LOST, 0), CODE(DW_CFA_offset | FP, 0x80, 0x80, 0x80, 0x10));
	if (ARCH_REG_AUX != UNWIND_NO_REG)
		gives(FRAME(8, .save[UNWIND_AUX] = { UNWIND_AT_CFA, -24 }),
		      CODE(DW_CFA_offset_extended, ARCH_REG_AUX, 3));
}

static void corruption_costs_one_fde(void **state)
{
	u8 too_deep[1000];

	memset(too_deep, DW_CFA_remember_state, sizeof(too_deep));
	fde(F, 0x20000,
	    CODE(DW_CFA_advance_loc4, 0, 0, 1, 0, DW_CFA_def_cfa_offset, 16, ADVANCE(1), 0x3f));
	fde(F + 0x20000, 16, CODE(DW_CFA_restore_state));
	fde(F + 0x20010, 16, CODE(DW_CFA_def_cfa, SP));
	fde(F + 0x20020, 16, too_deep, sizeof(too_deep));
	t.cie++;
	plain_fde(F + 0x20030, 16, 16);
	t.cie--;
	plain_fde(F + 0x20040, 16, 16);
	put_integer(&t.eh, 1000, 4);
	compile(true);
	assert_function(F, F + 0x20000, ONLY(UNWIND_UNSUPPORTED));
	for (u64 start = F + 0x20000; start < F + 0x20030; start += 16)
		assert_function(start, start + 16, ONLY(UNWIND_UNSUPPORTED));
	assert_rule(F + 0x20030, ONLY(UNWIND_NONE));
	assert_function(F + 0x20040, F + 0x20050, FRAME(16));
}

/* Running the CIE once for each FDE would take 10^11 steps. */
static void many_fdes_share_a_huge_cie(void **state)
{
	static const u8 cie[MiB] = { 1, 'z', 'R', 0, 1, 0x78, RA, 1, RELATIVE, ON_ENTRY };
	const u64 count = 100000;

	raw_cie(cie, sizeof(cie));
	for (u64 i = count; i; i--)
		plain_fde(F + 4 * i, 4, i % 100);
	compile(false);
	for (u64 i = count; i; i--)
		assert_function(F + 4 * i, F + 4 * i + 4, FRAME(i % 100));
}

static void rules_beyond_the_limit_are_unsupported(void **state)
{
	const u64 count = UNWIND_MAX_RULES + 100;

	for (u64 i = 0; i < count; i++)
		fde(F + i, 1, CODE(DW_CFA_def_cfa_offset, i | 0x80, i >> 7 | 0x80, i >> 14));
	plain_fde(F + count, 1, 8);
	compile(true);
	assert_int_equal(t.table.nr_rules, UNWIND_MAX_RULES);
	assert_rule(F + 30000, FRAME(30000));
	assert_rule(F + count - 1, ONLY(UNWIND_UNSUPPORTED));
	assert_rule(F + count, FRAME(8));
}

#define cfi_test(test) cmocka_unit_test_setup(test, reset)

int main(void)
{
	const struct CMUnitTest tests[] = {
		cfi_test(follows_a_prologue_and_two_epilogues),
		cfi_test(merges_rows_but_not_functions),
		cfi_test(sorts_separates_and_discards),
		cfi_test(debug_frame_and_plts_fill_gaps),
		cfi_test(knows_where_the_return_address_is),
		cfi_test(recognises_cfa_expressions),
		cfi_test(never_guesses),
		cfi_test(follows_saved_registers),
		cfi_test(corruption_costs_one_fde),
		cfi_test(many_fdes_share_a_huge_cie),
		cfi_test(rules_beyond_the_limit_are_unsupported),
	};

	return cmocka_run_group_tests(tests, NULL, reset);
}
