// SPDX-License-Identifier: BSD-2-Clause
#include "symbolize/elf/embedded.h"

#include "base/io.h"
#include "symbolize/elf/file.h"

#define ALIGNMENT (4 * KiB) /* the smallest page */
#define COPY_STEP (256 * KiB)

/* A ZIP member's local header ends with the sizes of its name and its padding, which follow. */
#define ZIP_MAGIC "PK\3\4"
#define ZIP_SIZES_AT 26
#define MAX_ZIP_HEADER_SIZE (68 * KiB)

static void *read_table(const struct binary *outer, u64 offset, size_t size)
{
	void *table = xmalloc(size);

	if (binary_read(outer, offset, table, size))
		return table;
	free(table);
	return NULL;
}

static bool has_elf_header(const struct binary *outer, u64 offset, Elf64_Ehdr *header)
{
	return binary_read(outer, offset, header, sizeof(*header)) &&
	       !memcmp(header->e_ident, ELFMAG, SELFMAG);
}

static void measure_segments(const struct binary *outer, u64 offset, const Elf64_Ehdr *header,
			     struct elf_extent *extent)
{
	size_t count = min((size_t)header->e_phnum, (size_t)ELF_MAX_SEGMENTS);
	Elf64_Phdr *segments __free =
		read_table(outer, offset + header->e_phoff, count * sizeof(*segments));

	for (size_t i = 0; segments && i < count; i++) {
		range_widen(&extent->whole, offset, segments[i].p_offset + segments[i].p_filesz);
		if (elf_segment_is_code(&segments[i]))
			range_widen(&extent->code, offset + segments[i].p_offset,
				    segments[i].p_filesz);
	}
}

static void measure_sections(const struct binary *outer, u64 offset, const Elf64_Ehdr *header,
			     struct elf_extent *extent)
{
	size_t size = header->e_shnum * sizeof(Elf64_Shdr);
	Elf64_Shdr *sections __free = read_table(outer, offset + header->e_shoff, size);

	if (!sections)
		return;
	range_widen(&extent->whole, offset, header->e_shoff + size);
	for (size_t i = 0; i < header->e_shnum; i++)
		if (sections[i].sh_type != SHT_NOBITS)
			range_widen(&extent->whole, offset,
				    sections[i].sh_offset + sections[i].sh_size);
}

bool elf_code_offsets(const struct binary *binary, struct range *code)
{
	struct elf_extent extent = { .code.start = ~0ULL };
	Elf64_Ehdr header;

	if (!has_elf_header(binary, 0, &header))
		return false;
	measure_segments(binary, 0, &header, &extent);
	*code = header.e_ident[EI_CLASS] == ELFCLASS64 ? extent.code : (struct range){ 0, ~0ULL };
	return true;
}

/* An ELF header whose code is not in @mapped is skipped: it may be data inside the wanted file. */
bool embedded_find(const struct binary *outer, struct range mapped, u64 *budget,
		   struct elf_extent *extent)
{
	u64 offset = round_down(mapped.start, ALIGNMENT);

	for (; offset && *budget >= ALIGNMENT; offset -= ALIGNMENT) {
		Elf64_Ehdr header;
		char last_byte;

		*budget -= ALIGNMENT;
		if (!has_elf_header(outer, offset, &header) ||
		    header.e_ident[EI_CLASS] != ELFCLASS64)
			continue;
		*extent = (struct elf_extent){ .whole.start = offset, .code.start = ~0ULL };
		measure_segments(outer, offset, &header, extent);
		*budget -= min(*budget, header.e_phnum * (u64)sizeof(Elf64_Phdr));
		if (!ranges_overlap(extent->code, mapped))
			continue;
		measure_sections(outer, offset, &header, extent);
		*budget -= min(*budget, header.e_shnum * (u64)sizeof(Elf64_Shdr));
		return extent->whole.end > offset &&
		       binary_read(outer, extent->whole.end - 1, &last_byte, 1);
	}
	return false;
}

char *embedded_path(const struct binary *outer, const char *outer_path, u64 offset)
{
	size_t size = min(offset, (u64)MAX_ZIP_HEADER_SIZE);
	char *lead __free = read_table(outer, offset - size, size), *at = lead;

	for (; at && (at = memmem(at, lead + size - at, ZIP_MAGIC, strlen(ZIP_MAGIC))); at++) {
		struct cursor header = cursor_over(at, lead + size - at);
		u16 name_size, padding_size;
		const char *name;

		cursor_seek(&header, ZIP_SIZES_AT);
		name_size = cursor_u16(&header);
		padding_size = cursor_u16(&header);
		name = cursor_bytes(&header, name_size);
		if (name && name_size && cursor_left(&header) == padding_size)
			return xasprintf("%s!/%.*s", outer_path, name_size, name);
	}
	return xasprintf("%s@0x%llx", outer_path, offset);
}

bool embedded_copy(const struct binary *outer, struct range part, int fd)
{
	char *buffer __free = xmalloc(COPY_STEP);

	for (u64 at = part.start; at < part.end; at += COPY_STEP) {
		size_t size = min(part.end - at, COPY_STEP);

		errno = ENODATA;
		if (!binary_read(outer, at, buffer, size) ||
		    write(fd, buffer, size) != (ssize_t)size)
			return false;
	}
	return true;
}
