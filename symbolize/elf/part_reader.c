// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/part_reader.h"

#define READ_AHEAD (16 * KiB) /* less than INFLATE_WINDOW, so that a checkpoint can hold it */
#define SKIP_STEP (64 * KiB)
#define MIN_CHECKPOINT_GAP (640 * KiB)
#define MAX_CHECKPOINTS 1024

void part_reader_init(struct part_reader *reader, struct elf_file *file,
		      const struct elf_section *section, const struct file_stamp *stamp)
{
	*reader = (struct part_reader){ .file = file, .stamp = stamp, .section = *section };
	reader->storage = elf_section_storage(file, section);
	reader->end = reader->storage.size;
}

void part_reader_deinit(struct part_reader *reader)
{
	vec_for_each(checkpoint, &reader->checkpoints)
		free(checkpoint->window);
	vec_deinit(&reader->checkpoints);
	free(reader->inflater);
	vec_deinit(&reader->buffer);
	*reader = (struct part_reader){};
}

static bool is_unchanged(struct part_reader *reader)
{
	if (!reader->stamp || !file_stamp_changed(reader->stamp, reader->file->fd))
		return true;
	damage_note(reader->file->damage, "its DWARF changed while it was in use");
	return false;
}

static bool read_stored(void *context, void *buffer, u64 offset, u64 size)
{
	struct part_reader *reader = context;

	return elf_copy(reader->file, buffer, reader->storage.offset + offset, size);
}

static u64 buffer_end(const struct part_reader *reader)
{
	return reader->start + reader->buffer.count;
}

static void drop_before(struct part_reader *reader, u64 offset)
{
	size_t count = offset - min(offset, reader->start);

	vec_splice(&reader->buffer, 0, count, 0);
	reader->start += count;
}

/* Checks the size and the checksum, once the output up to @out has reached the section's end. */
static bool is_intact(struct part_reader *reader, u8 *out)
{
	u64 end = reader->start + (out - reader->buffer.items);

	if (end != reader->storage.size)
		return end < reader->storage.size;
	return inflater_finish(reader->inflater, reader->buffer.items, out);
}

/* Inflates up to @end. Of what the buffer holds, only the window and what follows @keep stay. */
static bool inflate_to(struct part_reader *reader, u64 keep, u64 end)
{
	u64 window = buffer_end(reader) - min(buffer_end(reader), INFLATE_WINDOW);
	u8 *items, *out;

	reader->work += end - buffer_end(reader);
	drop_before(reader, min(keep, window));
	items = vec_reserve(&reader->buffer, end - reader->start + INFLATE_SLACK);
	out = inflater_run(reader->inflater, items, items + reader->buffer.count,
			   items + (end - reader->start));
	if (!out || !is_intact(reader, out)) {
		damage_note(reader->file->damage, "cannot decompress section %zu",
			    elf_ndxscn(reader->section.scn));
		return false;
	}
	reader->buffer.count = out - items;
	return true;
}

static void add_checkpoint_if_due(struct part_reader *reader)
{
	u64 last = reader->checkpoints.count ? vec_last(&reader->checkpoints)->offset : 0;
	u64 gap = max(reader->storage.size / MAX_CHECKPOINTS, MIN_CHECKPOINT_GAP);
	const u8 *end = reader->buffer.items + reader->buffer.count;

	if (buffer_end(reader) >= last + gap)
		vec_push(&reader->checkpoints,
			 (struct checkpoint){ buffer_end(reader), inflater_tell(reader->inflater),
					      xmemdup(end - INFLATE_WINDOW, INFLATE_WINDOW) });
}

/* Moves the inflater to the last checkpoint that has @offset ahead, unless it is nearer already. */
static void seek_before(struct part_reader *reader, u64 offset)
{
	const struct checkpoint *all = reader->checkpoints.items;
	size_t count = partition_point(reader->checkpoints.count, i,
				       all[i].offset - INFLATE_WINDOW <= offset);
	struct checkpoint from = count ? all[count - 1] : (struct checkpoint){};

	if (!reader->inflater)
		reader->inflater = inflater_new(read_stored, reader, reader->storage.stored_size);
	else if (reader->start <= offset && buffer_end(reader) >= from.offset)
		return;
	inflater_seek(reader->inflater, from.place);
	reader->buffer.count = 0;
	vec_append(&reader->buffer, from.window, from.window ? INFLATE_WINDOW : 0);
	reader->start = from.offset - reader->buffer.count;
}

static bool inflate_part(struct part_reader *reader, u64 offset, u64 end)
{
	seek_before(reader, offset);
	while (buffer_end(reader) < offset) {
		if (!inflate_to(reader, offset, min(offset, buffer_end(reader) + SKIP_STEP)))
			return false;
		if (!reader->reads_every_start)
			add_checkpoint_if_due(reader);
	}
	if (buffer_end(reader) < end && !inflate_to(reader, offset, end))
		return false;
	if (buffer_end(reader) - offset <= INFLATE_WINDOW)
		add_checkpoint_if_due(reader);
	return true;
}

static bool copy_from_libelf(struct part_reader *reader, u8 *out, u64 offset, u64 size)
{
	if (!reader->whole.data)
		reader->whole = elf_read_section(reader->file, &reader->section);
	return reader->whole.data && reader->whole.end == reader->storage.size &&
	       memcpy(out, reader->whole.data + offset, size);
}

static bool copy_part(struct part_reader *reader, u64 offset, u64 end)
{
	u8 *out = vec_reserve(&reader->buffer, end - offset + 1);

	reader->start = offset;
	reader->buffer.count = end - offset;
	return reader->storage.method == STORED_PLAIN ?
		       read_stored(reader, out, offset, end - offset) :
		       copy_from_libelf(reader, out, offset, end - offset);
}

static void drop_inflater(struct part_reader *reader)
{
	free(reader->inflater);
	reader->inflater = NULL;
}

void part_reader_trim(struct part_reader *reader)
{
	vec_deinit(&reader->buffer);
	drop_inflater(reader);
}

static bool refill(struct part_reader *reader, u64 offset, u64 size)
{
	u64 end = min(offset + max(size, READ_AHEAD), reader->end);
	bool is_read = reader->storage.method == STORED_ZLIB ? inflate_part(reader, offset, end) :
							       copy_part(reader, offset, end);

	if (!is_unchanged(reader) || !is_read) {
		/* The damage may lie anywhere before the place where it showed. */
		reader->end = 0;
		part_reader_trim(reader);
		return false;
	}
	if (buffer_end(reader) == reader->storage.size) {
		reader->buffer.items[reader->buffer.count] = '\0';
		drop_inflater(reader);
	}
	return true;
}

struct cursor part_read(struct part_reader *reader, u64 offset, u64 size)
{
	if (offset >= reader->end || !size)
		return cursor_over(NULL, 0);
	size = min(size, reader->end - offset);
	reader->work += size;
	if ((offset < reader->start || offset + size > buffer_end(reader)) &&
	    !refill(reader, offset, size))
		return cursor_over(NULL, 0);
	return cursor_over(reader->buffer.items + (offset - reader->start), size);
}

size_t part_reader_memory(const struct part_reader *reader)
{
	return reader->buffer.capacity + reader->checkpoints.count * INFLATE_WINDOW +
	       (reader->inflater ? inflater_memory() : 0) + reader->whole.end;
}
