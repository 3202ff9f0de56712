/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the call frame information of an ELF file, and compiles it. */
#pragma once

#include "symbolize/elf/file.h"
#include "symbolize/unwind/table.h"

/*
 * @debug may be NULL, and @skipped is as in struct cfi_input. Fails if no code has a rule, or the
 * file is for another architecture.
 */
bool elf_read_unwind_table(struct elf_file *file, struct elf_file *debug, struct range skipped,
			   struct unwind_table *table);
