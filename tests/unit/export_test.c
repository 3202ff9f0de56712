// SPDX-License-Identifier: BSD-2-Clause
/* The formats of other tools, on profiles that a short run does not give. */
#include "format/format.h"
#include "unit.h"

static struct profile profile;

static int start_profile(void **state)
{
	profile_init(&profile);
	profile.keeps_samples = true;
	profile.metadata =
		(struct metadata){ .period = 10000000, .start = 1, .event = "cpu-clock" };
	return 0;
}

static int end_profile(void **state)
{
	profile_deinit(&profile);
	return 0;
}

static u32 thread(u32 pid, u32 tid, const char *process, const char *name)
{
	return profile_add_thread(
		&profile, (struct thread){ .pid = pid,
					   .tid = tid,
					   .process_name = profile_add_string(&profile, process),
					   .name = profile_add_string(&profile, name) });
}

static u32 call(u32 callers, enum frame_kind kind, const char *name, const char *file, u32 line)
{
	struct frame frame = { .kind = kind, .name = profile_add_string(&profile, name) };

	frame.file = frame.short_file = profile_add_string(&profile, file);
	frame.line = line;
	if (kind == FRAME_NATIVE || kind == FRAME_INLINED)
		frame.module = profile_add_module(
			&profile, *name == '_' ? "/lib/libc.so.6" : "/bin/app",
			*name == '_' ? "" : "00112233445566778899aabbccddeeff01");
	return profile_add_call(&profile, callers, profile_add_frame(&profile, frame));
}

static u32 just(const char *name)
{
	return call(EMPTY_STACK, FRAME_NATIVE, name, "", 0);
}

static void add(u32 owner, u32 stack, u64 time, u64 weight, u64 span)
{
	profile_add_sample(
		&profile,
		&(struct timed_sample){ .site = profile_add_site(&profile, owner, stack, NO_LABELS),
					.time = time,
					.values = { weight, 1 },
					.span = span });
}

/* Each stack as its weights and its locations' first functions. Some readers number those anew. */
#define PPROF_STACKS                                              \
	"awk '/^Locations/ { part++ } /^Mappings/ { part++ }"     \
	" part == 0 && $2 ~ /^[0-9]+:$/ { stacks[++count] = $0 }" \
	" part == 1 && $1 ~ /^[0-9]+:$/ { names[$1 + 0] = $4 }"   \
	" END { for (s = 1; s <= count; s++) { $0 = stacks[s];"   \
	" for (i = 3; i <= NF; i++) $i = names[$i]; print \"<\" $0 \">\" } }' $T/raw"

/* JSON has ' for ". Of pprof, it is what the real reader lists, with single spaces. */
static char *written(const struct format *format, struct view view)
{
	FILE *out = fopen(scratch_path("profile"), "w");
	struct bytes text;

	assert_non_null(out);
	format->write(out, &profile, &view);
	assert_int_equal(fclose(out), 0);
	if (format == &pprof_format)
		shell("go tool pprof -raw $T/profile >$T/raw && "
		      "%s | cat $T/raw - | tr -s ' \\n' ' ' >$T/text",
		      PPROF_STACKS);
	else
		shell("tr \\\" \\' <$T/profile >$T/text");
	text = read_file(scratch_path("text"));
	vec_push(&text, '\0');
	return (char *)text.items;
}

#define expect_in(text, part) expect(strstr(text, part), "no %s in %s", part, text)

static void add_mixed_stacks(void)
{
	u32 owner = thread(7, 7, "app", "app");
	u32 stack = call(just("_start"), FRAME_NATIVE, "run", "a.c", 30);

	add(owner,
	    call(call(stack, FRAME_INLINED, "mid", "a.c", 20), FRAME_INLINED, "leaf", "a.h", 9), 0,
	    2, 0);
	add(owner,
	    call(call(stack, FRAME_INTERPRETED, "f", "a.py", 5), FRAME_KERNEL, "read", "", 0),
	    10000, 1, 0);
	add(owner, call(stack, FRAME_INTERPRETED, "f", "a.py", 4), 20000, 1, 0);
}

static void pprof_has_inlined_lines_in_one_location(void **state)
{
	char *text __free = NULL;

	add_mixed_stacks();
	profile.metadata.statistics[STAT_LOST] = 3;
	profile.metadata.statistics[STAT_END_ENTRY] = 2;
	profile.metadata.statistics[STAT_END_DEPTH] = 1;
	text = written(&pprof_format, (struct view){});
	expect_in(text, "Comment: Samples lost: 3 "
			"Comment: Stacks that were deeper than --max-depth: 1 PeriodType");
	expect_in(text, "<2 20000000: leaf _start>");
	shell("grep -A2 -E ': .* leaf a.h:9' $T/raw | tail -2 | tr -d '\\n' | "
	      "grep -qE '^ +mid a.c:20.* run a.c:30'");
	/* pprof takes the first mapping for the program. */
	shell("grep -A1 ^Mappings $T/raw | "
	      "grep -qF '/0x0 /bin/app 00112233445566778899aabbccddeeff01 [FN]'");
}

/* Parca wants that of mappings, locations and functions. pprof's own reader numbers them anew. */
static void pprof_numbers_everything_in_order(void **state)
{
	u64 counts[16] = {};
	struct cursor data;
	struct bytes file;

	add_mixed_stacks();
	free(written(&pprof_format, (struct view){}));
	file = read_file(scratch_path("profile"));
	data = cursor_over(file.items, file.count);
	while (cursor_left(&data)) {
		u8 key = cursor_u8(&data), field = key >> 3;
		u64 value = cursor_uleb128(&data);
		struct cursor message = cursor_sub(&data, key & 2 ? value : 0);

		if (field < 3 || field > 5)
			continue;
		assert_int_equal(cursor_u8(&message), 1 << 3);
		assert_int_equal(cursor_uleb128(&message), ++counts[field]);
	}
	assert_int_equal(counts[3], 3);
	assert_int_equal(counts[4], 6);
	assert_int_equal(counts[5], 6);
	vec_deinit(&file);
}

static void pprof_starts_stacks_with_their_owners_if_asked(void **state)
{
	char *text __free = NULL;

	add(thread(7, 8, "app", "worker"), just("run"), 0, 1, 0);
	text = written(&pprof_format, (struct view){ .threads = true, .group_by = GROUP_BY_PID });
	expect_in(text, ": run worker/8 app/7>");
}

static void pprof_joins_stacks_that_differ_in_offsets(void **state)
{
	struct frame caller = { .name = profile_add_string(&profile, "main") };
	u32 owner = thread(7, 7, "app", "app");
	char *text __free = NULL;

	for (caller.offset = 1; caller.offset <= 3; caller.offset++) {
		u32 stack = profile_add_call(&profile, EMPTY_STACK,
					     profile_add_frame(&profile, caller));

		add(owner, call(stack, FRAME_NATIVE, caller.offset == 2 ? "b" : "a", "", 0), 0,
		    caller.offset, 0);
	}
	text = written(&pprof_format, (struct view){});
	expect_in(text, "<4 40000000: a main> <2 20000000: b main>");
}

static void events_are_counted(void **state)
{
	char *timed __free = NULL, *untimed __free = NULL, *speedscope __free = NULL;

	profile.metadata =
		(struct metadata){ .event_period = 100, .start = 1, .event = "page-faults" };
	metadata_set_values(&profile.metadata, UNIT_EVENTS, true);
	for (int i = 0; i < 3; i++)
		add(thread(7, 7, "app", "app"), just(i ? "b" : "a"), i, 100, 0);
	timed = written(&pprof_format, (struct view){});
	expect_in(timed, "PeriodType: page_faults count Period: 100 ");
	expect_in(timed, "samples/count page_faults/count 1 100: 1 ");
	expect_in(timed, " 2 200: 2 ");
	profile.keeps_samples = false;
	untimed = written(&pprof_format, (struct view){});
	assert_string_equal(timed, untimed);
	speedscope = written(&speedscope_format, (struct view){});
	expect_in(speedscope, "'unit':'none','startValue':0,'endValue':300,");
}

/* The wait is added when it has ended, after a sample that is later than its start. */
static void add_wait(enum profile_mode mode)
{
	u32 owner = thread(7, 7, "app", "app");

	profile.metadata.mode = mode;
	metadata_set_values(&profile.metadata, UNIT_MICROSECONDS, true);
	add(owner, just("later"), 50000, mode == MODE_WALL ? 10000 : 500,
	    mode == MODE_WALL ? 0 : 500);
	add(owner, just("sleep"), 1000, 25001, 25001);
}

static void time_off_the_cpu_is_not_called_cpu_time(void **state)
{
	char *pprof __free = NULL, *firefox __free = NULL;

	add_wait(MODE_OFFCPU);
	pprof = written(&pprof_format, (struct view){});
	expect_in(pprof, "waits/count wait/nanoseconds 1 500000: ");
	assert_null(strstr(pprof, "cpu"));
	firefox = written(&firefox_format, (struct view){});
	assert_null(strstr(firefox, "threadCPUDelta"));
}

static void a_wait_lasts_its_span(void **state)
{
	char *pprof __free = NULL, *firefox __free = NULL, *speedscope __free = NULL;

	add_wait(MODE_WALL);
	pprof = written(&pprof_format, (struct view){});
	expect_in(pprof, "samples/count wall/nanoseconds 1 10000000: ");
	firefox = written(&firefox_format, (struct view){});
	expect_in(firefox, "'stack':[0,0,0,null,1],'timeDeltas':[1,10,10,5.001,23.999],"
			   "'weightType':'tracing-ms','weight':[10,10,5.001,0,10],"
			   "'threadCPUDelta':[0,0,0,0,10000]");
	speedscope = written(&speedscope_format, (struct view){});
	expect_in(speedscope, "'unit':'microseconds','startValue':0,'endValue':35001,"
			      "'samples':[[0],[1]],'weights':[25001,10000]");
}

static void firefox_draws_no_sample_across_a_sleep(void **state)
{
	char *text __free = NULL;

	profile.metadata.period = 10000000;
	add(thread(7, 7, "app", "app"), just("a"), 0, 1, 0);
	add(thread(7, 7, "app", "app"), just("a"), 12000, 1, 0);
	add(thread(7, 7, "app", "app"), just("a"), 512000, 1, 0);
	text = written(&firefox_format, (struct view){});
	expect_in(text, "'stack':[0,0,null,0],'timeDeltas':[0,12,10,490],"
			"'weightType':'samples','weight':[1,1,0,1],"
			"'threadCPUDelta':[10000,10000,0,10000]");
}

static void long_waits_add_at_most_a_million_samples(void **state)
{
	const u64 month = 30ULL * 24 * 3600 * 1000000;
	char *text __free = NULL;

	profile.metadata.mode = MODE_OFFCPU;
	profile.metadata.values[WEIGHT].unit = UNIT_MICROSECONDS;
	add(thread(7, 7, "app", "app"), just("sleep"), 0, month, month);
	text = written(&firefox_format, (struct view){});
	assert_non_null(strstr(text, "'samples':{'length':1000001,"));
}

static void a_new_name_keeps_the_track_and_a_new_program_does_not(void **state)
{
	char *text __free = NULL;

	add(thread(7, 7, "sh", "sh"), just("a"), 0, 1, 0);
	add(thread(7, 8, "app", "app"), just("a"), 1, 1, 0);
	add(thread(7, 8, "app", "worker"), just("a"), 2, 1, 0);
	add(thread(7, 7, "app", "app"), just("a"), 3, 1, 0);
	text = written(&firefox_format, (struct view){});
	expect_in(text, "'name':'sh','processName':'sh','processType':'default',"
			"'pid':'7','tid':'7','isMainThread':true");
	expect_in(text, "'name':'app','processName':'app','processType':'default',"
			"'pid':'7.1','tid':'7.1','isMainThread':true");
	expect_in(text, "'name':'worker','processName':'app','processType':'default',"
			"'pid':'7.1','tid':'8','isMainThread':false");
	expect_in(text, "'samples':{'length':2,");
	expect_in(text, "'initialSelectedThreads':[2]");
}

/* The functions are _start, run, mid, leaf, f and read; f has two frames. */
static void firefox_knows_the_kind_and_place_of_each_frame(void **state)
{
	char *text __free = NULL, *by_line __free = NULL;

	add_mixed_stacks();
	text = written(&firefox_format, (struct view){});
	expect_in(text, "'func':[0,1,2,3,4,5,4],'category':[1,1,1,1,2,4,2],"
			"'subcategory':[0,0,1,1,0,0,0]");
	expect_in(text, "'line':[null,30,20,9,5,null,4]");
	expect_in(text, "'resource':[0,1,1,1,2,-1],'isJS':[false,false,false,false,true,false]");
	expect_in(text, "'source':[null,0,0,1,2,null]");
	expect_in(text, "'breakpadId':'33221100554477668899AABBCCDDEEFF0'");
	by_line = written(&firefox_format, (struct view){ .lines = true, .frames = FRAMES_INTERP });
	/* The stack that has no interpreted frame is left with its process. */
	expect_in(by_line, "'lineNumber':[null,5,4]");
}

static void speedscope_has_a_frame_for_each_label(void **state)
{
	char *text __free = NULL, *by_line __free = NULL;

	add_mixed_stacks();
	text = written(&speedscope_format, (struct view){});
	expect_in(text, "'samples':[[0,1,2,3],[0,1,4,5],[0,1,4]],"
			"'weights':[20000000,10000000,10000000]");
	expect_in(text, "{'name':'f (a.py)','file':'a.py','line':4}");
	by_line = written(&speedscope_format, (struct view){ .lines = true });
	expect_in(by_line, "{'name':'f (a.py:5)','file':'a.py','line':5}");
}

static void every_string_is_made_printable(void **state)
{
	static const struct format *const all[] = { &pprof_format, &firefox_format,
						    &speedscope_format };
	static const char bad[] = "\033[2J\xff</script>";

	memcpy(profile.metadata.host, bad, sizeof(bad));
	add(thread(7, 8, bad, bad), call(EMPTY_STACK, FRAME_INTERPRETED, bad, bad, 1), 0, 1, 0);
	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		char *text __free = written(all[i], (struct view){});

		expect_in(text, "?[2J?");
		assert_null(strpbrk(text, all[i] == &pprof_format ? "\033\xff" : "\033\xff<>"));
	}
}

#define test(name) cmocka_unit_test_setup_teardown(name, start_profile, end_profile)

int main(void)
{
	const struct CMUnitTest tests[] = {
		test(pprof_has_inlined_lines_in_one_location),
		test(pprof_numbers_everything_in_order),
		test(pprof_starts_stacks_with_their_owners_if_asked),
		test(pprof_joins_stacks_that_differ_in_offsets),
		test(events_are_counted),
		test(time_off_the_cpu_is_not_called_cpu_time),
		test(a_wait_lasts_its_span),
		test(firefox_draws_no_sample_across_a_sleep),
		test(long_waits_add_at_most_a_million_samples),
		test(a_new_name_keeps_the_track_and_a_new_program_does_not),
		test(firefox_knows_the_kind_and_place_of_each_frame),
		test(speedscope_has_a_frame_for_each_label),
		test(every_string_is_made_printable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
