/* SPDX-License-Identifier: BSD-2-Clause */
/* The subcommands, and what the command line and the configuration file ask for. */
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

struct subcommand_spec {
	const char *name;
	const char *operands; /* as the usage line shows them */
	const char *help;
	bool reads_files; /* its operands are profiles, and it samples nothing */
	const char *examples;
};

extern const struct subcommand_spec subcommands[NR_SUBCOMMANDS];

struct options {
	enum subcommand subcommand;
	bool has_subcommand; /* false if record is only the default */
	struct record_options record;
	struct view view;
	struct filter filter;
	char **command; /* the argv of a command to start, or NULL */
	VEC(const char *) inputs;
	VEC(const char *) outputs;
	const char *output_dir;
	u64 rotate;
	const struct format *format;
	const char *config_path;
	struct config config; /* owns the strings that came from that file */
	u64 frequency_period; /* nanoseconds between samples, from -F */
	bool has_group_by;    /* --group-by was given */
	bool shows_hottest;   /* a run may end with its hottest functions on standard error */
	bool as_root;
	bool no_children;
	bool no_memory;
	bool json;
	bool quiet;
	bool verbose;
	bool help;
	bool version;
};

void options_deinit(struct options *options);

/* The union of the enum format_needs bits of all the outputs. */
unsigned int options_needs(const struct options *options);
