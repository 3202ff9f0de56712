// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/go/module.h"

/* The layouts are those of src/runtime/symtab.go and runtime2.go. */
static const struct go_format formats[] = {
	{ 0xfffffffa, 8, 24, 41, 0, 20, 12 },  /* Go 1.16 and 1.17 */
	{ 0xfffffff0, 4, 32, 37, 38, 20, 12 }, /* Go 1.18 and 1.19 */
	{ 0xfffffff1, 4, 32, 41, 40, 16, 4 },  /* Go 1.20 and later */
};

#define HEADER_SIZE 72
#define MAX_HEADER_PADDING 256
#define MAX_CANDIDATES 64
#define MAX_WRITABLE_SEGMENTS 4
#define GOFUNC_WORD_1_27 43
#define MODULEDATA_WORDS (GOFUNC_WORD_1_27 + 1)

struct go_slice {
	u64 address, length, capacity;
};

/* How runtime.moduledata starts, in every format. */
union moduledata {
	struct {
		u64 header;
		struct go_slice parts[GO_NR_PARTS];
		struct go_slice function_table;
		u64 find_function_table;
		u64 min_pc, max_pc;
		u64 text;
	};
	u64 words[MODULEDATA_WORDS];
};

static struct cursor read_relocations(struct elf_file *file)
{
	Elf_Data *dynamic = elf_read_dynamic(file);
	u64 address = elf_dynamic_value(dynamic, DT_RELA);
	u64 size = elf_dynamic_value(dynamic, DT_RELASZ);

	return address && size ? elf_read_address(file, address, size) : cursor_over(NULL, 0);
}

/*
 * Applies the relative relocations to @data, a copy of @range. Some linkers leave a pointer 0 in
 * the file, and put its value only in the relocation.
 */
static void relocate(struct elf_file *file, u8 *data, struct range range)
{
	struct cursor relocations = read_relocations(file);

	while (cursor_left(&relocations) >= sizeof(Elf64_Rela)) {
		u64 address = cursor_u64(&relocations), info = cursor_u64(&relocations);
		u64 addend = cursor_u64(&relocations);

		if (info && !ELF64_R_SYM(info) && range_holds(range, address, sizeof(addend)))
			memcpy(data + (address - range.start), &addend, sizeof(addend));
	}
}

u8 *go_copy_range(struct elf_file *file, struct range range)
{
	u64 offset = 0, size = range.end - range.start;
	u8 *data;

	if (!size || elf_offset_of(file, range.start, &offset) < size ||
	    !elf_check_part(file, offset, size))
		return NULL;
	data = xmalloc(size);
	if (!elf_copy(file, data, offset, size)) {
		free(data);
		return NULL;
	}
	return data;
}

static bool looks_like_moduledata(const union moduledata *data)
{
	u64 gap = data->parts[0].address - data->header;

	if (gap < HEADER_SIZE - sizeof(u64) || gap > MAX_HEADER_PADDING)
		return false;
	for (int i = 0; i < GO_NR_PARTS; i++)
		if (!data->parts[i].length || data->parts[i].length != data->parts[i].capacity)
			return false;
	return data->function_table.address == data->parts[GO_FUNCTIONS].address;
}

static bool read_header(struct elf_file *file, const union moduledata *data,
			struct go_module *module)
{
	struct range range = { data->header, data->header + HEADER_SIZE };
	u8 *bytes __free = go_copy_range(file, range);
	struct cursor header = cursor_over(bytes, bytes ? HEADER_SIZE : 0);
	u32 magic = cursor_u32(&header);

	*module = (struct go_module){};
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (formats[i].magic == magic)
			module->format = &formats[i];
	if (!module->format || cursor_u16(&header))
		return false;
	module->pc_quantum = cursor_u8(&header);
	if (!module->pc_quantum || cursor_u8(&header) != sizeof(u64))
		return false;
	module->nr_functions = cursor_u32(&header);
	cursor_seek(&header, module->format->header_offsets);
	for (int i = 0; i < GO_NR_PARTS; i++)
		if (data->header + cursor_u64(&header) != data->parts[i].address)
			return false;
	return module->nr_functions + 1ULL == data->function_table.length;
}

u64 go_module_entry(const struct go_module *module, u32 index)
{
	struct cursor table = module->parts[GO_FUNCTIONS];
	size_t size = module->format->address_size;

	cursor_seek(&table, 2 * size * index);
	return module->text + cursor_unsigned(&table, size);
}

/*
 * The function table must be sorted, and span min_pc to max_pc. The ends differ if an external
 * linker has put its stubs between the parts of a very large text.
 */
static bool entries_are_sound(const struct go_module *module, const union moduledata *data)
{
	if (go_module_entry(module, 0) != data->min_pc ||
	    go_module_entry(module, module->nr_functions) != data->max_pc ||
	    2ULL * module->format->address_size * module->nr_functions >
		    module->parts[GO_FUNCTIONS].end)
		return false;
	for (u32 i = 0; i < module->nr_functions; i++)
		if (go_module_entry(module, i) > go_module_entry(module, i + 1))
			return false;
	return true;
}

/*
 * Go 1.27 moved moduledata.gofunc without a new magic number, to a word that had held a slice's
 * capacity. A value at or above the end of the code is an address, and so marks the new layout.
 */
static u64 find_gofunc(const union moduledata *data, const struct go_format *format)
{
	u64 moved = data->words[GOFUNC_WORD_1_27];

	if (format == &formats[ARRAY_SIZE(formats) - 1] && moved >= data->max_pc)
		return moved;
	return data->words[format->gofunc_word];
}

static bool read_parts(struct elf_file *file, const union moduledata *data,
		       struct go_module *module)
{
	const struct go_slice *last = &data->parts[GO_FUNCTIONS];
	struct range range = { data->header, last->address + last->length };

	module->size = range.end - range.start;
	module->data = go_copy_range(file, range);
	if (!module->data)
		return false;
	for (int i = 0; i < GO_NR_PARTS; i++) {
		const struct go_slice *part = &data->parts[i];
		/* The length of GO_UNITS is in bytes or in words, by version. */
		u64 size = i == GO_UNITS ? part[1].address - part->address : part->length;

		if (!range_holds(range, part->address, size))
			return false;
		module->parts[i] = cursor_over(module->data + (part->address - range.start), size);
	}
	if (module->format->address_size == sizeof(u64)) {
		relocate(file, module->data, range);
	} else {
		module->text = data->text;
		module->gofunc = find_gofunc(data, module->format);
	}
	return range_holds(file->code, data->min_pc, data->max_pc - data->min_pc) &&
	       entries_are_sound(module, data);
}

static bool search(struct elf_file *file, u64 address, u64 size, struct go_module *module)
{
	struct range range = { address, address + size };
	u8 *bytes __free = go_copy_range(file, range);
	int candidates = 0;

	if (!bytes)
		return false;
	relocate(file, bytes, range);
	for (u64 at = 0; at + sizeof(union moduledata) <= size; at += sizeof(u64)) {
		const union moduledata *data = (const void *)(bytes + at);

		if (!looks_like_moduledata(data))
			continue;
		if (++candidates > MAX_CANDIDATES)
			break;
		if (!read_header(file, data, module))
			continue;
		if (read_parts(file, data, module))
			return true;
		damage_note(file->damage, "its Go tables are corrupt, or do not fit its code");
		break;
	}
	go_module_deinit(module);
	return false;
}

static bool search_segments(struct elf_file *file, struct go_module *module)
{
	int searched = 0;

	vec_for_each(segment, &file->segments) {
		u64 skip = -segment->p_vaddr % sizeof(u64);

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_W) ||
		    segment->p_filesz <= skip || ++searched > MAX_WRITABLE_SEGMENTS)
			continue;
		if (search(file, segment->p_vaddr + skip, segment->p_filesz - skip, module))
			return true;
	}
	return false;
}

bool go_module_read(struct elf_file *file, struct go_module *module)
{
	struct elf_section section;

	*module = (struct go_module){};
	if (file->header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    file->header.e_ident[EI_DATA] != ELFDATA2LSB)
		return false;
	if (!file->header.e_shoff)
		return search_segments(file, module);
	return (elf_section_by_name(file, ".go.module", &section) ||
		elf_section_by_name(file, ".noptrdata", &section)) &&
	       search(file, section.header.sh_addr, section.header.sh_size, module);
}

void go_module_deinit(struct go_module *module)
{
	free(module->data);
	memset(module, 0, sizeof(*module));
}
