/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the separate file that holds a binary's debug information. */
#pragma once

#include "symbolize/elf_file.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

/* Opens @dir/.build-id/xx/yyy.debug if it is from the build of @binary, or leaves @debug be. */
bool debug_file_open(struct elf_file *debug, struct elf_file *binary, const char *dir);

/* Does nothing to a zeroed file. */
void debug_file_close(struct elf_file *debug);
