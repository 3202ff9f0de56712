/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a JIT compiler has said about one piece of its code: the names of the functions, their
 * unwind rules, or both. All addresses are those of the process. Nothing in the input is trusted,
 * and what cannot be read is left out.
 */
#pragma once

#include "base/cursor.h"
#include "symbolize/symbol_table.h"
#include "symbolize/unwind/table.h"

#define MAX_JIT_OBJECT_SPAN (256 * MiB) /* from its first instruction to its last */
#define MAX_JIT_IMAGE_SIZE (16 * MiB)	/* of an ELF image or an .eh_frame */

/* Each of the three functions that fill it in starts from a zeroed object. */
struct jit_object {
	struct range code;
	struct symbol_table symbols;
	struct unwind_table table;
};

/* Copies @size bytes from @address in the process. */
typedef bool jit_memory_reader(void *context, void *buffer, size_t size, u64 address);

/*
 * Reads an ELF image of the GDB JIT interface. If its .eh_frame has yet to be relocated, @read
 * fetches the copy that the compiler has loaded.
 */
bool jit_object_read_elf(struct jit_object *object, struct cursor image, jit_memory_reader *read,
			 void *context);

/* Reads an .eh_frame that is loaded at @address. */
bool jit_object_read_eh_frame(struct jit_object *object, struct cursor eh_frame, u64 address);

/* Describes one function. @eh_frame may be empty. */
bool jit_object_set_function(struct jit_object *object, struct range code, const char *name,
			     struct cursor eh_frame, u64 eh_frame_address);

/* The mangled name of the function at @address, or NULL. */
const char *jit_object_name(const struct jit_object *object, u64 address);

/* The rule at @address, or NULL. */
const struct unwind_rule *jit_object_rule(const struct jit_object *object, u64 address);

size_t jit_object_memory(const struct jit_object *object);
void jit_object_deinit(struct jit_object *object);
