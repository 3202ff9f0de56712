// SPDX-License-Identifier: BSD-2-Clause
/* The reader of Python source, which the CPython and PyPy runtimes share. */
#include <fcntl.h>

#include "base/clock.h"
#include "base/io.h"
#include "runtime/python/outline.h"
#include "runtime/python/source.h"
#include "tests/unit/runtime/python_answers.h"

/* A lambda or a comprehension may go without, but no name may be wrong. */
static void qualified_names_are_pythons_own(void **state)
{
	char path[4096], line[16], name[256], wanted[1024];
	size_t named = 0, anonymous = 0;
	u32 minor;
	FILE *answers = ask_python("names", &minor);

	/* Later releases have co_qualname, so the scanner need not know their syntax. */
	if (minor > 11) {
		fclose(answers);
		skip();
	}
	while (fscanf(answers, "%4095[^\t] %15s %255[^\t] %1023[^\n] ", path, line, name, wanted) ==
	       4) {
		char *found __free = python_qualify(clock_ns(CLOCK_REALTIME), AT_FDCWD, path,
						    strtol(line, NULL, 10), name);

		expect(found ? !strcmp(found, wanted) : name[0] == '<', "%s:%s: %s, not %s", path,
		       line, found ?: "nothing", wanted);
		named += name[0] != '<';
		anonymous += found && name[0] == '<';
	}
	fclose(answers);
	assert_true(named > 500);
	assert_true(anonymous > 20);
}

static void expect_name(const struct outline *outline, u32 line, const char *name,
			const char *wanted)
{
	char *found __free = outline_qualify(outline, line, name);

	assert_string_equal(found ?: "", wanted);
}

static void awkward_source(void **state)
{
	static const char source[] = "\xef\xbb\xbf"
				     "class A:\r\n"
				     "\ts = '''\n"
				     "def in_string(): \\''' '''\n"
				     "\tt = (1, # ) '\n"
				     "2) + \\\r\n"
				     "3\n"
				     "# comment\n"
				     "\t@first(\n"
				     "lambda: 0)\n"
				     "\n"
				     "\t@second\n"
				     "\tasync def f(self):\n"
				     "\t\tglobal x, g\n"
				     "\t\tdef g():\n"
				     "\t\t\tclass B: pass\n"
				     "\t\treturn {k: 1\n"
				     "for k in x for j in k}\n"
				     "\tu = lambda: lambda: 0\n"
				     "\tv = [f'{[a for a in b]}' for b in c]\n"
				     "def h(): pass";
	struct outline outline = {};

	outline_scan(&outline, cursor_over(source, sizeof(source) - 1));
	expect_name(&outline, 1, "A", "A");
	expect_name(&outline, 3, "in_string", "");
	expect_name(&outline, 8, "f", "A.f");
	expect_name(&outline, 8, "other", "");
	expect_name(&outline, 12, "f", "");
	expect_name(&outline, 14, "g", "g");
	expect_name(&outline, 15, "B", "g.<locals>.B");
	expect_name(&outline, 16, "<dictcomp>", "A.f.<locals>.<dictcomp>");
	expect_name(&outline, 18, "<lambda>", "");
	expect_name(&outline, 19, "<listcomp>", "");
	expect_name(&outline, 20, "h", "h");
	outline_deinit(&outline);
}

static void garbage_source(void **state)
{
	static const char *const pieces[] = {
		"\ndef f", "\n class f",  "\n  async def f",
		"\n",	   " ",		  "\t",
		"\r",	   "\\",	  "'",
		"\"\"\"",  "f'",	  "(",
		"]",	   "{",		  ")",
		"#",	   "\n@",	  "lambda ",
		" for ",   "\n global f", ",",
		"\xff",
	};
	size_t found = 0;

	for (int round = 0; round < 3000; round++) {
		struct outline outline = {};
		struct bytes text = {};
		u8 *exact __free = NULL;

		vec_push(&text, '\n');
		for (u64 left = random_below(100); left; left--) {
			const char *piece = pieces[random_below(ARRAY_SIZE(pieces))];

			vec_append(&text, piece, strlen(piece));
		}
		text.items[random_below(text.count)] = random_u64();
		exact = xmemdup(text.items, text.count);
		outline_scan(&outline, cursor_over(exact, text.count));
		for (u32 line = 0; line < 30; line++) {
			char *name __free = outline_qualify(&outline, line, "f");

			assert_true(!name || name[strlen(name) - 1] == 'f');
			found += name != NULL;
		}
		outline_deinit(&outline);
		vec_deinit(&text);
	}
	assert_true(found > 100);
}

static void short_files(void **state)
{
	static const char *const cases[][2] = {
		{ "/usr/lib/python3.11/json/decoder.py", "json/decoder.py" },
		{ "/usr/lib64/python3.9/os.py", "os.py" },
		{ "/v/lib/python3.14t/site-packages/a/b/c.py", "a/b/c.py" },
		{ "/usr/lib/python3/dist-packages/six.py", "six.py" },
		{ "/srv/shop/cart/total.py", "shop/cart/total.py" },
		{ "/srv/main.py", "main.py" },
		{ "/gone/shop/main.py", "main.py" },
		{ "srv/shop/relative.py", "relative.py" },
		{ "<frozen importlib._bootstrap>", "<frozen importlib._bootstrap>" },
		{ "<template a/b>", "<template a/b>" },
		{ "", "" },
	};
	int root_fd __close = -1;

	shell("mkdir -p $T/root/srv/shop/cart && cd $T/root/srv/shop && touch __init__.py cart/__init__.py");
	root_fd = open(scratch_path("root"), O_PATH);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(cases); i++)
		assert_string_equal(python_short_file(root_fd, cases[i / 2][0]), cases[i / 2][1]);
}

static void source_that_changes_or_is_no_file(void **state)
{
	const char *path = scratch_path("changing.py");
	char *before __free = NULL, *after __free = NULL;

	shell("printf 'class A:\\n def f(): 0\\n' >%s; mkfifo $T/fifo.py", path);
	before = python_qualify(clock_ns(CLOCK_REALTIME), AT_FDCWD, path, 2, "f");
	shell("printf 'class B:\\n def f(): 0\\n' >$T/new.py; mv $T/new.py %s", path);
	after = python_qualify(clock_ns(CLOCK_REALTIME), AT_FDCWD, path, 2, "f");
	assert_string_equal(before ?: "", "A.f");
	assert_string_equal(after ?: "", "B.f");
	assert_null(python_qualify(clock_ns(CLOCK_REALTIME), AT_FDCWD, scratch_path("fifo.py"), 2,
				   "f"));
}

static void source_that_is_newer_than_the_program(void **state)
{
	static const char *const deployments[] = {
		"sed -i s/A/B/ 1/app.py",
		"mv 2/app.py 1/app.py",
		"ln -sfn 2 current",
	};
	const char *path = scratch_path("app/current/app.py");

	for (size_t i = 0; i < ARRAY_SIZE(deployments); i++) {
		char *name __free = NULL;
		u64 start;

		shell("rm -rf $T/app; mkdir -p $T/app/1 $T/app/2; cd $T/app; ln -s 1 current;"
		      "printf 'class A:\\n def f(): 0\\n' >1/app.py; sed s/A/B/ 1/app.py >2/app.py");
		start = clock_ns(CLOCK_REALTIME);
		name = python_qualify(start, AT_FDCWD, path, 2, "f");
		assert_string_equal(name ?: "", "A.f");
		shell("sleep 0.05; cd $T/app; %s", deployments[i]);
		expect(!python_qualify(start, AT_FDCWD, path, 2, "f"), "after %s", deployments[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(qualified_names_are_pythons_own),
		cmocka_unit_test(awkward_source),
		cmocka_unit_test(garbage_source),
		cmocka_unit_test(short_files),
		cmocka_unit_test(source_that_changes_or_is_no_file),
		cmocka_unit_test(source_that_is_newer_than_the_program),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
