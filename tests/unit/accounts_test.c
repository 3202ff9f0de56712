// SPDX-License-Identifier: BSD-2-Clause
/* How the time that clocks have measured is shared out among samples. */
#include "base/clock.h"
#include "offcpu/accounting.h"
#include "unit.h"

#define START (1000 * NSEC_PER_SEC)
#define PERIOD 10 /* milliseconds, like the other times here */

static const struct record_options options = { .mode = MODE_WALL,
					       .period = PERIOD * NSEC_PER_MSEC };
static const u64 start_time = START;
static struct profile profile;
static struct accounting accounting;

static int set_up(void **state)
{
	profile_init(&profile);
	accounting = (struct accounting){ .options = &options,
					  .profile = &profile,
					  .start_time = &start_time };
	return 0;
}

static int tear_down(void **state)
{
	accounting_deinit(&accounting);
	profile_deinit(&profile);
	return 0;
}

static u64 at(u64 time)
{
	return START + time * NSEC_PER_MSEC;
}

/* NULL for no stack. */
static u32 stack_of(const char *name)
{
	struct frame frame = { .name = profile_add_string(&profile, name ?: "") };

	return name ? profile_add_call(&profile, EMPTY_STACK, profile_add_frame(&profile, frame)) :
		      EMPTY_STACK;
}

static void add(u32 clock, const char *name, struct sample sample)
{
	struct named_sample named = { profile_add_thread(&profile, (struct thread){ .tid = clock }),
				      stack_of(name), 0, false };

	sample.clock = clock;
	accounting_add_sample(&accounting, &sample, named);
}

static void start(u32 clock, u64 time)
{
	add(clock, NULL, (struct sample){ .header.type = RECORD_THREAD, .since = at(time) });
}

static void be_born(u32 clock, u64 time)
{
	add(clock, NULL,
	    (struct sample){
		    .header.type = RECORD_THREAD, .since = at(time), .state = WAIT_RUNNABLE });
}

static void tick(u32 clock, const char *name, u64 since, u64 time)
{
	add(clock, name, (struct sample){ .header.time = at(time), .since = at(since) });
}

static void sample_wait(u32 clock, const char *name, u64 since, enum wait_state state, u64 stride)
{
	add(clock, name, (struct sample){ .since = at(since), .state = state, .weight = stride });
}

static void tell(u32 clock, enum clock_event event, enum wait_state state, u64 since, u64 woken,
		 u64 time)
{
	accounting_add_note(&accounting,
			    &(struct clock_note){ .since = at(since),
						  .woken = woken ? at(woken) : 0,
						  .time = at(time),
						  .clock = clock,
						  .event = event,
						  .state = state,
						  .is_claimed = event == CLOCK_CLAIMED });
}

/* The sum of one value over the sites of all threads that have this stack. */
static u64 sum_of(u32 value, const char *name, enum thread_state state)
{
	u32 stack = profile_add_state(&profile, stack_of(name), state);
	u64 sum = 0;

	for (u32 site = 0; site < profile.sites.count; site++)
		if (profile_site(&profile, site)->stack == stack)
			sum += profile_total(&profile, site, value);
	return sum;
}

/* In microseconds. */
static u64 weight(const char *name, enum thread_state state)
{
	return sum_of(WEIGHT, name, state);
}

static u64 weight_of_thread(u32 tid)
{
	u64 sum = 0;

	for (u32 site = 0; site < profile.sites.count; site++)
		if (profile_thread(&profile, profile_site(&profile, site)->thread)->tid == tid)
			sum += profile_weight(&profile, site);
	return sum;
}

static u64 count(const char *name, enum thread_state state)
{
	return sum_of(COUNT_VALUE, name, state);
}

static void a_wait_is_split_where_it_is_woken(void **state)
{
	start(1, 0);
	sample_wait(1, "read", 0, WAIT_IO, 1);
	tell(1, CLOCK_SWITCHED_IN, WAIT_IO, 0, 30, 34);
	sample_wait(1, "spin", 34, WAIT_LOCK, 1);
	tell(1, CLOCK_SWITCHED_IN, WAIT_LOCK, 34, 39, 41);
	assert_int_equal(weight("read", STATE_IO), 30000);
	assert_int_equal(weight("read", STATE_RUNNABLE), 4000);
	assert_int_equal(weight("spin", STATE_LOCK), 7000);
}

static void a_handover_is_a_wait_for_the_lock_only_if_it_is_wanted_back(void **state)
{
	start(1, 0);
	sample_wait(1, "forced", 0, WAIT_HANDOVER, 1);
	tell(1, CLOCK_CLAIMED, WAIT_RUNNABLE, 0, 0, 6);
	tell(1, CLOCK_SWITCHED_IN, WAIT_RUNNABLE, 0, 0, 8);
	assert_true(accounting_expect(&accounting, &(struct sample){ .clock = 1, .since = at(8) }));
	sample_wait(1, "take", 8, WAIT_LOCK, 1);
	tell(1, CLOCK_SWITCHED_IN, WAIT_SLEEPING, 8, 0, 10);
	sample_wait(1, "before read", 10, WAIT_HANDOVER, 1);
	tell(1, CLOCK_SWITCHED_IN, WAIT_RUNNABLE, 10, 0, 13);
	sample_wait(1, "read", 13, WAIT_SLEEPING, 1);
	tell(1, CLOCK_SWITCHED_IN, WAIT_SLEEPING, 13, 0, 20);
	sample_wait(1, "before zlib", 20, WAIT_HANDOVER, 1);
	tell(1, CLOCK_SWITCHED_IN, WAIT_RUNNABLE, 20, 0, 24);
	sample_wait(1, "take", 30, WAIT_LOCK, 1);
	assert_int_equal(weight("forced", STATE_LOCK), 8000);
	assert_int_equal(weight("before read", STATE_RUNNABLE), 3000);
	assert_int_equal(weight("before zlib", STATE_RUNNABLE), 4000);
}

static void picked_waits_share_the_time_of_the_others(void **state)
{
	start(1, 0);
	for (u64 time = 10; time < 90; time += 10) {
		sample_wait(1, time < 70 ? "often" : "seldom", time, WAIT_SLEEPING,
			    time < 70 ? 10 : 20);
		tell(1, CLOCK_SWITCHED_IN, WAIT_SLEEPING, time, 0, time + 1);
	}
	tell(1, CLOCK_STOPPED, WAIT_SLEEPING, 85, 0, 90);
	accounting_settle(&accounting, at(90), SETTLE_RUN);
	assert_int_equal(weight("often", STATE_SLEEPING), 54000);
	assert_int_equal(weight("seldom", STATE_SLEEPING), 36000);
}

static void a_claimed_wait_stands_for_itself_and_counts_as_it_goes(void **state)
{
	start(1, 0);
	sample_wait(1, "poll", 0, WAIT_SLEEPING, 50);
	tell(1, CLOCK_CLAIMED, WAIT_SLEEPING, 0, 0, 20);
	accounting_settle(&accounting, at(700), SETTLE_PERIOD);
	assert_int_equal(weight("poll", STATE_SLEEPING), 700000);
	tell(1, CLOCK_WOKEN, WAIT_SLEEPING, 0, 900, 900);
	accounting_settle(&accounting, at(1400), SETTLE_PERIOD);
	tell(1, CLOCK_SWITCHED_IN, WAIT_SLEEPING, 0, 900, 1500);
	assert_int_equal(weight("poll", STATE_SLEEPING), 900000);
	assert_int_equal(weight("poll", STATE_RUNNABLE), 600000);
	assert_int_equal(count("poll", STATE_SLEEPING), 1);
	assert_int_equal(count("poll", STATE_RUNNABLE), 0);
}

static void picked_waits_share_the_count_of_the_others(void **state)
{
	start(1, 0);
	sample_wait(1, "often", 0, WAIT_SLEEPING, 30);
	tell(1, CLOCK_SWITCHED_IN, WAIT_SLEEPING, 0, 0, 1);
	sample_wait(1, "seldom", 1, WAIT_SLEEPING, 10);
	tell(1, CLOCK_SWITCHED_IN, WAIT_SLEEPING, 1, 0, 9);
	add(1, "once",
	    (struct sample){ .since = at(90), .nr_waits = 48, .state = WAIT_IO, .weight = 1 });
	tell(1, CLOCK_STOPPED, WAIT_IO, 90, 0, 500);
	accounting_settle(&accounting, at(500), SETTLE_RUN);
	assert_int_equal(count("often", STATE_SLEEPING), 36);
	assert_int_equal(count("seldom", STATE_SLEEPING), 12);
	assert_int_equal(count("once", STATE_IO), 1);
}

/* As when there are too many threads to sweep often, or to sample every wait. */
static void no_thread_is_given_the_time_of_another(void **state)
{
	for (u32 clock = 1; clock <= 10; clock++) {
		start(clock, 0);
		if (clock == 5) {
			sample_wait(clock, "barrier", 0, WAIT_SLEEPING, 10);
			tell(clock, CLOCK_SWITCHED_IN, WAIT_SLEEPING, 0, 0, 900);
			tick(clock, "work", 900, 900);
		}
		tell(clock, CLOCK_STOPPED, WAIT_NONE, 900, 0, 901);
	}
	accounting_settle(&accounting, at(901), SETTLE_RUN);
	assert_int_equal(weight("barrier", STATE_SLEEPING), 900000);
	for (u32 clock = 1; clock <= 10; clock++)
		assert_int_equal(weight_of_thread(clock), 901000);
}

static void a_swept_stack_is_trusted_only_while_its_wait_lasts(void **state)
{
	const struct sample swept = { .clock = 1, .since = at(5) };

	assert_false(accounting_expect(&accounting, &swept));
	start(1, 0);
	assert_true(accounting_expect(&accounting, &swept));
	tell(1, CLOCK_SWITCHED_IN, WAIT_SLEEPING, 5, 0, 20);
	assert_false(accounting_expect(&accounting, &swept));
}

static void a_long_wait_with_no_stack_gets_no_other(void **state)
{
	start(1, 0);
	sample_wait(1, "read", 0, WAIT_SLEEPING, 2);
	tell(1, CLOCK_SWITCHED_IN, WAIT_SLEEPING, 0, 0, 2);
	tell(1, CLOCK_STOPPED, WAIT_SLEEPING, 2, 0, 202);
	accounting_settle(&accounting, at(202), SETTLE_RUN);
	assert_int_equal(weight("read", STATE_SLEEPING), 2000);
	assert_int_equal(profile_total_weight(&profile), 202000);
	assert_int_equal(accounting.nr_unread, 1);
}

/* The busy thread must not be given the time of those that were never sampled. */
static void a_short_thread_stands_for_those_that_were_missed(void **state)
{
	start(1000, 0);
	for (u32 time = 0; time < 100; time++) {
		be_born(1 + time, time);
		if (time % PERIOD == 0) {
			tick(1 + time, "short", time, time);
			tick(1000, "busy", 0, time);
		}
		tell(1 + time, CLOCK_STOPPED, WAIT_NONE, time, 0, time + 1);
	}
	tell(1000, CLOCK_STOPPED, WAIT_NONE, 0, 0, 100);
	accounting_settle(&accounting, at(100), SETTLE_RUN);
	assert_int_equal(weight("short", STATE_RUNNING), 100000);
	assert_int_equal(weight("busy", STATE_RUNNING), 100000);
	assert_int_equal(weight_of_thread(1), 1000);
	assert_int_equal(weight_of_thread(0), 90000);
}

static void time_that_nothing_stands_for_stays_with_its_thread(void **state)
{
	start(1, 0);
	start(2, 0);
	tell(1, CLOCK_STOPPED, WAIT_IO, 0, 0, 50);
	tell(2, CLOCK_STOPPED, WAIT_SLEEPING, 0, 0, 30);
	accounting_settle(&accounting, at(50), SETTLE_RUN);
	assert_int_equal(weight(NULL, STATE_IO), 50000);
	assert_int_equal(weight(NULL, STATE_SLEEPING), 30000);
}

static void lost_sleeps_do_not_turn_into_waits_for_a_cpu(void **state)
{
	start(1, 0);
	sample_wait(1, "read", 0, WAIT_SLEEPING, 1);
	tell(1, CLOCK_SWITCHED_IN, WAIT_SLEEPING, 0, 9, 10);
	tell(1, CLOCK_STOPPED, WAIT_NONE, 1010, 0, 1010);
	accounting_settle(&accounting, at(1010), SETTLE_RUN);
	assert_int_equal(weight(NULL, STATE_SLEEPING), 1000000);
}

static void late_ticks_stand_for_those_that_never_came(void **state)
{
	start(1, 0);
	for (u64 time = 150; time <= 750; time += 150)
		tick(1, "spin", 0, time);
	accounting_settle(&accounting, at(750), SETTLE_RUN);
	assert_int_equal(weight("spin", STATE_RUNNING), 750000);
}

static void the_time_of_lost_samples_has_no_stack(void **state)
{
	start(1, 0);
	accounting.has_lost = true;
	tick(1, "after", 0, 10000);
	tell(1, CLOCK_STOPPED, WAIT_NONE, 0, 0, 10000);
	accounting_settle(&accounting, at(10000), SETTLE_RUN);
	assert_in_range(weight("after", STATE_RUNNING), 10000, 300000);
	assert_int_equal(weight("after", STATE_RUNNING) + weight(NULL, STATE_RUNNING), 10000000);
}

static void a_wait_keeps_its_stack_in_a_new_profile(void **state)
{
	struct profile old;

	stack_of("takes the first numbers");
	start(7, 0);
	sample_wait(7, "accept", 0, WAIT_SLEEPING, 1);
	accounting_settle(&accounting, at(200), SETTLE_PERIOD);
	old = profile;
	accounting.profile = &old;
	profile_init(&profile);
	accounting_move(&accounting, &profile);
	profile_deinit(&old);
	accounting_settle(&accounting, at(500), SETTLE_PERIOD);
	assert_int_equal(weight("accept", STATE_SLEEPING), 300000);
	assert_int_equal(profile_thread(&profile, profile_site(&profile, 0)->thread)->tid, 7);
}

#define test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		test(a_wait_is_split_where_it_is_woken),
		test(a_handover_is_a_wait_for_the_lock_only_if_it_is_wanted_back),
		test(picked_waits_share_the_time_of_the_others),
		test(a_claimed_wait_stands_for_itself_and_counts_as_it_goes),
		test(picked_waits_share_the_count_of_the_others),
		test(no_thread_is_given_the_time_of_another),
		test(a_swept_stack_is_trusted_only_while_its_wait_lasts),
		test(a_long_wait_with_no_stack_gets_no_other),
		test(a_short_thread_stands_for_those_that_were_missed),
		test(time_that_nothing_stands_for_stays_with_its_thread),
		test(lost_sleeps_do_not_turn_into_waits_for_a_cpu),
		test(late_ticks_stand_for_those_that_never_came),
		test(the_time_of_lost_samples_has_no_stack),
		test(a_wait_keeps_its_stack_in_a_new_profile),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
