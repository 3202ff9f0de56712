/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the tables by which Go's runtime describes its own code, and which no stripping removes.
 *
 * Their section has several names, or none once an external linker has merged it into another, and
 * from Go 1.26 their header does not say where the text starts. So they are found as the runtime
 * finds them, through its moduledata. That is recognised by the header that it points to, which
 * must agree with it about every table.
 */
#pragma once

#include "symbolize/elf/file.h"

/* What differs between the formats. Fields of a struct are given by their offsets. */
struct go_format {
	u32 magic;
	u8 address_size;   /* in the function table: 8 for an address, 4 for an offset */
	u8 header_offsets; /* in pcHeader, the first of the tables' offsets */
	u8 func_flags;	   /* in _func; a byte each for the flags, nothing and nfuncdata end it */
	u8 gofunc_word;	   /* in moduledata; 0 if funcdata are addresses */
	u8 call_size;	   /* of an inlinedCall */
	u8 call_name;	   /* in that; parentPc follows */
};

/* In the order of both moduledata and pcHeader. */
enum go_part {
	GO_NAMES,
	GO_UNITS, /* for each compilation unit, where its files are in GO_FILES */
	GO_FILES,
	GO_PC_TABLES,
	GO_FUNCTIONS, /* pairs of an entry and the position of a _func, and then those */
	GO_NR_PARTS,
};

struct go_module {
	const struct go_format *format;
	u8 pc_quantum;
	u32 nr_functions;
	u64 text;   /* what entries count from */
	u64 gofunc; /* what funcdata count from */
	struct cursor parts[GO_NR_PARTS];
	u8 *data; /* holds the parts */
	size_t size;
};

/* False, with @module zeroed, unless the file is 64-bit Go 1.16 or later. */
bool go_module_read(struct elf_file *file, struct go_module *module);
void go_module_deinit(struct go_module *module);

/* Where function number @index starts. That of nr_functions is the end of the last. */
u64 go_module_entry(const struct go_module *module, u32 index);

/* The bytes at those addresses, to be freed. NULL unless one segment has them all. */
u8 *go_copy_range(struct elf_file *file, struct range range);
