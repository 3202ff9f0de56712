/* SPDX-License-Identifier: BSD-2-Clause */
/* Names a function from its DWARF, as closely as possible to what its demangled symbol would be. */
#pragma once

#include <elfutils/libdw.h>

#include "symbolize/demangle.h"

/* Follows an inlined call or a definition, across units, to the function's first declaration. */
Dwarf_Die dwarf_declaration_of(Dwarf_Die die);

/*
 * Returns the function's name, which the caller frees, or NULL if it has none. @scoped says that
 * the language has namespaces or classes.
 */
char *dwarf_function_name(Dwarf_Die *die, bool scoped, struct demangler *demangler);
