/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the tables in which HotSpot describes its own classes for debuggers. Most builds fill them
 * in as libjvm.so is loaded, so they can be read only from a process.
 */
#pragma once

#include "base/vec.h"
#include "process/memory.h"
#include "symbolize/elf/file.h"

/* The addresses of what libjvm.so exports about its tables. */
struct hotspot_exports {
	u32 addresses[11];
};

struct hotspot_entry {
	char *type;
	char *field; /* NULL in the entry that has the type's size */
	u64 value;   /* an offset, a size, or a variable's address in the file */
};

struct hotspot_tables {
	struct memory memory;
	u64 bias;
	VEC(struct hotspot_entry) entries;
	const char *missing; /* the first name that hotspot_need() did not find */
};

/* Returns false if @file does not export the tables. */
bool hotspot_find_exports(struct elf_file *file, struct hotspot_exports *exports);

/* The address in the file of a word that is 0 until the tables have been filled in. */
u64 hotspot_ready_word(const struct hotspot_exports *exports);

/* @tables must have its memory and bias. Returns false if they cannot be read, or not yet. */
bool hotspot_read_tables(struct hotspot_tables *tables, const struct hotspot_exports *exports);
void hotspot_tables_deinit(struct hotspot_tables *tables);

/*
 * Looks up the first of @names that this JVM has. They are separated by spaces, and each is either
 * Type::field, or a Type for its size. hotspot_get() returns 0 if there is none.
 */
u64 hotspot_get(const struct hotspot_tables *tables, const char *names);
u64 hotspot_need(struct hotspot_tables *tables, const char *names);

/* Reads an integer of @size bytes from the process, or returns 0. */
u64 hotspot_read(const struct hotspot_tables *tables, u64 address, size_t size);
