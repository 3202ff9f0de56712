/* SPDX-License-Identifier: BSD-2-Clause */
/* An eval function as the user names it: [PID/][FILE:]SYMBOL, or [PID/]FILE:0xSTART-0xEND. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "symbolize/range.h"

struct eval_spec {
	const char *text;
	u32 pid;	    /* 0 for any */
	char *file;	    /* NULL for any */
	const char *symbol; /* NULL if @range is given instead */
	struct range range; /* addresses in the file */
};

typedef VEC(struct eval_spec) eval_spec_list;

/* @text must outlive the result. Call eval_spec_deinit() even if this fails. */
int eval_spec_parse(struct eval_spec *spec, const char *text, struct error *error);
void eval_spec_deinit(struct eval_spec *spec);

/*
 * Returns whether @spec names the file at @path: by its path, by its name, or by a library's name
 * without the version. A spec without a file names every file.
 */
bool eval_spec_names_file(const struct eval_spec *spec, const char *path);
