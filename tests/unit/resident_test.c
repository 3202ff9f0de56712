// SPDX-License-Identifier: BSD-2-Clause
/* Readings of memory, on their way through recordings, merges and filters. */
#include "made_up.h"
#include "profile/merge.h"
#include "report/filter.h"
#include "unit.h"

#define __profile __cleanup(profile_deinit)

static struct error error;

static struct profile lasting(u64 start, u64 duration)
{
	struct profile profile;

	profile_init(&profile);
	profile.keeps_samples = true;
	profile.metadata =
		(struct metadata){ .period = 1000000, .start = start, .event = "cpu-clock" };
	profile.metadata.statistics[STAT_DURATION] = duration;
	return profile;
}

/* Process 1 is called "a", and 2 "b". */
static void add(struct profile *profile, u32 pid, u64 time, u64 mib)
{
	u32 name = profile_add_string(profile, pid == 1 ? "a" : "b");

	vec_push(&profile->readings, (struct memory_reading){ time, mib * MiB, pid, name });
}

static struct profile two_processes(void)
{
	struct profile profile = lasting(1000, 100);

	add(&profile, 1, 0, 10);
	add(&profile, 2, 20, 5);
	add(&profile, 1, 40, 8);
	add(&profile, 2, 40, 6);
	add(&profile, 2, 50, 9);
	add(&profile, 2, 60, 0);
	return profile;
}

static void print_series(FILE *out, const char *name, const struct resident_series *series)
{
	fprintf(out, "%s", name);
	vec_for_each(reading, &series->readings)
		fprintf(out, " %llu=%llu", reading->time, reading->bytes / MiB);
	fprintf(out, " peak at %llu; ", series->peak.time);
}

static void expect_series(const struct profile *profile, const char *expected)
{
	char *text __free = NULL;
	struct resident resident;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	resident_init(&resident, &profile->readings);
	vec_for_each(series, &resident.processes)
		print_series(out, profile_string(profile, series->name), series);
	if (resident.processes.count > 1)
		print_series(out, "sum", &resident.total);
	resident_deinit(&resident);
	fclose(out);
	assert_string_equal(text, expected);
}

static struct profile through_a_file(struct profile profile)
{
	char *bytes __free = NULL;
	struct input input;
	size_t size;
	FILE *file = open_memstream(&bytes, &size);

	recording_format.write(file, &profile, &(struct view){});
	profile_deinit(&profile);
	profile = lasting(0, 0);
	fclose(file);
	expect(!read_bytes(&input, bytes, size, &profile, &error), "%s", error.message);
	return profile;
}

static void a_recording_keeps_them(void **state)
{
	struct profile profile __profile = through_a_file(two_processes());

	expect_series(&profile, "a 0=10 40=8 100=0 peak at 0; b 20=5 40=6 50=9 60=0 peak at 50; "
				"sum 0=10 20=15 40=14 50=17 60=8 100=0 peak at 50; ");
}

static void many_take_several_sections(void **state)
{
	struct profile profile __profile = lasting(1, 1000000);

	for (u64 time = 0; time < 1000000; time++)
		add(&profile, 1, time, 1 + time % 1000);
	profile = through_a_file(profile);
	assert_int_equal(profile.readings.count, 1000001);
	for (u64 time = 0; time < 1000000; time++)
		assert_int_equal(profile.readings.items[time].bytes, (1 + time % 1000) * MiB);
}

static void rotated_files_join_and_others_leave_a_gap(void **state)
{
	struct profile first __profile = lasting(1000, 100), second __profile = lasting(1100, 100),
			     later __profile = lasting(2000, 50);

	add(&first, 1, 0, 10);
	add(&second, 1, 0, 10);
	add(&second, 1, 30, 20);
	add(&later, 1, 0, 7);
	second = through_a_file(second);
	profile_merge(&second, &later);
	profile_merge(&second, &first);
	expect_series(&second, "a 0=10 130=20 200=0 1000=7 1050=0 peak at 130; ");
}

static void expect_kept(struct filter filter, const char *expected)
{
	struct profile profile __profile = two_processes();
	struct thread worker = { .pid = 2, .tid = 3, .name = profile_add_string(&profile, "w") };

	profile_add_thread(&profile, worker);
	assert_int_equal(filter_apply(&filter, &(struct view){}, &profile, &error), 0);
	expect_series(&profile, expected);
}

static void filters_choose_processes_and_times(void **state)
{
	const char *a = "a 0=10 40=8 100=0 peak at 0; ", *b = "b 20=5 40=6 50=9 60=0 peak at 50; ";

	expect_kept((struct filter){ .pids = { (u32[]){ 1 }, 1, 0 } }, a);
	expect_kept((struct filter){ .tids = { (u32[]){ 3 }, 1, 0 } }, b);
	expect_kept((struct filter){ .names = { (const char *[]){ "a" }, 1, 0 } }, a);
	expect_kept((struct filter){ .names = { (const char *[]){ "w" }, 1, 0 } }, b);
	expect_kept((struct filter){ .has_time = true, .from = 30, .to = 45 },
		    "a 0=10 10=8 15=0 peak at 0; b 0=5 10=6 15=0 peak at 10; "
		    "sum 0=15 10=14 15=0 peak at 0; ");
	expect_kept((struct filter){ .has_time = true, .from = 70 }, "a 0=8 30=0 peak at 0; ");
	expect_kept((struct filter){ .has_time = true, .from = 100 }, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_recording_keeps_them),
		cmocka_unit_test(many_take_several_sections),
		cmocka_unit_test(rotated_files_join_and_others_leave_a_gap),
		cmocka_unit_test(filters_choose_processes_and_times),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
