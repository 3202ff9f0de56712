/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The definitions in a Python source file, and how they nest. That gives the qualified names which
 * code objects lack before 3.11, so the syntax is that of 3.9 and 3.10.
 */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

struct outline_entry {
	u32 first_line; /* that of its first decorator, if it has any */
	u32 last_line;	/* on which its code object may claim to start */
	u32 name;	/* an offset in the outline's names */
	u32 parent;	/* an index plus one, or 0 */
	bool is_function;
};

/* A zeroed one is empty. */
struct outline {
	VEC(struct outline_entry) entries; /* in the order of their lines */
	VEC(char) names;
};

void outline_scan(struct outline *outline, struct cursor source);
void outline_deinit(struct outline *outline);

/* The qualified name, to be freed; or NULL unless a definition of @name starts at @line. */
char *outline_qualify(const struct outline *outline, u32 line, const char *name);
