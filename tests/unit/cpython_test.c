// SPDX-License-Identifier: BSD-2-Clause
/* CPython's line tables and qualified names, against the interpreter's own answers. */
#include <fcntl.h>
#include <stdio.h>

#include "runtime/cpython_layout.h"
#include "runtime/cpython_lines.h"
#include "runtime/cpython_outline.h"
#include "runtime/cpython_plumbing.h"
#include "runtime/cpython_source.h"
#include "unit.h"

/* tests/unit/cpython_answers.py says what the lines are. */
static FILE *answers(const char *question)
{
	shell("/usr/bin/python3 tests/unit/cpython_answers.py %s >$T/answers", question);
	return fopen(scratch_path("answers"), "r");
}

static void lines_agree_with_the_interpreter(void **state)
{
	unsigned int minor, first_line, size, position, line, count = 0;
	FILE *file = answers("lines");
	static u8 table[1 << 20];

	while (fscanf(file, " table %u %u %u", &minor, &first_line, &size) == 3) {
		assert_true(size <= sizeof(table));
		for (size_t i = 0; i < size; i++)
			assert_int_equal(fscanf(file, "%2hhx", &table[i]), 1);
		for (; fscanf(file, " @%u %u", &position, &line) == 2; count++)
			assert_int_equal(cpython_line_at(PYTHON(minor), cursor_over(table, size),
							 first_line, (s32)position),
					 line);
	}
	fclose(file);
	assert_true(count > 10000);
}

static void names_agree_with_the_compiler(void **state)
{
	char path[1024], name[256], qualified[1024];
	FILE *file = answers("names");
	unsigned int line, count = 0;

	for (; fscanf(file, "%1023s %u %255s %1023s", path, &line, name, qualified) == 4; count++) {
		char *ours __free = cpython_qualify(AT_FDCWD, path, line, name);

		assert_string_equal(ours ?: name, qualified);
		assert_null(cpython_qualify(AT_FDCWD, path, line, "another_name"));
	}
	fclose(file);
	assert_true(count > 500);
}

static void garbage_is_safe(void **state)
{
	static const char *const pieces[] = { "def ", "class ", "f",	  "(", ")",	 ":",
					      "\n",   "  ",	"\t",	  "'", "\"\"\"", "\\",
					      "#",    "@",	"async ", "[", "\r" };
	size_t nr_entries = 0, nr_lines = 0;

	for (int round = 0; round < 2000; round++) {
		struct outline outline = {};
		struct bytes text = {}, table = {};

		for (u64 i = random_below(60) + 1; i; i--) {
			const char *piece = pieces[random_below(ARRAY_SIZE(pieces))];

			vec_append(&text, piece, strlen(piece));
			vec_push(&table, random_u64());
		}
		outline_scan(&outline, cursor_over(text.items, text.count));
		free(outline_qualify(&outline, random_below(8), "f"));
		nr_entries += outline.entries.count;
		nr_lines += !!cpython_line_at(PYTHON(9 + round % 3),
					      cursor_over(table.items, table.count), 1,
					      (s32)random_below(300) - 2);
		outline_deinit(&outline);
		vec_deinit(&text);
		vec_deinit(&table);
	}
	assert_true(nr_entries && nr_lines);
}

static void paths_start_at_their_package(void **state)
{
	const char *module = scratch_path("app/shop/sub/cart.py");

	shell("mkdir -p $T/app/shop/sub && touch $T/app/shop/__init__.py $T/app/shop/sub/__init__.py");
	assert_string_equal(cpython_short_file(AT_FDCWD, module), "shop/sub/cart.py");
	assert_string_equal(cpython_short_file(AT_FDCWD, scratch_path("app/run.py")), "run.py");
	assert_string_equal(cpython_short_file(AT_FDCWD, "/v/lib/python3.12/site-packages/a/b.py"),
			    "a/b.py");
	assert_string_equal(cpython_short_file(AT_FDCWD, "/v/lib/python3.13t/json/tool.py"),
			    "json/tool.py");
	assert_string_equal(cpython_short_file(AT_FDCWD, "<frozen os>"), "<frozen os>");
}

static void a_built_in_is_not_plumbing(void **state)
{
	assert_true(cpython_is_plumbing("_PyFunction_Vectorcall"));
	assert_true(cpython_is_plumbing("method_vectorcall.lto_priv.0"));
	assert_false(cpython_is_plumbing("list_sort_impl"));
	assert_false(cpython_is_plumbing("builtin_sorted"));
	assert_true(cpython_is_eval_part("_TAIL_CALL_BINARY_OP"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(lines_agree_with_the_interpreter),
		cmocka_unit_test(names_agree_with_the_compiler),
		cmocka_unit_test(garbage_is_safe),
		cmocka_unit_test(paths_start_at_their_package),
		cmocka_unit_test(a_built_in_is_not_plumbing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
