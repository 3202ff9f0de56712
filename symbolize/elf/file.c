// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/file.h"

#include <endian.h>

#include "base/io.h"
#include "base/text.h"

#define MAX_SECTION_NAME 64
#define MAX_DYNAMIC_SIZE MiB

static void note_libelf_error(struct elf_file *file, const char *what)
{
	damage_note(file->damage, "cannot read %s: %s", what, elf_errmsg(-1));
}

bool elf_check_part(struct elf_file *file, u64 offset, u64 size)
{
	if (offset > file->size || size > file->size - offset)
		damage_note(file->damage, "%llu bytes at offset %#llx are past the end of the file",
			    size, offset);
	else if (size > ELF_MAX_PART_SIZE)
		damage_note(file->damage, "the table at offset %#llx is larger than %llu MiB",
			    offset, ELF_MAX_PART_SIZE / MiB);
	else
		return true;
	return false;
}

bool elf_copy(struct elf_file *file, void *buffer, u64 offset, u64 size)
{
	if (!elf_check_part(file, offset, size))
		return false;
	if (file->image) {
		memcpy(buffer, (const char *)file->image + offset, size);
	} else if (read_at(file->fd, buffer, size, offset)) {
		damage_note(file->damage, "cannot read at offset %#llx: %m", offset);
		return false;
	}
	return true;
}

Elf_Data *elf_read(struct elf_file *file, u64 offset, u64 size, Elf_Type type)
{
	Elf_Data *data;

	if (!size || !elf_check_part(file, offset, size))
		return NULL;
	data = elf_getdata_rawchunk(file->elf, (s64)offset, size, type);
	if (!data)
		note_libelf_error(file, "a table");
	return data;
}

static struct cursor cursor_over_data(const Elf_Data *data)
{
	return data && data->d_buf ? cursor_over(data->d_buf, data->d_size) : cursor_over(NULL, 0);
}

static const char *section_name(struct elf_file *file, const struct elf_section *section)
{
	struct cursor names = file->section_names;

	cursor_seek(&names, section->header.sh_name);
	/* The search for the NUL is kept short, since every section may share one long name. */
	names = cursor_sub(&names, min(cursor_left(&names), (size_t)MAX_SECTION_NAME));
	return cursor_string(&names);
}

/* .zdebug_* sections predate SHF_COMPRESSED: "ZLIB", the big-endian size, and the stream. */
static bool is_zdebug(struct elf_file *file, const struct elf_section *section)
{
	return has_prefix(section_name(file, section), ".zdebug_");
}

/* gelf_getchdr() would read the whole section. */
static size_t read_compression_header(struct elf_file *file, struct elf_storage *storage)
{
	size_t size = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
	Elf_Data *data = elf_read(file, storage->offset, size, ELF_T_CHDR);
	const Elf64_Chdr *wide;
	const Elf32_Chdr *narrow;
	bool is_wide = size == sizeof(*wide);

	if (!data)
		return 0;
	wide = data->d_buf;
	narrow = data->d_buf;
	storage->size = is_wide ? wide->ch_size : narrow->ch_size;
	if ((is_wide ? wide->ch_type : narrow->ch_type) != ELFCOMPRESS_ZLIB)
		storage->method = STORED_OTHER;
	return size;
}

static size_t read_zdebug_header(struct elf_file *file, struct elf_storage *storage)
{
	u64 size;

	if (!elf_copy(file, &size, storage->offset + strlen("ZLIB"), sizeof(size)))
		return 0;
	storage->size = be64toh(size);
	return strlen("ZLIB") + sizeof(size);
}

struct elf_storage elf_section_storage(struct elf_file *file, const struct elf_section *section)
{
	const GElf_Shdr *header = &section->header;
	struct elf_storage storage = { STORED_PLAIN, header->sh_offset, header->sh_size,
				       header->sh_size };
	size_t skipped;

	if (!(header->sh_flags & SHF_COMPRESSED) && !is_zdebug(file, section))
		return storage;
	storage.method = STORED_ZLIB;
	skipped = header->sh_flags & SHF_COMPRESSED ? read_compression_header(file, &storage) :
						      read_zdebug_header(file, &storage);
	if (!skipped || skipped > storage.stored_size)
		return (struct elf_storage){ .method = STORED_OTHER };
	storage.offset += skipped;
	storage.stored_size -= skipped;
	return storage;
}

static bool decompress(const struct elf_section *section)
{
	if (section->header.sh_flags & SHF_COMPRESSED)
		return elf_compress(section->scn, 0, 0) > 0;
	return elf_compress_gnu(section->scn, 0, 0) > 0;
}

struct cursor elf_read_section(struct elf_file *file, const struct elf_section *section)
{
	const GElf_Shdr *header = &section->header;
	struct elf_storage storage = elf_section_storage(file, section);
	Elf_Data *data = NULL;

	if (storage.method == STORED_PLAIN)
		data = elf_read(file, header->sh_offset, header->sh_size, ELF_T_BYTE);
	else if (elf_check_part(file, header->sh_offset, header->sh_size) &&
		 storage.size <= ELF_MAX_PART_SIZE && decompress(section))
		data = elf_getdata(section->scn, NULL);
	else
		damage_note(file->damage, "cannot decompress section %zu",
			    elf_ndxscn(section->scn));
	return cursor_over_data(data);
}

u64 elf_offset_of(const struct elf_file *file, u64 address, u64 *offset)
{
	vec_for_each(segment, &file->segments) {
		u64 into = address - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && into < segment->p_filesz) {
			*offset = segment->p_offset + into;
			return segment->p_filesz - into;
		}
	}
	return 0;
}

struct cursor elf_read_address(struct elf_file *file, u64 address, u64 limit)
{
	u64 offset = 0, size = elf_offset_of(file, address, &offset);

	if (!size)
		damage_note(file->damage, "no segment holds the table at %#llx", address);
	return cursor_over_data(elf_read(file, offset, min(size, limit), ELF_T_BYTE));
}

bool elf_next_section(struct elf_file *file, struct elf_section *section)
{
	while ((section->scn = elf_nextscn(file->elf, section->scn))) {
		if (!gelf_getshdr(section->scn, &section->header)) {
			note_libelf_error(file, "the section headers");
			return false;
		}
		if (section->header.sh_type != SHT_NOBITS && section->header.sh_size)
			return true;
	}
	return false;
}

bool elf_section_is(struct elf_file *file, const struct elf_section *section, const char *name)
{
	const char *found = section_name(file, section);

	return is_zdebug(file, section) ? !strcmp(found + 2, name + 1) : !strcmp(found, name);
}

bool elf_section_by_name(struct elf_file *file, const char *name, struct elf_section *section)
{
	*section = (struct elf_section){};
	while (elf_next_section(file, section))
		if (elf_section_is(file, section, name))
			return true;
	return false;
}

const GElf_Phdr *elf_segment_by_type(const struct elf_file *file, u32 type)
{
	vec_for_each(segment, &file->segments)
		if (segment->p_type == type)
			return segment;
	return NULL;
}

Elf_Data *elf_read_dynamic(struct elf_file *file)
{
	const GElf_Phdr *segment = elf_segment_by_type(file, PT_DYNAMIC);

	if (!segment)
		return NULL;
	return elf_read(file, segment->p_offset, min(segment->p_filesz, MAX_DYNAMIC_SIZE),
			ELF_T_DYN);
}

u64 elf_dynamic_value(Elf_Data *dynamic, s64 tag)
{
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(dynamic, i, &entry) && entry.d_tag != DT_NULL; i++)
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	return 0;
}

/*
 * When e_shnum is 0, the number of sections is in the size field of section 0. libelf allocates
 * memory for all sections as it opens a file, and a sparse file can claim billions, so this check
 * must come before libelf.
 */
static bool has_too_many_sections(struct elf_file *file)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	u64 offset, count = 0;
	bool wide, swap;

	if (!elf_copy(file, &header, 0, sizeof(header)))
		return true;
	wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	swap = header.wide.e_ident[EI_DATA] == ELFDATA2MSB;
	offset = wide ? header.wide.e_shoff : header.narrow.e_shoff;
	if (!offset || (wide ? header.wide.e_shnum : header.narrow.e_shnum))
		return false;
	offset += wide ? offsetof(Elf64_Shdr, sh_size) : offsetof(Elf32_Shdr, sh_size);
	return swap || !elf_copy(file, &count, offset, wide ? 8 : 4) || count > ELF_MAX_SECTIONS;
}

static void find_code(struct elf_file *file)
{
	struct range code = { .start = ~0ULL };

	vec_for_each(segment, &file->segments)
		if (elf_segment_is_code(segment))
			range_widen(&code, segment->p_vaddr, segment->p_memsz);
	if (code.start >= code.end)
		return;
	if (code.end - code.start > ELF_MAX_CODE_SPAN) {
		damage_note(file->damage, "its code spans more than 4 GiB");
		code.end = code.start + ELF_MAX_CODE_SPAN;
	}
	file->code = code;
}

static bool read_segments(struct elf_file *file)
{
	size_t count;

	if (elf_getphdrnum(file->elf, &count) || count > ELF_MAX_SEGMENTS ||
	    count < file->header.e_phnum)
		return false;
	for (size_t i = 0; i < count; i++)
		if (!gelf_getphdr(file->elf, (int)i, vec_extend(&file->segments, 1)))
			return false;
	find_code(file);
	return true;
}

static void read_section_names(struct elf_file *file)
{
	struct elf_section names;
	size_t index;

	if (!file->header.e_shoff)
		return;
	names.scn = elf_getshdrstrndx(file->elf, &index) ? NULL : elf_getscn(file->elf, index);
	if (names.scn && gelf_getshdr(names.scn, &names.header))
		file->section_names = elf_read_section(file, &names);
	else
		damage_note(file->damage, "its section headers are cut off or corrupt");
}

static bool read_headers(struct elf_file *file)
{
	char magic[SELFMAG];

	if (file->size < SELFMAG || !elf_copy(file, magic, 0, SELFMAG) ||
	    memcmp(magic, ELFMAG, SELFMAG) != 0)
		return false;
	if (has_too_many_sections(file)) {
		damage_note(file->damage, "it has more than %u sections", ELF_MAX_SECTIONS);
		return false;
	}
	elf_version(EV_CURRENT);
	file->elf = file->image ? elf_memory(file->image, file->size) :
				  elf_begin(file->fd, ELF_C_READ, NULL);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header) || !read_segments(file)) {
		damage_note(file->damage, "its ELF headers are cut off or corrupt");
		return false;
	}
	read_section_names(file);
	return true;
}

bool elf_file_open(struct elf_file *file, int fd, const void *image, u64 size,
		   struct damage *damage)
{
	*file = (struct elf_file){
		.fd = fd,
		.image = image ? xmemdup(image, size) : NULL,
		.size = size,
		.damage = damage,
	};
	if (read_headers(file))
		return true;
	elf_file_close(file);
	return false;
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	free(file->image);
	vec_deinit(&file->segments);
	symbol_table_deinit(&file->exports);
	*file = (struct elf_file){};
}

u64 elf_copy_address(struct elf_file *file, void *buffer, u64 address, u64 limit)
{
	u64 offset, size = min(elf_offset_of(file, address, &offset), limit);

	return size && elf_copy(file, buffer, offset, size) ? size : 0;
}
