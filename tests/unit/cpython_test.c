// SPDX-License-Identifier: BSD-2-Clause
/* CPython's tables and source files, against the answers of /usr/bin/python3 and of $PYTHON. */
#include <fcntl.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/io.h"
#include "runtime/cpython/layout.h"
#include "runtime/cpython/lines.h"
#include "runtime/cpython/plumbing.h"
#include "runtime/python/outline.h"
#include "runtime/python/source.h"
#include "runtime/runtime.h"
#include "unit.h"

static bool read_integer(FILE *answers, long *value)
{
	char word[24];

	if (fscanf(answers, "%23s ", word) != 1)
		return false;
	*value = strtol(word, NULL, 10);
	return true;
}

static long next_integer(FILE *answers)
{
	long value = 0;

	assert_true(read_integer(answers, &value));
	return value;
}

static FILE *ask_python(const char *python, const char *question, u32 *release)
{
	FILE *answers;

	shell("'%s' -I tests/unit/cpython_test.py %s >$T/answers", python, question);
	answers = fopen(scratch_path("answers"), "r");
	assert_non_null(answers);
	*release = PYTHON(next_integer(answers));
	return answers;
}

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
	u32 release;
	FILE *answers = ask_python(*state, "lines", &release);
	size_t compared = 0;
	long first_line;

	while (read_integer(answers, &first_line))
		compared += compare_lines(answers, release, first_line);
	fclose(answers);
	assert_true(compared > 20000);
}

/* A lambda or a comprehension may go without, but no name may be wrong. */
static void qualified_names_are_pythons_own(void **state)
{
	char path[4096], line[16], name[256], wanted[1024];
	size_t named = 0, anonymous = 0;
	u32 release;
	FILE *answers = ask_python(*state, "names", &release);

	/* Later releases have syntax that the scanner need not know, since they have co_qualname.
	 */
	if (release > PYTHON(11)) {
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
	char *python = getenv("PYTHON") ?: "/usr/bin/python3";
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_prestate(lines_are_pythons_own, python),
		cmocka_unit_test_prestate(qualified_names_are_pythons_own, python),
		cmocka_unit_test(frame_that_has_not_started),
		cmocka_unit_test(table_that_was_cut),
		cmocka_unit_test(garbage_tables),
		cmocka_unit_test(awkward_source),
		cmocka_unit_test(garbage_source),
		cmocka_unit_test(short_files),
		cmocka_unit_test(source_that_changes_or_is_no_file),
		cmocka_unit_test(source_that_is_newer_than_the_program),
		cmocka_unit_test(plumbing_is_not_the_built_ins),
		cmocka_unit_test(versions_known_and_unknown),
		cmocka_unit_test(garbage_debug_offsets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
