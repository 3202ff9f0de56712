// SPDX-License-Identifier: BSD-2-Clause
/* Where PyPy's frames go among the native ones, on made-up stacks. */
#include "tests/unit/runtime/splice_harness.h"

#define PYPY ((struct runtime){ .type = &pypy_runtime })
#define COMPILED(i)             \
	{                       \
		.anchor = SP(i) \
	}

static void around_compiled_frames(void **state)
{
	check(PYPY, ".E..E.", "134", ANY, COMPILED(3), ANY);
	check(PYPY, "EfE.", "2", ANY);		    /* the innermost is just starting */
	check(PYPY, "fE.E.", "113", ANY, ANY, ANY); /* one is being traced */
	check(PYPY, "..E.", "012", ANY, COMPILED(1), ANY);
	check(PYPY, "EfE.", "refused", ANY, ANY, ANY);
	check(PYPY, "E.fE.", "0013", ANY, ANY, COMPILED(1), ANY);
	check(PYPY, ".E.", "refused", COMPILED(7), ANY);
	check(PYPY, "...E.", "refused", COMPILED(2), COMPILED(1), ANY);
	check(PYPY, ".E.~", "1333", ANY, ANY, COMPILED(7), ANY);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(around_compiled_frames),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
