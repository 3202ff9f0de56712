// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/build_id.h"

#include <stdio.h>

#define MAX_NOTE_TABLES 64
#define MAX_NOTE_TABLE_SIZE (64 * KiB) /* only this much of a table is searched */

bool build_id_from_bytes(struct build_id *id, const u8 *bytes, size_t size)
{
	if (size < 2 || size > MAX_BUILD_ID_SIZE)
		return false;
	for (size_t i = 0; i < size; i++)
		snprintf(id->hex + 2 * i, 3, "%02x", bytes[i]);
	return true;
}

static bool search_notes(struct elf_file *file, u64 offset, u64 size, u64 align,
			 struct build_id *id)
{
	Elf_Data *notes = elf_read(file, offset, min(size, MAX_NOTE_TABLE_SIZE),
				   align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
	size_t next = 0, name, value;
	GElf_Nhdr note;

	while (notes && (next = gelf_getnote(notes, next, &note, &name, &value))) {
		const u8 *bytes = notes->d_buf;

		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) &&
		    build_id_from_bytes(id, bytes + value, note.n_descsz))
			return true;
	}
	return false;
}

/* Sections are tried first: a debug file's program headers may give the original file's offsets. */
bool elf_read_build_id(struct elf_file *file, struct build_id *id)
{
	struct elf_section section = {};
	const GElf_Shdr *header = &section.header;
	int tables = 0;

	while (elf_next_section(file, &section))
		if (header->sh_type == SHT_NOTE && tables++ < MAX_NOTE_TABLES &&
		    search_notes(file, header->sh_offset, header->sh_size, header->sh_addralign,
				 id))
			return true;
	if (tables)
		return false;
	vec_for_each(segment, &file->segments)
		if (segment->p_type == PT_NOTE && tables++ < MAX_NOTE_TABLES &&
		    search_notes(file, segment->p_offset, segment->p_filesz, segment->p_align, id))
			return true;
	return false;
}
