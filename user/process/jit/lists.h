/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the lists in a process's memory with which JIT compilers register their code: that of the
 * GDB JIT interface, which holds ELF images, and that of libgcc's __register_frame(), which holds
 * .eh_frame sections. A list may change while it is read, or hold anything at all.
 */
#pragma once

#include "process/memory.h"
#include "symbolize/function_parts.h"

#define MAX_LIST_READS 65536 /* for one list */

/*
 * Adds the images that the jit_descriptor at @descriptor lists. Returns false if the list cannot be
 * read to its end.
 */
bool list_gdb_images(struct memory memory, u64 descriptor, range_list *images);

/* A hash that changes with nearly every change to that list, or 0 if it cannot be read. */
u64 gdb_list_signature(struct memory memory, u64 descriptor);

/*
 * Adds the sections that libgcc holds. Its variables have no symbols in most builds, so every word
 * of @variables is tried as the start of a list or a tree. Returns false if those cannot be read.
 */
bool list_libgcc_sections(struct memory memory, struct range variables, range_list *sections);
