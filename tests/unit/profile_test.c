// SPDX-License-Identifier: BSD-2-Clause
/* The model: what a sample costs to keep, and merging and selecting. */
#include <malloc.h>

#include "made_up.h"
#include "profile/merge.h"
#include "report/filter.h"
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
		count += sample->values[WEIGHT];
	assert_int_equal(count, 10000000);
	profile_deinit(&profile);
}

static void assert_same_sample(const struct timed_sample *a, const struct timed_sample *b)
{
	assert_int_equal(a->site, b->site);
	assert_int_equal(a->time, b->time);
	assert_int_equal(a->span, b->span);
	assert_int_equal(a->resumed, b->resumed);
	assert_memory_equal(a->values, b->values, sizeof(a->values));
}

/* Sites and steps in time are of every size, and the other members seldom change. */
static void a_timeline_is_the_same_in_batches(void **state)
{
	VEC(struct timed_sample) samples = {};
	struct timeline timeline = {}, copy = {};
	struct timed_sample next = {};
	struct sample_batch batch;
	size_t count = 0;

	for (int i = 0; i < 20000; i++) {
		next.site = random_u64() >> (32 + random_below(32));
		next.time += unzigzag(random_u64() >> (random_below(50) ? 39 + i % 25 : i % 64));
		if (!random_below(300)) {
			next.values[random_below(MAX_VALUES)] = random_below(3);
			next.span = random_below(2);
			next.resumed = random_below(2);
		}
		vec_push(&samples, next);
		timeline_add(&timeline, &next);
	}
	timeline_for_each_batch(&batch, &timeline) {
		for (u32 i = 0; i < batch.count; i++) {
			next = batch_sample(&batch, i);
			assert_same_sample(&next, &samples.items[count++]);
		}
		timeline_add_batch(&copy, &batch);
	}
	assert_int_equal(count, samples.count);
	assert_int_equal(copy.count, samples.count);
	count = 0;
	timeline_for_each(sample, &copy)
		assert_same_sample(sample, &samples.items[count++]);
	assert_int_equal(count, samples.count);
	timeline_deinit(&timeline);
	timeline_deinit(&copy);
	vec_deinit(&samples);
}

/* Each sample's weight follows from its time, and neighbours often share it. */
static void sorting_a_timeline_keeps_samples_whole(void **state)
{
	struct timeline timeline = {};
	u64 time = 0;

	for (u32 i = 0; i < 1000; i++) {
		u64 shuffled = i ^ 5;

		timeline_add(&timeline, &(struct timed_sample){ .time = shuffled,
								.site = 2 * shuffled,
								.values = { shuffled / 3 } });
	}
	timeline_sort(&timeline);
	timeline_for_each(sample, &timeline) {
		assert_same_sample(sample, &(struct timed_sample){ .time = time,
								   .site = 2 * time,
								   .values = { time / 3 } });
		time++;
	}
	assert_int_equal(time, 1000);
	timeline_deinit(&timeline);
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
		late += sample->time >= 5000000 ? sample->values[WEIGHT] : 0;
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
	profile_add_sample(&profile,
			   &(struct timed_sample){ .values[WEIGHT] = 4000, .span = 400000 });
	profile_select(&profile, &(struct selection){ .from = 300000, .to = 500000 });
	assert_int_equal(profile_total_weight(&profile), 200 + 1000);
	assert_int_equal(profile.metadata.statistics[STAT_DURATION], 200000);
	timeline_for_each(sample, &profile.timeline)
		assert_in_range(sample->time + sample->span, 0, 200000);
	profile_deinit(&profile);
}

#define EVENTS 2 /* the third value below */

static void add_wait(struct profile *profile, const char *route, u64 time, u64 events)
{
	struct timed_sample wait = { .time = time, .span = 1000, .values = { 1000, 1, events } };
	u32 labels = profile_add_label(profile, NO_LABELS, "status", "", 200);

	wait.site = profile_add_site(profile, profile_add_thread(profile, (struct thread){}),
				     EMPTY_STACK,
				     profile_add_label(profile, labels, "route", route, 0));
	profile_add_sample(profile, &wait);
}

/* Two waits of 1 ms, one after the other, with three values and two labels each. */
static struct profile two_routes(const char *first, const char *second, bool keeps_samples)
{
	struct profile profile;

	profile_init(&profile);
	profile.keeps_samples = keeps_samples;
	profile.metadata = (struct metadata){ .mode = MODE_OFFCPU,
					      .start = 1,
					      .statistics[STAT_DURATION] = 2000 };
	metadata_set_values(&profile.metadata, UNIT_MICROSECONDS, true);
	profile.metadata.values[EVENTS] = (struct value_type){ UNIT_EVENTS, "faults" };
	add_wait(&profile, first, 0, 30);
	add_wait(&profile, second, 1000, 400);
	return profile;
}

static u64 total_of_route(const struct profile *profile, const char *route, u32 value)
{
	for (u32 site = 0; site < profile->sites.count; site++) {
		u32 labels = profile_site(profile, site)->labels;

		assert_int_equal(profile_find_label(profile, labels, "status")->number, 200);
		assert_null(profile_find_label(profile, labels, "user"));
		if (!strcmp(profile_string(profile,
					   profile_find_label(profile, labels, "route")->text),
			    route))
			return profile_total(profile, site, value);
	}
	return 0;
}

static void values_and_labels_are_merged(void **state)
{
	for (int is_timed = 0; is_timed < 2; is_timed++) {
		struct profile both __cleanup(profile_deinit) = two_routes("/a", "/b", is_timed);
		struct profile other __cleanup(profile_deinit) = two_routes("/b", "/c", is_timed);

		profile_merge(&both, &other);
		assert_int_equal(metadata_nr_values(&both.metadata), 3);
		assert_int_equal(both.sites.count, 3);
		assert_int_equal(total_of_route(&both, "/a", EVENTS), 30);
		assert_int_equal(total_of_route(&both, "/b", WEIGHT), 2000);
		assert_int_equal(total_of_route(&both, "/b", COUNT_VALUE), 2);
		assert_int_equal(total_of_route(&both, "/b", EVENTS), 430);
		assert_int_equal(total_of_route(&both, "/c", EVENTS), 400);

		other.metadata.values[EVENTS] = (struct value_type){ UNIT_EVENTS, "misses" };
		profile_merge(&both, &other);
		assert_int_equal(metadata_nr_values(&both.metadata), 2);
		other.totals[COUNT_VALUE].items[0] = MAX_WEIGHT - 2;
		assert_false(profile_merge_fits(&both, &other));
	}
}

static void a_range_splits_all_values_but_counts(void **state)
{
	struct profile profile __cleanup(profile_deinit) = two_routes("/a", "/b", true);

	profile_select(&profile, &(struct selection){ .from = 500, .to = 1250 });
	assert_int_equal(total_of_route(&profile, "/a", EVENTS), 15);
	assert_int_equal(total_of_route(&profile, "/a", COUNT_VALUE), 0);
	assert_int_equal(total_of_route(&profile, "/b", EVENTS), 100);
	assert_int_equal(total_of_route(&profile, "/b", COUNT_VALUE), 1);
}

static void a_view_picks_one_value(void **state)
{
	struct profile profile __cleanup(profile_deinit) = two_routes("/a", "/b", false);
	struct view view = { .value = metadata_find_value(&profile.metadata, "count") };
	char *folded __free = NULL;
	struct error error;

	assert_int_equal(filter_apply(&(struct filter){}, &view, &profile, &error), 0);
	folded = fold_with(&profile, &view);
	assert_string_equal(folded, "[unnamed] 2\n");
	assert_string_equal(metadata_unit(&profile.metadata), "count");
	assert_int_equal(profile_sum(&profile, metadata_find_value(&profile.metadata, "time")),
			 2000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sample_takes_at_most_13_bytes),
		cmocka_unit_test(a_timeline_is_the_same_in_batches),
		cmocka_unit_test(sorting_a_timeline_keeps_samples_whole),
		cmocka_unit_test(a_merged_copy_is_the_same),
		cmocka_unit_test(rates_are_scaled_and_times_aligned),
		cmocka_unit_test(a_range_takes_its_part_of_a_wait),
		cmocka_unit_test(values_and_labels_are_merged),
		cmocka_unit_test(a_range_splits_all_values_but_counts),
		cmocka_unit_test(a_view_picks_one_value),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
