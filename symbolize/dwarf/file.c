// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/dwarf/file.h"

#include <stdio.h>

static const char *const section_names[NR_DWARF_SECTIONS] = {
	[DWARF_INFO] = "info", [DWARF_ABBREV] = "abbrev",	    [DWARF_LINE] = "line",
	[DWARF_STR] = "str",   [DWARF_STR_OFFSETS] = "str_offsets", [DWARF_LINE_STR] = "line_str",
	[DWARF_ADDR] = "addr", [DWARF_RANGES] = "ranges",	    [DWARF_RNGLISTS] = "rnglists",
};

bool dwarf_file_init(struct dwarf_file *file, struct elf_file *elf, const struct file_stamp *stamp,
		     const char *suffix, struct budget *budget)
{
	*file = (struct dwarf_file){ .budget = budget };
	if (elf->header.e_ident[EI_DATA] != ELFDATA2LSB)
		return false;
	for (int i = 0; i < NR_DWARF_SECTIONS; i++) {
		struct elf_section section;
		char name[32];

		snprintf(name, sizeof(name), ".debug_%s%s", section_names[i], suffix);
		if (elf_section_by_name(elf, name, &section))
			part_reader_init(&file->sections[i], elf, &section, stamp);
		/* Most runs read no lines, so that section has a limit of its own. */
		if (i != DWARF_LINE || file->sections[i].end > MAX_DWARF_SIZE)
			file->size += min(file->sections[i].end, MAX_DWARF_SIZE + 1);
	}
	file->sections[DWARF_INFO].reads_every_start = true;
	file->sections[DWARF_ABBREV].reads_every_start = true;
	budget->size += file->size;
	if (budget->size <= MAX_DWARF_SIZE)
		return file->size;
	damage_note(&budget->damage, "its DWARF is larger than %llu MiB and is skipped",
		    MAX_DWARF_SIZE / MiB);
	dwarf_file_deinit(file);
	return false;
}

void dwarf_file_deinit(struct dwarf_file *file)
{
	for (int i = 0; i < NR_DWARF_SECTIONS; i++)
		part_reader_deinit(&file->sections[i]);
	abbrev_table_deinit(&file->abbrevs);
	if (file->size)
		file->budget->size -= file->size;
	file->size = 0;
}

struct cursor dwarf_file_at(struct dwarf_file *file, enum dwarf_section which, u64 offset)
{
	struct cursor whole = part_read(&file->sections[which], 0, MAX_DWARF_SIZE);

	cursor_seek(&whole, offset);
	return whole;
}

bool dwarf_file_charge(struct dwarf_file *file)
{
	u64 bytes = 0;

	for (int i = 0; i < DWARF_STR; i++) {
		bytes += file->sections[i].work;
		file->sections[i].work = 0;
	}
	return budget_step(file->budget, 1 + bytes / 8);
}

void dwarf_file_trim(struct dwarf_file *file)
{
	for (int i = 0; i < DWARF_STR; i++)
		part_reader_trim(&file->sections[i]);
	abbrev_table_deinit(&file->abbrevs);
}

size_t dwarf_file_memory(const struct dwarf_file *file)
{
	size_t memory = file->abbrevs.abbrevs.capacity * sizeof(struct abbrev) +
			file->abbrevs.fields.capacity * sizeof(struct field);

	for (int i = 0; i < NR_DWARF_SECTIONS; i++)
		memory += part_reader_memory(&file->sections[i]);
	return memory;
}
