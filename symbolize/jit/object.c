// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/jit/object.h"

#include "frame.h"
#include "symbolize/elf/file.h"
#include "symbolize/unwind/cfi.h"

static bool set_code(struct jit_object *object, struct range code)
{
	if (!code.start || code.start >= code.end || code.end - code.start > MAX_JIT_OBJECT_SPAN)
		return false;
	object->symbols.code = object->code = code;
	return true;
}

static void compile_rules(struct jit_object *object, struct cfi_input input)
{
	input.code = object->code;
	cfi_compile(&input, &object->table, &(struct damage){});
}

/* A section of code need not have contents in the image, so elf_next_section() would skip it. */
static struct range find_code(struct elf_file *file)
{
	struct range code = { ~0ULL, 0 };
	GElf_Shdr header;

	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(file->elf, scn));)
		if (gelf_getshdr(scn, &header) && header.sh_flags & SHF_EXECINSTR &&
		    header.sh_addr && header.sh_size)
			range_widen(&code, header.sh_addr, header.sh_size);
	return code;
}

static bool find_section(struct elf_file *file, size_t index, struct elf_section *section)
{
	section->scn = elf_getscn(file->elf, index);
	return section->scn && gelf_getshdr(section->scn, &section->header);
}

/* A small image must not inflate to a large table. */
static struct cursor read_plain(struct elf_file *file, const struct elf_section *section)
{
	return elf_section_storage(file, section).method == STORED_PLAIN ?
		       elf_read_section(file, section) :
		       cursor_over(NULL, 0);
}

/* In a relocatable image, a symbol is relative to its section, which has its load address. */
static void add_symbol(struct jit_object *object, struct elf_file *file, const GElf_Sym *symbol)
{
	struct elf_section home = {};

	if (GELF_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF ||
	    symbol->st_name >= object->symbols.names.count ||
	    !object->symbols.names.items[symbol->st_name])
		return;
	if (file->header.e_type == ET_REL && symbol->st_shndx != SHN_ABS &&
	    !find_section(file, symbol->st_shndx, &home))
		return;
	symbol_table_add(&object->symbols, home.header.sh_addr + symbol->st_value, symbol->st_size,
			 symbol->st_name,
			 GELF_ST_BIND(symbol->st_info) == STB_LOCAL ? SYMBOL_LOCAL : SYMBOL_GLOBAL);
}

static void read_symbols(struct jit_object *object, struct elf_file *file)
{
	struct elf_section table, strings;
	struct cursor names;
	Elf_Data *symbols;
	GElf_Sym symbol;

	if (!elf_section_by_name(file, ".symtab", &table) ||
	    !find_section(file, table.header.sh_link, &strings))
		return;
	names = read_plain(file, &strings);
	vec_append(&object->symbols.names, names.data, cursor_left(&names));
	vec_push(&object->symbols.names, '\0');
	symbols = elf_read(file, table.header.sh_offset, table.header.sh_size, ELF_T_SYM);
	for (int i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++)
		add_symbol(object, file, &symbol);
}

static void read_rules(struct jit_object *object, struct elf_file *file, jit_memory_reader *read,
		       void *context)
{
	struct elf_section section;
	struct cfi_input input = {};
	void *loaded __free = NULL;

	if (elf_section_by_name(file, ".eh_frame", &section)) {
		input.eh_frame = read_plain(file, &section);
		input.eh_frame_address = section.header.sh_addr;
	}
	if (cursor_left(&input.eh_frame) && elf_section_by_name(file, ".rela.eh_frame", &section)) {
		size_t size = cursor_left(&input.eh_frame);

		loaded = xmalloc(size);
		input.eh_frame = cursor_over(
			loaded, read(context, loaded, size, input.eh_frame_address) ? size : 0);
	}
	if (elf_section_by_name(file, ".debug_frame", &section) &&
	    !elf_section_by_name(file, ".rela.debug_frame", &(struct elf_section){}))
		input.debug_frame = read_plain(file, &section);
	compile_rules(object, input);
}

bool jit_object_read_elf(struct jit_object *object, struct cursor image, jit_memory_reader *read,
			 void *context)
{
	struct damage damage = {};
	struct elf_file file;
	bool has_code;

	if (!cursor_left(&image) ||
	    !elf_file_open(&file, -1, image.data + image.position, cursor_left(&image), &damage))
		return false;
	has_code = file.header.e_machine == ARCH_ELF_MACHINE && set_code(object, find_code(&file));
	if (has_code) {
		read_rules(object, &file, read, context);
		read_symbols(object, &file);
		symbol_table_finish(&object->symbols, object->table.words ? &object->table : NULL);
	}
	elf_file_close(&file);
	return has_code;
}

bool jit_object_read_eh_frame(struct jit_object *object, struct cursor eh_frame, u64 address)
{
	if (!set_code(object, cfi_span(eh_frame, address)))
		return false;
	compile_rules(object,
		      (struct cfi_input){ .eh_frame = eh_frame, .eh_frame_address = address });
	return true;
}

bool jit_object_set_function(struct jit_object *object, struct range code, const char *name,
			     struct cursor eh_frame, u64 eh_frame_address)
{
	if (!set_code(object, code))
		return false;
	if (cursor_left(&eh_frame))
		compile_rules(object, (struct cfi_input){ .eh_frame = eh_frame,
							  .eh_frame_address = eh_frame_address });
	if (*name) {
		vec_append(&object->symbols.names, name, strlen(name) + 1);
		symbol_table_add(&object->symbols, code.start, code.end - code.start, 0,
				 SYMBOL_GLOBAL);
		symbol_table_finish(&object->symbols, NULL);
	}
	return true;
}

const char *jit_object_name(const struct jit_object *object, u64 address)
{
	struct function function;

	return symbol_table_find(&object->symbols, address, &function) ? function.name : NULL;
}

const struct unwind_rule *jit_object_rule(const struct jit_object *object, u64 address)
{
	const struct unwind_rule *rule =
		object->table.words ? unwind_table_rule_at(&object->table, address) : NULL;

	return rule && rule->kind != UNWIND_NONE ? rule : NULL;
}

size_t jit_object_memory(const struct jit_object *object)
{
	return (object->table.words ? unwind_table_size(&object->table) : 0) +
	       object->symbols.names.capacity +
	       object->symbols.ranges.capacity * sizeof(struct symbol_range);
}

void jit_object_deinit(struct jit_object *object)
{
	symbol_table_deinit(&object->symbols);
	unwind_table_deinit(&object->table);
}
