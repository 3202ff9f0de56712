/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An ELF file, open for the length of one job. libelf reads it with pread() and never maps it,
 * since its owner may truncate it. All that was read goes when the file is closed.
 */
#pragma once

#include <gelf.h>

#include "base/cursor.h"
#include "base/vec.h"
#include "symbolize/damage.h"
#include "symbolize/range.h"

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
};

struct elf_section {
	Elf_Scn *scn;
	GElf_Shdr header;
};

/* Reads from @image if there is one, or else from @fd. A file that is not ELF is not damaged. */
bool elf_file_open(struct elf_file *file, int fd, const void *image, u64 size,
		   struct damage *damage);

/* Does nothing to a zeroed file, or to one that did not open. */
void elf_file_close(struct elf_file *file);

/* Steps through the sections that have contents, from a zeroed @section. .zdebug_x is .debug_x. */
bool elf_next_section(struct elf_file *file, struct elf_section *section);
bool elf_section_is(struct elf_file *file, const struct elf_section *section, const char *name);
bool elf_section_by_name(struct elf_file *file, const char *name, struct elf_section *section);

/* The first segment of that type, or NULL. */
const GElf_Phdr *elf_segment_by_type(const struct elf_file *file, u32 type);

/* Reads the PT_DYNAMIC segment. Returns NULL if the file has none that can be read. */
Elf_Data *elf_read_dynamic(struct elf_file *file);

/* Returns the value of the first entry with @tag, or 0. @dynamic may be NULL. */
u64 elf_dynamic_value(Elf_Data *dynamic, s64 tag);

static inline bool elf_segment_is_code(const GElf_Phdr *segment)
{
	return segment->p_type == PT_LOAD && (segment->p_flags & PF_X);
}

/* Gives the file offset of @address, and returns how much of its segment follows, or 0. */
u64 elf_offset_of(const struct elf_file *file, u64 address, u64 *offset);

/* Whether that part is inside the file and the limit. These four note the damage if they fail. */
bool elf_check_part(struct elf_file *file, u64 offset, u64 size);
bool elf_copy(struct elf_file *file, void *buffer, u64 offset, u64 size);
Elf_Data *elf_read(struct elf_file *file, u64 offset, u64 size, Elf_Type type);
struct cursor elf_read_section(struct elf_file *file, const struct elf_section *section);

/* The size once decompressed, which is only a claim; and a copy that outlives the file. */
u64 elf_section_size(struct elf_file *file, const struct elf_section *section);
bool elf_copy_section(struct elf_file *file, const struct elf_section *section, void *buffer,
		      u64 size);

/* Up to @limit bytes from @address, as far as its segment goes. The copy says how many. */
u64 elf_copy_address(struct elf_file *file, void *buffer, u64 address, u64 limit);
struct cursor elf_read_address(struct elf_file *file, u64 address, u64 limit);
