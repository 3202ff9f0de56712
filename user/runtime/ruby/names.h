/* SPDX-License-Identifier: BSD-2-Clause */
/* What Ruby's functions and source files are called. */
#pragma once

#include "base/types.h"

/*
 * A label with its class, as backtraces have it from 3.4 on: "block in Shop#total". @scope may be
 * empty. The result is to be freed.
 */
char *ruby_qualify(const char *label, const char *scope, bool is_singleton);

/* The end of @path, from its load path, gem or project. @root_fd may be AT_FDCWD. */
const char *ruby_short_file(int root_fd, const char *path);
