/* SPDX-License-Identifier: BSD-2-Clause */
/* Names a function from its DWARF, as closely as possible to what its demangled symbol would be. */
#pragma once

#include "symbolize/demangle.h"
#include "symbolize/dwarf/unit_table.h"

/* Follows an inlined call or a definition, across units, to the function's first declaration. */
struct entry_ref dwarf_declaration_of(struct unit_table *table, struct entry_ref function);

/* Returns the function's name, which the caller frees, or NULL if it has none. */
char *dwarf_function_name(struct unit_table *table, struct entry_ref function,
			  struct demangler *demangler);
