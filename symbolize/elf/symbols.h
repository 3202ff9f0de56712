/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the symbols of an ELF file: from .dynsym, and from the .symtab of the debug file, the file
 * itself or its MiniDebugInfo.
 */
#pragma once

#include "symbolize/elf/file.h"
#include "symbolize/symbol_table.h"

/* Adds the function symbols to a zeroed @table, and leaves it unfinished. @debug may be NULL. */
void elf_read_symbols(struct elf_file *file, struct elf_file *debug, struct symbol_table *table);

/*
 * Like elf_read_symbols(), but for every symbol that the file defines at an address below 4 GiB,
 * including data and the names of source files.
 */
void elf_read_all_symbols(struct elf_file *file, struct elf_file *debug,
			  struct symbol_table *table);

struct symbol_query {
	const char *name;
	u64 address; /* unchanged if the file does not define @name */
	u64 size;
};

/* Looks up functions and data by name, in .dynsym and, with @in_symtab, also in .symtab. */
void elf_find_symbols(struct elf_file *file, bool in_symtab, struct symbol_query *queries,
		      size_t count);
