// SPDX-License-Identifier: BSD-2-Clause
/* Which row of a table a stack counts in, and which waits are set apart as idle. */
#include "base/text.h"
#include "profile/state.h"
#include "report/filter.h"
#include "report/idle.h"
#include "report/reports.h"
#include "report/tally.h"
#include "unit.h"

#define SECOND 1000000ULL

/* In the stacks below, the first character of each frame tells what it is. "~" is a space. */
static const struct frame_type {
	char mark;
	enum frame_kind kind;
	enum frame_role role;
	const char *module;
	const char *file;
} frame_types[] = {
	{ 'o', FRAME_NATIVE, ROLE_NONE, "/srv/app", "" },
	{ 'i', FRAME_INLINED, ROLE_NONE, "/srv/app", "" },
	{ 'l', FRAME_NATIVE, ROLE_NONE, "/usr/lib/libdb.so.1", "" },
	{ 'z', FRAME_NATIVE, ROLE_NONE, "/usr/lib/libz.so.1.3", "" },
	{ 'c', FRAME_NATIVE, ROLE_NONE, "/usr/lib/libc.so.6", "" },
	{ 'r', FRAME_NATIVE, ROLE_NONE, "/usr/bin/vm", "" },
	{ 'p', FRAME_NATIVE, ROLE_PLUMBING, "/usr/bin/vm", "" },
	{ 'n', FRAME_INLINED, ROLE_NONE, "/usr/bin/vm", "" },
	{ 't', FRAME_NATIVE, ROLE_NONE, "", "" },
	{ 'S', FRAME_INTERPRETED, ROLE_NONE, "", "/srv/shop/lib/app.x" },
	{ 'L', FRAME_INTERPRETED, ROLE_NONE, "", "/srv/env/lib/vm3.12/site-packages/orm.x" },
	{ 'B', FRAME_INTERPRETED, ROLE_NONE, "", "" },
	{ 'k', FRAME_KERNEL, ROLE_NONE, "[kernel]", "" },
	{ 'T', FRAME_TRUNCATED, ROLE_NONE, "", "" },
};

static u32 add_frame(struct profile *profile, char *text)
{
	const struct frame_type *type = frame_types;

	while (type->mark != *text)
		type++;
	for (char *space = text; (space = strchr(space, '~'));)
		*space = ' ';
	return profile_add_frame(profile,
				 (struct frame){
					 .kind = type->kind,
					 .role = type->role,
					 .name = profile_add_string(profile, text + strlen("x.")),
					 .module = profile_add_module(profile, type->module, ""),
					 .file = profile_add_string(profile, type->file),
				 });
}

static void start_profile(struct profile *profile)
{
	profile_init(profile);
	profile->metadata = (struct metadata){ .mode = MODE_WALL,
					       .event = "cpu-clock",
					       .statistics[STAT_DURATION] = 10 * SECOND };
	metadata_set_values(&profile->metadata, UNIT_MICROSECONDS, true);
}

static void add_stack(struct profile *profile, u32 tid, const char *text, enum thread_state state,
		      u64 weight, u64 count)
{
	u32 thread = profile_add_thread(profile, (struct thread){ .pid = 1, .tid = tid });
	char *copy __free = xstrdup(text);
	u32 stack = EMPTY_STACK;

	for (char *rest = copy; rest;)
		stack = profile_add_call(profile, stack, add_frame(profile, strsep(&rest, " ")));
	stack = profile_add_state(profile, stack, state);
	profile_add_sample(
		profile,
		&(struct timed_sample){ .site = profile_add_site(profile, thread, stack, NO_LABELS),
					.span = weight,
					.values = { [WEIGHT] = weight, [COUNT_VALUE] = count } });
}

static void expect_row_in(struct view view, const char *stack, enum thread_state state,
			  const char *expected)
{
	struct ranking ranking;
	struct profile profile;
	u32 *rows __free = NULL;
	const char *name;

	start_profile(&profile);
	add_stack(&profile, 1, stack, state, 7, 1);
	ranking_init(&ranking, &profile, &view, &(bool){ false });
	rows = tally_sort(&ranking.active, BY_SELF);
	name = ranking.active.names.strings.items[*rows];
	expect(!strcmp(name, expected), "%s counts for '%s', and not for '%s'", stack, name,
	       expected);
	assert_int_equal(ranking.active.weights.items[*rows].by_state[state], 7);
	vec_for_each(weights, &ranking.active.weights)
		assert_int_equal(weights->total, 7);
	ranking_deinit(&ranking);
	profile_deinit(&profile);
}

#define expect_row(...) expect_row_in((struct view){}, __VA_ARGS__)

static void plumbing_counts_for_the_script(void **state)
{
	expect_row("p.vm+0x10 S.f p.vm+0x20 p.vm+0x30", STATE_RUNNING, "f");
	expect_row("S.f p.call n.incref", STATE_RUNNING, "f");
	expect_row("S.f r.match p.vm+0x30", STATE_RUNNING, "f");
	expect_row("S.f p.call r.match", STATE_RUNNING, "f > match");
	expect_row("S.f p.call c.memcpy", STATE_RUNNING, "memcpy");
	expect_row("r.init p.vm+0x20 p.vm+0x30", STATE_RUNNING, "init > [vm]");
}

static void unnamed_frames_go_with_their_caller(void **state)
{
	expect_row("o.main l.query l.libdb.so.1+0x10 l.libdb.so.1+0x20", STATE_RUNNING,
		   "query > [libdb.so.1]");
	expect_row("o.main l.libdb.so.1+0x10 z.libz.so.1.3+0x20", STATE_RUNNING,
		   "main > [libz.so.1]");
	expect_row("S.f p.call z.libz.so.1.3+0x20", STATE_RUNNING, "f > [libz.so.1]");
	expect_row("S.f p.call r.ensure z.libz.so.1.3+0x20", STATE_RUNNING, "f > [libz.so.1]");
	expect_row("o.app+0x10 c.__libc_start_main o.app+0x20", STATE_RUNNING, "[app]");
	expect_row("o.app+0x10 c.qsort o.app+0x20", STATE_RUNNING, "qsort > [app]");
	expect_row("T.[truncated] z.libz.so.1.3+0x20", STATE_RUNNING, "[libz.so.1]");
	expect_row("o.main l.libdb.so.1+0x10 k.do_fault", STATE_RUNNING, "do_fault_[k]");
}

static void other_views_show_them_apart(void **state)
{
	const char *stack = "S.f p.vm+0x20 p.vm+0x30";

	expect_row_in((struct view){ .frames = FRAMES_ALL }, stack, STATE_RUNNING, "vm+0x30");
	expect_row_in((struct view){ .frames = FRAMES_NATIVE }, stack, STATE_RUNNING, "vm+0x30");
}

#define SLEEP " k.do_syscall_64 k.futex_wait k.schedule"

static void a_wait_counts_for_the_call_that_own_code_made(void **state)
{
	expect_row(
		"o.main o.victim i.std::mutex::lock c.pthread_mutex_lock c.__lll_lock_wait" SLEEP,
		STATE_SLEEPING, "victim > pthread_mutex_lock");
	expect_row(
		"o.victim o.std::lock_guard<std::mutex>::lock_guard o.__gthread_mutex_lock c.pthread_mutex_lock" SLEEP,
		STATE_SLEEPING, "victim > pthread_mutex_lock");
	expect_row("o.load l.query l.libdb.so.1+0x10 c.poll" SLEEP, STATE_SLEEPING, "load > query");
	expect_row("o.app+0x10 o.app+0x20 c.epoll_wait" SLEEP, STATE_SLEEPING,
		   "[app] > epoll_wait");
	expect_row("L.serve S.load L.execute L.read p.call c.recv" SLEEP, STATE_SLEEPING,
		   "load > execute");
	expect_row("S.load p.call l.libdb.so.1+0x10 l.query c.poll" SLEEP, STATE_IO,
		   "load > query");
	expect_row("S.rest B.Kernel#sleep r.vm_sleep c.ppoll" SLEEP, STATE_SLEEPING,
		   "rest > Kernel#sleep");
	expect_row("L.serve L.select p.call c.epoll_wait" SLEEP, STATE_SLEEPING,
		   "select > epoll_wait");
	expect_row("t.main t.rest t.nanosleep t.clock_nanosleep" SLEEP, STATE_SLEEPING,
		   "rest > nanosleep");
	expect_row_in((struct view){ .kernel_only = true }, "o.main", STATE_SLEEPING,
		      "[no frames]");
	expect_row("o.main o.scan k.do_fault k.io_schedule", STATE_IO, "scan");
	expect_row("k.kthread k.worker_thread k.schedule k.__schedule", STATE_SLEEPING,
		   "worker_thread_[k]");
}

static void support_code_in_the_program_is_not_its_own(void **state)
{
	expect_row("o.main o.ask o.poll" SLEEP, STATE_SLEEPING, "ask > poll");
	expect_row("o._start o.rest o.usleep o.nanosleep o.clock_nanosleep" SLEEP, STATE_SLEEPING,
		   "rest > usleep");
	expect_row("o._start l.serve c.poll" SLEEP, STATE_SLEEPING, "serve > poll");
	expect_row_in(
		(struct view){ .user_only = true },
		"o.main.say o.fmt.Fprintf o.syscall.Write o.runtime/internal/syscall.Syscall6" SLEEP,
		STATE_SLEEPING, "main.say > fmt.Fprintf");
	expect_row("o.app::ask o.<&std::fs::File~as~std::io::Read>::read c.read" SLEEP,
		   STATE_SLEEPING, "app::ask > <&std::fs::File as std::io::Read>::read");
	expect_row("o.app::ask o.<&mut~R~as~core::fmt::Write>::write_str c.write" SLEEP,
		   STATE_SLEEPING, "app::ask > <&mut R as core::fmt::Write>::write_str");
}

static void own_code_may_look_like_support_code(void **state)
{
	expect_row("o.main o._retry c.usleep" SLEEP, STATE_SLEEPING, "_retry > usleep");
	expect_row("o.main o.core::Engine::run c.poll" SLEEP, STATE_SLEEPING,
		   "core::Engine::run > poll");
	expect_row("o.main o.<app::Db~as~std::io::Read>::read c.recv" SLEEP, STATE_SLEEPING,
		   "<app::Db as std::io::Read>::read > recv");
}

static void a_runnable_thread_counts_where_it_would_run(void **state)
{
	expect_row("o.main o.spin k.irqentry_exit k.schedule", STATE_RUNNABLE, "spin");
	expect_row("o.main c.memcpy k.irqentry_exit k.schedule", STATE_RUNNABLE, "memcpy");
	expect_row("S.f p.vm+0x20 k.irqentry_exit k.schedule", STATE_RUNNABLE, "f");
	expect_row("o.main c.read" SLEEP, STATE_RUNNABLE, "main > read");
	expect_row_in((struct view){ .user_only = true }, "o.main c.read" SLEEP, STATE_RUNNABLE,
		      "main > read");
	expect_row("S.f L.g p.take_lock c.pthread_cond_timedwait" SLEEP, STATE_LOCK, "g");
}

static void expect_top(const struct profile *profile, const char *expected)
{
	char *text __free = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	write_top(out, profile, &(struct view){ .limit = 2 });
	fclose(out);
	expect(!strcmp(text, expected), "got:\n%s\nexpected:\n%s", text, expected);
}

static void idle_threads_are_summed_apart(void **state)
{
	struct profile profile;

	start_profile(&profile);
	add_stack(&profile, 1, "o.spare c.pause", STATE_SLEEPING, 10 * SECOND, 1);
	add_stack(&profile, 2, "o.spare c.pause", STATE_SLEEPING, 10 * SECOND, 1);
	add_stack(&profile, 3, "o.ask c.recv", STATE_SLEEPING, 9 * SECOND, 30);
	add_stack(&profile, 3, "o.ask c.recv", STATE_RUNNABLE, SECOND, 0);
	add_stack(&profile, 4, "o.save c.fsync", STATE_IO, 9 * SECOND, 1);
	add_stack(&profile, 4, "o.save", STATE_RUNNING, SECOND, 0);
	expect_top(
		&profile,
		"Wall time: 20.000s\n\n"
		"  SELF%     SELF   TOTAL%    TOTAL   RUNNING  SLEEPING        IO  RUNNABLE  FUNCTION\n"
		" 50.00%  10.000s   50.00%  10.000s         -    9.000s         -    1.000s  ask > recv\n"
		" 45.00%   9.000s   45.00%   9.000s         -         -    9.000s         -  save > fsync\n"
		"Not shown: 4 rows, with 5.00% of SELF\n\n"
		"Idle, and summed apart: 20.000s of 2 threads in one wait for the whole run\n"
		"         20.000s  spare > pause\n");
	profile_deinit(&profile);
}

static void a_lone_sleeper_is_not_idle(void **state)
{
	struct profile profile;
	bool *is_idle __free = NULL;

	start_profile(&profile);
	add_stack(&profile, 1, "o.ask c.recv", STATE_SLEEPING, 9 * SECOND, 1);
	add_stack(&profile, 1, "o.ask", STATE_RUNNING, SECOND, 0);
	is_idle = find_idle_sites(&profile);
	assert_false(is_idle[0]);
	profile_deinit(&profile);
}

static void a_wait_that_fills_only_a_time_range_is_not_idle(void **state)
{
	struct filter filter = { .has_time = true, .from = SECOND, .to = 3 * SECOND };
	struct profile profile;
	struct error error;

	start_profile(&profile);
	profile.keeps_samples = true;
	add_stack(&profile, 1, "o.spare c.pause", STATE_SLEEPING, 10 * SECOND, 1);
	add_stack(&profile, 2, "o.ask c.recv", STATE_SLEEPING, 4 * SECOND, 1);
	add_stack(&profile, 3, "o.save c.fsync", STATE_IO, 2 * SECOND, 1);
	assert_int_equal(filter_apply(&filter, &(struct view){}, &profile, &error), 0);
	expect_top(&profile,
		   "Wall time: 3000.0ms\n\n"
		   "  SELF%      SELF   TOTAL%     TOTAL   SLEEPING         IO  FUNCTION\n"
		   " 66.67%  2000.0ms   66.67%  2000.0ms   2000.0ms          -  ask > recv\n"
		   " 33.33%  1000.0ms   33.33%  1000.0ms          -   1000.0ms  save > fsync\n"
		   "Not shown: 4 rows, with 0.00% of SELF\n\n"
		   "Idle, and summed apart: 2000.0ms of 1 thread in one wait for the whole run\n"
		   "         2000.0ms  spare > pause\n");
	profile_deinit(&profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plumbing_counts_for_the_script),
		cmocka_unit_test(unnamed_frames_go_with_their_caller),
		cmocka_unit_test(other_views_show_them_apart),
		cmocka_unit_test(a_wait_counts_for_the_call_that_own_code_made),
		cmocka_unit_test(support_code_in_the_program_is_not_its_own),
		cmocka_unit_test(own_code_may_look_like_support_code),
		cmocka_unit_test(a_runnable_thread_counts_where_it_would_run),
		cmocka_unit_test(idle_threads_are_summed_apart),
		cmocka_unit_test(a_lone_sleeper_is_not_idle),
		cmocka_unit_test(a_wait_that_fills_only_a_time_range_is_not_idle),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
