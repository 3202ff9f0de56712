// SPDX-License-Identifier: BSD-2-Clause
/* Where CPython's frames go among the native ones, on made-up stacks. */
#include "runtime/cpython/layout.h"
#include "tests/unit/runtime/splice_harness.h"

#define CPYTHON_3_9 ((struct runtime){ .type = &cpython_runtime, .release = PYTHON(9) })
#define CPYTHON ((struct runtime){ .type = &cpython_runtime, .release = PYTHON(10) })

static void in_order(void **state)
{
	check(CPYTHON_3_9, ".E.E.", "13", ANY, ANY);
	check(CPYTHON_3_9, "E.E.E.", "24", ANY, ANY); /* the innermost is just starting */
	check(CPYTHON_3_9, "E.E.E.", "0", ANY);	      /* the rest are another coroutine's */
	check(CPYTHON_3_9, "mE.E.", "13", ANY, ANY);
	check(CPYTHON_3_9, "m.E.", "02", ANY, ANY);
	check(CPYTHON_3_9, ".E.", "refused", ANY, ANY);
	check(CPYTHON_3_9, ".E.~", "133", ANY, ANY, ANY);
}

static void exactly(void **state)
{
	check(CPYTHON, "E.E.E.", "04", AT(0), AT(4));
	check(CPYTHON, "m.E.", "02", AT(0), AT(2));
	check(CPYTHON, "mE.E.", "13", ANY, AT(3));
	check(CPYTHON, ".E.E.", "refused", AT(2));
	check(CPYTHON, ".E.E.", "refused", AT(3), AT(1));
	check(CPYTHON, ".E.E.", "refused", AT(1), AT(1));
	check(CPYTHON, ".E.E~", "134", AT(1), AT(3), AT(7));
	check(CPYTHON, ".E.~", "13", AT(1), AT(7));
}

static void in_gaps(void **state)
{
	check(CPYTHON, ".?.E.", "113", AT(1), AT(1), AT(3));
	check(CPYTHON, ".?.E.", "refused", AT(2), AT(3));
}

static void with_no_eval_frame(void **state)
{
	check(CPYTHON, "....", "024", AT(0), AT(2), AT(8));
	check(CPYTHON_3_9, "...", "33", ANY, ANY);
	check(CPYTHON_3_9, ".?.", "11", ANY, ANY);
}

static void groups_stay_in_order_and_in_eval_frames(void **state)
{
	check_random_splices(CPYTHON_3_9);
	check_random_splices(CPYTHON);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(in_order),
		cmocka_unit_test(exactly),
		cmocka_unit_test(in_gaps),
		cmocka_unit_test(with_no_eval_frame),
		cmocka_unit_test(groups_stay_in_order_and_in_eval_frames),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
