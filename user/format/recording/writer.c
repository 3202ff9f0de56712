// SPDX-License-Identifier: BSD-2-Clause
#include "format/recording/writer.h"

#include "base/gzip.h"

/* A section ends once it has passed this size, and so does a chunk. */
#define PIECE_SIZE MiB
#define MAX_STRING_SIZE (4 * MiB)

/* Many samples at once fill chunks. Those get 4% larger at this level, in two thirds of the time.
 */
#define FULL_CHUNK_LEVEL 1
#define USUAL_LEVEL 6
#define STORED_LEVEL 0

void recording_writer_deinit(struct recording_writer *writer)
{
	vec_deinit(&writer->guesses);
	vec_deinit(&writer->chunk);
	vec_deinit(&writer->section);
	for (size_t i = 0; i < NR_SAMPLE_COLUMNS; i++)
		vec_deinit(&writer->columns[i]);
}

static void write_chunk(struct recording_writer *writer, int level)
{
	struct chunk_header header = { .size = writer->chunk.count };
	u8 *stored __free = NULL;
	size_t size;

	if (!header.size)
		return;
	stored = zlib_compress(writer->chunk.items, header.size, level, &size);
	header.stored_size = size;
	header.checksum = libdeflate_crc32(0, stored, size);
	header.header_checksum = header_checksum(&header);
	fwrite(&header, sizeof(header), 1, writer->out);
	fwrite(stored, size, 1, writer->out);
	writer->chunk.count = 0;
}

/* Moves @from to the end of @to, after its size. */
static void put_sized(byte_list *to, byte_list *from)
{
	put_uleb128(to, from->count);
	vec_append(to, from->items, from->count);
	from->count = 0;
}

static void end_section(struct recording_writer *writer, u32 type)
{
	put_uleb128(&writer->chunk, type);
	put_sized(&writer->chunk, &writer->section);
	if (writer->chunk.count >= PIECE_SIZE)
		write_chunk(writer, FULL_CHUNK_LEVEL);
}

static void put_string(byte_list *bytes, const char *text)
{
	vec_append(bytes, text, strnlen(text, MAX_STRING_SIZE));
	vec_push(bytes, '\0');
}

static u64 start_of(const struct profile *profile)
{
	return profile_is_timed(profile) ? profile->metadata.start : 0;
}

static void write_start(struct recording_writer *writer, const struct profile *profile)
{
	const struct metadata *metadata = &profile->metadata;
	const u64 numbers[] = { metadata->mode, metadata->period, metadata->event_period,
				start_of(profile) };
	const char *const texts[] = { metadata->event, metadata->host, metadata->kernel,
				      metadata->arch, metadata->version };
	u32 version = RECORDING_VERSION;

	fwrite(RECORDING_MAGIC, RECORDING_MAGIC_SIZE, 1, writer->out);
	fwrite(&version, sizeof(version), 1, writer->out);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		put_uleb128(&writer->section, numbers[i]);
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		put_string(&writer->section, texts[i]);
	put_uleb128(&writer->section, writer->nr_values = metadata_nr_values(metadata));
	for (u32 i = 0; i < writer->nr_values; i++) {
		put_uleb128(&writer->section, metadata->values[i].unit);
		put_string(&writer->section, metadata->values[i].name);
	}
	end_section(writer, SECTION_METADATA);
	for (enum table table = 0; table < NR_TABLES; table++)
		writer->nr_rows[table] = schemas[table].nr_fixed_rows;
}

/* Rows mostly refer to what was added just before, so a cell is the change from the one above. */
static void put_row(byte_list *bytes, const u32 *row, u32 nr_columns, u32 *above)
{
	for (u32 i = 0; i < nr_columns; i++) {
		put_uleb128(bytes, zigzag((u64)row[i] - above[i]));
		above[i] = row[i];
	}
}

static void write_rows(struct recording_writer *writer, const struct profile *profile,
		       enum table table)
{
	u32 above[MAX_COLUMNS] = {}, *id = &writer->nr_rows[table];

	if (table != TABLE_STRINGS)
		put_uleb128(&writer->section, schemas[table].nr_columns);
	for (; *id < table_size(profile, table) && writer->section.count < PIECE_SIZE; ++*id)
		if (table == TABLE_STRINGS)
			put_string(&writer->section, profile_string(profile, *id));
		else
			put_row(&writer->section, table_row(profile, table, *id),
				schemas[table].nr_columns, above);
	end_section(writer, table_sections[table]);
}

/* A frame that was renamed before it was first written already has its new name in the table. */
static void write_new_names(struct recording_writer *writer, const struct profile *profile,
			    u32 nr_old_frames)
{
	while (writer->nr_replaced < profile->replaced_frames.count) {
		u32 id = profile->replaced_frames.items[writer->nr_replaced++];
		u32 above[MAX_COLUMNS] = {};

		if (id >= nr_old_frames)
			continue;
		put_uleb128(&writer->section, id);
		put_uleb128(&writer->section, schemas[TABLE_FRAMES].nr_columns);
		put_row(&writer->section, table_row(profile, TABLE_FRAMES, id),
			schemas[TABLE_FRAMES].nr_columns, above);
		end_section(writer, SECTION_NEW_NAMES);
	}
}

/*
 * This must precede the new rows of threads. One of them may be what a named row used to be, and
 * the reader would take the two for one.
 */
static void write_thread_names(struct recording_writer *writer, const struct profile *profile)
{
	while (writer->nr_named < profile->named_threads.count) {
		u32 id = profile->named_threads.items[writer->nr_named++];

		if (id >= writer->nr_rows[TABLE_THREADS])
			continue;
		put_uleb128(&writer->section, id);
		put_uleb128(&writer->section, profile_thread(profile, id)->name);
		end_section(writer, SECTION_THREAD_NAME);
	}
}

static void end_samples(struct recording_writer *writer, u32 *count)
{
	if (!*count)
		return;
	put_uleb128(&writer->section, *count);
	for (u32 i = 0; i < COLUMN_FLAGS + writer->nr_values; i++) {
		put_sized(&writer->section, &writer->columns[i]);
		writer->nr_zeroes[i] = 0;
	}
	end_section(writer, SECTION_SAMPLES);
	*count = 0;
}

/* Trailing zeroes are left out of every column but the first, so they wait for another cell. */
static void put_cells(struct recording_writer *writer, u32 column, const u64 *cells, u32 count)
{
	u32 *nr_zeroes = &writer->nr_zeroes[column], end = count;
	byte_list *bytes = &writer->columns[column];

	while (column != COLUMN_SITES && end && !cells[end - 1])
		end--;
	if (end) {
		memset(vec_extend(bytes, *nr_zeroes), 0, *nr_zeroes);
		put_uleb128s(bytes, cells, end);
		*nr_zeroes = 0;
	}
	*nr_zeroes += count - end;
}

/* The cells of up to BATCH_SIZE samples, which need not be alike. */
struct sample_cells {
	u32 count;
	u64 columns[NR_SAMPLE_COLUMNS][BATCH_SIZE];
};

static void add_cells(struct recording_writer *writer, const struct profile *profile,
		      const struct sample_batch *batch, struct sample_cells *cells)
{
	struct timed_sample sample = batch->shared;
	u32 threads[BATCH_SIZE], count = batch->count;

	for (u32 i = 0; i < count; i++)
		threads[i] = profile_site(profile, batch->sites[i])->thread;
	for (u32 i = 0, row = cells->count; i < count; i++, row++) {
		struct sample_guess *guess = &writer->guesses.items[threads[i]];

		sample.time = batch->times[i];
		cells->columns[COLUMN_SITES][row] = batch->sites[i];
		cells->columns[COLUMN_TIMES][row] = zigzag(sample.time - guess->time);
		cells->columns[COLUMN_WEIGHTS][row] =
			zigzag(sample.values[WEIGHT] - (sample.span ?: guess->weight));
		cells->columns[COLUMN_SPANS][row] = sample.span;
		cells->columns[COLUMN_FLAGS][row] = sample.resumed ? FLAG_RESUMED : 0;
		for (u32 value = WEIGHT + 1; value < writer->nr_values; value++)
			cells->columns[COLUMN_FLAGS + value][row] =
				zigzag(batch->shared.values[value] - 1);
		guess_next(guess, &sample, &profile->metadata);
	}
	cells->count += count;
}

/* Without a timeline, each site is one sample, and the last call writes them all. */
static void write_samples(struct recording_writer *writer, const struct profile *profile,
			  bool is_last)
{
	u32 nr_sites = is_last && !profile->keeps_samples ? profile->sites.count : 0;
	u32 site = 0, in_section = 0;
	struct sample_batch batch;
	struct sample_cells cells;

	_Static_assert(MAX_SAMPLES_PER_SECTION % BATCH_SIZE == 0, "a section is whole batches");
	guess_for(&writer->guesses, profile->threads.count);
	do {
		cells.count = 0;
		while (cells.count < BATCH_SIZE &&
		       timeline_next_batch(&profile->timeline, &writer->samples, &batch,
					   BATCH_SIZE - cells.count))
			add_cells(writer, profile, &batch, &cells);
		while (cells.count < BATCH_SIZE && site < nr_sites) {
			batch_of_one(&batch, profile_site_sample(profile, site++));
			add_cells(writer, profile, &batch, &cells);
		}
		for (u32 i = 0; i < COLUMN_FLAGS + writer->nr_values; i++)
			put_cells(writer, i, cells.columns[i], cells.count);
		in_section += cells.count;
		if (in_section == MAX_SAMPLES_PER_SECTION || cells.count < BATCH_SIZE)
			end_samples(writer, &in_section);
	} while (cells.count == BATCH_SIZE);
}

/* Each number is the change from the reading before it in the section. */
static void write_readings(struct recording_writer *writer, const reading_list *readings)
{
	struct memory_reading last = {};

	while (writer->nr_readings < readings->count && writer->section.count < PIECE_SIZE) {
		struct memory_reading next = readings->items[writer->nr_readings++];

		put_uleb128(&writer->section, zigzag(next.time - last.time));
		put_uleb128(&writer->section, zigzag((u64)next.pid - last.pid));
		put_uleb128(&writer->section, zigzag((u64)next.name - last.name));
		put_uleb128(&writer->section, zigzag(next.bytes / KiB - last.bytes / KiB));
		last = next;
	}
	end_section(writer, SECTION_MEMORY);
}

static void write_statistics(struct recording_writer *writer, const struct metadata *metadata)
{
	for (enum statistic i = 0; i < NR_STATS; i++) {
		if (metadata->statistics[i] == writer->statistics[i])
			continue;
		put_uleb128(&writer->section, i);
		put_uleb128(&writer->section,
			    zigzag(metadata->statistics[i] - writer->statistics[i]));
		writer->statistics[i] = metadata->statistics[i];
	}
	if (writer->section.count)
		end_section(writer, SECTION_STATS);
}

/* The last chunk has a fixed size, so a reader can find the range of time at the file's end. */
static void write_end(struct recording_writer *writer, const struct profile *profile)
{
	const u64 range[] = { start_of(profile), profile->metadata.statistics[STAT_DURATION] };

	vec_append(&writer->section, range, sizeof(range));
	end_section(writer, SECTION_END);
	write_chunk(writer, STORED_LEVEL);
}

void recording_append(struct recording_writer *writer, FILE *out, const struct profile *profile,
		      bool is_last)
{
	u32 nr_old_frames = writer->nr_rows[TABLE_FRAMES];

	writer->out = out;
	if (!writer->nr_values)
		write_start(writer, profile);
	for (enum table table = 0; table < NR_TABLES; table++) {
		if (table == TABLE_THREADS)
			write_thread_names(writer, profile);
		while (writer->nr_rows[table] < table_size(profile, table))
			write_rows(writer, profile, table);
	}
	write_new_names(writer, profile, nr_old_frames);
	write_samples(writer, profile, is_last);
	while (writer->nr_readings < profile->readings.count)
		write_readings(writer, &profile->readings);
	write_statistics(writer, &profile->metadata);
	write_chunk(writer, USUAL_LEVEL);
	if (is_last)
		write_end(writer, profile);
}

void write_recording(FILE *out, const struct profile *profile, const struct view *view)
{
	struct recording_writer writer = {};

	recording_append(&writer, out, profile, true);
	recording_writer_deinit(&writer);
}
