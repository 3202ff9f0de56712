/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An outline lists the definitions in a Python source file, and how they nest. It gives the
 * qualified names that code objects lack before Python 3.11, so the scanner follows the syntax of
 * 3.9 and 3.10.
 */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

struct outline_entry {
	u32 first_line; /* the line of the first decorator, if there is one */
	u32 last_line;	/* the last line that the code object may give as its first */
	u32 name;	/* an offset in the outline's names */
	u32 parent;	/* the index of the enclosing definition plus one, or 0 */
	bool is_function;
};

/* A zeroed outline is empty. */
struct outline {
	VEC(struct outline_entry) entries; /* in the order of their lines */
	VEC(char) names;
};

void outline_scan(struct outline *outline, struct cursor source);
void outline_deinit(struct outline *outline);

/*
 * Returns the qualified name, which the caller frees, or NULL unless a definition of @name starts
 * at @line.
 */
char *outline_qualify(const struct outline *outline, u32 line, const char *name);
