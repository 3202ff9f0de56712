// SPDX-License-Identifier: BSD-2-Clause
#include <fcntl.h>

#include "base/text.h"
#include "base/utf8.h"
#include "cli/info.h"
#include "format/format.h"
#include "format/input.h"
#include "fuzz.h"
#include "profile/fiber.h"
#include "profile/merge.h"
#include "profile/state.h"
#include "report/filter.h"

bool read_profile(struct profile *profile, const void *data, size_t size, bool keeps_samples)
{
	struct input input;
	struct error error = {};

	profile_init(profile);
	if (!input_read(&input, file_holding(data, size), keeps_samples ? ~0U : 0, profile, &error))
		return true;
	check(*error.message);
	return false;
}

/* No name can steer a terminal, or break a reader of UTF-8. */
static void check_printable(const char *text, size_t size)
{
	char *copy __free = xstrdup(text);

	check(strlen(text) == size);
	for (char *part, *rest = copy; (part = strsep(&rest, "\n\t"));) {
		const char *original = text + (part - copy);

		make_printable(part);
		if (!has_prefix(original, part)) {
			fprintf(stderr, "this was not printable: %s\n", part);
			abort();
		}
	}
}

void print_info_of(const void *data, size_t size, bool json)
{
	struct options options = { .json = json };
	FILE *saved = stdout;
	char *text __free = NULL;
	size_t length;

	vec_push(&options.inputs, file_holding(data, size));
	stdout = open_memstream(&text, &length);
	check(!run_info(&options) && !fclose(stdout));
	stdout = saved;
	check_printable(text, length);
	vec_deinit(&options.inputs);
}

char *write_to_memory(const struct format *format, const struct profile *before,
		      const struct profile *profile, const struct view *view, size_t *size)
{
	char *bytes;
	FILE *out = open_memstream(&bytes, size);

	if (before)
		format->write_diff(out, before, profile, view);
	else
		format->write(out, profile, view);
	check(!fclose(out));
	if (!format->is_binary)
		check_printable(bytes, *size);
	return bytes;
}

/* Whatever file a profile names, it gets this one. */
static int open_any_source(const char *path)
{
	static const char text[] = "one\n\ttwo\r\n\xff\n\nfive";

	return open(file_holding(text, strlen(text)), O_RDONLY | O_CLOEXEC);
}

static u32 take(u32 *choices, u32 limit)
{
	u32 choice = *choices % limit;

	*choices /= limit;
	return choice;
}

static struct view choose_view(u32 *choices)
{
	struct view view = { .open_source = open_any_source };
	u32 side = take(choices, 4);

	view.user_only = side == 1;
	view.kernel_only = side == 2;
	view.frames = take(choices, FRAMES_NATIVE + 1);
	view.group_by = take(choices, GROUP_BY_CGROUP + 1);
	view.lines = take(choices, 2);
	view.threads = take(choices, 2);
	view.invert = take(choices, 2);
	view.normalize = take(choices, 2);
	view.limit = take(choices, 4);
	return view;
}

static const struct format *choose_format(u32 *choices)
{
	u32 count = 1;

	while (formats[count])
		count++;
	return formats[take(choices, count)];
}

static void apply_filter(struct profile *profile, const struct view *view, u32 *choices)
{
	struct filter filter = {};
	struct error error;

	if (take(choices, 2))
		filter = (struct filter){ .has_time = true, .from = 1500, .to = 900000 };
	if (take(choices, 2))
		vec_push(&filter.ignore, "1");
	if (!take(choices, 4))
		filter.states = 1U << STATE_RUNNING | 1U << STATE_IO;
	if (!take(choices, 4))
		vec_push(&filter.pids, 10);
	if (profile->nr_samples && !filter_check(&filter, profile, "input", &error))
		check(!filter_apply(&filter, view, profile, &error));
	vec_deinit(&filter.ignore);
	vec_deinit(&filter.pids);
}

static void check_same_samples(const struct profile *a, const struct profile *b)
{
	struct timeline_reader reader = {};
	const struct timed_sample *other = &reader.sample;

	timeline_for_each(sample, &a->timeline) {
		check(timeline_next(&b->timeline, &reader));
		check(sample->time == other->time && sample->span == other->span);
		check(!memcmp(sample->values, other->values,
			      metadata_nr_values(&a->metadata) * sizeof(u64)));
		check(sample->resumed == other->resumed);
		check(labels_fiber(a, profile_site(a, sample->site)->labels) ==
		      labels_fiber(b, profile_site(b, other->site)->labels));
	}
	check(!timeline_next(&b->timeline, &reader));
}

/* The reader sorts them, and drops those that say nothing new. */
static void check_same_readings(const struct profile *written, const struct profile *read)
{
	const struct memory_reading *other = read->readings.items;
	reading_list readings = {};

	vec_append(&readings, written->readings.items, written->readings.count);
	readings_cut(&readings, 0, written->metadata.statistics[STAT_DURATION]);
	check(readings.count == read->readings.count);
	vec_for_each(reading, &readings) {
		check(reading->time == other->time && reading->pid == other->pid);
		check(reading->bytes == other++->bytes);
	}
	vec_deinit(&readings);
}

/* Whatever we write as a recording reads back the same. */
static void check_rereading(const struct profile *profile, const struct view *view)
{
	struct profile again __cleanup(profile_deinit);
	size_t size;
	char *bytes __free = write_to_memory(&recording_format, NULL, profile, view, &size);
	char *first __free = NULL, *second __free = NULL;

	check(read_profile(&again, bytes, size, true));
	first = write_to_memory(&folded_format, NULL, profile, view, &size);
	second = write_to_memory(&folded_format, NULL, &again, view, &size);
	check(!strcmp(first, second));
	if (profile_is_timed(profile)) {
		check_same_samples(profile, &again);
		check_same_readings(profile, &again);
	}
}

void exercise_profile(struct profile *profile, u32 choices)
{
	const struct format *format = choose_format(&choices);
	struct view view = choose_view(&choices);
	struct profile merged __cleanup(profile_deinit);
	bool is_diff = take(&choices, 2) && format->write_diff;
	size_t size;

	free(write_to_memory(format, NULL, profile, &view, &size));

	profile_init(&merged);
	merged.keeps_samples = profile->keeps_samples;
	profile_merge(&merged, profile);
	check(profile_total_weight(&merged) == profile_total_weight(profile));
	/* The second has another rate and start, as another run's recording would. */
	if (take(&choices, 2) && profile->metadata.period && profile->metadata.start) {
		profile->metadata.period = 1000000;
		profile->metadata.start = 1800000000000000;
	}
	if (profile_merge_fits(&merged, profile))
		profile_merge(&merged, profile);
	view.value = take(&choices, metadata_nr_values(&merged.metadata));
	apply_filter(&merged, &view, &choices);
	if (format == &recording_format)
		check_rereading(&merged, &view);
	else
		free(write_to_memory(format, is_diff ? profile : NULL, &merged, &view, &size));
}
