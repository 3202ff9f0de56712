/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads any part of a section without holding all of it in memory.
 *
 * A zlib stream can only be inflated from its start. So the reader saves the inflater's state at
 * checkpoints as it goes, and reaches a part that it has passed from the checkpoint before it. The
 * checksum is checked whenever a read reaches the end of the section.
 */
#pragma once

#include "symbolize/elf/file.h"
#include "symbolize/elf/inflater.h"
#include "symbolize/elf/stamp.h"

struct checkpoint {
	u64 offset; /* of the end of @window, in the section */
	struct inflater_place place;
	u8 *window; /* INFLATE_WINDOW bytes */
};

/* A zeroed reader stands for an empty section. */
struct part_reader {
	struct elf_file *file;
	const struct file_stamp *stamp;
	struct elf_section section;
	struct elf_storage storage;
	VEC(u8) buffer; /* the contents from @start */
	u64 start;
	struct cursor whole;	   /* if libelf has decompressed the section */
	struct inflater *inflater; /* if it is not NULL, it is at the end of @buffer */
	VEC(struct checkpoint) checkpoints;
	/*
	 * The caller may set this if it reads the start of every part in order before it goes back
	 * to any. Checkpoints are then made only at those starts, where they save the most.
	 */
	bool reads_every_start;
	u64 work; /* counts the bytes that were inflated or returned; the caller may reset it */
	u64 end;  /* the section's size, or 0 once it has proved unreadable */
};

/*
 * Reads nothing but the section's compression header. @file and @stamp must outlive the reader. If
 * @stamp is not NULL, reads fail once the file has changed.
 */
void part_reader_init(struct part_reader *reader, struct elf_file *file,
		      const struct elf_section *section, const struct file_stamp *stamp);
void part_reader_deinit(struct part_reader *reader);

/*
 * Returns the @size bytes at @offset, fewer if the section ends first, or none if it is damaged.
 * They are valid until another part is read. A NUL follows the end of the section.
 */
struct cursor part_read(struct part_reader *reader, u64 offset, u64 size);

/* Frees all but the checkpoints. The next read starts from one of those. */
void part_reader_trim(struct part_reader *reader);

size_t part_reader_memory(const struct part_reader *reader);
