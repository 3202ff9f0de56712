// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/unwind/from_elf.h"

#include <dwarf.h>

#include "frame.h"
#include "symbolize/go/module.h"
#include "symbolize/unwind/cfi.h"
#include "symbolize/unwind/cfi_program.h"

static bool is_native(const GElf_Ehdr *header)
{
	return header->e_machine == ARCH_ELF_MACHINE && header->e_ident[EI_CLASS] == ELFCLASS64 &&
	       header->e_ident[EI_DATA] == ELFDATA2LSB;
}

/* The size of .eh_frame is not recorded, but it ends with the last FDE of the search table. */
static u64 end_of_last_fde(struct elf_file *file, struct cursor *search_table, u64 count, u64 base)
{
	struct cursor fde;
	u64 last = 0;

	for (; count && cursor_left(search_table); count--) {
		cursor_u32(search_table); /* the start of the function */
		last = max(last, base + cursor_signed(search_table, 4));
	}
	fde = elf_read_address(file, last, sizeof(u32));
	return last + sizeof(u32) + cursor_u32(&fde);
}

/* Finds .eh_frame through PT_GNU_EH_FRAME, for a file without section headers. */
static void find_eh_frame_by_header(struct elf_file *file, struct cfi_input *input)
{
	const GElf_Phdr *segment = elf_segment_by_type(file, PT_GNU_EH_FRAME);
	u8 version, pointer_encoding, count_encoding, table_encoding;
	u64 start, count, size = ELF_MAX_PART_SIZE;
	struct cursor header;

	if (!segment || !segment->p_filesz)
		return;
	header = elf_read_address(file, segment->p_vaddr, segment->p_filesz);
	version = cursor_u8(&header);
	pointer_encoding = cursor_u8(&header);
	count_encoding = cursor_u8(&header);
	table_encoding = cursor_u8(&header);
	if (version != 1)
		cursor_fail(&header, "unknown version");
	start = cfi_read_pointer(&header, pointer_encoding, segment->p_vaddr);
	if (table_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4)) {
		count = cfi_read_pointer(&header, count_encoding, segment->p_vaddr);
		size = count ? end_of_last_fde(file, &header, count, segment->p_vaddr) - start : 0;
	}
	if (header.error) {
		damage_note(file->damage, ".eh_frame_hdr+%#zx: %s", header.position, header.error);
		return;
	}
	input->eh_frame = elf_read_address(file, start, size);
	input->eh_frame_address = start;
}

static struct range code_section(struct elf_file *file, const char *name)
{
	struct elf_section section;
	const GElf_Shdr *header = &section.header;

	if (!elf_section_by_name(file, name, &section) || !(header->sh_flags & SHF_EXECINSTR))
		return (struct range){};
	return (struct range){ header->sh_addr, header->sh_addr + header->sh_size };
}

static void find_generated_code(struct elf_file *file, struct cfi_input *input)
{
	static const char *const plts[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };

	for (size_t i = 0; i < ARRAY_SIZE(plts); i++)
		input->plts[i] = code_section(file, plts[i]);
	input->init_fini[0] = code_section(file, ".init");
	input->init_fini[1] = code_section(file, ".fini");
}

/*
 * Returns the span of the executable sections. An executable segment may also hold constants and
 * the dynamic linker's tables.
 */
static struct range find_text(struct elf_file *file)
{
	struct range text = { ~0ULL, 0 };
	struct elf_section section = {};
	const GElf_Shdr *header = &section.header;

	while (elf_next_section(file, &section))
		if ((header->sh_flags & SHF_EXECINSTR) &&
		    range_holds(file->code, header->sh_addr, header->sh_size))
			range_widen(&text, header->sh_addr, header->sh_size);
	return text.end ? text : file->code;
}

bool elf_read_unwind_table(struct elf_file *file, struct elf_file *debug, struct range skipped,
			   struct unwind_table *table)
{
	struct go_module go __cleanup(go_module_deinit) = {};
	struct cfi_input input = { .code = file->code, .file = file, .skipped = skipped };
	struct elf_section section;

	if (!is_native(&file->header))
		return false;
	if (go_module_read(file, &go))
		input.go = &go;
	if (elf_section_by_name(file, ".eh_frame", &section)) {
		input.eh_frame = elf_read_section(file, &section);
		input.eh_frame_address = section.header.sh_addr;
	} else {
		find_eh_frame_by_header(file, &input);
	}
	if (elf_section_by_name(file, ".debug_frame", &section))
		input.debug_frame = elf_read_section(file, &section);
	else if (debug && elf_section_by_name(debug, ".debug_frame", &section))
		input.debug_frame = elf_read_section(debug, &section);
	find_generated_code(file, &input);
	input.text = find_text(file);
	return cfi_compile(&input, table, file->damage);
}
