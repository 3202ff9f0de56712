// SPDX-License-Identifier: BSD-2-Clause
/* The model: what a sample costs to keep, and merging and selecting. */
#include <malloc.h>

#include "made_up.h"
#include "profile/merge.h"
#include "unit.h"

#define MSEC 1000000

#ifdef __SANITIZE_ADDRESS__
size_t __sanitizer_get_current_allocated_bytes(void);
#define allocated() __sanitizer_get_current_allocated_bytes()
#else
#define allocated() (mallinfo2().uordblks + mallinfo2().hblkhd)
#endif

static void a_sample_takes_at_most_13_bytes(void **state)
{
	struct profile profile;
	size_t before, grown;
	u64 count = 0;

	make_up_profile(&profile, MSEC, 100000);
	make_up_samples(&profile, 1000000);
	before = allocated();
	make_up_samples(&profile, 9000000);
	grown = allocated() - before;
	print_message("%.2f bytes for each further sample\n", (double)grown / 9000000);
	assert_in_range(grown, 9000000, 13 * 9000000);
	timeline_for_each(sample, &profile.timeline)
		count += sample->weight;
	assert_int_equal(count, 10000000);
	profile_deinit(&profile);
}

static void a_merged_copy_is_the_same(void **state)
{
	struct profile profile, copy;
	char *before __free = NULL, *after __free = NULL;

	make_up_profile(&profile, MSEC, 300);
	make_up_samples(&profile, 200);
	profile_init(&copy);
	profile_merge(&copy, &profile);
	before = fold_profile(&profile);
	after = fold_profile(&copy);
	assert_string_equal(before, after);
	assert_in_range(copy.sites.count, 1, 200); /* the rest have no samples */
	profile_deinit(&copy);
	profile_deinit(&profile);
}

static void rates_are_scaled_and_times_aligned(void **state)
{
	struct profile slow, fast, both;
	u64 late = 0;

	make_up_profile(&slow, 10 * MSEC + 500000, 30);
	make_up_samples(&slow, 100);
	slow.metadata.start += 5000000;
	make_up_profile(&fast, MSEC, 30);
	make_up_samples(&fast, 1000);
	profile_init(&both);
	both.keeps_samples = true;
	profile_merge(&both, &slow);
	profile_merge(&both, &fast);

	assert_int_equal(both.metadata.period, MSEC);
	assert_int_equal(both.metadata.start, fast.metadata.start);
	assert_int_equal(both.metadata.statistics[STAT_DURATION], 6050000);
	assert_int_equal(both.nr_samples, 1100);
	timeline_for_each(sample, &both.timeline)
		late += sample->time >= 5000000 ? sample->weight : 0;
	assert_int_equal(late, 1050);
	assert_int_equal(profile_total_weight(&both), 2050);
	profile_deinit(&both);
	profile_deinit(&fast);
	profile_deinit(&slow);
}

static void a_range_takes_its_part_of_a_wait(void **state)
{
	struct profile profile;

	make_up_profile(&profile, MSEC, 30);
	make_up_samples(&profile, 1000);
	profile_add_sample(&profile, &(struct timed_sample){ .weight = 4000, .span = 400000 });
	profile_select(&profile, &(struct selection){ .from = 300000, .to = 500000 });
	assert_int_equal(profile_total_weight(&profile), 200 + 1000);
	assert_int_equal(profile.metadata.statistics[STAT_DURATION], 200000);
	timeline_for_each(sample, &profile.timeline)
		assert_in_range(sample->time + sample->span, 0, 200000);
	profile_deinit(&profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sample_takes_at_most_13_bytes),
		cmocka_unit_test(a_merged_copy_is_the_same),
		cmocka_unit_test(rates_are_scaled_and_times_aligned),
		cmocka_unit_test(a_range_takes_its_part_of_a_wait),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
