/* SPDX-License-Identifier: BSD-2-Clause */
/* Collects the function symbols of an ELF file. */
#pragma once

#include "symbolize/elf/file.h"
#include "symbolize/symbol_table.h"

/* Fills a zeroed @table, which is then to be finished. @debug may be NULL. */
void elf_read_symbols(struct elf_file *file, struct elf_file *debug, struct symbol_table *table);

/* The same for all that the file defines in its first 4 GiB: data and source files too. */
void elf_read_all_symbols(struct elf_file *file, struct elf_file *debug,
			  struct symbol_table *table);

struct symbol_query {
	const char *name;
	u64 address; /* is left alone if the file does not define it */
	u64 size;
};

/* Looks for code and data alike, among the exported symbols and, if asked, in .symtab. */
void elf_find_symbols(struct elf_file *file, bool in_symtab, struct symbol_query *queries,
		      size_t count);
