// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/ruby_tls.h"

#include "tls.h"

/* Any relocation for one of the file's own variables tells where they all are. */
static bool follow_relocation(struct ruby_layout *layout, const GElf_Rela *relocation,
			      Elf_Data *symbols)
{
	u32 type = GELF_R_TYPE(relocation->r_info), index = GELF_R_SYM(relocation->r_info);
	GElf_Sym symbol = {};

	if (type != ARCH_TLS_MODULE_RELOCATION && type != ARCH_TLS_OFFSET_RELOCATION &&
	    type != ARCH_TLS_DESCRIPTOR_RELOCATION)
		return false;
	if (index && (!gelf_getsym(symbols, (int)index, &symbol) || symbol.st_shndx == SHN_UNDEF))
		return false;

	layout->tls_word = relocation->r_offset;
	layout->tls_offset = (s64)(ARCH_TLS_OFFSET_BIAS - symbol.st_value - relocation->r_addend);
	layout->tls = type == ARCH_TLS_MODULE_RELOCATION ? RUBY_TLS_MODULE : RUBY_TLS_OFFSET;
	if (type == ARCH_TLS_DESCRIPTOR_RELOCATION) {
		layout->tls = RUBY_TLS_DESCRIPTOR;
		layout->tls_word += sizeof(u64); /* the argument follows the function */
	}
	return true;
}

static Elf_Data *read_table(struct elf_file *file, const char *name, Elf_Type type)
{
	struct elf_section section;

	if (!elf_section_by_name(file, name, &section))
		return NULL;
	return elf_read(file, section.header.sh_offset, section.header.sh_size, type);
}

static bool find_relocation(struct ruby_layout *layout, struct elf_file *file, const char *name)
{
	Elf_Data *relocations = read_table(file, name, ELF_T_RELA);
	Elf_Data *symbols = read_table(file, ".dynsym", ELF_T_SYM);
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(relocations, i, &relocation); i++)
		if (follow_relocation(layout, &relocation, symbols))
			return true;
	return false;
}

/* musl has no symbol versions. */
static bool is_for_glibc(struct elf_file *file)
{
	static const char version[] = "GLIBC_2.";
	Elf_Data *names = read_table(file, ".dynstr", ELF_T_BYTE);

	return names && memmem(names->d_buf, names->d_size, version, strlen(version));
}

bool ruby_find_tls(struct ruby_layout *layout, struct elf_file *file)
{
	const GElf_Phdr *segment = elf_segment_by_type(file, PT_TLS);

	if (!segment)
		return false;
	layout->tls_size = min((u64)segment->p_memsz, (u64)RUBY_MAX_TLS_SIZE);
	if (file->header.e_type == ET_EXEC || elf_segment_by_type(file, PT_INTERP)) {
		layout->tls = RUBY_TLS_FIXED;
		layout->tls_offset =
			arch_program_tls_offset(segment->p_memsz, segment->p_align ?: 1);
		return true;
	}
	layout->tls_vector = ARCH_TLS_VECTOR;
	layout->tls_vector_stride = (is_for_glibc(file) ? 2 : 1) * sizeof(u64);
	return find_relocation(layout, file, ".rela.dyn") ||
	       find_relocation(layout, file, ".rela.plt");
}
