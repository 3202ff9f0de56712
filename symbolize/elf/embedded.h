/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds an ELF file that is stored whole inside another file, at a page boundary, so that it can be
 * mapped from there: a library in a ZIP archive, or a library appended to a program.
 *
 * These functions use only binary_read(), which caches nothing, so any thread may call them.
 */
#pragma once

#include "symbolize/binary.h"
#include "symbolize/range.h"

/* Both are ranges of offsets in the outer file. */
struct elf_extent {
	struct range whole;
	struct range code; /* spans the executable segments */
};

/*
 * Sets @code to the file offsets that span the executable segments. Returns false if @binary is not
 * an ELF file. If the file is not 64-bit, all of it counts as @code.
 */
bool elf_code_offsets(const struct binary *binary, struct range *code);

/*
 * Searches backwards from @mapped, a range of offsets in @outer, for the embedded file whose code
 * was mapped. The bytes covered are subtracted from *@budget, and the search stops when that runs
 * out.
 */
bool embedded_find(const struct binary *outer, struct range mapped, u64 *budget,
		   struct elf_extent *extent);

/*
 * Names the file embedded at @offset: "OUTER!/MEMBER" in a ZIP archive, and otherwise
 * "OUTER@0xOFFSET". The caller frees the name.
 */
char *embedded_path(const struct binary *outer, const char *outer_path, u64 offset);

/* Copies @part of @outer to @fd, since libelf reads only whole files. Sets errno on failure. */
bool embedded_copy(const struct binary *outer, struct range part, int fd);
