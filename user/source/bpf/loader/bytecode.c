// SPDX-License-Identifier: BSD-2-Clause
#include "source/bpf/loader/bytecode.h"

#include <assert.h>
#include <bpf/btf.h>
#include <gelf.h>

#include "base/cursor.h"
#include "base/log.h"

#define INSN_SIZE sizeof(struct bpf_insn)
#define BTF_EXT_FIXED_SIZE 4 /* the magic number, the version and the flags */

struct linker {
	struct bytecode *code;
	const struct bpf_object *object;
	Elf *elf;
	size_t names;
	u32 *starts; /* by section: the index of its first instruction */
};

u32 bytecode_map_index(const struct bpf_object *object, const struct bpf_map *map)
{
	u32 index = 0;

	assert(map);
	while ((map = bpf_object__prev_map(object, map)))
		index++;
	return index;
}

static const char *name_at(const struct linker *linker, size_t offset)
{
	return elf_strptr(linker->elf, linker->names, offset);
}

static Elf_Scn *find_section(const struct linker *linker, const char *name)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(linker->elf, section)))
		if (!strcmp(name_at(linker, elf64_getshdr(section)->sh_name), name))
			break;
	assert(section);
	return section;
}

/* The addend is in the instruction: for a call in instructions less one, and otherwise in bytes. */
static void relocate(const struct linker *linker, u32 index, const Elf64_Sym *symbol)
{
	const Elf64_Shdr *section = elf64_getshdr(elf_getscn(linker->elf, symbol->st_shndx));
	const char *name = name_at(linker, section->sh_name);
	struct bpf_insn *insn = &linker->code->insns.items[index];

	if (section->sh_flags & SHF_EXECINSTR) {
		u32 function = linker->starts[symbol->st_shndx] + symbol->st_value / INSN_SIZE;

		function += insn_is_call(insn) ? insn->imm + 1 : insn->imm / (s32)INSN_SIZE;
		insn->src_reg = insn_is_call(insn) ? BPF_PSEUDO_CALL : BPF_PSEUDO_FUNC;
		insn->imm = (s32)(function - index - 1);
		return;
	}
	if (!strcmp(name, ".maps")) {
		name = name_at(linker, symbol->st_name);
		insn->src_reg = BPF_PSEUDO_MAP_FD;
	} else {
		insn[1].imm = insn->imm + (s32)symbol->st_value;
		insn->src_reg = BPF_PSEUDO_MAP_VALUE;
	}
	insn->imm = (s32)bytecode_map_index(linker->object,
					    bpf_object__find_map_by_name(linker->object, name));
}

static void relocate_section(const struct linker *linker, Elf_Scn *section)
{
	const Elf64_Shdr *header = elf64_getshdr(section);
	const Elf64_Sym *symbols =
		elf_getdata(elf_getscn(linker->elf, header->sh_link), NULL)->d_buf;
	const Elf64_Rel *relocations = elf_getdata(section, NULL)->d_buf;

	for (size_t i = 0; i < header->sh_size / sizeof(*relocations); i++)
		relocate(linker,
			 linker->starts[header->sh_info] + relocations[i].r_offset / INSN_SIZE,
			 &symbols[ELF64_R_SYM(relocations[i].r_info)]);
}

/* A table has a group of records for each section of code. */
static void read_table(const struct linker *linker, struct bytecode_records *records,
		       struct cursor table)
{
	const struct btf *btf = bpf_object__btf(linker->object);

	records->record_words = cursor_u32(&table) / sizeof(u32);
	while (cursor_left(&table)) {
		Elf_Scn *section =
			find_section(linker, btf__str_by_offset(btf, cursor_u32(&table)));
		size_t count = (size_t)cursor_u32(&table) * records->record_words;
		u32 *words = vec_extend(&records->words, count);

		memcpy(words, cursor_bytes(&table, count * sizeof(u32)), count * sizeof(u32));
		for (size_t i = 0; i < count; i += records->record_words)
			words[i] = linker->starts[elf_ndxscn(section)] + words[i] / INSN_SIZE;
	}
}

static void read_tables(const struct linker *linker)
{
	const Elf_Data *data = elf_getdata(find_section(linker, ".BTF.ext"), NULL);
	struct cursor header = cursor_over(data->d_buf, data->d_size);
	const char *body;

	cursor_seek(&header, BTF_EXT_FIXED_SIZE);
	body = (const char *)data->d_buf + cursor_u32(&header);
	for (enum bytecode_table i = 0; i < NR_BYTECODE_TABLES; i++) {
		u32 offset = cursor_u32(&header), size = cursor_u32(&header);

		/* The largest table serves only the verifier's log, which is for -v. */
		if (i != TABLE_OF_SOURCE || log_enabled(LOG_DEBUG))
			read_table(linker, &linker->code->tables[i],
				   cursor_over(body + offset, size));
	}
}

void bytecode_link(struct bytecode *code, const struct bpf_object *object, const void *image,
		   size_t size)
{
	struct linker linker = { .code = code,
				 .object = object,
				 .elf = elf_memory((char *)image, size) };
	const Elf64_Ehdr *header = elf64_getehdr(linker.elf);

	*code = (struct bytecode){};
	/* bpftool's linker keeps the names of sections and of symbols in one table. */
	linker.names = header->e_shstrndx;
	linker.starts = xcalloc(header->e_shnum, sizeof(*linker.starts));
	for (Elf_Scn *section = NULL; (section = elf_nextscn(linker.elf, section));) {
		const Elf64_Shdr *facts = elf64_getshdr(section);

		linker.starts[elf_ndxscn(section)] = code->insns.count;
		if (facts->sh_flags & SHF_EXECINSTR)
			vec_append(&code->insns, (const char *)image + facts->sh_offset,
				   facts->sh_size / INSN_SIZE);
	}
	for (Elf_Scn *section = NULL; (section = elf_nextscn(linker.elf, section));)
		if (elf64_getshdr(section)->sh_type == SHT_REL)
			relocate_section(&linker, section);
	read_tables(&linker);
	free(linker.starts);
	elf_end(linker.elf);
}

void bytecode_deinit(struct bytecode *code)
{
	vec_deinit(&code->insns);
	for (enum bytecode_table i = 0; i < NR_BYTECODE_TABLES; i++)
		vec_deinit(&code->tables[i].words);
}

u32 bytecode_find_function(const struct bytecode *code, const struct btf *btf, const char *name)
{
	const struct bpf_func_info *function = (void *)code->tables[TABLE_OF_FUNCTIONS].words.items;

	while (strcmp(btf__name_by_offset(btf, btf__type_by_id(btf, function->type_id)->name_off),
		      name))
		function++;
	return function->insn_off;
}
