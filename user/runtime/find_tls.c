// SPDX-License-Identifier: BSD-2-Clause
#include "runtime/find_tls.h"

#include "tls.h"

struct relocations {
	Elf_Data *table;
	Elf_Data *symbols;
};

/* Finds the offset of @relocation's variable in the TLS block. Fails if another file defines it. */
static bool find_variable(const struct relocations *all, const GElf_Rela *relocation, u64 *offset)
{
	u32 index = GELF_R_SYM(relocation->r_info);
	GElf_Sym symbol = {};

	if (index &&
	    (!gelf_getsym(all->symbols, (int)index, &symbol) || symbol.st_shndx == SHN_UNDEF))
		return false;
	*offset = symbol.st_value + relocation->r_addend;
	return true;
}

/*
 * On POWER, glibc gives a block in static TLS the module number 0, and stores an offset from the
 * thread pointer in the next GOT word. That offset leads to the variable that the word's own
 * relocation names or, if the word has no relocation, to the biased start of the block. Returns
 * that place's offset in the block.
 */
static u64 variable_after_module(const struct relocations *all, u64 module_word)
{
	GElf_Rela next;
	u64 offset;

	for (int i = 0; gelf_getrela(all->table, i, &next); i++)
		if (next.r_offset == module_word + sizeof(u64) &&
		    find_variable(all, &next, &offset))
			return offset;
	return ARCH_TLS_BLOCK_BIAS;
}

/* A TLS relocation for any of the file's own variables locates the whole block. */
static bool follow_relocation(struct tls_block *tls, const struct relocations *all,
			      const GElf_Rela *relocation)
{
	u32 type = GELF_R_TYPE(relocation->r_info);
	u64 variable;

	if (type != ARCH_TLS_MODULE_RELOCATION && type != ARCH_TLS_OFFSET_RELOCATION &&
	    type != ARCH_TLS_DESCRIPTOR_RELOCATION)
		return false;
	if (!find_variable(all, relocation, &variable))
		return false;

	tls->model = TLS_OFFSET;
	tls->word = relocation->r_offset;
	if (type == ARCH_TLS_MODULE_RELOCATION) {
		tls->model = TLS_MODULE;
		variable = variable_after_module(all, relocation->r_offset);
	} else if (type == ARCH_TLS_DESCRIPTOR_RELOCATION) {
		tls->model = TLS_DESCRIPTOR;
		tls->word += sizeof(u64); /* the argument follows the function */
	}
	tls->offset = (s64)(ARCH_TLS_OFFSET_BIAS - variable);
	return true;
}

static Elf_Data *read_table(struct elf_file *file, const char *name, Elf_Type type)
{
	struct elf_section section;

	if (!elf_section_by_name(file, name, &section))
		return NULL;
	return elf_read(file, section.header.sh_offset, section.header.sh_size, type);
}

static bool find_relocation(struct tls_block *tls, struct elf_file *file, const char *name)
{
	struct relocations all = { read_table(file, name, ELF_T_RELA),
				   read_table(file, ".dynsym", ELF_T_SYM) };
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(all.table, i, &relocation); i++)
		if (follow_relocation(tls, &all, &relocation))
			return true;
	return false;
}

/* Tells glibc from musl, which has no symbol versions. A DTV entry has two words in glibc only. */
static bool is_for_glibc(struct elf_file *file)
{
	static const char version[] = "GLIBC_2.";
	Elf_Data *names = read_table(file, ".dynstr", ELF_T_BYTE);

	return names && memmem(names->d_buf, names->d_size, version, strlen(version));
}

bool find_tls(struct tls_block *tls, struct elf_file *file)
{
	const GElf_Phdr *segment = elf_segment_by_type(file, PT_TLS);

	if (!segment)
		return false;
	tls->size = min((u64)segment->p_memsz, (u64)MAX_TLS_BLOCK_SIZE);
	if (file->header.e_type == ET_EXEC || elf_segment_by_type(file, PT_INTERP)) {
		tls->model = TLS_FIXED;
		tls->offset = arch_program_tls_offset(segment->p_memsz, segment->p_align ?: 1);
		return true;
	}
	tls->vector = ARCH_TLS_VECTOR;
	tls->vector_stride = (is_for_glibc(file) ? 2 : 1) * sizeof(u64);
	return find_relocation(tls, file, ".rela.dyn") || find_relocation(tls, file, ".rela.plt");
}
