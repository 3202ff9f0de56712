/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the pclntab: the tables in which Go's runtime describes its own code, and which stripping
 * does not remove.
 *
 * Their section has several possible names, or none once an external linker has merged it into
 * another, and from Go 1.26 their header does not say where the text starts. So we find the tables
 * as the runtime does, through runtime.moduledata. A candidate for moduledata is accepted if the
 * pcHeader that it points to agrees with it about the address of every table.
 */
#pragma once

#include "symbolize/elf/file.h"

/* What differs between the versions of the pclntab. Fields of Go's structs are given by offset. */
struct go_format {
	u32 magic;
	u8 address_size;   /* in the function table: 8 for an address, 4 for an offset */
	u8 header_offsets; /* in pcHeader, the first of the tables' offsets */
	u8 func_flags;	   /* in _func, which ends with the flags, a pad byte and nfuncdata */
	u8 gofunc_word;	   /* in moduledata; 0 if funcdata are addresses */
	u8 call_size;	   /* of an inlinedCall */
	u8 call_name;	   /* in inlinedCall; parentPc follows */
};

/* In the order of both moduledata and pcHeader. */
enum go_part {
	GO_NAMES,
	GO_UNITS, /* for each compilation unit, where its files are in GO_FILES */
	GO_FILES,
	GO_PC_TABLES,
	GO_FUNCTIONS, /* pairs of an entry address and a _func's offset; then the _funcs */
	GO_NR_PARTS,
};

struct go_module {
	const struct go_format *format;
	u8 pc_quantum;
	u32 nr_functions;
	u64 text;   /* the base of function entries */
	u64 gofunc; /* the base of funcdata offsets */
	struct cursor parts[GO_NR_PARTS];
	u8 *data; /* holds the parts */
	size_t size;
};

/* Returns false, with @module zeroed, unless the file is a 64-bit program of Go 1.16 or later. */
bool go_module_read(struct elf_file *file, struct go_module *module);
void go_module_deinit(struct go_module *module);

/* Returns the start of function @index. The index nr_functions gives the end of the last one. */
u64 go_module_entry(const struct go_module *module, u32 index);

/* Returns a copy of the bytes in @range, to be freed, or NULL unless one segment holds them all. */
u8 *go_copy_range(struct elf_file *file, struct range range);
