/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tells Ada's symbols from C's. GNAT spells Shop.Cart.Total as shop__cart__total, which is also a
 * good name for a C function. So a symbol is Ada's only if it starts with the name of a top-level
 * unit, and the file's other symbols show that GNAT compiled that unit.
 */
#pragma once

#include "base/u64map.h"
#include "symbolize/elf/file.h"
#include "symbolize/symbol_table.h"

/* A zeroed one has no units. */
struct ada_units {
	struct u64map by_hash; /* of the name */
};

/* Whether @symbol is spelled as GNAT would. No other needs the units to be read. */
bool may_be_ada(const char *symbol);

/* @functions is the file's table from elf_read_symbols(). @debug may be NULL. */
void ada_units_read(struct ada_units *units, struct elf_file *file, struct elf_file *debug,
		    const struct symbol_table *functions);

bool ada_units_own(const struct ada_units *units, const char *symbol);
void ada_units_deinit(struct ada_units *units);
