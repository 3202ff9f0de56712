// SPDX-License-Identifier: BSD-2-Clause
/* The splice, on made-up stacks. Native frame i starts at SP(i), and returns to RETURN(i). */
#include "runtime/cpython/layout.h"
#include "runtime/registry.h"
#include "unit.h"

#define MAX_FRAMES 10
#define SP(i) (0x7000 + 0x100 * (u64)(i))
#define IN(i) (SP(i) + 0xf8)
#define PC(i) (0x500000400000 + 0x10 * (u64)(i))
#define RETURN(i) ((u32)PC((i) + 1) + 1)

#define ANY                 \
	{                   \
		.anchor = 0 \
	}
#define AT(i)                   \
	{                       \
		.anchor = IN(i) \
	}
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

/*
 * In @shape, leaf first, E is EVAL, m MAYBE_EVAL, f foreign, ? a gap and . none of those; a final ~
 * says it is incomplete.
 */
static size_t make_frames(const char *shape, struct splice_frame *frames)
{
	size_t count = strcspn(shape, "~");

	for (size_t i = 0; i < count; i++) {
		frames[i] = (struct splice_frame){ .pc = PC(i), .sp = SP(i) };
		frames[i].origin = shape[i] == 'f' ? IN_OTHER_FILE : IN_RUNTIME;
		frames[i].is_gap = shape[i] == '?';
		if (shape[i] == 'E' || shape[i] == 'm')
			frames[i].eval = shape[i] == 'E' ? EVAL : MAYBE_EVAL;
	}
	return count;
}

static bool splice_groups(struct splice_frame *frames, size_t nr_frames, bool complete,
			  struct runtime runtime, struct splice_group *groups, size_t nr_groups)
{
	struct runtime_sample sample = { .process = &(struct process){},
					 .registry = &(struct registry){},
					 .mapped =
						 &(struct mapped_runtime){ .runtime = &runtime } };

	return nr_frames &&
	       runtime.type->splice(&(struct splice){ .sample = &sample,
						      .stack = { frames, nr_frames, complete },
						      .groups = groups,
						      .nr_groups = nr_groups });
}

#define CPYTHON_3_9 ((struct runtime){ .type = &cpython_runtime, .release = PYTHON(9) })
#define CPYTHON ((struct runtime){ .type = &cpython_runtime, .release = PYTHON(10) })
#define PYPY ((struct runtime){ .type = &pypy_runtime })
#define CRUBY ((struct runtime){ .type = &ruby_runtime })
#define REGISTERED ((struct runtime){ .type = &registered_runtime })

/* @expected has each group's index, or - for nowhere; or is "refused". */
static void check_splice(struct runtime runtime, const char *shape, const char *expected,
			 struct splice_group *groups, size_t count)
{
	struct splice_frame frames[MAX_FRAMES];
	char found[MAX_FRAMES + 1] = "refused";

	if (splice_groups(frames, make_frames(shape, frames), !strchr(shape, '~'), runtime, groups,
			  count)) {
		for (size_t i = 0; i < count; i++)
			found[i] =
				groups[i].at == SPLICE_NOWHERE ? '-' : "0123456789"[groups[i].at];
		found[count] = '\0';
	}
	expect(!strcmp(found, expected), "%s: %s, expected %s", shape, found, expected);
}

#define check(runtime, shape, expected, ...)                                           \
	check_splice(runtime, shape, expected, (struct splice_group[]){ __VA_ARGS__ }, \
		     sizeof((struct splice_group[]){ __VA_ARGS__ }) / sizeof(struct splice_group))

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
	check(CPYTHON, ".?.E.", "113", AT(1), AT(1), AT(3));
	check(CPYTHON, ".?.E.", "refused", AT(2), AT(3));
	check(REGISTERED, "E?.E.", "013", LOCAL(0), GONE_LOCAL(1), LOCAL(3));
}

static void with_no_eval_frame(void **state)
{
	const struct splice_group outside = { .is_outside = true };

	check(CPYTHON, "....", "024", AT(0), AT(2), AT(8));
	check(REGISTERED, "...", "1", LOCAL(1));
	check(REGISTERED, "...", "-", GONE_LOCAL(1));
	check(CPYTHON_3_9, "...", "33", ANY, ANY);
	check(CPYTHON_3_9, ".?.", "11", ANY, ANY);
	check(CRUBY, ".?.", "11-", AT(1), AT(1), outside);
	check(CRUBY, ".?.", "refused", AT(8));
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

static void groups_stay_in_order_and_in_eval_frames(void **state)
{
	const struct runtime runtimes[] = { CPYTHON_3_9, CPYTHON, REGISTERED };

	for (int round = 0; round < 50000; round++) {
		size_t count = random_below(MAX_FRAMES), nr_groups = random_below(5), least = 0;
		struct splice_frame frames[MAX_FRAMES];
		struct splice_group groups[5];
		bool complete = random_below(2), has_eval = false;

		for (size_t i = 0; i < count; i++)
			frames[i] = (struct splice_frame){
				.pc = PC(i),
				.sp = SP(random_below(8) ? i : random_below(12)),
				.eval = random_below(3)
			};
		for (size_t i = 0; i < count; i++)
			has_eval |= frames[i].eval != NOT_EVAL;
		for (size_t i = 0; i < nr_groups; i++) {
			u64 at = random_below(12) - 1;

			groups[i] = (struct splice_group){ IN(at), random_below(2) ? RETURN(at) : 1,
							   .is_local = random_below(2) };
		}
		if (!splice_groups(frames, count, complete, runtimes[random_below(3)], groups,
				   nr_groups))
			continue;
		for (size_t i = 0; i < nr_groups; i++) {
			if (groups[i].at == SPLICE_NOWHERE)
				continue;
			assert_in_range(groups[i].at, least, count);
			least = groups[i].at;
			if (has_eval)
				assert_true(least < count ? frames[least].eval != NOT_EVAL :
							    !complete);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(in_order),
		cmocka_unit_test(from_the_root),
		cmocka_unit_test(exactly),
		cmocka_unit_test(around_compiled_frames),
		cmocka_unit_test(nearby),
		cmocka_unit_test(in_gaps),
		cmocka_unit_test(with_no_eval_frame),
		cmocka_unit_test(nearby_after_longjmp),
		cmocka_unit_test(nearby_under_a_higher_signal_stack),
		cmocka_unit_test(groups_stay_in_order_and_in_eval_frames),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
