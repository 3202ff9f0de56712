// SPDX-License-Identifier: BSD-2-Clause
#include "format/recording/sections.h"

#include <stdio.h>

#include "format/format.h"
#include "profile/fiber.h"

#define MAX_ROWS (1U << 28)
#define MAX_ROW_COLUMNS 64
#define MAX_TOTAL_DEPTH (1ULL << 31) /* every view goes through every site's frames */
#define MAX_TIME (1ULL << 56)

#define UNDEFINED "it refers to something that it has not defined"

void section_reader_init(struct section_reader *reader, const struct input *input,
			 struct profile *profile)
{
	*reader = (struct section_reader){ .input = input, .profile = profile };
	for (enum table table = 0; table < NR_TABLES; table++)
		for (u32 id = 0; id < schemas[table].nr_fixed_rows; id++)
			vec_push(&reader->ids[table], id);
	vec_push(&reader->depths, 0);
}

void section_reader_deinit(struct section_reader *reader)
{
	for (enum table table = 0; table < NR_TABLES; table++)
		vec_deinit(&reader->ids[table]);
	vec_deinit(&reader->depths);
	vec_deinit(&reader->site_threads);
	vec_deinit(&reader->guesses);
}

static u64 bounded(struct cursor *data, u64 value, u64 limit, const char *error)
{
	if (value < limit)
		return value;
	cursor_fail(data, error);
	return 0;
}

static u32 known_choice(struct section_reader *reader, struct cursor *data, u64 value, u64 count)
{
	reader->is_newer |= value >= count;
	return bounded(data, value, count, "it is newer");
}

static u32 look_up(struct section_reader *reader, struct cursor *data, enum table table, u64 id)
{
	if (id < reader->ids[table].count)
		return reader->ids[table].items[id];
	cursor_fail(data, UNDEFINED);
	return 0;
}

/* Values beyond those that a profile can hold are left out, like any column that is not known. */
static void read_value_types(struct section_reader *reader, struct cursor *data)
{
	u64 count = cursor_uleb128(data);

	for (u32 i = 0; i < min(count, (u64)MAX_VALUES); i++) {
		struct value_type *type = &reader->profile->metadata.values[i];

		type->unit = known_choice(reader, data, cursor_uleb128(data), NR_UNITS);
		snprintf(type->name, sizeof(type->name), "%s", cursor_string(data));
		if (i != WEIGHT && !*type->name)
			cursor_fail(data, "a value has no name");
	}
}

/*
 * Version 1 has a weight in @unit, and a flag for whether samples also have a count. In files from
 * before that flag, only timed samples of events do: a sample of waits may be a piece of a wait.
 */
static void read_v1_value_types(struct metadata *metadata, enum value_unit unit,
				struct cursor *data)
{
	bool counts_events = metadata->start && unit != UNIT_SAMPLES && metadata->mode == MODE_CPU;

	metadata_set_values(metadata, unit,
			    cursor_left(data) ? cursor_uleb128(data) != 0 : counts_events);
}

static void read_metadata(struct section_reader *reader, struct cursor *data)
{
	struct metadata *metadata = &reader->profile->metadata;
	char *const texts[] = { metadata->event, metadata->host, metadata->kernel, metadata->arch,
				metadata->version };
	bool is_v1 = reader->input->version == 1;
	enum value_unit v1_unit;

	metadata->mode = known_choice(reader, data, cursor_uleb128(data), NR_MODES);
	v1_unit = known_choice(reader, data, is_v1 ? cursor_uleb128(data) : 0, UNIT_COUNT);
	metadata->period = bounded(data, cursor_uleb128(data), MAX_TIME, "its rate makes no sense");
	metadata->event_period = cursor_uleb128(data);
	metadata->start = bounded(data, cursor_uleb128(data), MAX_TIME, "its start makes no sense");
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		snprintf(texts[i], METADATA_TEXT_SIZE, "%s", cursor_string(data));
	if (is_v1)
		read_v1_value_types(metadata, v1_unit, data);
	else
		read_value_types(reader, data);
	reader->nr_values = metadata_nr_values(metadata);
	reader->has_metadata = true;
}

static void read_statistics(struct metadata *metadata, struct cursor *data)
{
	while (cursor_left(data)) {
		u64 statistic = cursor_uleb128(data), change = unzigzag(cursor_uleb128(data));

		if (statistic < NR_STATS)
			metadata->statistics[statistic] =
				bounded(data, metadata->statistics[statistic] + change, MAX_TIME,
					"a statistic makes no sense");
	}
}

struct row {
	u32 nr_columns; /* that the file has, which may be more than we know */
	u32 cells[MAX_ROW_COLUMNS];
	u32 translated[MAX_COLUMNS];
};

static struct row start_rows(struct cursor *data)
{
	struct row row = { .nr_columns = bounded(data, cursor_uleb128(data) - 1, MAX_ROW_COLUMNS,
						 "a table has a wrong number of columns") +
					 1 };

	return row;
}

/* Cells are stored as differences, so @row must still hold the previous row. */
static bool read_row(struct section_reader *reader, struct cursor *data, enum table table,
		     struct row *row)
{
	const struct schema *schema = &schemas[table];

	for (u32 i = 0; i < row->nr_columns; i++)
		row->cells[i] += unzigzag(cursor_uleb128(data));
	for (u32 i = 0; i < schema->nr_columns; i++)
		row->translated[i] =
			schema->columns[i] == PLAIN_NUMBER ?
				row->cells[i] :
				look_up(reader, data, schema->columns[i], row->cells[i]);
	if (table == TABLE_FRAMES) {
		known_choice(reader, data, row->cells[0], NR_FRAME_KINDS);
		known_choice(reader, data, row->cells[1], NR_FRAME_ROLES);
	}
	/* Rows that differ only in what no output needs become one, to keep reports fast. */
	if (table == TABLE_FRAMES && !(reader->input->needs & NEEDS_OFFSETS))
		row->translated[offsetof(struct frame, offset) / sizeof(u32)] = 0;
	if (table == TABLE_SITES && !(reader->input->needs & NEEDS_LABELS))
		row->translated[offsetof(struct site, labels) / sizeof(u32)] = NO_LABELS;
	return !data->error;
}

static void check_depth(struct section_reader *reader, struct cursor *data, enum table table,
			u32 id)
{
	const struct profile *profile = reader->profile;

	if (table == TABLE_STACKS && id == reader->depths.count)
		vec_push(&reader->depths,
			 bounded(data,
				 reader->depths.items[profile_stack(profile, id)->callers] + 1,
				 MAX_STACK_DEPTH, "a stack is deeper than any can be"));
	for (u32 count = 1; table == TABLE_LABELS && id != NO_LABELS; count++) {
		bounded(data, count, MAX_LABELS, "a sample has too many labels");
		id = profile_labels(profile, id)->others;
	}
	if (table == TABLE_SITES)
		reader->total_depth =
			bounded(data,
				reader->total_depth +
					reader->depths.items[profile_site(profile, id)->stack],
				MAX_TOTAL_DEPTH, "its stacks have too many frames in all");
}

static void add_id(struct section_reader *reader, struct cursor *data, enum table table, u32 id)
{
	bounded(data, reader->ids[table].count, MAX_ROWS, "a table has too many rows");
	vec_push(&reader->ids[table], id);
	check_depth(reader, data, table, id);
}

static void read_strings(struct section_reader *reader, struct cursor *data)
{
	while (cursor_left(data))
		add_id(reader, data, TABLE_STRINGS,
		       profile_add_string(reader->profile, cursor_string(data)));
}

static void read_rows(struct section_reader *reader, struct cursor *data, enum table table)
{
	struct row row = start_rows(data);

	while (cursor_left(data) && read_row(reader, data, table, &row)) {
		add_id(reader, data, table, table_add_row(reader->profile, table, row.translated));
		if (table == TABLE_SITES)
			vec_push(&reader->site_threads, row.cells[0]);
	}
}

static void read_new_name(struct section_reader *reader, struct cursor *data)
{
	u32 id = look_up(reader, data, TABLE_FRAMES, cursor_uleb128(data));
	struct row row = start_rows(data);
	struct frame frame;

	if (!read_row(reader, data, TABLE_FRAMES, &row))
		return;
	memcpy(&frame, row.translated, sizeof(frame));
	profile_replace_frame(reader->profile, id, frame);
}

static void read_thread_name(struct section_reader *reader, struct cursor *data)
{
	u32 id = look_up(reader, data, TABLE_THREADS, cursor_uleb128(data));
	u32 name = look_up(reader, data, TABLE_STRINGS, cursor_uleb128(data));

	if (!data->error)
		profile_name_thread(reader->profile, id, name);
}

static u64 next_cell(struct cursor *column)
{
	return cursor_left(column) ? cursor_uleb128(column) : 0;
}

/* Version 1 has no labels. The bits above FLAG_RESUMED hold the change in the thread's fiber. */
static u32 add_v1_fiber(struct section_reader *reader, struct cursor *data, u32 id, u32 fiber)
{
	struct profile *profile = reader->profile;
	struct site site = *profile_site(profile, id);
	u32 count = profile->sites.count;

	if (fiber == NO_FIBER || !(reader->input->needs & NEEDS_LABELS))
		return id;
	id = profile_add_site(profile, site.thread, site.stack,
			      profile_add_label(profile, NO_LABELS, FIBER_KEY, "", fiber));
	if (id == count)
		check_depth(reader, data, TABLE_SITES, id);
	return id;
}

/* Samples whose cells in the first two columns have been read. */
struct started_samples {
	struct sample_batch batch; /* with their count and their sites in the profile */
	u64 time_cells[BATCH_SIZE];
	u32 threads[BATCH_SIZE]; /* by the file's numbers */
};

static void start_samples(struct section_reader *reader, struct cursor *data,
			  struct cursor *columns, struct started_samples *started)
{
	const u32 *ids = reader->ids[TABLE_SITES].items, *threads = reader->site_threads.items;
	u32 count = started->batch.count, last_thread = 0;
	size_t nr_sites = reader->site_threads.count;
	u64 sites[BATCH_SIZE];

	read_uleb128s(&columns[COLUMN_SITES], sites, count);
	read_uleb128s(&columns[COLUMN_TIMES], started->time_cells, count);
	for (u32 i = 0; i < count; i++) {
		if (sites[i] >= nr_sites) {
			cursor_fail(data, UNDEFINED);
			return;
		}
		started->batch.sites[i] = ids[sites[i]];
		started->threads[i] = threads[sites[i]];
		last_thread = max(last_thread, started->threads[i]);
	}
	guess_for(&reader->guesses, last_thread);
}

static void check_time(struct cursor *data, u64 time)
{
	bounded(data, time, MAX_TIME, "a sample's time makes no sense");
}

/* Counts @count samples that have @values. */
static void check_values(struct section_reader *reader, struct cursor *data, const u64 *values,
			 u32 count)
{
	for (u32 i = 0; i < reader->nr_values; i++)
		reader->sums[i] +=
			bounded(data, saturating_multiply(values[i], count),
				MAX_WEIGHT - reader->sums[i], "its weights are too large");
}

static void finish_sample(struct section_reader *reader, struct cursor *data,
			  struct cursor *columns, const struct started_samples *started, u32 index)
{
	struct sample_guess *guess = &reader->guesses.items[started->threads[index]];
	u64 flags = next_cell(&columns[COLUMN_FLAGS]);
	struct timed_sample sample = { .site = started->batch.sites[index],
				       .resumed = flags & FLAG_RESUMED };

	if (reader->input->version == 1)
		sample.site = add_v1_fiber(reader, data, sample.site,
					   guess->fiber += unzigzag(flags >> 1));
	sample.time = guess->time + unzigzag(started->time_cells[index]);
	sample.span = next_cell(&columns[COLUMN_SPANS]);
	sample.values[WEIGHT] =
		(sample.span ?: guess->weight) + unzigzag(next_cell(&columns[COLUMN_WEIGHTS]));
	for (u32 i = WEIGHT + 1; i < reader->nr_values; i++)
		sample.values[i] = 1 + unzigzag(next_cell(&columns[COLUMN_FLAGS + i]));
	check_time(data, sample.time | sample.span);
	check_values(reader, data, sample.values, 1);
	guess_next(guess, &sample, &reader->profile->metadata);
	profile_add_sample(reader->profile, &sample);
}

/* Whether the samples differ only in site and time: no other cell is set, and all guess alike. */
static bool are_alike(const struct section_reader *reader, const struct cursor *columns,
		      const struct started_samples *started)
{
	static const u8 zeroes[BATCH_SIZE];
	const struct sample_guess *guesses = reader->guesses.items;
	u64 weight = guesses[started->threads[0]].weight, difference = 0;
	size_t count = started->batch.count;

	for (u32 i = COLUMN_WEIGHTS; i < COLUMN_FLAGS + reader->nr_values; i++)
		if (memcmp(columns[i].data + columns[i].position, zeroes,
			   min(count, cursor_left(&columns[i]))))
			return false;
	for (size_t i = 0; i < count; i++)
		difference |= (guesses[started->threads[i]].weight ^ weight) |
			      guesses[started->threads[i]].fiber;
	return !difference;
}

/* Does what finish_sample() would do for each of the samples, which must be alike. */
static void finish_alike(struct section_reader *reader, struct cursor *data, struct cursor *columns,
			 struct started_samples *started)
{
	u64 period = reader->profile->metadata.period / 1000, all_times = 0;
	struct sample_guess *guesses = reader->guesses.items;
	struct sample_batch *batch = &started->batch;

	for (u32 i = COLUMN_WEIGHTS; i < COLUMN_FLAGS + reader->nr_values; i++)
		columns[i].position += min((size_t)batch->count, cursor_left(&columns[i]));
	batch->shared =
		(struct timed_sample){ .values[WEIGHT] = guesses[started->threads[0]].weight };
	for (u32 i = WEIGHT + 1; i < reader->nr_values; i++)
		batch->shared.values[i] = 1;
	for (u32 i = 0; i < batch->count; i++) {
		struct sample_guess *guess = &guesses[started->threads[i]];
		u64 time = guess->time + unzigzag(started->time_cells[i]);

		guess->time = time + period;
		batch->times[i] = time;
		all_times |= time;
	}
	check_time(data, all_times);
	check_values(reader, data, batch->shared.values, batch->count);
	profile_add_batch(reader->profile, batch);
}

static void read_batch(struct section_reader *reader, struct cursor *data, struct cursor *columns,
		       u32 count)
{
	struct started_samples started;

	started.batch.count = count;
	start_samples(reader, data, columns, &started);
	if (!data->error && are_alike(reader, columns, &started))
		finish_alike(reader, data, columns, &started);
	else
		for (u32 i = 0; i < count && !data->error; i++)
			finish_sample(reader, data, columns, &started, i);
}

static void read_samples(struct section_reader *reader, struct cursor *data)
{
	u32 count = bounded(data, cursor_uleb128(data), MAX_SAMPLES_PER_SECTION + 1,
			    "a section has too many samples");
	struct cursor columns[NR_SAMPLE_COLUMNS];

	for (size_t i = 0; i < NR_SAMPLE_COLUMNS; i++)
		columns[i] = cursor_sub(
			data, i <= COLUMN_FLAGS || cursor_left(data) ? cursor_uleb128(data) : 0);
	/* Every sample takes at least a byte, so the time to read a file is bounded by its size. */
	if (count > cursor_left(&columns[COLUMN_SITES]))
		cursor_fail(data, "a section has fewer samples than it claims");
	for (u32 done = 0; done < count && !data->error; done += BATCH_SIZE)
		read_batch(reader, data, columns, min(count - done, (u32)BATCH_SIZE));
	for (size_t i = 0; i < NR_SAMPLE_COLUMNS; i++)
		if (columns[i].error)
			cursor_fail(data, columns[i].error);
}

static void read_memory(struct section_reader *reader, struct cursor *data)
{
	struct profile *profile = reader->profile;
	u64 time = 0, pid = 0, name = 0, size = 0;

	while (cursor_left(data)) {
		struct memory_reading reading;

		time += unzigzag(cursor_uleb128(data));
		pid += unzigzag(cursor_uleb128(data));
		name += unzigzag(cursor_uleb128(data));
		size += unzigzag(cursor_uleb128(data));
		reading.time = bounded(data, time, MAX_TIME, "a reading's time makes no sense");
		reading.pid = bounded(data, pid, 1ULL << 32, "a process's ID makes no sense");
		reading.name = look_up(reader, data, TABLE_STRINGS, name);
		reading.bytes = KiB * bounded(data, size, MAX_RESIDENT / KiB,
					      "a process's size makes no sense");
		if (!data->error && profile_is_timed(profile))
			vec_push(&profile->readings, reading);
	}
}

static void read_section(struct section_reader *reader, u64 type, struct cursor *data)
{
	enum table table = 0;

	while (table < NR_TABLES && table_sections[table] != type)
		table++;
	if (reader->has_end || reader->has_metadata == (type == SECTION_METADATA))
		cursor_fail(data, "its sections are out of order");
	else if (type == SECTION_METADATA)
		read_metadata(reader, data);
	else if (table == TABLE_STRINGS)
		read_strings(reader, data);
	else if (table < NR_TABLES)
		read_rows(reader, data, table);
	else if (type == SECTION_STATS)
		read_statistics(&reader->profile->metadata, data);
	else if (type == SECTION_NEW_NAMES)
		read_new_name(reader, data);
	else if (type == SECTION_SAMPLES)
		read_samples(reader, data);
	else if (type == SECTION_MEMORY)
		read_memory(reader, data);
	else if (type == SECTION_THREAD_NAME)
		read_thread_name(reader, data);
	else if (type == SECTION_END)
		reader->has_end = true;
	else if (type < FIRST_OPTIONAL_SECTION)
		known_choice(reader, data, type, 0);
}

void read_sections(struct section_reader *reader, struct cursor *chunk)
{
	while (cursor_left(chunk)) {
		u64 type = cursor_uleb128(chunk);
		struct cursor data = cursor_sub(chunk, cursor_uleb128(chunk));

		if (!chunk->error)
			read_section(reader, type, &data);
		if (data.error)
			cursor_fail(chunk, data.error);
	}
}
