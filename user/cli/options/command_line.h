/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Turns a whole command line into a struct options: reads the subcommand, the options, the operands
 * and the configuration file, checks that they go together, and fills in the defaults.
 */
#pragma once

#include "cli/options/options.h"

/*
 * @words is argv without the program's name, and must outlive @options. Every error is a usage
 * error. Call options_deinit() afterwards, even after a failure.
 */
int parse_command_line(struct options *options, char **words, struct error *error);

/* Prints the help of the subcommand that @options names, or of all subcommands. */
void print_help(FILE *out, const struct options *options);
