// SPDX-License-Identifier: BSD-2-Clause
#include "made_up.h"

#include <sys/mman.h>

#include "base/io.h"
#include "format/input.h"

#define NR_THREADS 8
#define NR_FUNCTIONS 2000
#define MAX_DEPTH 40

/* A generator of its own, so that the benchmark can use this too. */
static u32 pick(u32 limit)
{
	static u64 state = 1;

	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (state >> 33) % limit;
}

static u32 add_numbered(struct profile *profile, const char *prefix, u32 number)
{
	char *text __free = xasprintf("%s%u", prefix, number);

	return profile_add_string(profile, text);
}

static void make_up_frames(struct profile *profile)
{
	for (u32 i = 0; i < NR_FUNCTIONS; i++) {
		struct frame frame = {
			.kind = i % 3 ? FRAME_NATIVE : FRAME_INTERPRETED,
			.name = add_numbered(profile, "function_", i),
			.module = profile_add_module(profile, "/lib/libmade.so", "0123abcd"),
			.file = add_numbered(profile, "/src/file_", i / 20),
			.short_file = add_numbered(profile, "file_", i / 20),
			.line = 1 + pick(500),
		};

		profile_add_frame(profile, frame);
	}
	for (u32 i = 0; i < NR_THREADS; i++) {
		struct thread thread = { .pid = 100 + i / 4,
					 .tid = 100 + i,
					 .parent = 1,
					 .process_name = add_numbered(profile, "process_", i / 4),
					 .name = add_numbered(profile, "thread_", i) };

		profile_add_thread(profile, thread);
	}
}

void make_up_profile(struct profile *profile, u64 period, u32 nr_sites)
{
	u32 path[MAX_DEPTH + 1] = { EMPTY_STACK }, depth = 0;

	profile_init(profile);
	profile->metadata = (struct metadata){ .period = period,
					       .start = 1800000000000000,
					       .event = "cpu-clock" };
	profile->keeps_samples = true;
	make_up_frames(profile);
	/* Each stack shares most of its callers with the one before. */
	for (u32 i = 0; i < nr_sites; i++) {
		depth -= min(depth, 1 + pick(pick(64) ? 6 : MAX_DEPTH));
		for (u32 calls = 1 + pick(8); calls-- && depth < MAX_DEPTH; depth++)
			path[depth + 1] =
				profile_add_call(profile, path[depth], pick(NR_FUNCTIONS));
		profile_add_site(profile, pick(NR_THREADS), path[depth], NO_LABELS);
	}
}

void make_up_samples(struct profile *profile, u64 count)
{
	u64 *duration = &profile->metadata.statistics[STAT_DURATION];

	while (count--) {
		profile_add_sample(profile,
				   &(struct timed_sample){ .time = *duration + pick(20),
							   .values[WEIGHT] = 1,
							   .site = pick(profile->sites.count) });
		*duration += profile->metadata.period / 1000;
	}
}

int read_bytes(struct input *input, const void *bytes, size_t size, struct profile *profile,
	       struct error *error)
{
	int fd __close = memfd_create("input", MFD_CLOEXEC);
	static char path[32];

	if (write(fd, bytes, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return input_read(input, path, profile->keeps_samples ? ~0U : 0, profile, error);
}

char *fold_with(const struct profile *profile, const struct view *view)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	folded_format.write(out, profile, view);
	fclose(out);
	return text;
}

char *fold_profile(const struct profile *profile)
{
	return fold_with(profile, &(struct view){ .threads = true, .lines = true });
}
