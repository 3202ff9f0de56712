// SPDX-License-Identifier: BSD-2-Clause
/* Configuration files: their syntax, and how they meet the command line. */
#include "base/clock.h"
#include "cli/options/command_line.h"
#include "unit.h"

static struct options options;
static struct error error;

/* As if @words were followed by --config, or had it before their "--". */
static int parse_with(const char *text, const char *words)
{
	static char line[256];
	static char *argv[32];
	const char *path = scratch_path("test.conf"), *command = strstr(words, "-- ");
	FILE *file = fopen(path, "w");
	char *rest = line;
	size_t count = 0;

	assert_non_null(file);
	fputs(text, file);
	fclose(file);
	command = command ?: words + strlen(words);
	snprintf(line, sizeof(line), "%.*s --config %s %s", (int)(command - words), words, path,
		 command);
	while ((argv[count] = strtok_r(rest, " ", &rest)))
		count++;
	options_deinit(&options);
	return parse_command_line(&options, argv, &error);
}

static void expect_accepted(const char *text, const char *words)
{
	expect(!parse_with(text, words), "'%s' with '%s': %s", text, words, error.message);
}

static void expect_refused(const char *text, const char *reason)
{
	expect(parse_with(text, "-a"), "'%s' is accepted", text);
	expect(strstr(error.message, reason), "'%s' lacks '%s'", error.message, reason);
}

static void expect_setting(const void *text, size_t size, const char *key, const char *value)
{
	struct config config;

	expect(!config_parse(&config, "a", text, size, &error), "%s", error.message);
	assert_int_equal(config.settings.count, 1);
	assert_string_equal(config.settings.items[0].key, key);
	assert_string_equal(config.settings.items[0].value ?: "(none)", value);
	config_deinit(&config);
}

#define EXPECT_SETTING(text, key, value) expect_setting(text, sizeof(text) - 1, key, value)

static void as_people_save_them(void **state)
{
	EXPECT_SETTING("a=b", "a", "b");
	EXPECT_SETTING("\xef\xbb\xbf# note\r\n\r\n\ta = b c \r\n; note\r\n", "a", "b c");
	EXPECT_SETTING("# note\ra = b\r", "a", "b");
	EXPECT_SETTING("\377\376a\0=\0\xe9\0\r\0\n\0", "a", "é");
	EXPECT_SETTING("a\302\240=\302\240à\302\240", "a", "à");
	EXPECT_SETTING("--Max_Depth=7", "max-depth", "7");
	EXPECT_SETTING("a # note = b", "a", "(none)");
	EXPECT_SETTING("a = b=c # note", "a", "b=c");
	EXPECT_SETTING("a = b ; note", "a", "b");
	EXPECT_SETTING("a = Shop#total;it's", "a", "Shop#total;it's");
	EXPECT_SETTING("a = \" b # \\.\" # note", "a", " b # \\.");
	EXPECT_SETTING("a = '\"b\"'", "a", "\"b\"");
	EXPECT_SETTING("a = “b”", "a", "b");
	EXPECT_SETTING("a = ''", "a", "");
}

static void a_file_alone(void **state)
{
	expect_accepted(
		"pid = 1, 2\npid = 3\nfrequency = 5\nfrequency = 10\nlines\nthreads = Yes\n"
		"quiet = on\nquiet = off\noutput = a.svg\noutput = b.txt\nfocus = for report\n",
		"");
	assert_int_equal(options.record.pids.count, 3);
	assert_int_equal(options.record.period, NSEC_PER_SEC / 10);
	assert_true(options.view.lines && options.view.threads && !options.quiet);
	assert_int_equal(options.outputs.count, 2);
	assert_string_equal(options.outputs.items[1], "b.txt");
	assert_int_equal(options.filter.focus.count, 0);

	expect_accepted("frequency = 5\nfocus = main\npid = 1\ntid = 2", "report a");
	assert_string_equal(options.filter.focus.items[0], "main");
	assert_int_equal(options.filter.pids.count + options.filter.tids.count, 2);
	expect_accepted("", "-a");
	expect_accepted("user-only\nuser-only = no\nkernel-only", "-a");
	assert_true(options.view.kernel_only && !options.view.user_only);
}

static void the_command_line_wins(void **state)
{
	expect_accepted("max-depth = 5\nduration = 2\noutput = a\noutput = b\npid = 1",
			"--max-depth 6 -o c -p 2");
	assert_int_equal(options.record.max_depth, 6);
	assert_int_equal(options.record.duration, 2 * NSEC_PER_SEC);
	assert_int_equal(options.outputs.count, 1);
	assert_string_equal(options.outputs.items[0], "c");
	assert_int_equal(options.record.pids.count, 1);
	assert_int_equal(options.record.pids.items[0], 2);
	expect_accepted("lines = false", "-a --lines");
	assert_true(options.view.lines);
}

static void a_flag_can_be_negated(void **state)
{
	expect_accepted("lines\nthreads", "-a --no-lines");
	assert_false(options.view.lines);
	assert_true(options.view.threads);
	expect_accepted("no-children", "-p 1 --children");
	assert_true(options.record.follow_children);
	expect_accepted("all", "--no-all -p 1");
	assert_false(options.record.all);
	expect_accepted("kernel-only", "-a --no-user-only");
	assert_true(options.view.kernel_only);
	expect_accepted("", "-a --lines --no-lines --no-threads --threads");
	assert_false(options.view.lines);
	assert_true(options.view.threads);
}

static void also_over_conflicting_options(void **state)
{
	expect_accepted("all\nfrequency = 5", "--interval 1ms -- true");
	assert_false(options.record.all);
	assert_int_equal(options.record.period, NSEC_PER_MSEC);
	expect_accepted("pid = 1\nno-children\nverbose", "-a -q");
	assert_true(!options.record.pids.count && !options.verbose);
	expect_accepted("quiet", "-a -v");
	assert_true(options.verbose && !options.quiet);
	assert_int_equal(parse_with("all", "--no-children"), -EINVAL);
	assert_string_equal(error.message, "--no-children goes with -p or a command");
	expect_accepted("output-dir = a\nrotate = 5", "-a -o b");
	assert_true(!options.output_dir && !options.rotate);
	expect_accepted("output-dir = a\noutput = b", "-a --rotate 5");
	assert_true(options.output_dir && !options.outputs.count);
	expect_accepted("user-only\nframes = interp", "-a -K");
	assert_true(!options.view.user_only && options.view.frames == FRAMES_MIXED);
	expect_accepted("event = cycles", "-a --mode wall");
	assert_ptr_equal(options.record.event, &cpu_clock);
	expect_accepted("mode = wall", "-a -e page-faults");
	assert_int_equal(options.record.mode, MODE_CPU);
	expect_accepted("mode = wall", "-a -e cpu-clock");
	assert_int_equal(options.record.mode, MODE_WALL);
	expect_accepted("frames = native", "-a -K");
	assert_int_equal(options.view.frames, FRAMES_NATIVE);
}

static void a_bad_line_is_named(void **state)
{
	expect_refused("# a\r\n\r\nfrequncy = 9",
		       "test.conf:3: unknown key 'frequncy'; did you mean frequency?");
	expect_refused("banana = 9", ":1: unknown key 'banana'; the keys are");
	expect_refused("lines\nduration = soon", ":2: duration 'soon': expected a time");
	expect_refused("format = hmtl", "did you mean html?");
	expect_refused("pid = x", ":1: pid 'x'");     /* though -a overrides it */
	expect_refused("focus = (", ":1: focus '('"); /* though it is for report */
	expect_refused("lines = maybe", ":1: lines 'maybe': expected true or false");
	expect_refused("duration", ":1: duration needs a value");
	expect_refused("duration = # soon", ":1: there is no value");
	expect_refused("duration: 5", ":1: expected key = value");
	expect_refused("= 5", ":1: expected key = value");
	expect_refused("[record]", ":1: there are no sections");
	expect_refused("output = \"a", ":1: the closing \" is missing");
	expect_refused("output = 'a' 'b'", ":1: text follows");
	expect_refused("config = other", ":1: --config is for the command line only");
	expect_refused("frequency = 9\n\ninterval = 1ms",
		       ":3: interval does not go with frequency on line 1");
	expect_refused("event = cycles\nmode = wall", ":2: mode does not go with event on line 1");
	expect_refused("kernel-only\nframes = interp", ":2: frames does not go with kernel-only");
	expect_refused("cgroup = ''", ":1: cgroup '': the PATH is empty");
	expect_refused("mode", ":1: mode needs a value");
}

static void what_is_no_configuration(void **state)
{
	static const char *const cases[][2] = {
		{ "/dev/zero", "over the limit of 1 MiB" },
		{ "/", "Is a directory" },
		{ "/no/such/file", "No such file" },
	};
	struct config config;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(config_read(&config, cases[i][0], &error) < 0);
		expect(strstr(error.message, cases[i][1]), "%s", error.message);
		config_deinit(&config);
	}
	assert_int_equal(config_parse(&config, "a", "lines\nthreads\0\n", 15, &error), -EINVAL);
	assert_string_equal(
		error.message,
		"a:2: it holds a NUL byte; save the file as UTF-8, or as UTF-16 with a BOM");
	config_deinit(&config);
	assert_int_equal(config_parse(&config, "a", "a\0l\0l\0\n\0", 8, &error), -EINVAL);
	assert_non_null(strstr(error.message, "UTF-16 with a BOM"));
	config_deinit(&config);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(as_people_save_them),
		cmocka_unit_test(a_file_alone),
		cmocka_unit_test(the_command_line_wins),
		cmocka_unit_test(a_flag_can_be_negated),
		cmocka_unit_test(also_over_conflicting_options),
		cmocka_unit_test(a_bad_line_is_named),
		cmocka_unit_test(what_is_no_configuration),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
