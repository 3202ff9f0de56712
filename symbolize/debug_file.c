// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/debug_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/io.h"
#include "base/log.h"

#define MAX_BUILD_ID_SIZE 64
#define MAX_NOTE_TABLES 64
#define MAX_NOTE_TABLE_SIZE (64 * KiB) /* that is searched */

struct build_id {
	char hex[2 * MAX_BUILD_ID_SIZE + 1];
};

static bool search_notes(struct elf_file *file, u64 offset, u64 size, u64 align,
			 struct build_id *id)
{
	Elf_Data *notes = elf_read(file, offset, min(size, MAX_NOTE_TABLE_SIZE),
				   align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
	size_t next = 0, name, value;
	GElf_Nhdr note;

	while (notes && (next = gelf_getnote(notes, next, &note, &name, &value))) {
		const u8 *bytes = notes->d_buf;

		if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(bytes + name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) != 0 ||
		    note.n_descsz < 2 || note.n_descsz > MAX_BUILD_ID_SIZE)
			continue;
		for (size_t i = 0; i < note.n_descsz; i++)
			snprintf(id->hex + 2 * i, 3, "%02x", bytes[value + i]);
		return true;
	}
	return false;
}

/* Sections first: the program headers of a debug file may give the offsets of the original. */
static bool read_build_id(struct elf_file *file, struct build_id *id)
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

bool debug_file_open(struct elf_file *debug, struct elf_file *binary, const char *dir)
{
	struct build_id wanted, found;
	struct damage damage = {};
	char *path __free = NULL;
	struct elf_file file;
	int fd __close = -1;
	struct stat st;

	if (!read_build_id(binary, &wanted))
		return false;
	path = xasprintf("%s/.build-id/%.2s/%s.debug", dir, wanted.hex, wanted.hex + 2);
	fd = open_regular_in(AT_FDCWD, path);
	if (fd < 0 || fstat(fd, &st))
		return false;
	if (elf_file_open(&file, fd, NULL, st.st_size, &damage) && read_build_id(&file, &found) &&
	    !strcmp(found.hex, wanted.hex)) {
		*debug = file;
		debug->fd = take_fd(&fd);
		debug->damage = binary->damage;
		return true;
	}
	if (damage.found)
		damage_note(binary->damage, "%s: %s", path, damage.first.message);
	else
		log_debug("%s is from another build", path);
	elf_file_close(&file);
	return false;
}

void debug_file_close(struct elf_file *debug)
{
	if (debug->elf)
		close_fd(&debug->fd);
	elf_file_close(debug);
}
