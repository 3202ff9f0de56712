/* SPDX-License-Identifier: BSD-2-Clause */
/* The regular expressions that options take. */
#pragma once

#include "base/error.h"

/*
 * Fails unless @text is a POSIX extended regular expression that compiles within a limit on CPU
 * time. This forks, so call it before any thread is started.
 */
int check_pattern(const char *text, struct error *error);
