/* SPDX-License-Identifier: BSD-2-Clause */
/* Merges the settings of a configuration file with the command line, which takes precedence. */
#pragma once

#include "cli/options/parser.h"

/*
 * Applies options->config, after the command line has set the options in @given. A setting that is
 * overridden, or that is for another subcommand, is still checked, so that a faulty file fails with
 * every command line.
 */
int apply_config(struct options *options, const setting_list *given, struct error *error);
