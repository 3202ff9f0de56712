/* SPDX-License-Identifier: BSD-2-Clause */
/* The regular expressions that options take. */
#pragma once

#include "base/error.h"

/* Fails unless @text is an extended one, and small enough to compile. */
int check_pattern(const char *text, struct error *error);
