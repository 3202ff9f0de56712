/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Command lines, read and explained from one table. A long option must be spelt in full, since an
 * abbreviation that works today would become ambiguous with the next new option.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"

struct options;

/* An entry with no name is a heading in the help. A table ends with an empty entry. */
struct option_spec {
	const char *name;
	char letter;
	const char *value; /* what the help calls it; NULL if the option takes none */
	const char *help;
	/* Takes the value. Its error need not name the option. */
	int (*set)(struct options *options, const char *value, struct error *error);
	size_t flag;	       /* without @set: the offset of a bool that becomes true */
	unsigned int commands; /* a bit for each that takes it; 0 for those of its heading */
};

struct command_line {
	const struct option_spec *specs;
	const char *name;     /* of the command, for messages */
	unsigned int command; /* its bit */
};

/* Returns the index of the first word that is not an option, which may be "--", or an error. */
int parse_options(const struct command_line *line, struct options *options, char **words,
		  struct error *error);

/* Those that any of @commands takes. */
void print_options(FILE *out, const struct option_spec *specs, unsigned int commands);
