// SPDX-License-Identifier: BSD-2-Clause
/* Command lines, and the values in them. */
#include <signal.h>

#include "base/clock.h"
#include "cli/options/command_line.h"
#include "cli/options/pattern.h"
#include "cli/options/values.h"
#include "unit.h"

#define WORDS_OF(...) ((char *[]){ __VA_ARGS__, NULL })

static void times(void **state)
{
	static const struct {
		const char *text;
		u64 time; /* 0 if it is refused */
	} cases[] = {
		{ "5", 5 * NSEC_PER_SEC },
		{ "0.5", 500 * NSEC_PER_MSEC },
		{ ".1s", 100 * NSEC_PER_MSEC },
		{ "500ms", 500 * NSEC_PER_MSEC },
		{ "2m", 120 * NSEC_PER_SEC },
		{ "250us", 250000 },
		{ "0", 0 },
		{ "-1", 0 },
		{ "", 0 },
		{ "1,5", 0 },
		{ "1.2.3", 0 },
		{ "5x", 0 },
		{ "nan", 0 },
		{ "0x10", 0 },
		{ "1e3", 0 },
		{ "99999999999999999999", 0 },
	};
	struct error error;
	u64 time;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect((parse_time(cases[i].text, false, &time, &error) ? 0 : time) ==
			       cases[i].time,
		       "'%s' is misread", cases[i].text);
	assert_int_equal(parse_time("5", true, &time, &error), -EINVAL);
}

static void a_full_command_line(void **state)
{
	char **words = WORDS_OF("record", "-qUF10k", "--pid=1,2", "-p", "3\n4", "--max-depth", "7",
				"--buffer-size", "16K", "-oa.txt", "--no-children");
	struct options options;
	struct error error;

	assert_int_equal(parse_command_line(&options, words, &error), 0);
	assert_true(options.quiet && options.view.user_only && !options.record.follow_children);
	assert_int_equal(options.record.period, 100 * NSEC_PER_USEC);
	assert_int_equal(options.record.pids.count, 4);
	assert_memory_equal(options.record.pids.items, ((u32[]){ 1, 2, 3, 4 }), 4 * sizeof(u32));
	assert_int_equal(options.record.max_depth, 7);
	assert_int_equal(options.record.buffer_size, 16384);
	assert_string_equal(options.outputs.items[0], "a.txt");
	options_deinit(&options);
}

static void a_command_keeps_its_own_options(void **state)
{
	char **words = WORDS_OF("--", "ls", "-p", "--");
	struct options options;
	struct error error;

	assert_int_equal(parse_command_line(&options, words, &error), 0);
	assert_ptr_equal(options.command, words + 1);
	assert_int_equal(NSEC_PER_SEC / options.record.period, 997);
	options_deinit(&options);
}

static void expect_spec(const char *text, u32 pid, const char *file, const char *symbol, u64 end)
{
	struct eval_spec spec;
	struct error error;

	assert_int_equal(eval_spec_parse(&spec, text, &error), 0);
	assert_int_equal(spec.pid, pid);
	assert_string_equal(spec.file ?: "(any)", file);
	assert_string_equal(spec.symbol ?: "(range)", symbol);
	assert_int_equal(spec.range.end, end);
	eval_spec_deinit(&spec);
}

static void eval_functions(void **state)
{
	struct eval_spec library = { .file = "libvm.so" };

	expect_spec("run", 0, "(any)", "run", 0);
	expect_spec("vm::Machine::run", 0, "(any)", "vm::Machine::run", 0);
	expect_spec("12/libvm.so:vm::run", 12, "libvm.so", "vm::run", 0);
	expect_spec("12//no/such/vm:0x10-0x2f", 12, "/no/such/vm", "(range)", 0x2f);
	assert_true(eval_spec_names_file(&library, "/lib/libvm.so.1.2"));
	assert_false(eval_spec_names_file(&library, "/lib/libvm.solid"));
}

static void expect_refused(char **words, const char *reason)
{
	struct options options;
	struct error error;

	assert_int_equal(parse_command_line(&options, words, &error), -EINVAL);
	expect(strstr(error.message, reason), "'%s' lacks '%s'", error.message, reason);
	options_deinit(&options);
}

static void wrong_usage(void **state)
{
	expect_refused(WORDS_OF("-q"), "no target");
	expect_refused(WORDS_OF("-p1", "-t2"), "more than one");
	expect_refused(WORDS_OF("-p"), "--pid needs a value");
	expect_refused(WORDS_OF("-p", "1x"), "--pid '1x'");
	expect_refused(WORDS_OF("-p", "4294967297"), "--pid '4294967297'");
	expect_refused(WORDS_OF("-p1", "--dur", "1"), "unknown option --dur");
	expect_refused(WORDS_OF("-p1", "--quiet=no"), "takes no value");
	expect_refused(WORDS_OF("-p1", "--no-quiet=no"), "takes no value");
	expect_refused(WORDS_OF("-p1", "--no-duration"), "unknown option --no-duration");
	expect_refused(WORDS_OF("-p1", "-F9", "--interval=1ms"), "give one");
	expect_refused(WORDS_OF("-p1", "--eval-func", "0x10-0x20"), "FILE:0xSTART");
	expect_refused(WORDS_OF("-p1", "--eval-func", "vm:0x20-0x10"), "FILE:0xSTART");
	expect_refused(WORDS_OF("-p1", "--frames", "python"), "mixed, all, interp or native");
	expect_refused(WORDS_OF("-p1", "--rotate", "1m"), "--rotate needs --output-dir");
	expect_refused(WORDS_OF("ls"), "put -- before it");
}

static void patterns_that_would_exhaust_the_machine(void **state)
{
	static const char *const refused[] = {
		"a++++++++++++++++++++++++++++++++",
		"((((((((((((((((((((((((a+)+)+)+)+)+)+)+)+)+)+)+)+)+)+)+)+)+)+)+)+)+)+)+)+",
		"a{999}{999}{999}",
		"(a{,999}|b){2,999}",
		"()+++++++++++",
		"(a*|b*){25}*",
		"(a?|b?){25}(c|){1,}",
	};
	static const char *const accepted[] = {
		"^(operator\\+\\+|c++)$",
		"0x[0-9a-f]{16}",
		"(.+::){2,40}run",
		"[]+{9999}][^]{9999}]",
		"[[:alpha:]{9999}]+",
		"a)",
		"a\\\\1",
		"(.*)+run",
		"(a*)*",
		"([a-z]*::|b)+x{30}",
	};
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(refused); i++)
		expect_refused(WORDS_OF("report", "a", "--focus", (char *)refused[i]),
			       "too complex to compile in 200 ms");
	expect_refused(WORDS_OF("report", "a", "--focus", "b(|)(\\1\\1)*"), "back-references");
	expect_refused(WORDS_OF("report", "a", "--ignore", "a{99999999999999999999}"), "too big");
	for (size_t i = 0; i < ARRAY_SIZE(accepted); i++)
		assert_int_equal(check_pattern(accepted[i], &error), 0);
}

static void a_pattern_that_would_overflow_the_stack(void **state)
{
	char *deep __free = xcalloc(MiB + 1, 1);
	struct error error;

	memset(deep, '(', MiB / 2);
	memset(deep + MiB / 2, ')', MiB / 2);
	/* The child must die of the overflow, and not return into cmocka. */
	signal(SIGSEGV, SIG_DFL);
	assert_int_equal(check_pattern(deep, &error), -EINVAL);
	assert_non_null(strstr(error.message, "too complex"));
}

static void mistypings(void **state)
{
	expect_refused(WORDS_OF("--frequncy=9"), "--frequncy; did you mean --frequency?");
	expect_refused(WORDS_OF("--pdi", "1"), "did you mean --pid?");
	expect_refused(WORDS_OF("--dur", "1"), "did you mean --duration?");
	expect_refused(WORDS_OF("--depth", "1"), "did you mean --max-depth?");
	expect_refused(WORDS_OF("--USER_ONLY"), "did you mean --user-only?");
	expect_refused(WORDS_OF("-output", "a"), "-output; did you mean --output?");
	expect_refused(WORDS_OF("-line"), "did you mean --lines?");
	expect_refused(WORDS_OF("report", "--focsu", "a"), "did you mean --focus?");
	expect_refused(WORDS_OF("--focsu", "a"), "--focsu; see bpfprof --help");
	expect_refused(WORDS_OF("--banana"), "--banana; see bpfprof --help");
	expect_refused(WORDS_OF("-x"), "-x; see bpfprof --help");
	expect_refused(WORDS_OF("reprot", "a"), "did you mean bpfprof report?");
	expect_refused(WORDS_OF("help"), "did you mean --help?");
	expect_refused(WORDS_OF("top", "1234"), "did you mean -p 1234?");
	expect_refused(WORDS_OF("run.bpfprof"), "or bpfprof report to read it");
	expect_refused(WORDS_OF("-q", "report", "a"), "'report' goes before the options");
	expect_refused(WORDS_OF("report", "--state", "io,sleep"), "did you mean sleeping?");
	expect_refused(WORDS_OF("-f", "hmtl"), "did you mean html?");
	expect_refused(WORDS_OF("-e", "cpu-cycles"), "did you mean cycles?");
	expect_refused(WORDS_OF("-e", "pagefaults"), "did you mean page-faults?");
	expect_refused(WORDS_OF("--frames", "interpreted"), "did you mean interp?");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(times),
		cmocka_unit_test(a_full_command_line),
		cmocka_unit_test(a_command_keeps_its_own_options),
		cmocka_unit_test(eval_functions),
		cmocka_unit_test(wrong_usage),
		cmocka_unit_test(patterns_that_would_exhaust_the_machine),
		cmocka_unit_test(a_pattern_that_would_overflow_the_stack),
		cmocka_unit_test(mistypings),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
