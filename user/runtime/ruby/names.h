/* SPDX-License-Identifier: BSD-2-Clause */
/* Spells the names of Ruby's functions and source files. */
#pragma once

#include "base/types.h"

/*
 * Returns @label with its class, as backtraces print it from 3.4: "block in Shop#total". @scope may
 * be empty. The caller frees the result.
 */
char *ruby_qualify(const char *label, const char *scope, bool is_singleton);

/* Returns the part of @path below its load path, gem or project. @root_fd may be AT_FDCWD. */
const char *ruby_short_file(int root_fd, const char *path);
