/* SPDX-License-Identifier: BSD-2-Clause */
/* What the command line asks for. */
#pragma once

#include "base/error.h"
#include "cli/options/config.h"
#include "format/format.h"
#include "report/filter.h"
#include "source/options.h"

enum subcommand {
	SUBCOMMAND_RECORD,
	SUBCOMMAND_REPORT,
	SUBCOMMAND_DIFF,
	SUBCOMMAND_INFO,
	SUBCOMMAND_TOP,
	SUBCOMMAND_DUMP,
	SUBCOMMAND_DOCTOR,
	NR_SUBCOMMANDS,
};

struct options {
	enum subcommand subcommand;
	bool has_subcommand; /* it was named */
	struct record_options record;
	struct view view;
	struct filter filter;
	char **command; /* to start, or NULL */
	VEC(const char *) inputs;
	VEC(const char *) outputs;
	const char *output_dir;
	u64 rotate;
	const struct format *format;
	const char *config_path;
	struct config config; /* holds the values that came from there */
	u64 frequency_period; /* from -F */
	bool has_group_by;    /* it was given */
	bool as_root;
	bool no_children;
	bool no_memory;
	bool json;
	bool quiet;
	bool verbose;
	bool help;
	bool version;
};

bool subcommand_reads_files(enum subcommand subcommand);

/* @words is the command line without the program's name. Any error is one of usage. */
int options_init(struct options *options, char **words, struct error *error);
void options_deinit(struct options *options);

void print_help(FILE *out, const struct options *options);

/* Of all the outputs together: bits of enum format_needs. */
unsigned int options_needs(const struct options *options);
