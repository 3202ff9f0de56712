// SPDX-License-Identifier: BSD-2-Clause
/* CPython's line tables, against the answers of $PYTHON, and the detection of its versions. */
#include <fcntl.h>
#include <stdio.h>

#include "base/io.h"
#include "runtime/cpython/layout.h"
#include "runtime/cpython/lines.h"
#include "runtime/cpython/plumbing.h"
#include "runtime/runtime.h"
#include "tests/unit/runtime/python_answers.h"

static size_t compare_lines(FILE *answers, u32 release, u32 first_line)
{
	struct bytes table = {};
	bool has_started = false;
	long count;

	for (long size = next_integer(answers); size; size--)
		put_integer(&table, next_integer(answers), 1);
	count = next_integer(answers);
	for (long i = 0; i < count; i++) {
		long line = next_integer(answers);
		u32 found = cpython_line_at(release, cursor_over(table.items, table.count),
					    first_line, release == PYTHON(10) ? i : 2 * i);

		has_started |= line > 0;
		line = has_started ? max(line, 0L) : first_line;
		expect(found == line, "unit %ld of the code at line %u: %u, not %ld", i, first_line,
		       found, line);
	}
	vec_deinit(&table);
	return count;
}

static void lines_are_pythons_own(void **state)
{
	u32 minor;
	FILE *answers = ask_python("lines", &minor);
	size_t compared = 0;
	long first_line;

	while (read_integer(answers, &first_line))
		compared += compare_lines(answers, PYTHON(minor), first_line);
	fclose(answers);
	assert_true(compared > 20000);
}

static void frame_that_has_not_started(void **state)
{
	static const u8 table[] = { 0x80 | 11 << 3, 1 };

	for (u32 minor = 9; minor <= 15; minor++)
		assert_int_equal(cpython_line_at(PYTHON(minor), cursor_over(table, sizeof(table)),
						 7, minor < 11 ? -1 : -2),
				 7);
}

static void table_that_was_cut(void **state)
{
	u8 *table __free = xmalloc(MAX_CODE_PART);
	struct cursor cut = cursor_over(table, MAX_CODE_PART);

	memset(table, 2, MAX_CODE_PART);
	assert_int_equal(cpython_line_at(PYTHON(9), cut, 1, 4), 5);
	assert_int_equal(cpython_line_at(PYTHON(9), cut, 1, 2 * MAX_CODE_PART), 0);
	assert_int_equal(cpython_line_at(PYTHON(10), cut, 1, MAX_CODE_PART), 0);
}

static void garbage_tables(void **state)
{
	for (int round = 0; round < 30000; round++) {
		size_t size = 1 + random_below(48);
		u8 *table __free = xmalloc(size);
		u32 release = PYTHON(9 + round % 3), first_line = random_u64();

		for (size_t i = 0; i < size; i++)
			table[i] = random_u64() | (round & 1) << 6;
		assert_true((s32)cpython_line_at(release, cursor_over(table, size), first_line,
						 random_below(400)) >= 0);
		if (release != PYTHON(9))
			assert_int_equal(cpython_line_at(release, cursor_over(table, size),
							 first_line, INT32_MAX),
					 0);
	}
}

static void plumbing_is_not_the_built_ins(void **state)
{
	assert_true(cpython_is_plumbing("method_vectorcall.lto_priv.0"));
	assert_true(cpython_is_plumbing("type_call.cold"));
	assert_true(cpython_is_plumbing("slot_tp_init"));
	assert_false(cpython_is_plumbing("builtin_sorted.lto_priv.0"));
	assert_false(cpython_is_plumbing("list_sort_impl"));
	assert_true(cpython_is_eval_part("_TAIL_CALL_BINARY_OP.llvm.123"));
	assert_false(cpython_is_eval_part("_PyEval_Vector"));
}

/* Of a library that defines what every CPython does, and has @more in its source. */
static struct runtime *detect_mock(const char *more)
{
	int fd __close = -1;

	shell("echo 'char _PyRuntime[1024] = { 1 }, PyCode_Type[8] = { 1 }; %s' |"
	      "cc -shared -fPIC -xc -o $T/mock.so -",
	      more);
	fd = open(scratch_path("mock.so"), O_RDONLY);
	return runtime_detect(fd);
}

static void expect_mock(const char *more, const char *version, bool is_known)
{
	char *source __free = xasprintf("void _PyEval_EvalFrameDefault(void) {} %s", more);
	struct runtime *runtime __free = detect_mock(source);

	expect(runtime, "not detected: %s", more);
	assert_string_equal(runtime->version, version);
	assert_int_equal(!runtime->problem, is_known);
}

static void versions_known_and_unknown(void **state)
{
	struct runtime *only_data __free = detect_mock("");

	assert_null(only_data);
	expect_mock("", "unknown", false);
	expect_mock("int PyCMethod_New;", "3.9", true);
	expect_mock("int PyCMethod_New, PyIter_Send;", "3.10", true);
	expect_mock("long Py_Version = 0x030c01f0;", "3.12.1", true);
	expect_mock("long Py_Version = 0x030c00a1;", "3.12.0", false);
	expect_mock("long Py_Version = 0x030d00f0;", "3.13.0", false); /* it has no cookie */
	expect_mock("long Py_Version = 0x036300f0;", "3.99.0", false);
}

static void expect_attached(int fd, const char *version)
{
	struct mapped_file file = {};

	file.is_runtime = runtime_attach(&file, fd, 0);
	assert_true(file.is_runtime);
	assert_string_equal(runtime_of(&file)->version, version);
	attachments_deinit(&file.attachments);
}

static void what_was_foreseen_lasts_until_the_file_changes(void **state)
{
	int fd __close = -1;

	expect_mock("int PyCMethod_New, PyIter_Send;", "3.10", true);
	shell("cp $T/mock.so $T/python");
	fd = open(scratch_path("python"), O_RDONLY);
	assert_ptr_equal(runtime_foresee(fd), &cpython_runtime);
	expect_attached(fd, "3.10");
	expect_mock("int PyCMethod_New;", "3.9", true);
	shell("cat $T/mock.so >$T/python");
	expect_attached(fd, "3.9");
}

static void garbage_debug_offsets(void **state)
{
	for (int round = 0; round < 3000; round++) {
		u64 words[MAX_DEBUG_OFFSETS_SIZE / sizeof(u64)];
		struct cpython_layout layout = {};

		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = round & 1 ? random_u64() : 8 * random_below(40);
		memcpy(words, "xdebugpy", sizeof(*words));
		words[1] = PYTHON(13 + round % 3) | 0xf0;
		assert_non_null(cpython_fill_layout(
			&layout, words[1],
			cursor_over(words, 16 + random_below(sizeof(words) - 15))));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_are_pythons_own),
		cmocka_unit_test(frame_that_has_not_started),
		cmocka_unit_test(table_that_was_cut),
		cmocka_unit_test(garbage_tables),
		cmocka_unit_test(plumbing_is_not_the_built_ins),
		cmocka_unit_test(versions_known_and_unknown),
		cmocka_unit_test(what_was_foreseen_lasts_until_the_file_changes),
		cmocka_unit_test(garbage_debug_offsets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
