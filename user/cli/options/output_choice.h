/* SPDX-License-Identifier: BSD-2-Clause */
/* Decides what is written, and in which format, where the options leave that open. */
#pragma once

#include "cli/options/options.h"

/*
 * Sets the format and the outputs of @options. Fails if a file's ending or --json asks for
 * something that no format gives.
 */
int choose_outputs(struct options *options, struct error *error);
