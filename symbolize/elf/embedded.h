/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An ELF file that is stored whole inside another file, at a page boundary, so that it can be
 * mapped from there: a library in a ZIP archive, or one that is appended to a program.
 *
 * These only read bytes of a binary, and so may be called by any thread.
 */
#pragma once

#include "symbolize/binary.h"
#include "symbolize/range.h"

/* Both are ranges of offsets in the outer file. */
struct elf_extent {
	struct range whole;
	struct range code; /* spans the executable segments */
};

/* False unless it is an ELF file. If it is not a 64-bit one, all of it counts as @code. */
bool elf_code_offsets(const struct binary *binary, struct range *code);

/*
 * Searches backwards for the embedded file whose code is in @mapped. Searches use up *@budget,
 * which is in bytes, and none goes further than that.
 */
bool embedded_find(const struct binary *outer, struct range mapped, u64 *budget,
		   struct elf_extent *extent);

/* "OUTER!/MEMBER" in a ZIP archive, and otherwise "OUTER@0xOFFSET". Free it. */
char *embedded_path(const struct binary *outer, const char *outer_path, u64 offset);

/* Writes that part to @fd, since libelf reads only whole files. Sets errno on failure. */
bool embedded_copy(const struct binary *outer, struct range part, int fd);
