/* SPDX-License-Identifier: BSD-2-Clause */
/* The file that a script's name stands for, and how much of its path is shown. */
#pragma once

#include "process/process.h"

/* Turns the file: URL of an ES module into its path, in place. Any other @name stays. */
void js_url_to_path(char *name);

/*
 * Returns the end of @path that lies below its root, which is the same in every deployment. This
 * has a global cache, so it is not thread-safe.
 */
const char *js_short_file(struct process *process, const char *path);
