// SPDX-License-Identifier: BSD-2-Clause
/* Where the frames of bpfprof.h go among the native ones, on made-up stacks. */
#include "tests/unit/runtime/splice_harness.h"

#define REGISTERED ((struct runtime){ .type = &registered_runtime })

#define LOCAL(i)                                   \
	{                                          \
		IN(i), RETURN(i), .is_local = true \
	}
#define HEAP(i)                                     \
	{                                           \
		IN(i), RETURN(i), .is_local = false \
	}
/* Entered by a function that was where frame i now is. */
#define GONE_LOCAL(i)                      \
	{                                  \
		IN(i), 1, .is_local = true \
	}
#define GONE_HEAP(i)                        \
	{                                   \
		IN(i), 1, .is_local = false \
	}

static void nearby(void **state)
{
	check(REGISTERED, ".E.E.", "13", LOCAL(1), LOCAL(3));
	check(REGISTERED, "EEE.", "11", HEAP(1), LOCAL(1));
	check(REGISTERED, "E.E..", "02", LOCAL(1), LOCAL(3));	     /* by wrappers */
	check(REGISTERED, "..E.", "22", LOCAL(1), LOCAL(2));	     /* by a built-in */
	check(REGISTERED, ".EE.", "12", GONE_HEAP(0), GONE_HEAP(1)); /* by a helper */
	check(REGISTERED, "EE.", "01", GONE_HEAP(-1), GONE_HEAP(0));
	check(REGISTERED, ".E.~", "13", LOCAL(1), LOCAL(7));
}

static void in_gaps(void **state)
{
	check(REGISTERED, "E?.E.", "013", LOCAL(0), GONE_LOCAL(1), LOCAL(3));
}

static void with_no_eval_frame(void **state)
{
	check(REGISTERED, "...", "1", LOCAL(1));
	check(REGISTERED, "...", "-", GONE_LOCAL(1));
}

static void nearby_after_longjmp(void **state)
{
	check(REGISTERED, "..E.", "--2", GONE_LOCAL(-3), GONE_LOCAL(1), LOCAL(2));
	check(REGISTERED, "E..E.", "0-3", LOCAL(0), GONE_LOCAL(1), LOCAL(3));
	check(REGISTERED, ".E.", "1-", LOCAL(1), LOCAL(7));
}

static void nearby_under_a_higher_signal_stack(void **state)
{
	struct splice_group group = LOCAL(2);
	struct splice_frame frames[MAX_FRAMES];
	size_t count = make_frames("..E.", frames);

	frames[0].sp = SP(100);
	assert_true(splice_groups(frames, count, true, REGISTERED, &group, 1));
	assert_int_equal(group.at, 2);
}

static void groups_stay_in_order_and_in_eval_frames(void **state)
{
	check_random_splices(REGISTERED);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nearby),
		cmocka_unit_test(in_gaps),
		cmocka_unit_test(with_no_eval_frame),
		cmocka_unit_test(nearby_after_longjmp),
		cmocka_unit_test(nearby_under_a_higher_signal_stack),
		cmocka_unit_test(groups_stay_in_order_and_in_eval_frames),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
