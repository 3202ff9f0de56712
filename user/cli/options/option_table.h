/* SPDX-License-Identifier: BSD-2-Clause */
/* Every option, with its help and the way that its value is taken. */
#pragma once

#include "cli/options/parser.h"

extern const struct option_spec option_specs[];
