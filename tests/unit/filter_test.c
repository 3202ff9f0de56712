// SPDX-License-Identifier: BSD-2-Clause
/* Filters and merging, on profiles that are made of folded text. */
#include "made_up.h"
#include "profile/merge.h"
#include "report/filter.h"
#include "unit.h"

#define __profile __cleanup(profile_deinit)
#define LIST(type, ...)                                                           \
	{                                                                         \
		(type[]){ __VA_ARGS__ }, ARRAY_SIZE(((type[]){ __VA_ARGS__ })), 0 \
	}
#define IDS(...) LIST(u32, __VA_ARGS__)
#define TEXTS(...) LIST(const char *, __VA_ARGS__)

/* A total tells which lines were kept. */
static const char shop[] = "shop/1;shop/1;main;total (cart.py:17) 1\n"
			   "shop/1;worker/2;main;read;vfs_read_[k] 2\n"
			   "shop/3;worker/3;main;subtotal (cart.py:9);sort 4\n"
			   "a-very-long-nam/4;idle/4;start 8\n";

static struct error error;

static struct profile profile_of(const char *text)
{
	struct input input;
	struct profile profile;

	profile_init(&profile);
	assert_int_equal(read_bytes(&input, text, strlen(text), &profile, &error), 0);
	return profile;
}

static u64 kept_in(struct view view, struct filter filter)
{
	struct profile profile __profile = profile_of(shop);

	assert_int_equal(filter_check(&filter, &profile, "x", &error), 0);
	assert_int_equal(filter_apply(&filter, &view, &profile, &error), 0);
	return profile_total_weight(&profile);
}

#define kept(...) kept_in((struct view){}, (struct filter){ __VA_ARGS__ })

static void by_task(void **state)
{
	assert_int_equal(kept(), 15);
	assert_int_equal(kept(.pids = IDS(1)), 3);
	assert_int_equal(kept(.pids = IDS(3, 4)), 12);
	assert_int_equal(kept(.pids = IDS(2)), 0);
	assert_int_equal(kept(.tids = IDS(2)), 2);
	assert_int_equal(kept(.names = TEXTS("shop")), 7);
	assert_int_equal(kept(.names = TEXTS("worker", "idle")), 14);
	assert_int_equal(kept(.names = TEXTS("a-very-long-name-indeed")), 8);
	assert_int_equal(kept(.names = TEXTS("sho", "shops", "")), 0);
	assert_int_equal(kept(.names = TEXTS("worker"), .pids = IDS(1)), 2);
}

static void by_frame(void **state)
{
	assert_int_equal(kept(.focus = TEXTS("total")), 5);
	assert_int_equal(kept(.focus = TEXTS("^total$")), 1);
	assert_int_equal(kept(.focus = TEXTS("cart\\.py\\)$")), 5);
	assert_int_equal(kept(.focus = TEXTS("_\\[k\\]", "^(sort|start)$")), 14);
	assert_int_equal(kept(.focus = TEXTS("main;")), 0);
	assert_int_equal(kept(.ignore = TEXTS("^vfs_read$", "^shop$")), 8);
	assert_int_equal(kept(.focus = TEXTS("main"), .ignore = TEXTS("sort")), 3);
}

static void patterns_go_by_the_view(void **state)
{
	struct filter line = { .focus = TEXTS(":17") }, thread = { .focus = TEXTS("worker") };
	struct filter kernel = { .ignore = TEXTS("vfs") };

	assert_int_equal(kept_in((struct view){}, line), 0);
	assert_int_equal(kept_in((struct view){ .lines = true }, line), 1);
	assert_int_equal(kept_in((struct view){}, thread), 0);
	assert_int_equal(kept_in((struct view){ .threads = true }, thread), 6);
	assert_int_equal(kept_in((struct view){}, kernel), 13);
	assert_int_equal(kept_in((struct view){ .user_only = true }, kernel), 15);
}

static void text_cannot_answer_everything(void **state)
{
	struct filter filters[] = { { .pids = IDS(1) }, { .tids = IDS(1) }, { .has_time = true } };
	struct profile profile __profile = profile_of("p;f 1\n");

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
		assert_int_equal(filter_check(&filters[i], &profile, "x", &error), -EINVAL);
}

/* 1000 samples, that go back and forth between two stacks. */
static struct profile sampled(u64 period, u64 start, bool keeps_samples)
{
	struct profile profile = profile_of("p;a 0\np;b 0\n");
	u32 sites[] = { profile_add_site(&profile, 0, 1, NO_LABELS),
			profile_add_site(&profile, 0, 2, NO_LABELS) };

	profile.metadata =
		(struct metadata){ .event = "cpu-clock", .period = period * 1000, .start = start };
	profile.metadata.statistics[STAT_DURATION] = 1000 * period;
	profile.keeps_samples = keeps_samples;
	for (u64 i = 0; i < 1000; i++)
		profile_add_sample(&profile, &(struct timed_sample){ .time = i * period,
								     .values[WEIGHT] = 1,
								     .site = sites[i % 2] });
	return profile;
}

static void expect_folded(const struct profile *profile, const char *expected)
{
	char *text __free = fold_with(profile, &(struct view){});

	assert_string_equal(text, expected);
}

static void scaling_favours_no_stack(void **state)
{
	for (int form = 0; form < 4; form++) {
		struct profile into __profile = sampled(form % 2 ? 20 : 30, 1, form / 2);
		struct profile from __profile = sampled(form % 2 ? 30 : 20, 1, form / 2);

		profile_merge(&into, &from);
		expect_folded(&into, "p;a 1250\np;b 1250\n");
		assert_int_equal(into.metadata.period, 20000);
		assert_int_equal(into.nr_samples, 2000);
	}
}

static void time_counts_from_the_earliest_start(void **state)
{
	struct profile late __profile = sampled(10, 50001, true),
			    early __profile = sampled(10, 1, true);
	struct filter filter = { .has_time = true, .from = 9900, .to = 50030 };

	profile_merge(&late, &early);
	assert_int_equal(filter_apply(&filter, &(struct view){}, &late, &error), 0);
	expect_folded(&late, "p;a 7\np;b 6\n");
	assert_int_equal(late.metadata.start, 9901);
}

static void samples_are_counted_without_a_timeline(void **state)
{
	struct profile profile __profile = sampled(10, 1, false);
	struct filter filter = { .focus = TEXTS("a") };

	assert_int_equal(filter_apply(&filter, &(struct view){}, &profile, &error), 0);
	assert_int_equal(profile.nr_samples, 500);
}

static void weights_do_not_overflow(void **state)
{
	struct profile large __profile = profile_of("p 3e18\n"),
			     fast __profile = sampled(1, 1, false);

	assert_false(profile_merge_fits(&large, &large));
	assert_true(profile_merge_fits(&large, &fast));
	large.metadata = fast.metadata;
	large.metadata.period *= 8;
	assert_false(profile_merge_fits(&large, &fast));
	assert_false(profile_merge_fits(&fast, &large));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(by_task),
		cmocka_unit_test(by_frame),
		cmocka_unit_test(patterns_go_by_the_view),
		cmocka_unit_test(text_cannot_answer_everything),
		cmocka_unit_test(scaling_favours_no_stack),
		cmocka_unit_test(time_counts_from_the_earliest_start),
		cmocka_unit_test(samples_are_counted_without_a_timeline),
		cmocka_unit_test(weights_do_not_overflow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
