// SPDX-License-Identifier: BSD-2-Clause
/* Which samples get a runtime's name for their thread, in a profile and in its recording. */
#include "record/runtime_names.h"

#include "format/recording/writer.h"
#include "made_up.h"
#include "unit.h"

#define NR_THREADS 3000

/* A sample of one TID, and the name that it must end up under. */
struct step {
	u64 start_time;
	u64 exec_count;
	struct runtime_name told;
	const char *expected;
};

static u32 add_thread(struct runtime_names *names, struct profile *profile, u32 tid,
		      const struct step *step)
{
	struct sample sample = { .tid = tid,
				 .thread_start = step->start_time,
				 .image.exec_count = step->exec_count };
	struct thread thread = { .tid = tid, .name = profile_add_string(profile, "comm") };

	return runtime_names_add_thread(names, profile, &sample, thread, step->told);
}

static void expect_names(const struct profile *profile, const struct step *steps, size_t count)
{
	struct timeline_reader reader = {};
	struct sample_batch batch;

	for (size_t i = 0; i < count; i++) {
		const struct thread *thread;

		assert_true(timeline_next_batch(&profile->timeline, &reader, &batch, 1));
		thread = profile_thread(profile, profile_site(profile, batch.sites[0])->thread);
		assert_string_equal(profile_string(profile, thread->name), steps[i].expected);
		assert_string_equal(profile_string(profile, thread->kernel_name ?: thread->name),
				    "comm");
	}
}

/* The recording is appended to after every @stride samples. */
static void play(const struct step *steps, size_t count, size_t stride)
{
	struct recording_writer writer = {};
	struct runtime_names names = {};
	struct profile profile, read;
	struct input input;
	struct error error;
	char *bytes;
	size_t size;
	FILE *out = open_memstream(&bytes, &size);

	profile_init(&profile);
	profile_init(&read);
	profile.keeps_samples = read.keeps_samples = true;
	profile.metadata.start = 1;
	metadata_set_values(&profile.metadata, UNIT_SAMPLES, false);
	for (size_t i = 0; i < count; i++) {
		u32 thread = add_thread(&names, &profile, 7, &steps[i]);
		u32 site = profile_add_site(&profile, thread, EMPTY_STACK, NO_LABELS);

		profile_add_sample(&profile, &(struct timed_sample){
						     .time = i, .site = site, .values = { 1 } });
		if (i % stride == 0 || i == count - 1)
			recording_append(&writer, out, &profile, i == count - 1);
	}
	fclose(out);
	expect(!read_bytes(&input, bytes, size, &read, &error), "%s", error.message);
	expect_names(&profile, steps, count);
	expect_names(&read, steps, count);

	free(bytes);
	recording_writer_deinit(&writer);
	runtime_names_deinit(&names);
	profile_deinit(&profile);
	profile_deinit(&read);
}

static void a_name_stays_with_its_thread(void **state)
{
	static const struct step steps[] = {
		/* The first name reaches back, and a later one does not. */
		{ 1, 0, {}, "first" },
		{ 1, 0, { "", 1 }, "first" },
		{ 1, 0, { "first", 1 }, "first" },
		{ 1, 0, {}, "first" },
		{ 1, 0, { "second", 1 }, "second" },
		/* Another thread gets the TID. */
		{ 2, 0, {}, "reused" },
		{ 2, 0, { "reused", 1 }, "reused" },
		/* It calls exec, and the new program gives it no name. */
		{ 2, 1, {}, "comm" },
		{ 2, 1, { "", 1 }, "comm" },
		/* Neither another thread of the runtime nor one of the kernel renames that. */
		{ 2, 1, { "pooled", 3 }, "pooled" },
		{ 3, 1, {}, "comm" },
		{ 3, 1, { "last", 3 }, "last" },
		{ 3, 1, { "", 3 }, "comm" },
	};

	for (size_t stride = 1; stride <= ARRAY_SIZE(steps); stride++)
		play(steps, ARRAY_SIZE(steps), stride);
}

static void each_of_many_threads_keeps_one_row(void **state)
{
	const struct step early = {}, named = { .told = { "worker", 1 } };
	struct runtime_names names = {};
	struct profile profile;

	profile_init(&profile);
	for (u32 round = 0; round < 3; round++)
		for (u32 i = 0; i < NR_THREADS; i++)
			assert_int_equal(
				add_thread(&names, &profile, i + 1, round == 1 ? &named : &early),
				i);
	runtime_names_deinit(&names);
	profile_deinit(&profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_name_stays_with_its_thread),
		cmocka_unit_test(each_of_many_threads_keeps_one_row),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
