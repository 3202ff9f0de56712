// SPDX-License-Identifier: BSD-2-Clause
/* Finding code by its strings: in programs built for the host, and in each architecture's code. */
#include "symbolize/string_users.h"

#include <stdio.h>

#include "symbolize/function_parts.h"
#include "unit.h"

/* These headers are plain C, so any host can test them all, under different names. */
#define arch_data_base x86_64_data_base
#define arch_refers_to x86_64_refers_to
#define arch_may_refer_to x86_64_may_refer_to
#include "arch/x86_64/reference.h"
#undef ARCH_REFERENCE_SIZE
#undef arch_data_base
#undef arch_refers_to
#undef arch_may_refer_to
#define arch_data_base arm64_data_base
#define arch_refers_to arm64_refers_to
#define arch_may_refer_to arm64_may_refer_to
#include "arch/arm64/reference.h"
#undef arch_data_base
#undef arch_refers_to
#undef arch_may_refer_to
#define arch_data_base ppc64le_data_base
#define arch_refers_to ppc64le_refers_to
#define arch_may_refer_to ppc64le_may_refer_to
#include "arch/ppc64le/reference.h"

/* The instruction encodings below come from each architecture's assembler. */
#define CODE(...) ((const u8 *)(const u32[ARCH_REFERENCE_SIZE / sizeof(u32)]){ __VA_ARGS__ })

static void x86_64_quick_test_misses_nothing(void **state)
{
	const u32 address = 0x401000, target = 0x602345, size = 32;

	for (u32 at = 0; at < size; at++) {
		u8 lea[64] = {}, mov[64] = {};
		u32 distance = target - (address + at + 7);

		memcpy(mempcpy(lea + at, "\x48\x8d\x3d", 3), &distance, sizeof(distance));
		memcpy(mempcpy(mov + at, "\xbf", 1), &target, sizeof(target));
		assert_true(x86_64_refers_to(lea + at, address + at, 0, target));
		assert_true(x86_64_may_refer_to(lea, size, address, target));
		assert_true(x86_64_may_refer_to(mov, size, address, target));
		assert_false(x86_64_may_refer_to(lea, size, address, target + 1));
	}
}

static void arm64_references(void **state)
{
	const u32 adrp_x1 = 0xb0000021, adrp_x1_back = 0xb0ffffe1, adrp_x2 = 0xb0000022;
	const u32 add_x1 = 0x9119e020, add_x2 = 0x9119e040, adr = 0x300091a0, nop = 0xd503201f;

	assert_true(arm64_refers_to(CODE(adrp_x1, add_x1), 0x400010, 0, 0x405678));
	assert_true(arm64_refers_to(CODE(adrp_x1, nop, adrp_x2, add_x1), 0x400010, 0, 0x405678));
	assert_true(arm64_refers_to(CODE(adrp_x1_back, add_x1), 0x400010, 0, 0x3fd678));
	assert_true(arm64_refers_to(CODE(adr), 0x400010, 0, 0x401245));
	assert_false(arm64_refers_to(CODE(adrp_x1, add_x1), 0x400010, 0, 0x405679));
	assert_false(arm64_refers_to(CODE(adrp_x1, add_x1), 0x400010, 0, 0x406678));
	assert_false(arm64_refers_to(CODE(adrp_x1, add_x2), 0x400010, 0, 0x405678));
	assert_false(arm64_refers_to(CODE(adrp_x1, adrp_x1_back, add_x1), 0x400010, 0, 0x405678));
	/* A string at the start of a page shares its adrp with all the rest. */
	assert_false(arm64_refers_to(CODE(adrp_x1, add_x1), 0x400010, 0, 0x405000));
}

static void ppc64le_references(void **state)
{
	const u32 addis_r9 = 0x3d22fffe, other_addis_r9 = 0x3d22fffd, addi_r9 = 0x38699000;
	const u32 addi_r10 = 0x386a9000, addi_toc = 0x38620100, nop = 0x60000000;
	const u64 toc = 0x500000, target = toc - 0x27000;

	assert_int_equal(ppc64le_data_base(0x3842ff003c4c0010, 0x2000), 0x101f00);
	assert_int_equal(ppc64le_data_base(0x3842ff003c401050, 0x2000), 0x104fff00);
	assert_int_equal(ppc64le_data_base(0x600000003c4c0010, 0x2000), 0);

	assert_true(ppc64le_refers_to(CODE(addis_r9, nop, addi_r9), 0, toc, target));
	assert_true(ppc64le_refers_to(CODE(addi_toc), 0, toc, toc + 0x100));
	assert_true(ppc64le_refers_to(CODE(0x0613fffe, 0x3860dcbb), 0x22345, 0, 0x10000));
	assert_false(ppc64le_refers_to(CODE(addi_toc), 0, toc, toc + 0x10100));
	assert_false(ppc64le_refers_to(CODE(addis_r9, addi_r10), 0, toc, target));
	assert_false(ppc64le_refers_to(CODE(other_addis_r9, addi_r9), 0, toc, target));
	assert_false(ppc64le_refers_to(CODE(addis_r9, other_addis_r9, addi_r9), 0, toc, target));
}

#define MESSAGE "entering phase %d..."

/* Builds a program whose @count functions user0, user1... each print MESSAGE in a cold part. */
static const char *build_program(int count, const char *flags)
{
	FILE *source = fopen(scratch_path("program.c"), "w");

	fputs("#include <stdio.h>\n"
	      "volatile int debug;\n"
	      "__attribute__((cold, noinline)) void say(const char *text) { printf(text, 1); }\n"
	      "int main(void) { return puts(\"entering phase\"); }\n",
	      source);
	for (int i = 0; i < count; i++)
		fprintf(source,
			"int user%d(void) { puts(\"a\"); if (debug) say(\"%s\"); "
			"return puts(\"b\") + %d; }\n",
			i, MESSAGE, i + 1);
	fclose(source);
	shell("cd \"$T\" && gcc -O2 -o program program.c %s && strip -o stripped program", flags);
	return scratch_path("program");
}

/* Returns all the parts of all the functions that use MESSAGE. */
static range_list users_in(const char *path)
{
	u64 neighbour = address_of(scratch_path("program"), "main"), users[MAX_STRING_USERS];
	struct binary *binary = open_binary(path);
	size_t count = find_string_users(binary, MESSAGE, neighbour, users);
	struct symbol_table symbols;
	range_list parts = {};

	binary_list_symbols(binary, &symbols);
	for (size_t i = 0; i < count; i++)
		find_function_parts(binary, &symbols, users[i], &parts);
	symbol_table_deinit(&symbols);
	binary_close(binary);
	return parts;
}

static void finds_each_copy_whole(void **state)
{
	const char *program = build_program(2, *state);
	u64 first = address_of(program, "user0"), second = address_of(program, "user1");
	u64 other = address_of(program, "main"), found = 0;
	range_list parts;

	remove_section_headers(scratch_path("stripped"));
	parts = users_in(scratch_path("stripped"));
	vec_for_each(part, &parts) {
		found += part->start == first || part->start == second;
		assert_false(range_holds(*part, other, 1));
	}
	assert_int_equal(found, 2);
	vec_deinit(&parts);
}

static void finds_nothing_doubtful(void **state)
{
	assert_int_equal(users_in(build_program(0, "")).count, 0);
	assert_int_equal(users_in(build_program(MAX_STRING_USERS + 1, "")).count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(x86_64_quick_test_misses_nothing),
		cmocka_unit_test(arm64_references),
		cmocka_unit_test(ppc64le_references),
		built_with(finds_each_copy_whole, "-fPIE -pie"),
		built_with(finds_each_copy_whole, "-fno-PIE -no-pie"),
		built_with(finds_each_copy_whole, "-fno-omit-frame-pointer -Wl,-z,noseparate-code"),
		built_with(finds_each_copy_whole, "-shared -fPIC -fuse-ld=lld"),
		cmocka_unit_test(finds_nothing_doubtful),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
