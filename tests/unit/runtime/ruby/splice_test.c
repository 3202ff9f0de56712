// SPDX-License-Identifier: BSD-2-Clause
/* Where Ruby's frames go among the native ones, on made-up stacks. */
#include "tests/unit/runtime/splice_harness.h"

#define CRUBY ((struct runtime){ .type = &ruby_runtime })

static void from_the_root(void **state)
{
	const struct splice_group outside = { .is_outside = true };

	check(CRUBY, "mE.mE.", "14", AT(1), AT(1));
	check(CRUBY, "E.E.E.", "24", AT(0), AT(0));	   /* the innermost has just returned */
	check(CRUBY, ".E.E.", "113", AT(1), AT(1), AT(1)); /* or is about to be called */
	check(CRUBY, ".E..", "13", AT(1), outside);
	check(CRUBY, ".E..~", "14", AT(1), outside);
	check(CRUBY, "E.E.E.", "refused", AT(0));
	check(CRUBY, ".E.", "refused", AT(1), AT(1), AT(1));
	check(CRUBY, ".E.", "refused", AT(8)); /* the frames are another fiber's */
	check(CRUBY, ".E.~", "133", AT(8), AT(8), AT(8));
}

static void with_no_eval_frame(void **state)
{
	const struct splice_group outside = { .is_outside = true };

	check(CRUBY, ".?.", "11-", AT(1), AT(1), outside);
	check(CRUBY, ".?.", "refused", AT(8));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(from_the_root),
		cmocka_unit_test(with_no_eval_frame),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
