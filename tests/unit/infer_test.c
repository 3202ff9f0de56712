// SPDX-License-Identifier: BSD-2-Clause
/*
 * Compares the rules inferred from the instructions of real libraries with the CFI that their
 * compilers wrote. This test builds with any architecture's frame.h. Other files may be given as
 * arguments.
 */
#include <fcntl.h>

#include "base/io.h"
#include "effects.h"
#include "symbolize/elf/file.h"
#include "symbolize/unwind/cfi.h"
#include "symbolize/unwind/infer_rule.h"
#include "unit.h"

#define MIN_INFERRED_SHARE 0.75
#define MAX_WRONG_SHARE 0.005

#ifndef FOREIGN_ROOT
#define FOREIGN_ROOT ""
#endif

struct comparison {
	const struct unwind_table *written;
	struct unwind_table inferred;
	struct cursor text;
	u64 text_address;
	size_t nr_instructions, nr_inferred, nr_wrong, nr_calls, nr_functions, nr_misread;
};

/* A register that has been saved keeps its value for a while, so either place may be named. */
static bool may_be_same_place(struct unwind_save a, struct unwind_save b)
{
	return a.where != UNWIND_AT_CFA || b.where != UNWIND_AT_CFA || a.offset == b.offset;
}

/* Where a frame record may lie anywhere in its frame, a rule based on it has no exact CFA. */
static bool is_only_frame_record(const struct unwind_rule *rule)
{
	return ARCH_NO_TABLE_LOSES_SP && rule->cfa_reg == ARCH_REG_FP &&
	       rule->cfa_offset == ARCH_RULE_NO_TABLE.cfa_offset;
}

static bool has_frame_record(const struct unwind_rule *rule)
{
	struct unwind_save fp = rule->save[UNWIND_FP], ra = rule->save[UNWIND_RA];

	return fp.where == UNWIND_AT_CFA && ra.where == UNWIND_AT_CFA && ra.offset == fp.offset + 8;
}

static bool agree(const struct unwind_rule *a, const struct unwind_rule *b)
{
	/* If two registers both lead to the CFA, the two rules may each use a different one. */
	return (a->cfa_reg != b->cfa_reg || a->cfa_offset == b->cfa_offset) &&
	       may_be_same_place(a->save[UNWIND_FP], b->save[UNWIND_FP]) &&
	       may_be_same_place(a->save[UNWIND_RA], b->save[UNWIND_RA]);
}

static void compare_at(struct comparison *c, u64 address)
{
	const struct unwind_rule *written = unwind_table_rule_at(c->written, address);
	const struct unwind_rule *inferred = unwind_table_rule_at(&c->inferred, address);

	if (written->kind != UNWIND_CFA)
		return;
	c->nr_instructions++;
	if (inferred->kind != UNWIND_INFERRED)
		return;
	c->nr_inferred++;
	if (is_only_frame_record(inferred) ? has_frame_record(written) : agree(written, inferred))
		return;
	c->nr_wrong++;
	if (getenv("V"))
		print_message("# %#llx: r%u%+d, but inferred r%u%+d\n", address, written->cfa_reg,
			      written->cfa_offset, inferred->cfa_reg, inferred->cfa_offset);
}

/* Padding inside a function is never run, and has the rule of whatever came before. */
static void compare_function(struct comparison *c, u64 address, u64 end)
{
	const u8 *text = c->text.data - c->text_address;
	struct insn insn = {};
	bool is_reached = true;
	u64 before;

	for (; address < end; address += insn.size) {
		arch_decode(text + address, &insn);
		is_reached |= insn.flow != FLOW_NEXT || insn.nr_effects;
		if (is_reached)
			compare_at(c, address);
		is_reached &= insn.flow == FLOW_NEXT || insn.flow == FLOW_BRANCH ||
			      insn.flow == FLOW_CALL;
		if (insn.flow != FLOW_CALL)
			continue;
		memcpy(&before, text + address + insn.size - sizeof(before), sizeof(before));
		expect(arch_ends_in_call(before), "no call is seen at %#llx", address);
		c->nr_calls++;
	}
	c->nr_functions++;
	c->nr_misread += address != end;
}

static void infers_what_the_compiler_wrote(void **state)
{
	const char *path = *state;
	struct binary *binary = open_binary(path);
	struct comparison c = { .written = binary_unwind_table(binary) };
	int fd __close = open(path, O_RDONLY);
	struct elf_section section;
	struct damage damage = {};
	struct elf_file file;
	struct range text;
	u64 start, end;

	assert_true(elf_file_open(&file, fd, NULL, lseek(fd, 0, SEEK_END), &damage));
	assert_true(elf_section_by_name(&file, ".text", &section));
	c.text = elf_read_section(&file, &section);
	c.text_address = section.header.sh_addr;
	text = (struct range){ c.text_address, c.text_address + section.header.sh_size };
	assert_true(cfi_compile(&(struct cfi_input){ .file = &file, .text = text, .code = text },
				&c.inferred, &damage));

	for (u64 address = text.start + sizeof(u64); address < text.end; address++) {
		if (!unwind_table_function_at(c.written, address, &start, &end) ||
		    start != address || end + INSN_MAX_READ > text.end)
			continue;
		assert_false(unwind_table_function_at(&c.inferred, address, &start, &start));
		compare_function(&c, address, end);
		address = end - 1;
	}
	print_message("# %s: %zu instructions, %zu with a rule, %zu wrong; %zu of %zu misread\n",
		      path, c.nr_instructions, c.nr_inferred, c.nr_wrong, c.nr_misread,
		      c.nr_functions);
	assert_true(c.nr_calls > 1000);
	assert_true(c.nr_misread <= c.nr_functions / 1000);
	assert_true(c.nr_inferred > c.nr_instructions * MIN_INFERRED_SHARE);
	assert_true(c.nr_wrong < c.nr_inferred * MAX_WRONG_SHARE);

	unwind_table_deinit(&c.inferred);
	elf_file_close(&file);
	binary_close(binary);
}

#define PATCHED_SIZE 128UL /* of each of two pages */

struct patched {
	u8 code[2 * PATCHED_SIZE + INSN_MAX_READ];
	u8 seen[2 * PATCHED_SIZE + INSN_MAX_READ];
	struct inference inference;
};

/* As in a live process, a change is noticed only when its page is read. */
static enum code_kind read_patched(void *context, u64 address, const u8 **code)
{
	struct patched *patched = context;
	u64 start = round_down(address, PATCHED_SIZE);

	if (address >= 2 * PATCHED_SIZE)
		return CODE_FOREIGN;
	inference_update(&patched->inference,
			 &(struct code_change){ start, PATCHED_SIZE, patched->seen + start,
						patched->code + start });
	memcpy(patched->seen + start, patched->code + start, PATCHED_SIZE);
	*code = patched->seen + address;
	return CODE_READ;
}

static s32 frame_size_after_patch(struct patched *patched, size_t at, u8 byte)
{
	struct unwind_rule rule;

	patched->code[at] = byte;
	assert_true(infer_rule(&patched->inference, 0, &rule));
	return rule.cfa_offset;
}

static void only_a_patch_that_matters_drops_the_results(void **state)
{
	/* call .+5; add $0x18, %rsp; ret */
	struct patched patched = { { 0xe8, 0, 0, 0, 0, 0x48, 0x83, 0xc4, 0x18, 0xc3 },
				   .inference = { read_patched, &patched, .max_decoded = 100 } };

	assert_int_equal(frame_size_after_patch(&patched, 1, 0), 0x20);
	assert_int_equal(frame_size_after_patch(&patched, 1, 0x40), 0x20);
	assert_int_equal(frame_size_after_patch(&patched, 10, 0x50), 0x20);
	assert_int_equal(patched.inference.nr_decoded, 3);
	assert_int_equal(frame_size_after_patch(&patched, 8, 0x28), 0x30);
	inference_reset(&patched.inference);
}

/* A cached result spares the search, so nothing reads the page that the function returns in. */
static void a_new_prologue_drops_the_results(void **state)
{
	/* jmp to the next page; sub $0x18, %rsp; and in that page, add $0x18, %rsp; ret */
	struct patched patched = { { 0xeb, PATCHED_SIZE - 2, 0x48, 0x83, 0xec,
				     0x18, [PATCHED_SIZE] = 0x48, 0x83, 0xc4, 0x18, 0xc3 },
				   .inference = { read_patched, &patched, .max_decoded = 100 } };

	assert_int_equal(frame_size_after_patch(&patched, 5, 0x18), 0x20);
	patched.code[PATCHED_SIZE + 3] = 0x28;
	assert_int_equal(frame_size_after_patch(&patched, 5, 0x28), 0x30);
	inference_reset(&patched.inference);
}

int main(int argc, char **argv)
{
	char *usual[] = { FOREIGN_ROOT "/lib/" TRIPLE "/libc.so.6",
			  FOREIGN_ROOT "/usr/lib/" TRIPLE "/libstdc++.so.6" };
	char **files = argc > 1 ? argv + 1 : usual;
	size_t count = argc > 1 ? (size_t)argc - 1 : ARRAY_SIZE(usual);
	struct CMUnitTest *tests __free = xcalloc(count, sizeof(*tests));
	const struct CMUnitTest patches[] = {
		cmocka_unit_test(only_a_patch_that_matters_drops_the_results),
		cmocka_unit_test(a_new_prologue_drops_the_results),
	};
	int failed;

	for (size_t i = 0; i < count; i++)
		tests[i] = (struct CMUnitTest){ files[i], infers_what_the_compiler_wrote,
						.initial_state = files[i] };
	failed = _cmocka_run_group_tests("infer", tests, count, NULL, NULL);
	/* What they test is common to all architectures, but their machine code is not. */
	if (ARCH_ELF_MACHINE == EM_X86_64)
		failed += cmocka_run_group_tests(patches, NULL, NULL);
	return failed;
}
