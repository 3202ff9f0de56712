/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A copy of a file's DWARF sections in our own memory, and libdw's handle on that copy.
 *
 * Given a real file, libdw inflates every section that it knows, whatever its size, and opens the
 * path in .gnu_debugaltlink. So libdw gets an empty ELF file whose sections point to the data that
 * we chose to read. libdw would also open a split unit's path if dwarf_get_units() or
 * dwarf_cu_info() were asked for a "subdie", so no caller may ask for one.
 */
#pragma once

#include <elfutils/libdw.h>

#include "symbolize/elf/file.h"

#define MAX_DWARF_SIZE (512 * MiB) /* of the sections that are read, once decompressed */

enum dwarf_section {
	DWARF_INFO,
	DWARF_ABBREV,
	DWARF_STR,
	DWARF_STR_OFFSETS,
	DWARF_LINE_STR,
	DWARF_ADDR,
	DWARF_RANGES,
	DWARF_RNGLISTS,
	DWARF_LINE,
	NR_DWARF_SECTIONS,
};

enum dwarf_parts {
	DWARF_WITHOUT_LINES,
	DWARF_WITH_LINES,
	DWARF_SPLIT, /* the sections named *.dwo, without lines */
};

/* A zeroed image is empty. */
struct dwarf_image {
	struct cursor sections[NR_DWARF_SECTIONS];
	u8 *memory;
	size_t size;
	struct dwarf_shell *shell;
	Elf *elf;
	Dwarf *dwarf;
};

/* Copies the sections. Fails if the DWARF is missing, corrupt, or larger than @limit bytes. */
bool dwarf_image_read(struct dwarf_image *image, struct elf_file *file, enum dwarf_parts parts,
		      u64 limit);

/*
 * Opens @image->dwarf. Before this call, the caller may point entries of @image->sections to other
 * memory, which must outlive the image.
 */
bool dwarf_image_begin(struct dwarf_image *image);
void dwarf_image_deinit(struct dwarf_image *image);
