/* SPDX-License-Identifier: BSD-2-Clause */
/* Names, lines and inlined frames of Go code, from the runtime's own tables. */
#pragma once

#include "symbolize/elf/file.h"
#include "symbolize/location.h"

struct go_table;

/* Returns NULL if the file is not a Go program. The table keeps its own copy of what it needs. */
struct go_table *go_table_read(struct elf_file *file);

/* @table may be NULL. */
void go_table_free(struct go_table *table);

/* Returns how many bytes of memory @table takes, or 0 for NULL. */
size_t go_table_memory(const struct go_table *table);

/* Like binary_locate(). Returns false, with @location untouched, if @address is not Go code. */
bool go_table_locate(struct go_table *table, u64 address, bool lines, struct location *location);
