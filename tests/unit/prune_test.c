// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/loader/prune.h"

#include "tests/unit/unit.h"

#define CONSTANTS_MAP 3

#define ADDRESS(reg, map, offset)                                               \
	{ BPF_LD | BPF_IMM | BPF_DW, reg, BPF_PSEUDO_MAP_VALUE, .imm = (map) }, \
	{                                                                       \
		.imm = (offset)                                                 \
	}
#define LOAD(to, from, offset)                                       \
	{                                                            \
		BPF_LDX | BPF_MEM | BPF_B, to, from, .off = (offset) \
	}
#define SET(reg, value)                                          \
	{                                                        \
		BPF_ALU64 | BPF_MOV | BPF_K, reg, .imm = (value) \
	}
#define COPY(to, from)                                      \
	{                                                   \
		BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0 \
	}
#define IF_ZERO(reg, offset)                                    \
	{                                                       \
		BPF_JMP | BPF_JEQ | BPF_K, reg, .off = (offset) \
	}
#define IF_SET(reg, offset)                                       \
	{                                                         \
		BPF_JMP32 | BPF_JNE | BPF_K, reg, .off = (offset) \
	}
#define GO(offset)                                \
	{                                         \
		BPF_JMP | BPF_JA, .off = (offset) \
	}
#define CALL(offset)                                                            \
	{                                                                       \
		BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_CALL, .imm = (offset) \
	}
#define HELPER                                                   \
	{                                                        \
		BPF_JMP | BPF_CALL, .imm = BPF_FUNC_ktime_get_ns \
	}
#define EXIT                               \
	{                                  \
		.code = BPF_JMP | BPF_EXIT \
	}

static const u8 flags[] = { 0, 1, 0, 0 };

static struct bytecode prune(const struct bpf_insn *insns, size_t count, u32 entry)
{
	struct bytecode all __cleanup(bytecode_deinit) = {}, program;

	vec_append(&all.insns, insns, count);
	/* Every instruction has a record that tells where it was. */
	all.tables[TABLE_OF_SOURCE].record_words = 2;
	for (u32 i = 0; i < count; i++)
		vec_append(&all.tables[TABLE_OF_SOURCE].words, ((u32[]){ i, i }), 2);
	prune_code(&program, &all, entry,
		   (struct constants){ CONSTANTS_MAP, flags, sizeof(flags) });
	return program;
}

#define assert_pruned_to(program, expected)                                             \
	do {                                                                            \
		assert_int_equal((program).insns.count, ARRAY_SIZE(expected));          \
		assert_memory_equal((program).insns.items, expected, sizeof(expected)); \
	} while (0)

#define assert_unchanged(...)                                                 \
	do {                                                                  \
		const struct bpf_insn insns[] = { __VA_ARGS__ };              \
		struct bytecode program = prune(insns, ARRAY_SIZE(insns), 0); \
                                                                              \
		assert_pruned_to(program, insns);                             \
		bytecode_deinit(&program);                                    \
	} while (0)

static void dead_branches_go_with_the_functions_that_they_call(void **state)
{
	const struct bpf_insn all[] = {
		SET(0, 10),
		EXIT, /* dead */
		SET(0, 20),
		EXIT, /* called */
		ADDRESS(1, CONSTANTS_MAP, 1),
		COPY(6, 1),
		LOAD(2, 6, -1),
		IF_ZERO(2, 1),
		CALL(-10),
		HELPER,
		LOAD(2, 6, 0),
		IF_ZERO(2, 2),
		CALL(-12),
		EXIT,
		SET(0, 30),
		EXIT, /* dead */
	};
	const struct bpf_insn expected[] = {
		ADDRESS(1, CONSTANTS_MAP, 1),
		COPY(6, 1),
		LOAD(2, 6, -1),
		GO(0),
		HELPER,
		LOAD(2, 6, 0),
		GO(0),
		CALL(1),
		EXIT,
		SET(0, 20),
		EXIT,
	};
	const u32 origins[] = { 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 2, 3 };
	struct bytecode program __cleanup(bytecode_deinit) = prune(all, ARRAY_SIZE(all), 4);
	const u32 *records = program.tables[TABLE_OF_SOURCE].words.items;

	assert_pruned_to(program, expected);
	assert_int_equal(program.tables[TABLE_OF_SOURCE].words.count, 2 * ARRAY_SIZE(origins));
	for (size_t i = 0; i < ARRAY_SIZE(origins); i++) {
		assert_int_equal(records[2 * i], i);
		assert_int_equal(records[2 * i + 1], origins[i]);
	}
}

static void what_is_not_constant_decides_nothing(void **state)
{
	/* Another map, a load past the end, and an immediate that the kernel may relocate. */
	assert_unchanged(ADDRESS(1, CONSTANTS_MAP + 1, 0), LOAD(2, 1, 0), IF_ZERO(2, 1), HELPER,
			 EXIT);
	assert_unchanged(ADDRESS(1, CONSTANTS_MAP, 0), LOAD(2, 1, 4), IF_ZERO(2, 1), HELPER, EXIT);
	assert_unchanged(SET(2, 0), IF_ZERO(2, 1), HELPER, EXIT);
	/* A call and an atomic operation change registers that they do not name as their target. */
	assert_unchanged(ADDRESS(1, CONSTANTS_MAP, 0), LOAD(0, 1, 0), HELPER, IF_ZERO(0, 1), HELPER,
			 EXIT);
	assert_unchanged(ADDRESS(1, CONSTANTS_MAP, 0), LOAD(2, 1, 0),
			 { BPF_STX | BPF_ATOMIC | BPF_DW, 6, 2, 0, BPF_XCHG }, IF_ZERO(2, 1),
			 HELPER, EXIT);
}

static void paths_that_disagree_decide_nothing(void **state)
{
	assert_unchanged(ADDRESS(1, CONSTANTS_MAP, 0), LOAD(2, 1, 0), IF_SET(3, 1), LOAD(2, 1, 1),
			 IF_ZERO(2, 1), HELPER, EXIT);
	/* In a loop, only the second round goes the other way. */
	assert_unchanged(ADDRESS(1, CONSTANTS_MAP, 0), LOAD(2, 1, 0), IF_SET(2, 2), LOAD(2, 1, 1),
			 GO(-3), EXIT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(dead_branches_go_with_the_functions_that_they_call),
		cmocka_unit_test(what_is_not_constant_decides_nothing),
		cmocka_unit_test(paths_that_disagree_decide_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
