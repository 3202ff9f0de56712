/* SPDX-License-Identifier: BSD-2-Clause */
/* Names, lines and inlined frames of Go code, from the runtime's own tables. */
#pragma once

#include "symbolize/elf/file.h"
#include "symbolize/location.h"

struct go_table;

/* NULL if the file is not Go. The table keeps its own copy of what it needs. */
struct go_table *go_table_read(struct elf_file *file);

/* Takes NULL. */
void go_table_free(struct go_table *table);

size_t go_table_memory(const struct go_table *table);

/* False, with @location untouched, if @address is not Go code. */
bool go_table_locate(struct go_table *table, u64 address, bool lines, struct location *location);
