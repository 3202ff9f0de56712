/* SPDX-License-Identifier: BSD-2-Clause */
/* MiniDebugInfo: an ELF file of symbols, packed with xz into the section .gnu_debugdata. */
#pragma once

#include "symbolize/elf/file.h"

#define MAX_MINI_DEBUG_SIZE (128 * MiB) /* once decompressed */

/* Opens the MiniDebugInfo of @file as @mini. Returns false if there is none, or it is corrupt. */
bool mini_debug_open(struct elf_file *mini, struct elf_file *file);
