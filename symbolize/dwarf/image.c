// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/image.h"

#include <stdio.h>

/* Zeros after each section, since libdw trusts a string section to end with one. */
#define PADDING 16
#define NAME_SIZE 32

static const char section_names[NR_DWARF_SECTIONS][NAME_SIZE] = {
	[DWARF_INFO] = ".debug_info",	      [DWARF_ABBREV] = ".debug_abbrev",
	[DWARF_STR] = ".debug_str",	      [DWARF_STR_OFFSETS] = ".debug_str_offsets",
	[DWARF_LINE_STR] = ".debug_line_str", [DWARF_ADDR] = ".debug_addr",
	[DWARF_RANGES] = ".debug_ranges",     [DWARF_RNGLISTS] = ".debug_rnglists",
	[DWARF_LINE] = ".debug_line",
};

enum {
	SHELL_NAMES = 1,
	SHELL_FIRST,
	NR_SHELL_SECTIONS = SHELL_FIRST + NR_DWARF_SECTIONS,
};

/* The empty ELF file that libdw is given. */
struct dwarf_shell {
	Elf64_Ehdr header;
	Elf64_Shdr sections[NR_SHELL_SECTIONS];
	char names[NR_DWARF_SECTIONS][NAME_SIZE];
};

static bool find_section(struct elf_file *file, enum dwarf_section which, enum dwarf_parts parts,
			 struct elf_section *section)
{
	char name[NAME_SIZE + sizeof(".dwo")];

	if (which == DWARF_LINE && parts != DWARF_WITH_LINES)
		return false;
	snprintf(name, sizeof(name), "%.*s%s", NAME_SIZE, section_names[which],
		 parts == DWARF_SPLIT ? ".dwo" : "");
	return elf_section_by_name(file, name, section);
}

bool dwarf_image_read(struct dwarf_image *image, struct elf_file *file, enum dwarf_parts parts,
		      u64 limit)
{
	struct elf_section sections[NR_DWARF_SECTIONS];
	u64 sizes[NR_DWARF_SECTIONS] = {}, total = 0;
	u8 *next;

	for (int i = 0; i < NR_DWARF_SECTIONS; i++) {
		if (find_section(file, i, parts, &sections[i]))
			sizes[i] = min(elf_section_size(file, &sections[i]), limit + 1);
		total += sizes[i];
	}
	if (!total || file->header.e_ident[EI_DATA] != ELFDATA2LSB)
		return false;
	if (total > limit) {
		damage_note(file->damage, "its DWARF is larger than %llu MiB and is skipped",
			    MAX_DWARF_SIZE / MiB);
		return false;
	}
	image->size = total + (u64)NR_DWARF_SECTIONS * PADDING;
	next = image->memory = xcalloc(1, image->size);
	for (int i = 0; i < NR_DWARF_SECTIONS; i++) {
		if (sizes[i] && !elf_copy_section(file, &sections[i], next, sizes[i])) {
			dwarf_image_deinit(image);
			return false;
		}
		image->sections[i] = cursor_over(next, sizes[i]);
		next += sizes[i] + PADDING;
	}
	return true;
}

static struct dwarf_shell *make_shell(void)
{
	struct dwarf_shell *shell = xcalloc(1, sizeof(*shell));

	shell->header = (Elf64_Ehdr){
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_DYN,
		.e_version = EV_CURRENT,
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_shoff = offsetof(struct dwarf_shell, sections),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = NR_SHELL_SECTIONS,
		.e_shstrndx = SHELL_NAMES,
	};
	shell->sections[SHELL_NAMES] = (Elf64_Shdr){
		.sh_name = NAME_SIZE - 1,
		.sh_type = SHT_STRTAB,
		.sh_offset = offsetof(struct dwarf_shell, names),
		.sh_size = sizeof(shell->names),
	};
	for (int i = 0; i < NR_DWARF_SECTIONS; i++)
		shell->sections[SHELL_FIRST + i] = (Elf64_Shdr){ .sh_name = i * NAME_SIZE,
								 .sh_type = SHT_PROGBITS,
								 .sh_size = 1 };
	memcpy(shell->names, section_names, sizeof(section_names));
	return shell;
}

static bool point_at(Elf_Data *data, struct cursor section)
{
	if (data) {
		data->d_buf = (void *)section.data;
		data->d_size = section.end;
	}
	return data;
}

bool dwarf_image_begin(struct dwarf_image *image)
{
	/* libdw refuses a file with neither units nor lines, yet dwz may share only strings. */
	if (!image->sections[DWARF_LINE].end)
		image->sections[DWARF_LINE].end = 1; /* one byte of the padding */
	image->shell = make_shell();
	image->elf = elf_memory((char *)image->shell, sizeof(*image->shell));
	for (int i = 0; i < NR_DWARF_SECTIONS; i++) {
		Elf_Scn *section = elf_getscn(image->elf, SHELL_FIRST + i);

		/* elfutils 0.188 and 0.192 differ in which of these two buffers they read. */
		if (!point_at(elf_getdata(section, NULL), image->sections[i]) ||
		    !point_at(elf_rawdata(section, NULL), image->sections[i]))
			return false;
	}
	image->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	return image->dwarf;
}

void dwarf_image_deinit(struct dwarf_image *image)
{
	dwarf_end(image->dwarf);
	elf_end(image->elf);
	free(image->shell);
	free(image->memory);
	*image = (struct dwarf_image){};
}
