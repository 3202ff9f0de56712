// SPDX-License-Identifier: BSD-2-Clause
/* Prints a recording with a little of everything, in two chunks. A real one would need root. */
#include "format/recording/writer.h"
#include "profile/fiber.h"
#include "profile/state.h"

#define NR_THREADS 3

static u32 add_frame(struct profile *profile, enum frame_kind kind)
{
	char *name __free = xasprintf("f%d", kind);
	struct frame frame = { .kind = kind,
			       .role = kind % NR_FRAME_ROLES,
			       .name = profile_add_string(profile, name),
			       .module = profile_add_module(profile, "/lib/a.so", "01ab"),
			       .file = profile_add_string(profile, "/src/a.py"),
			       .short_file = profile_add_string(profile, "a.py"),
			       .line = kind,
			       .offset = 0x1000 + kind };

	return profile_add_frame(profile, frame);
}

static u32 add_thread(struct profile *profile, u32 number)
{
	struct thread thread = { .pid = 10 + number / 2,
				 .tid = 10 + number,
				 .process_name = profile_add_string(profile, "shop"),
				 .name = profile_add_string(profile, "worker"),
				 .command_line = profile_add_string(profile, "shop -v"),
				 .cgroup = profile_add_string(profile, "/a"),
				 .parent = 10 * (number / 2) };

	return profile_add_thread(profile, thread);
}

static void add_reading(struct profile *profile, u64 time, u32 thread)
{
	struct memory_reading reading = { .time = time,
					  .bytes = time % 7 * MiB,
					  .pid = profile_thread(profile, thread)->pid,
					  .name = profile_thread(profile, thread)->process_name };

	vec_push(&profile->readings, reading);
}

static void add_samples(struct profile *profile)
{
	u64 *time = &profile->metadata.statistics[STAT_DURATION];
	u32 stack = EMPTY_STACK;

	for (u32 i = 0; i < FRAME_STATE; i++, *time += 1000) {
		u32 thread = add_thread(profile, i % NR_THREADS);
		u32 state = profile->metadata.mode == MODE_CPU ? STATE_RUNNING : i % NR_STATES;
		struct timed_sample sample = { .time = *time,
					       .values = { 1 + i / 6, i % 3 },
					       .span = 100 * state,
					       .resumed = i == 4 };

		stack = profile_add_call(profile, stack, add_frame(profile, i));
		sample.site = profile_add_site(
			profile, thread, profile_add_state(profile, stack, state),
			i < 3 ? NO_LABELS :
				profile_add_label(profile, NO_LABELS, FIBER_KEY, "", i / 3));
		profile_add_sample(profile, &sample);
		add_reading(profile, *time, thread);
	}
}

int main(int argc, char **argv)
{
	enum value_unit unit = argc > 1 ? strtoul(argv[1], NULL, 10) : UNIT_SAMPLES;
	struct recording_writer writer = {};
	struct profile profile;

	profile_init(&profile);
	profile.metadata =
		(struct metadata){ .mode = unit == UNIT_MICROSECONDS ? MODE_WALL : MODE_CPU,
				   .period = 1000000,
				   .start = 1800000000000000,
				   .event = "cpu-clock" };
	metadata_set_values(&profile.metadata, unit, unit != UNIT_SAMPLES);
	profile.keeps_samples = true;
	add_samples(&profile);
	recording_append(&writer, stdout, &profile, false);
	add_samples(&profile);
	profile_replace_frame(&profile, 1, (struct frame){ .kind = FRAME_JIT, .name = 1 });
	recording_append(&writer, stdout, &profile, true);
	recording_writer_deinit(&writer);
	profile_deinit(&profile);
	return 0;
}
