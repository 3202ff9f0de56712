/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Command lines, read and explained from one table. A long option must be spelt in full, since an
 * abbreviation that works today would become ambiguous with the next new option.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/vec.h"

struct options;

/* An entry with no name is a heading in the help. A table ends with an empty entry. */
struct option_spec {
	const char *name;
	char letter;
	const char *value; /* what the help calls it; NULL if the option takes none */
	const char *help;
	/* Takes the value. Its error need not name the option. */
	int (*set)(struct options *options, const char *value, struct error *error);
	unsigned int flag;     /* without @set: the offset of a bool that becomes true */
	unsigned int commands; /* a bit for each that takes it; 0 for those of its heading */
};

struct given_option {
	const char *name;
	const char *value;
	bool is_off; /* a flag, in its opposite form */
};

struct command_line {
	const struct option_spec *specs;
	const char *name;		/* of the command, for messages */
	unsigned int command;		/* its bit */
	VEC(struct given_option) given; /* filled by parse_options() */
};

/* Returns the index of the first word that is not an option, which may be "--", or an error. */
int parse_options(struct command_line *line, struct options *options, char **words,
		  struct error *error);

/* The bits of the commands that take it. */
unsigned int option_commands(const struct option_spec *spec);

/* The command's option of that name, or else another command's, or NULL. */
const struct option_spec *option_find(const struct command_line *line, const char *name);

/* The name of the command's option that @word is close to, or NULL. */
const char *option_suggest(const struct command_line *line, const char *word);

/* The error does not name the option. */
int option_set(const struct option_spec *spec, struct options *options, const char *value,
	       struct error *error);

static inline bool *option_flag(const struct option_spec *spec, struct options *options)
{
	return (bool *)((char *)options + spec->flag);
}

/* Those that any of @commands takes. */
void print_options(FILE *out, const struct option_spec *specs, unsigned int commands);
