/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Foresees a target's runtimes, so that their walkers can be loaded early: for a command, before
 * its first sample. A wrong guess only costs time, since a runtime is still detected by the
 * contents of the files that a process maps.
 */
#pragma once

#include "base/types.h"

/*
 * Returns a bit for each enum runtime_kind that is in the program at @path, or is named by one of
 * its libraries, its text if it is a wrapper script, or a word of @argv, as after env or sh -c.
 */
u32 expect_runtimes(const char *path, char *const *argv);

/* The same for a running task, by the names of the files that it has mapped. */
u32 expect_runtimes_of(u32 tid);
