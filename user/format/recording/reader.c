// SPDX-License-Identifier: BSD-2-Clause
/* Reads the chunks of a recording. The file may come from anyone, so every size is checked. */
#include "base/inflate.h"
#include "format/format.h"
#include "format/recording/sections.h"
#include "format/recording/writer.h"

/* Limits against bombs. A steady program compresses about 10 times, a crafted file up to 1000. */
#define ALWAYS_UNPACKED (256 * MiB)
#define MAX_PACKING 100

struct reader {
	struct input *input;
	u64 position; /* the end of the last good chunk */
	struct error *error;
	struct section_reader sections;
	u64 unpacked;
	byte_list stored;
	byte_list chunk;
};

/* Also accepts a file that is cut off inside the magic. */
static bool probe_recording(const char *head, size_t size)
{
	return size && !memcmp(head, RECORDING_MAGIC, min(size, (size_t)RECORDING_MAGIC_SIZE));
}

static int corrupt(struct reader *reader, const char *how)
{
	u64 at = reader->position;

	if (!reader->sections.has_metadata)
		return error_set(reader->error, EBADMSG, "%s is corrupt at byte %llu: %s",
				 reader->input->name, at, how);
	return error_set(reader->error, EBADMSG,
			 "%s is corrupt at byte %llu: %s; head -c %llu gives the sound part",
			 reader->input->name, at, how, at);
}

static int read_start(struct reader *reader)
{
	char magic[RECORDING_MAGIC_SIZE];
	u32 *version = &reader->input->version;

	if (fread(magic, sizeof(magic), 1, reader->input->file) != 1 ||
	    fread(version, sizeof(*version), 1, reader->input->file) != 1)
		return error_set(reader->error, ENODATA, "%s is cut off inside its header",
				 reader->input->name);
	if (*version > RECORDING_VERSION)
		return error_set(
			reader->error, ENOTSUP,
			"%s is of format version %u, newer than the %d that this bpfprof reads; upgrade it",
			reader->input->name, *version, RECORDING_VERSION);
	reader->position = sizeof(magic) + sizeof(*version);
	return *version ? 0 : corrupt(reader, "there is no version 0");
}

static int unpack(struct reader *reader, const struct chunk_header *header)
{
	struct cursor stored = cursor_over(reader->stored.items, header->stored_size);

	if (libdeflate_crc32(0, stored.data, header->stored_size) != header->checksum)
		return corrupt(reader, "a chunk does not match its checksum");
	reader->unpacked += header->size;
	if (reader->unpacked > max(ALWAYS_UNPACKED, reader->position * MAX_PACKING))
		return corrupt(reader, "it unpacks to far more than a recording does");
	vec_reserve(&reader->chunk, header->size);
	if (!inflate_exactly(stored, reader->chunk.items, header->size))
		return corrupt(reader, "a chunk does not unpack");
	return 0;
}

/* Returns 1 if a whole chunk was read, 0 if the file ends first, or a negative errno. */
static int read_chunk(struct reader *reader)
{
	static const struct chunk_header unwritten; /* a crash can leave zeroes at the end */
	struct chunk_header header;
	struct cursor chunk;
	int err;

	if (fread(&header, sizeof(header), 1, reader->input->file) != 1 ||
	    !memcmp(&header, &unwritten, sizeof(header)))
		return 0;
	if (header_checksum(&header) != header.header_checksum)
		return corrupt(reader, "a chunk's header does not match its checksum");
	if (header.size > MAX_CHUNK_SIZE || header.stored_size > MAX_CHUNK_SIZE)
		return corrupt(reader, "a chunk claims to be larger than any can be");
	vec_reserve(&reader->stored, header.stored_size);
	if (fread(reader->stored.items, 1, header.stored_size, reader->input->file) !=
	    header.stored_size)
		return 0;
	err = unpack(reader, &header);
	if (err)
		return err;

	chunk = cursor_over(reader->chunk.items, header.size);
	read_sections(&reader->sections, &chunk);
	if (reader->sections.is_newer)
		return error_set(reader->error, ENOTSUP,
				 "%s holds what only a newer bpfprof can read; upgrade it",
				 reader->input->name);
	if (chunk.error)
		return corrupt(reader, chunk.error);
	reader->position += sizeof(header) + header.stored_size;
	return 1;
}

static int read_chunks(struct reader *reader)
{
	int result;

	do
		result = read_chunk(reader);
	while (result > 0 && !reader->sections.has_end);
	if (result < 0)
		return result;
	if (reader->sections.has_end && getc(reader->input->file) != EOF)
		return corrupt(reader, "more follows its end");
	reader->input->is_cut = !reader->sections.has_end;
	return 0;
}

static int read_recording(struct input *input, struct profile *profile, struct error *error)
{
	struct reader reader = { .input = input, .error = error };
	int err;

	section_reader_init(&reader.sections, input, profile);
	err = read_start(&reader) ?: read_chunks(&reader);
	/*
	 * Ends each series. Otherwise a process would seem to live on through a later, merged
	 * recording.
	 */
	readings_cut(&profile->readings, 0, profile->metadata.statistics[STAT_DURATION]);
	section_reader_deinit(&reader.sections);
	vec_deinit(&reader.stored);
	vec_deinit(&reader.chunk);
	return err;
}

const struct format recording_format = {
	.name = "recording",
	.endings = { ".bpfprof" },
	.needs = NEEDS_SAMPLES | NEEDS_IDS | NEEDS_LINES | NEEDS_MEMORY | NEEDS_LABELS |
		 NEEDS_OFFSETS | NEEDS_ALL,
	.is_binary = true,
	.probe = probe_recording,
	.read = read_recording,
	.write = write_recording,
};
