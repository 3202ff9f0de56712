/* SPDX-License-Identifier: BSD-2-Clause */
/* Options from a configuration file, where the command line leaves room for them. */
#pragma once

#include "cli/options/options.h"
#include "cli/options/parser.h"

/*
 * Applies options->config, once the command line has been read. A setting that gives way, or that
 * is for another subcommand, must still be sound, so that a file is not found faulty by chance.
 */
int apply_config(const struct command_line *line, struct options *options, struct error *error);
