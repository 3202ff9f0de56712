// SPDX-License-Identifier: BSD-2-Clause
/* Spans and stalls, on timelines whose right answers are known. Times are in microseconds. */
#include "format/format.h"
#include "profile/merge.h"
#include "report/filter.h"
#include "report/spans.h"
#include "unit.h"

#define PERIOD 1000

static struct profile profile;

static void start(enum profile_mode mode)
{
	profile_init(&profile);
	profile.keeps_samples = true;
	profile.metadata =
		(struct metadata){ .mode = mode,
				   .values[WEIGHT].unit =
					   mode == MODE_CPU ? UNIT_SAMPLES : UNIT_MICROSECONDS,
				   .period = PERIOD * 1000ULL,
				   .start = 1,
				   .event = "cpu-clock" };
}

static int end_profile(void **state)
{
	profile_deinit(&profile);
	return 0;
}

static u32 in_fiber(u32 fiber)
{
	return fiber ? profile_add_label(&profile, NO_LABELS, FIBER_KEY, "", fiber) : NO_LABELS;
}

/* Each letter of @frames is a function, and G is the collector. */
static void add(const char *frames, enum thread_state state, struct timed_sample sample, u32 fiber)
{
	u32 name = profile_add_string(&profile, "app"), stack = EMPTY_STACK;
	struct thread thread = { .pid = 7, .tid = 7, .process_name = name, .name = name };

	for (; *frames; frames++) {
		struct frame frame = { .kind = *frames == 'G' ? FRAME_GC : FRAME_NATIVE,
				       .name = profile_add_string(&profile, (char[2]){ *frames }) };

		stack = profile_add_call(&profile, stack, profile_add_frame(&profile, frame));
	}
	sample.site = profile_add_site(&profile, profile_add_thread(&profile, thread),
				       profile_add_state(&profile, stack, state), in_fiber(fiber));
	profile_add_sample(&profile, &sample);
}

/* A sample in the middle of each period. */
static void run_anew(const char *frames, u64 from, u64 to, u32 fiber, bool resumed)
{
	for (u64 time = from + PERIOD / 2; time < to; time += PERIOD)
		add(frames, STATE_RUNNING,
		    (struct timed_sample){ .time = time,
					   .values[WEIGHT] =
						   profile.metadata.mode == MODE_CPU ? 1 : PERIOD,
					   .resumed = resumed && time < from + PERIOD },
		    fiber);
}

static void run(const char *frames, u64 from, u64 to, u32 fiber)
{
	run_anew(frames, from, to, fiber, false);
}

static void wait_in(enum thread_state state, u64 from, u64 to, u32 fiber)
{
	add("w", state,
	    (struct timed_sample){ .time = from, .values[WEIGHT] = to - from, .span = to - from },
	    fiber);
}

/* Each span is "VALUE:START-END", with "=SHARE" if it has one. */
static void expect_lane(enum lane lane, const char *expected)
{
	char *text __free = NULL;
	struct span_finder finder;
	struct spans spans;
	track_list tracks;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	tracks_init(&tracks, &profile, &(struct view){});
	span_finder_init(&finder, &profile);
	spans_init(&spans, &finder, tracks.items);
	vec_for_each(span, &spans.lanes[lane]) {
		fputs(span > spans.lanes[lane].items ? " " : "", out);
		if (lane == LANE_STATES)
			fputs(state_name(span->value), out);
		else
			fprintf(out, "%u", span->value);
		fprintf(out, ":%llu-%llu", span->start, span->end);
		if (span->share)
			fprintf(out, "=%llu", span->share);
	}
	fclose(out);
	spans_deinit(&spans);
	span_finder_deinit(&finder);
	tracks_deinit(&tracks);
	assert_string_equal(text, expected);
}

static void apply(struct filter filter)
{
	struct error error;

	assert_int_equal(filter_apply(&filter, &(struct view){}, &profile, &error), 0);
}

static void pieces_are_joined_and_runs_reach_the_waits(void **state)
{
	start(MODE_WALL);
	wait_in(STATE_SLEEPING, 5000, 9300, 0);
	wait_in(STATE_SLEEPING, 0, 5000, 0);
	run("a", 9500, 12500, 0);
	wait_in(STATE_IO, 12700, 20000, 0);
	wait_in(STATE_RUNNABLE, 20000, 20100, 0);
	wait_in(STATE_LOCK, 20400, 30000, 0);
	expect_lane(LANE_STATES, "sleeping:0-9300 running:9300-12700 io:12700-20000 "
				 "runnable:20000-20100 running:20100-20400 "
				 "interpreter lock:20400-30000");
}

static void what_a_filter_took_is_not_called_running(void **state)
{
	start(MODE_WALL);
	wait_in(STATE_IO, 0, 1000, 0);
	wait_in(STATE_SLEEPING, 1000, 4000, 0);
	wait_in(STATE_IO, 4000, 5000, 0);
	apply((struct filter){ .states = 1U << STATE_IO });
	assert_int_equal(profile_total_weight(&profile), 2000);
	expect_lane(LANE_STATES, "io:0-1000 io:4000-5000");
}

static void waits_that_stand_for_others_give_shares(void **state)
{
	start(MODE_WALL);
	wait_in(STATE_IO, 0, 4000, 0);
	for (u64 end = 8000; end <= 12000; end += 4000) {
		run("a", end - 2000, end - 1000, 0);
		add("w", STATE_SLEEPING,
		    (struct timed_sample){ .time = end - 30, .values[WEIGHT] = 3000, .span = 30 },
		    NO_FIBER);
	}
	wait_in(STATE_IO, 12000, 50000, 0);
	expect_lane(LANE_STATES, "io:0-4000 running:4000-7970 running:7970-12000=1000 "
				 "sleeping:7970-12000=6000 io:12000-50000");
}

static void a_pause_is_samples_in_a_row(void **state)
{
	start(MODE_CPU);
	run("a", 0, 2000, 0);
	run("aGb", 2000, 4000, 0);
	run("aGc", 4000, 5000, 0);
	run("a", 5000, 6000, 0);
	run("aG", 6000, 7000, 0);
	run("aG", 500000, 501000, 0);
	expect_lane(LANE_GC, "0:2000-5000 0:6000-7000 0:500000-501000");
	expect_lane(LANE_STATES, "");
}

static void what_breaks_a_run_on_the_cpu(void **state)
{
	start(MODE_CPU);
	run("a", 0, 3000, ROOT_FIBER); /* it has nobody to hold up yet */
	run("a", 3000, 5000, 2);
	run("a", 5000, 6000, 0);
	run("a", 9000, 10000, 2);
	run("a", 10000, 11000, ROOT_FIBER);
	run("a", 11000, 13000, 2);
	run_anew("a", 13000, 15000, 2, true);
	run("a", 900000, 901000, 2);
	expect_lane(LANE_FIBERS,
		    "2:3000-10000 1:10000-11000 2:11000-13000 2:13000-15000 2:900000-901000");
}

static void only_waiting_for_a_cpu_is_part_of_a_run(void **state)
{
	start(MODE_WALL);
	run("a", 0, 2000, 2);
	wait_in(STATE_RUNNABLE, 2000, 200000, 2);
	run("a", 200000, 201000, 2);
	wait_in(STATE_SLEEPING, 201000, 201100, 2);
	run("a", 201100, 203100, 2);
	wait_in(STATE_IO, 203100, 204000, 2);
	wait_in(STATE_RUNNABLE, 204000, 205000, 2);
	expect_lane(LANE_FIBERS, "2:0-201000 2:201100-203100");
}

static void a_filter_joins_no_runs(void **state)
{
	const char *hidden = "^[bw]$";

	start(MODE_WALL);
	run("a", 0, 2000, 2);
	run("b", 2000, 3000, 2);
	run("a", 3000, 4000, 2);
	run("b", 4000, 5000, 3);
	run("a", 5000, 6000, 2);
	wait_in(STATE_SLEEPING, 6000, 7000, 2);
	run("a", 7000, 8000, 2);
	apply((struct filter){ .ignore = { &hidden, 1, 0 } });
	expect_lane(LANE_FIBERS, "2:0-4000 2:5000-6000 2:7000-8000");
}

static void a_lone_root_fiber_has_no_runs(void **state)
{
	start(MODE_WALL);
	run("a", 0, 2000, ROOT_FIBER);
	wait_in(STATE_SLEEPING, 2000, 7000, ROOT_FIBER);
	run("a", 7000, 9000, ROOT_FIBER);
	apply((struct filter){ .states = 1U << STATE_RUNNING });
	expect_lane(LANE_FIBERS, "");
}

static void a_range_keeps_its_root_runs(void **state)
{
	start(MODE_CPU);
	run("a", 0, 2000, 2);
	run("a", 2000, 9000, ROOT_FIBER);
	apply((struct filter){ .has_time = true, .from = 4000 });
	expect_lane(LANE_FIBERS, "1:0-5000");
}

static void stalls_are_the_longest_runs_with_their_stacks(void **state)
{
	char *text __free = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	start(MODE_CPU);
	run("xy", 0, 3000, 2);
	run("mabc", 3000, 8000, 3);
	run("mabd", 8000, 9000, 3);
	run("mabe", 9000, 10000, 3);
	run("mabf", 10000, 11000, 3);
	run("mag", 11000, 13000, 3);
	for (u64 time = 13000; time < 23000; time += PERIOD)
		run_anew("z", time, time + PERIOD, 2, true);
	stalls_format.write(out, &profile, &(struct view){ .limit = 2 });
	fclose(out);
	assert_string_equal(text, "Longest unbroken fiber runs: 2 of 12, from a sample every 1 ms\n"
				  "\n"
				  "    LENGTH      START  FIBER  PROCESS, THREAD\n"
				  "    10.0ms     0.003s      3  app/7, app/7\n"
				  "       50%  m;a;b;c\n"
				  "       30%  ...;b\n"
				  "       20%  ...;a;g\n"
				  "     3.0ms     0.000s      2  app/7, app/7\n"
				  "      100%  x;y\n");
}

static void a_run_that_a_gap_may_have_cut_is_marked(void **state)
{
	char *text __free = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	start(MODE_CPU);
	run("a", 0, 5000, 2);
	run("a", 50000, 54000, 2);
	run("a", 100000, 103000, 3);
	run_anew("a", 150000, 152000, 3, true);
	stalls_format.write(out, &profile, &(struct view){});
	fclose(out);
	assert_non_null(strstr(text, "5.0ms     0.000s      2  app/7, app/7 [may be longer]\n"));
	assert_non_null(strstr(text, "4.0ms     0.050s      2  app/7, app/7 [may be longer]\n"));
	assert_non_null(strstr(text, "3.0ms     0.100s      3  app/7, app/7\n"));
	assert_non_null(strstr(text, "2.0ms     0.150s      3  app/7, app/7\n"));
}

/* Any user can name a thread, and root's terminal would obey the name. */
static void stalls_show_no_control_characters(void **state)
{
	struct thread thread = { .pid = 7, .tid = 8 };
	char *text __free = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	u32 site;

	start(MODE_CPU);
	thread.process_name = profile_add_string(&profile, "a\npp");
	thread.name = profile_add_string(&profile, "\033[2J\xff");
	site = profile_add_site(&profile, profile_add_thread(&profile, thread), EMPTY_STACK,
				in_fiber(2));
	profile_add_sample(&profile, &(struct timed_sample){
					     .time = PERIOD, .values[WEIGHT] = 1, .site = site });
	stalls_format.write(out, &profile, &(struct view){});
	fclose(out);
	assert_non_null(strstr(text, "  a?pp/7, ?[2J?/8\n"));
}

/* However the samples overlap, as those of merged recordings do. */
static void spans_are_in_order(void **state)
{
	struct span_finder finder;
	struct spans spans;
	track_list tracks;

	start(MODE_WALL);
	for (int i = 0; i < 20000; i++) {
		enum thread_state kind = random_below(2) * random_below(NR_STATES);
		u64 span = kind == STATE_RUNNING ? 0 : random_below(3ULL * PERIOD);

		add(random_below(4) ? "a" : "G", kind,
		    (struct timed_sample){ .time = random_below(20000000),
					   .values[WEIGHT] = 1 + span * (random_below(50) ? 1 : 9),
					   .span = span },
		    random_below(4));
	}
	tracks_init(&tracks, &profile, &(struct view){});
	span_finder_init(&finder, &profile);
	spans_init(&spans, &finder, tracks.items);
	for (enum lane lane = 0; lane < NR_LANES; lane++) {
		struct span last = {};

		assert_true(spans.lanes[lane].count > 1000);
		vec_for_each(span, &spans.lanes[lane]) {
			bool is_twin =
				span->share && span->start == last.start && span->end == last.end;

			assert_true(span->start <= span->end &&
				    (is_twin || span->start >= last.end));
			last = *span;
		}
	}
	spans_deinit(&spans);
	span_finder_deinit(&finder);
	tracks_deinit(&tracks);
}

#define test(function) cmocka_unit_test_teardown(function, end_profile)

int main(void)
{
	const struct CMUnitTest tests[] = {
		test(pieces_are_joined_and_runs_reach_the_waits),
		test(what_a_filter_took_is_not_called_running),
		test(waits_that_stand_for_others_give_shares),
		test(a_pause_is_samples_in_a_row),
		test(what_breaks_a_run_on_the_cpu),
		test(only_waiting_for_a_cpu_is_part_of_a_run),
		test(a_filter_joins_no_runs),
		test(a_lone_root_fiber_has_no_runs),
		test(a_range_keeps_its_root_runs),
		test(stalls_are_the_longest_runs_with_their_stacks),
		test(a_run_that_a_gap_may_have_cut_is_marked),
		test(stalls_show_no_control_characters),
		test(spans_are_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
