/* SPDX-License-Identifier: BSD-2-Clause */
/* The name of a function that DWARF describes, as close as can be to what its symbol would give. */
#pragma once

#include <elfutils/libdw.h>

#include "symbolize/demangle.h"

/* Follows an inlined call or a definition, across units, to the function's first declaration. */
Dwarf_Die dwarf_declaration_of(Dwarf_Die die);

/* To be freed; NULL if it has none. @scoped says that the language has namespaces or classes. */
char *dwarf_function_name(Dwarf_Die *die, bool scoped, struct demangler *demangler);
