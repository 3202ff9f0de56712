// SPDX-License-Identifier: BSD-2-Clause
/* HotSpot's packed numbers, the names of its frames, and where they go among the native ones. */
#include "runtime/hotspot/packed.h"
#include "tests/unit/runtime/splice_harness.h"

#define JVM ((struct runtime){ .type = &hotspot_runtime })
#define BYTES(...) cursor_over((const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ }))

static u32 number(struct cursor bytes, u32 release)
{
	u32 value = hotspot_number(&bytes, release);

	assert_int_equal(cursor_left(&bytes), 0);
	return value;
}

static void numbers_are_biased_from_jdk_20(void **state)
{
	assert_int_equal(number(BYTES(191), 17), 191);
	assert_int_equal(number(BYTES(192, 0), 17), 192);
	assert_int_equal(number(BYTES(255, 2), 17), 255 + 2 * 64);
	assert_int_equal(number(BYTES(1), 21), 0);
	assert_int_equal(number(BYTES(191), 21), 190);
	assert_int_equal(number(BYTES(192, 1), 21), 191);
	assert_int_equal(number(BYTES(192, 192, 192, 192, 255), 17),
			 (u32)(192 * (1 + 64 + 4096 + 262144) + 255ULL * 16777216));
}

static void lines_are_those_of_a_stack_trace(void **state)
{
	/* Line 100 at index 0, line 101 at 4, line 99 at 10, and line 103 at 10 too. */
	const struct cursor table = BYTES(0xff, 0, 200, 0, 4 << 3 | 1, 0xff, 12, 3, 4, 0, 0x55);

	assert_int_equal(hotspot_line(table, 17, 0), 100);
	assert_int_equal(hotspot_line(table, 17, 3), 100);
	assert_int_equal(hotspot_line(table, 17, 9), 101);
	assert_int_equal(hotspot_line(table, 17, 10), 99);
	assert_int_equal(hotspot_line(table, 17, 11), 103);
	assert_int_equal(hotspot_line(BYTES(0xff, 0, 200, 0), 17, 5), 0); /* it is cut short */
	assert_int_equal(hotspot_line(cursor_over(NULL, 0), 17, 0), 0);
}

static void check_name(const char *class, const char *method, const char *file,
		       const char *expected)
{
	struct code code = { .name = xstrdup(method),
			     .file = xstrdup(file),
			     .scope = xstrdup(class) };
	char *found __free = NULL;

	code.short_file = code.file;
	hotspot_runtime.finish_code(&JVM, &code, -1);
	found = xasprintf("%s|%s|%s%s", code.name, code.short_file, code.file,
			  code.is_plumbing ? "|plumbing" : "");
	assert_string_equal(found, expected);
	free(code.name);
	free(code.file);
	free(code.scope);
}

static void names_are_equal_from_run_to_run(void **state)
{
	check_name("java/util/HashMap", "get", "HashMap.java",
		   "java.util.HashMap.get|HashMap.java|java/util/HashMap.java");
	check_name("a/B$$Lambda$14", "run", "", "a.B$$Lambda.run|||plumbing");
	check_name("a/B$$Lambda$14+0x00007f1e2c000a08", "run", "", "a.B$$Lambda.run|||plumbing");
	check_name("a/B$$Lambda+0x000000003c040210", "run", "", "a.B$$Lambda.run|||plumbing");
	check_name("a/Rule+0x00007f1e2c000a08", "fire", "Rule.kt", "a.Rule.fire|Rule.kt|a/Rule.kt");
	check_name("a/B", "", "", "||");
}

static void surrogates_are_joined(void **state)
{
	check_name("A", "\xed\xa1\x82\xed\xbe\xb7", "", "A.\xf0\xa0\xae\xb7||");
	check_name("A", "\xed\xa1\x82", "", "A.\xed\xa1\x82||");
	check_name("A", "\xed\xa1\x82\xed", "", "A.\xed\xa1\x82\xed||");
}

static void each_bridge_has_its_group(void **state)
{
	const struct splice_group unended = { .is_outside = true };

	check(JVM, ".B..B.", "14", AT(1), AT(4));
	check(JVM, ".B.B~", "13", AT(1), unended);
	check(JVM, "..~", "22", AT(4), AT(7)); /* the native walk ended in JNI code */
	check(JVM, ".B..B.", "refused", AT(4));
	check(JVM, ".B..", "refused", AT(1), AT(3));
	check(JVM, ".B~", "refused", AT(1)); /* the native walk came to it somewhere else */
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_are_biased_from_jdk_20),
		cmocka_unit_test(lines_are_those_of_a_stack_trace),
		cmocka_unit_test(names_are_equal_from_run_to_run),
		cmocka_unit_test(surrogates_are_joined),
		cmocka_unit_test(each_bridge_has_its_group),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
