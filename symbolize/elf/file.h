/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Bounded access to an untrusted ELF file, which stays open only while one kind of data is read.
 * libelf reads the file with pread() and never maps it, since its owner may truncate it. The
 * cursors and Elf_Data that these functions return are valid until elf_file_close().
 */
#pragma once

#include <gelf.h>

#include "base/cursor.h"
#include "base/vec.h"
#include "symbolize/damage.h"
#include "symbolize/symbol_table.h"

#define ELF_MAX_SEGMENTS 4096
#define ELF_MAX_SECTIONS (1U << 18)
#define ELF_MAX_PART_SIZE GiB		/* of any one table, once decompressed */
#define ELF_MAX_CODE_SPAN (4 * GiB - 1) /* from the first executable byte to the last */

struct elf_file {
	Elf *elf;
	int fd;	     /* not owned; -1 for an image */
	void *image; /* a copy, because libelf writes to it */
	u64 size;
	GElf_Ehdr header;
	VEC(GElf_Phdr) segments;
	struct range code; /* spans the executable segments */
	struct cursor section_names;
	struct damage *damage;
	struct symbol_table exports; /* kept by elf_find_symbols(), which every runtime calls */
};

struct elf_section {
	Elf_Scn *scn;
	GElf_Shdr header;
};

/* How a section's contents are stored in the file. */
struct elf_storage {
	enum {
		STORED_PLAIN,
		STORED_ZLIB,
		STORED_OTHER, /* only elf_read_section() can decompress it */
	} method;
	u64 offset, stored_size; /* past any compression header */
	u64 size;		 /* once decompressed, as the section claims */
};

/*
 * Opens @image if it is not NULL, and otherwise @fd. All later problems with the file are noted in
 * @damage. A file that is not ELF fails to open, but does not count as damaged.
 */
bool elf_file_open(struct elf_file *file, int fd, const void *image, u64 size,
		   struct damage *damage);

/* Does nothing to a zeroed @file, or to a file that failed to open. */
void elf_file_close(struct elf_file *file);

/*
 * elf_next_section() iterates over the sections that have contents, starting from a zeroed
 * @section. In the other two functions, the name .debug_x also matches .zdebug_x.
 */
bool elf_next_section(struct elf_file *file, struct elf_section *section);
bool elf_section_is(struct elf_file *file, const struct elf_section *section, const char *name);
bool elf_section_by_name(struct elf_file *file, const char *name, struct elf_section *section);

/* Returns the first segment of @type, or NULL. */
const GElf_Phdr *elf_segment_by_type(const struct elf_file *file, u32 type);

/* Reads the PT_DYNAMIC segment. Returns NULL if the file has none that can be read. */
Elf_Data *elf_read_dynamic(struct elf_file *file);

/* Returns the value of the first entry with @tag, or 0. @dynamic may be NULL. */
u64 elf_dynamic_value(Elf_Data *dynamic, s64 tag);

static inline bool elf_segment_is_code(const GElf_Phdr *segment)
{
	return segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
}

/* Finds the file @offset of @address. Returns how many bytes of the segment start there, or 0. */
u64 elf_offset_of(const struct elf_file *file, u64 address, u64 *offset);

/*
 * elf_check_part() checks that @size bytes at @offset are inside the file and within
 * ELF_MAX_PART_SIZE. The other three read after that check, and elf_read_section() also
 * decompresses. All four note the damage if they fail.
 */
bool elf_check_part(struct elf_file *file, u64 offset, u64 size);
bool elf_copy(struct elf_file *file, void *buffer, u64 offset, u64 size);
Elf_Data *elf_read(struct elf_file *file, u64 offset, u64 size, Elf_Type type);
struct cursor elf_read_section(struct elf_file *file, const struct elf_section *section);

/* Reads the section's compression header, if it has one. The sizes are 0 if that is damaged. */
struct elf_storage elf_section_storage(struct elf_file *file, const struct elf_section *section);

/*
 * Both read up to @limit bytes from @address, and stop at the end of its segment.
 * elf_copy_address() returns the number of bytes copied.
 */
u64 elf_copy_address(struct elf_file *file, void *buffer, u64 address, u64 limit);
struct cursor elf_read_address(struct elf_file *file, u64 address, u64 limit);
