/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Turns the symbols of C++, Rust, D, Java and Ada into their names in the source, without parameter
 * lists or hashes. A compiler's suffix, such as .cold, is kept, as it is on a C function.
 */
#pragma once

#include "base/types.h"

#define MAX_MANGLED_SIZE (8 * KiB)
#define MAX_DEMANGLED_SIZE (64 * KiB)
#define MAX_DEMANGLER_OVERRUNS 32
#define COSTLY_NAMES_MESSAGE "it has names that are too costly to demangle"

/*
 * State for the symbols of one file; start with it zeroed. After MAX_DEMANGLER_OVERRUNS, no more of
 * the file's symbols are demangled, which bounds the time that crafted symbols can take.
 */
struct demangler {
	u32 overruns; /* names that took too much time or space */
};

/*
 * Returns the demangled name, which the caller frees. Returns NULL if @symbol is not mangled, is
 * malformed, or exceeds a limit.
 */
char *demangle(struct demangler *demangler, const char *symbol);

/*
 * Like demangle(), for a symbol that the caller knows to be Ada's, which its spelling does not
 * show.
 */
char *demangle_ada(const char *symbol);
