/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * DWARF sections in our own memory, and libdw's handle on them.
 *
 * Given a real file, libdw inflates every section that it knows, whatever its size, and opens the
 * path in .gnu_debugaltlink. So it gets an empty ELF file whose sections point to those that we
 * chose to read. It would also open a split unit's path, if dwarf_get_units() or dwarf_cu_info()
 * were asked for a "subdie": they never are.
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

/* A zeroed one is empty. */
struct dwarf_image {
	struct cursor sections[NR_DWARF_SECTIONS];
	u8 *memory;
	size_t size;
	struct dwarf_shell *shell;
	Elf *elf;
	Dwarf *dwarf;
};

/* False if @file has no DWARF, or it is damaged, or it takes more than @limit bytes. */
bool dwarf_image_read(struct dwarf_image *image, struct elf_file *file, enum dwarf_parts parts,
		      u64 limit);

/* Sets @dwarf. Until then, @sections may be pointed to memory that outlives the image. */
bool dwarf_image_begin(struct dwarf_image *image);
void dwarf_image_deinit(struct dwarf_image *image);
