/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tells Ada's symbols from C's. GNAT spells Shop.Cart.Total as shop__cart__total, which is also a
 * valid name for a C function. So a symbol counts as Ada's only if it starts with the name of a
 * top-level unit, and the file's other symbols show that GNAT compiled that unit.
 */
#pragma once

#include "base/u64map.h"
#include "symbolize/elf/file.h"
#include "symbolize/symbol_table.h"

/* The top-level Ada units of one file. A zeroed struct has none. */
struct ada_units {
	struct u64map by_hash; /* a set of the hashes of their names */
};

/* Returns whether @symbol is spelled as GNAT would. The units need to be read only if it is. */
bool may_be_ada(const char *symbol);

/* @functions is the file's table from elf_read_symbols(). @debug may be NULL. */
void ada_units_read(struct ada_units *units, struct elf_file *file, struct elf_file *debug,
		    const struct symbol_table *functions);

/* Returns whether @symbol belongs to one of @units. */
bool ada_units_own(const struct ada_units *units, const char *symbol);
void ada_units_deinit(struct ada_units *units);
