/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Parses the options on a command line, and prints their help. getopt_long() is not used because it
 * accepts abbreviations, and one that works today would become ambiguous with the next new option.
 */
#pragma once

#include "cli/options/option_table.h"

/*
 * Sets @options, whose subcommand must be set already, and appends each option to @given. Returns
 * the index of the first word that is not an option, which may be "--", or a negative errno.
 */
int parse_options(struct options *options, setting_list *given, char **words, struct error *error);

/* The option called @name: that of @subcommand, or else of another subcommand, or else NULL. */
const struct option_spec *option_find(enum subcommand subcommand, const char *name);

/* The name of the option of @subcommand that is closest to @word, or NULL if none is close. */
const char *option_suggest(enum subcommand subcommand, const char *word);

/* Prints the help of the options that any of @commands takes: a bit for each enum subcommand. */
void print_options(FILE *out, unsigned int commands);
