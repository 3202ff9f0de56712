/* SPDX-License-Identifier: BSD-2-Clause */
/* What the command line asks for. */
#pragma once

#include "base/error.h"
#include "record/options.h"
#include "report/format.h"

struct options {
	struct record_options record;
	struct view view;
	char **command; /* to start, or NULL */
	VEC(const char *) outputs;
	const struct format *format;
	u64 frequency_period; /* from -F */
	bool doctor;
	bool as_root;
	bool no_children;
	bool quiet;
	bool verbose;
	bool help;
	bool version;
};

/* @words is the command line without the program's name. Any error is one of usage. */
int options_init(struct options *options, char **words, struct error *error);
void options_deinit(struct options *options);

void print_help(FILE *out);
