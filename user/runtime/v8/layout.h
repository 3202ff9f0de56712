/* SPDX-License-Identifier: BSD-2-Clause */
/* Works out the layout of a build of V8 from its file. */
#pragma once

#include "runtime/runtime.h"

/* Fills in @runtime for the V8 of that release. Returns NULL, or why it cannot be read. */
const char *v8_fill_layout(struct runtime *runtime, struct elf_file *file, u32 major, u32 minor);

/* Returns the int that a symbol of @file starts out as, or -1 if @address is 0. */
int v8_read_int(struct elf_file *file, u64 address);
