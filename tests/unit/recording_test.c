// SPDX-License-Identifier: BSD-2-Clause
/* Recordings: written and read back, cut off, damaged, and forged with good checksums. */
#include <zlib.h>

#include "format/recording/writer.h"
#include "made_up.h"
#include "profile/fiber.h"
#include "unit.h"

#define START_SIZE (RECORDING_MAGIC_SIZE + sizeof(u32))
#define END_CHUNK_SIZE 45
#define NR_APPENDS 4

struct file {
	char *bytes;
	size_t size;
};

struct reading {
	struct profile profile;
	struct input input;
	struct error error;
	int err;
};

static void reading_deinit(struct reading *reading)
{
	profile_deinit(&reading->profile);
}

#define __reading __cleanup(reading_deinit)

static struct reading read_back(const void *bytes, size_t size)
{
	struct reading reading = {};

	profile_init(&reading.profile);
	reading.profile.keeps_samples = true;
	reading.err = read_bytes(&reading.input, bytes, size, &reading.profile, &reading.error);
	return reading;
}

/* Leaves in @ends the size of the file after each append, of 100 samples each. */
static struct file record(struct profile *profile, size_t ends[NR_APPENDS])
{
	struct recording_writer writer = {};
	struct file file;
	FILE *out = open_memstream(&file.bytes, &file.size);

	make_up_profile(profile, 1000000, 50);
	metadata_set_values(&profile->metadata, UNIT_SAMPLES, true);
	for (u32 i = COUNT_VALUE + 1; i < MAX_VALUES; i++)
		profile->metadata.values[i] =
			(struct value_type){ UNIT_EVENTS, { (char)('a' + i) } };
	for (int i = 0; i < NR_APPENDS; i++) {
		struct timed_sample sample = { .time = random_below(1ULL << 40),
					       .span = random_below(2) * 5000,
					       .resumed = random_below(2) };
		struct frame frame = { .name = profile_add_string(profile, "f"),
				       .offset = random_u64() };
		u32 labels = profile_add_label(profile, NO_LABELS, "route", i % 2 ? "/a" : "/b", 0);

		make_up_samples(profile, 99);
		for (u32 value = 0; value < MAX_VALUES; value++)
			sample.values[value] = random_below(1ULL << 40);
		sample.site = profile_add_site(
			profile, 0,
			profile_add_call(profile, EMPTY_STACK, profile_add_frame(profile, frame)),
			profile_add_label(profile, labels, FIBER_KEY, "", random_u64()));
		profile_add_sample(profile, &sample);
		profile->metadata.statistics[STAT_LOST] += i;
		if (i == 2)
			profile_replace_frame(
				profile, profile_stack(profile, 1)->frame,
				(struct frame){ .kind = FRAME_JIT,
						.name = profile_add_string(profile, "late") });
		recording_append(&writer, out, profile, i == NR_APPENDS - 1);
		fflush(out);
		ends[i] = file.size;
	}
	fclose(out);
	recording_writer_deinit(&writer);
	return file;
}

static void nothing_is_lost(void **state)
{
	struct profile profile;
	size_t ends[NR_APPENDS];
	struct file file = record(&profile, ends);
	struct reading read __reading = read_back(file.bytes, file.size);
	char *before __free = fold_profile(&profile), *after __free = fold_profile(&read.profile);

	expect(!read.err && !read.input.is_cut, "%s", read.error.message);
	assert_non_null(strstr(after, ";late_[j]"));
	assert_string_equal(before, after);
	assert_memory_equal(&profile.metadata.statistics, &read.profile.metadata.statistics,
			    sizeof(profile.metadata.statistics));
	assert_int_equal(read.profile.metadata.start, profile.metadata.start);
	assert_memory_equal(profile.metadata.values, read.profile.metadata.values,
			    sizeof(profile.metadata.values));
	for (enum table table = TABLE_MODULES; table < NR_TABLES; table++)
		assert_memory_equal(
			table_row(&profile, table, 0), table_row(&read.profile, table, 0),
			sizeof(u32) * table_size(&profile, table) * schemas[table].nr_columns);
	assert_int_equal(profile.timeline.bytes.count, read.profile.timeline.bytes.count);
	assert_memory_equal(profile.timeline.bytes.items, read.profile.timeline.bytes.items,
			    profile.timeline.bytes.count);
	profile_deinit(&profile);
	free(file.bytes);
}

/* Most batches are of like samples. In others a weight changes, or the threads' weights differ. */
static void long_runs_of_samples_come_back(void **state)
{
	struct profile profile;
	struct reading read;
	struct file file;
	FILE *out = open_memstream(&file.bytes, &file.size);
	u64 time = 0;

	make_up_profile(&profile, 1000000, 50);
	for (u32 i = 0; i < MAX_SAMPLES_PER_SECTION + 5000; i++) {
		struct timed_sample sample = { .site = random_below(profile.sites.count),
					       .time = time += random_below(2000),
					       .resumed = !random_below(5000) };
		u32 thread = profile_site(&profile, sample.site)->thread, phase = i / 3000 % 3;

		sample.values[WEIGHT] = phase == 2 ? 1 + thread : 1 + phase;
		profile_add_sample(&profile, &sample);
	}
	write_recording(out, &profile, NULL);
	fclose(out);
	read = read_back(file.bytes, file.size);
	expect(!read.err, "%s", read.error.message);
	assert_int_equal(read.profile.nr_samples, profile.nr_samples);
	for (u32 site = 0; site < profile.sites.count; site++)
		assert_int_equal(profile_weight(&read.profile, site),
				 profile_weight(&profile, site));
	assert_int_equal(profile.timeline.bytes.count, read.profile.timeline.bytes.count);
	assert_memory_equal(profile.timeline.bytes.items, read.profile.timeline.bytes.items,
			    profile.timeline.bytes.count);
	reading_deinit(&read);
	profile_deinit(&profile);
	free(file.bytes);
}

static void a_cut_gives_the_whole_chunks(void **state)
{
	struct profile profile;
	size_t ends[NR_APPENDS];
	struct file file = record(&profile, ends);

	for (size_t size = ends[0] - 20; size < file.size; size += 1 + random_below(16)) {
		struct reading read __reading = read_back(file.bytes, size);

		expect(!read.err && read.input.is_cut, "at %zu: %s", size, read.error.message);
		assert_int_equal(
			read.profile.nr_samples,
			100 * partition_point(
				      NR_APPENDS, i,
				      ends[i] - (i == NR_APPENDS - 1 ? END_CHUNK_SIZE : 0) <=
					      size));
	}
	profile_deinit(&profile);
	free(file.bytes);
}

static void expect_refused(const void *bytes, size_t size, const char *reason)
{
	struct reading read __reading = read_back(bytes, size);

	expect(read.err && strstr(read.error.message, reason), "'%s' lacks '%s'",
	       read.error.message, reason);
}

static void any_damage_is_noticed(void **state)
{
	struct profile profile;
	size_t ends[NR_APPENDS];
	struct file file = record(&profile, ends);

	for (int round = 0; round < 200; round++) {
		size_t at = round % 2 ? START_SIZE + random_below(file.size - START_SIZE) :
					ends[0] + random_below(sizeof(struct chunk_header));
		char bit = (char)(1 << random_below(8));

		file.bytes[at] ^= bit;
		expect_refused(file.bytes, file.size, "is corrupt at byte");
		file.bytes[at] ^= bit;
	}
	file.bytes[RECORDING_MAGIC_SIZE] = RECORDING_VERSION + 1;
	expect_refused(file.bytes, file.size, "newer");
	expect_refused(file.bytes, 5, "cut off");
	expect_refused("PERFILE2\0\0\0\0", 12, "not a recording");
	profile_deinit(&profile);
	free(file.bytes);
}

/* A file of one chunk, whose checksums are right. */
static struct bytes forge_version(u32 version, const void *contents, size_t size)
{
	uLongf stored_size = compressBound(size);
	u8 *stored __free = xmalloc(stored_size);
	struct chunk_header header = { .size = size };
	struct bytes file = {};

	assert_int_equal(compress2(stored, &stored_size, contents, size, 1), Z_OK);
	header.stored_size = stored_size;
	header.checksum = crc32(0, stored, stored_size);
	header.header_checksum = header_checksum(&header);
	vec_append(&file, RECORDING_MAGIC, RECORDING_MAGIC_SIZE);
	put_integer(&file, version, sizeof(u32));
	vec_append(&file, &header, sizeof(header));
	vec_append(&file, stored, stored_size);
	return file;
}

#define forge(...) forge_version(RECORDING_VERSION, __VA_ARGS__)

/* Four numbers and five strings that are all 0 or empty, and then the values. */
#define BLANK_FIELDS 0, 0, 0, 0, 0, 0, 0, 0, 0
#define METADATA SECTION_METADATA, 12, BLANK_FIELDS, 1, UNIT_SAMPLES, 0

#define expect_forgery_refused(reason, ...)                                                       \
	do {                                                                                      \
		struct bytes file_ = forge((u8[]){ __VA_ARGS__ }, sizeof((u8[]){ __VA_ARGS__ })); \
		expect_refused(file_.items, file_.count, reason);                                 \
		vec_deinit(&file_);                                                               \
	} while (0)

static void claims_are_checked(void **state)
{
	expect_forgery_refused("out of order", SECTION_END, 0);
	expect_forgery_refused("not defined", METADATA, TABLE_STACKS, 3, 2, 2, 0);
	expect_forgery_refused("too soon", METADATA, TABLE_STRINGS, 0xff, 0xff, 0xff, 0xff, 0x0f);
	expect_forgery_refused("fewer samples", METADATA, SECTION_SAMPLES, 7, 0xff, 0x7f, 0, 0, 0,
			       0, 0);
	expect_forgery_refused("newer", METADATA, FIRST_OPTIONAL_SECTION - 1, 0);
	expect_forgery_refused("newer", METADATA, TABLE_FRAMES, 2, 1, 2 * NR_FRAME_KINDS);
	expect_forgery_refused("newer", SECTION_METADATA, 12, BLANK_FIELDS, 1, NR_UNITS, 0);
	expect_forgery_refused("no name", SECTION_METADATA, 14, BLANK_FIELDS, 2, 0, 0, 0, 0);
}

static void a_set_of_labels_is_limited(void **state)
{
	struct profile profile __cleanup(profile_deinit);
	u32 labels = NO_LABELS;
	struct file file;
	FILE *out = open_memstream(&file.bytes, &file.size);

	profile_init(&profile);
	for (u32 i = 0; i < MAX_LABELS; i++)
		labels = profile_add_label(&profile, labels, "key", "", i);
	recording_format.write(out, &profile, NULL);
	fclose(out);
	expect_refused(file.bytes, file.size, "too many labels");
	free(file.bytes);
}

/* A reader that wants a range of time can tell from the last bytes whether a file has any of it. */
static void the_end_has_the_range_of_time(void **state)
{
	struct profile profile __cleanup(profile_deinit);
	size_t ends[NR_APPENDS];
	struct file file = record(&profile, ends);
	const char *last = file.bytes + file.size - END_CHUNK_SIZE;
	struct chunk_header header;
	u8 section[18];
	uLongf size = sizeof(section);
	struct cursor data = cursor_over(section, size);

	memcpy(&header, last, sizeof(header));
	assert_int_equal(header.header_checksum, header_checksum(&header));
	assert_int_equal(uncompress(section, &size, (const Bytef *)last + sizeof(header),
				    header.stored_size),
			 Z_OK);
	assert_int_equal(cursor_u16(&data), SECTION_END | 16 << 8);
	assert_int_equal(cursor_u64(&data), profile.metadata.start);
	assert_int_equal(cursor_u64(&data), profile.metadata.statistics[STAT_DURATION]);
	free(file.bytes);
}

static void unneeded_details_are_not_read(void **state)
{
	struct profile profile __cleanup(profile_deinit), plain __cleanup(profile_deinit);
	size_t ends[NR_APPENDS];
	struct file file = record(&profile, ends);
	struct input input;
	struct error error;

	profile_init(&plain);
	assert_int_equal(read_bytes(&input, file.bytes, file.size, &plain, &error), 0);
	/* Each append added a frame and a site that differ only in their offsets and labels. */
	assert_int_equal(plain.frames.count, profile.frames.count - (NR_APPENDS - 1));
	assert_int_equal(plain.sites.count, profile.sites.count - (NR_APPENDS - 1));
	for (u32 value = 0; value < MAX_VALUES; value++)
		assert_int_equal(profile_sum(&plain, value), profile_sum(&profile, value));
	free(file.bytes);
}

/* Three waits of one site: in fiber 1, in fiber 3, which was resumed, and in no known fiber. */
static void version_1_is_migrated(void **state)
{
	/* clang-format off */
	const u8 contents[] = {
		SECTION_METADATA, 11, MODE_WALL, UNIT_MICROSECONDS, 0, 0, 1, 0, 0, 0, 0, 0, true,
		table_sections[TABLE_THREADS], 2, 1, 14,
		table_sections[TABLE_SITES], 3, 2, 0, 0,
		SECTION_SAMPLES, 17, 3, /* sites */ 3, 0, 0, 0, /* times */ 0, /* weights */ 0,
			/* spans */ 3, 10, 20, 30, /* fibers */ 3, 4, 9, 10, /* counts */ 1, 8,
		SECTION_END, 0,
	};
	/* clang-format on */
	static const u32 fibers[] = { ROOT_FIBER, 3, NO_FIBER };
	struct bytes file = forge_version(1, contents, sizeof(contents));
	struct reading read __reading = read_back(file.items, file.count);
	const struct profile *profile = &read.profile;
	u32 i = 0;

	expect(!read.err && !read.input.is_cut, "%s", read.error.message);
	assert_int_equal(metadata_find_value(&profile->metadata, "time"), WEIGHT);
	assert_int_equal(metadata_find_value(&profile->metadata, "count"), COUNT_VALUE);
	assert_int_equal(weight_unit(&profile->metadata), UNIT_MICROSECONDS);
	assert_int_equal(profile->timeline.count, 3);
	timeline_for_each(sample, &profile->timeline) {
		const struct site *site = profile_site(profile, sample->site);

		assert_int_equal(profile_thread(profile, site->thread)->pid, 7);
		assert_int_equal(labels_fiber(profile, site->labels),
				 fibers[i % ARRAY_SIZE(fibers)]);
		assert_int_equal(sample->resumed, i == 1);
		assert_int_equal(sample->values[COUNT_VALUE], i ? 1 : 5);
		assert_int_equal(sample->values[WEIGHT], 10 * ++i);
	}
	vec_deinit(&file);
}

static void optional_sections_are_skipped(void **state)
{
	const u8 contents[] = { METADATA, 127, 2, 7, 7, SECTION_END, 0 };
	struct bytes file = forge(contents, sizeof(contents));
	struct reading read __reading = read_back(file.items, file.count);

	assert_true(!read.err && !read.input.is_cut);
	vec_deinit(&file);
}

/* Whatever is accepted can be shown. */
static void forged_contents(void **state)
{
	struct profile profile;
	size_t ends[NR_APPENDS], accepted = 0;
	struct file file = record(&profile, ends);
	const struct chunk_header *header = (void *)(file.bytes + START_SIZE);
	uLongf size = header->size;
	u8 *contents __free = xmalloc(size);

	assert_int_equal(uncompress(contents, &size, (Bytef *)(header + 1), header->stored_size),
			 Z_OK);
	for (int round = 0; round < 300; round++) {
		size_t at = round % 2 ? random_below(size) : size - 1 - random_below(1000);
		u8 was = contents[at];
		struct reading read __reading;
		struct bytes forged;

		contents[at] = random_u64();
		forged = forge(contents, size);
		contents[at] = was;
		read = read_back(forged.items, forged.count);
		accepted += !read.err;
		if (!read.err)
			free(fold_profile(&read.profile));
		vec_deinit(&forged);
	}
	assert_in_range(accepted, 1, 299);
	profile_deinit(&profile);
	free(file.bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_is_lost),
		cmocka_unit_test(long_runs_of_samples_come_back),
		cmocka_unit_test(a_cut_gives_the_whole_chunks),
		cmocka_unit_test(any_damage_is_noticed),
		cmocka_unit_test(claims_are_checked),
		cmocka_unit_test(a_set_of_labels_is_limited),
		cmocka_unit_test(the_end_has_the_range_of_time),
		cmocka_unit_test(unneeded_details_are_not_read),
		cmocka_unit_test(version_1_is_migrated),
		cmocka_unit_test(optional_sections_are_skipped),
		cmocka_unit_test(forged_contents),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
