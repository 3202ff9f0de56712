// SPDX-License-Identifier: BSD-2-Clause
/* What user space makes of a script's source and of its name. */
#include "runtime/v8/outline.h"
#include "runtime/v8/paths.h"
#include "tests/unit/unit.h"

/* The class of the function that starts at the @ in the ASCII @source, or "". */
static void expect_class(const char *source, const char *wanted)
{
	char *text __free = xstrdup(source);
	char *mark = strchr(text, '@');
	struct js_outline outline = {};
	const char *found;

	memmove(mark, mark + 1, strlen(mark));
	js_outline_scan(&outline, cursor_over(text, strlen(text)));
	found = js_class_at(&outline, mark - text) ?: "";
	expect(!strcmp(found, wanted), "%s: '%s', not '%s'", source, found, wanted);
	js_outline_deinit(&outline);
}

static void members_have_their_class(void **state)
{
	expect_class("class A { f@() {} }", "A");
	expect_class("class A { f() {} g@() {} }", "A");
	expect_class("class A { f = @x => x }", "A");
	expect_class("class A extends mix({ b: 1 }, class B {}) { f@() {} }", "A");
	expect_class("class A { f() { class B { g@() {} } } }", "B");
	expect_class("class A { f() { class B {} } g@() {} }", "A");
	expect_class("class A extends class { f() {} } { g@() {} }", "A");
	expect_class("class A extends class B { f@() {} } {}", "B");
	expect_class("const A = class { f@() {} }", "A");
	expect_class("var A = class _A extends B { f@() {} }", "_A");
	expect_class("#!/usr/bin/env node '\nclass A { f@() {} }", "A");
}

static void other_functions_have_none(void **state)
{
	expect_class("class A { f() { function g@() {} } }", "");
	expect_class("class A { f(g = @() => 1) {} }", "");
	expect_class("class A { f = { g@() {} } }", "");
	expect_class("class A {} function f@() {}", "");
	expect_class("class A extends class { f@() {} } {}", "");
	expect_class("module.exports = class { f@() {} }", "");
	expect_class("x = a.class\nA\n{ function f@() {} }", "");
	expect_class("x = { class: A, y: { f@() {} } }", "");
	expect_class("x = /* class A { */ { f@() {} }", "");
	expect_class("class A { class\nb\nf() { function g@() {} } }", "");
}

static void literals_hide_their_brackets(void **state)
{
	static const char *const statements[] = {
		"x = '{\\'' + \"(\"", "x = /[/{]\\/(/",	     "x = `{${ `}${ { a: '`' }.a }` }\\${`",
		"x = (a) / 2 + '/{'", "x = a[0] / 2 + '/{'", "x = a++ / 2 + '/{'",
		"if (a) /{/.test(b)", "return /{/",	     "x = a.return / 2 + '/{'",
		"x = [.../{/g.a]",    "x = 1. / 2 + '/{'",   "x = 'a\\\r\n{' // {",
	};

	for (size_t i = 0; i < ARRAY_SIZE(statements); i++) {
		char *source __free = xasprintf("class A { f() { %s\n } g@() {} }", statements[i]);

		expect_class(source, "A");
	}
}

static void unpaired_brackets_give_no_class(void **state)
{
	expect_class("class A { f@() {} ", "");
	expect_class("class A { f@() {} } )", "");
	expect_class("class A { f@() { x = {} / 2 } }", "");
}

static void positions_count_as_in_utf16(void **state)
{
	static const char source[] = "\xef\xbb\xbf// é𠮷\r\nb\rc\xe2\x80\xa8"
				     "d\n";
	static const u32 starts[] = { 9, 11, 13, 15 };
	struct js_outline outline = {};

	assert_int_equal(js_outline_scan(&outline, cursor_over(source, strlen(source))), 15);
	assert_int_equal(outline.lines.count, ARRAY_SIZE(starts));
	assert_memory_equal(outline.lines.items, starts, sizeof(starts));
	assert_int_equal(js_lines_before(starts, ARRAY_SIZE(starts), 10), 1);
	assert_int_equal(js_lines_before(starts, ARRAY_SIZE(starts), 11), 2);
	js_outline_deinit(&outline);
}

static void expect_path(const char *name, const char *path, const char *short_file)
{
	struct process process = { .root_fd = -1 };
	char *text __free = xstrdup(name);

	js_url_to_path(text);
	assert_string_equal(text, path);
	assert_string_equal(js_short_file(&process, text), short_file);
	attachments_deinit(&process.attachments);
}

static void names_of_scripts(void **state)
{
	expect_path("node:internal/timers", "node:internal/timers", "node:internal/timers");
	expect_path("file:///no/a%20b/%C3%A9%.mjs?v=2#x", "/no/a b/é%.mjs", "é%.mjs");
	expect_path("/no/a%20b?.js", "/no/a%20b?.js", "a%20b?.js");
	expect_path("/no/node_modules/.pnpm/a@1/node_modules/@s/a/lib/b.js",
		    "/no/node_modules/.pnpm/a@1/node_modules/@s/a/lib/b.js", "@s/a/lib/b.js");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(members_have_their_class),
		cmocka_unit_test(other_functions_have_none),
		cmocka_unit_test(literals_hide_their_brackets),
		cmocka_unit_test(unpaired_brackets_give_no_class),
		cmocka_unit_test(positions_count_as_in_utf16),
		cmocka_unit_test(names_of_scripts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
