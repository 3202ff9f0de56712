/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The table of all options. The command line, the configuration file, --help, the man page and the
 * shell completions are all driven by it, so a new option needs only a row and a member of struct
 * options.
 */
#pragma once

#include "cli/options/options.h"

/* How an option's value is parsed, and the type of the member of struct options that takes it. */
enum option_kind {
	OPTION_CUSTOM,	/* no member: the option's @set function does the work */
	OPTION_FLAG,	/* bool; the option has no value */
	OPTION_TEXT,	/* const char *, not empty */
	OPTION_COUNT,	/* u64, from 1 to @most */
	OPTION_SIZE,	/* u64, in bytes, up to @most */
	OPTION_CHOICE,	/* an enum: the index among @choices */
	OPTION_IDS,	/* id_list */
	OPTION_PATTERN, /* text_list of regular expressions */
};

/* A row without a name is a heading, which applies to the rows after it. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rows give the first four by position */
struct option_spec {
	const char *name;
	char letter;
	/* The value's name in the help, or NULL. The shells complete FILE, DIR, PATH, PID and TID.
	 */
	const char *value;
	const char *help;
	unsigned int commands; /* a bit for each enum subcommand; 0 to inherit the heading's */
	enum option_kind kind;
	size_t offset; /* of the member in struct options */
	u64 most;
	const char *(*choices)(size_t index); /* returns NULL after the last choice */
	int (*set)(struct options *options, const char *value, struct error *error);
	bool is_repeatable; /* each use adds a value */
};

/* Ends with a row that has no help. */
extern const struct option_spec option_specs[];

/* Whether any of @commands, which has a bit for each enum subcommand, takes the option. */
bool option_is_for(const struct option_spec *spec, unsigned int commands);

/* Parses @setting into @options. The message of an error does not name the option. */
int option_set(const struct option_spec *spec, struct options *options,
	       const struct setting *setting, struct error *error);
