/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * One executable or shared library: its segments, build ID, unwind table, symbols and DWARF. Each
 * of these facts is read on first use, and then cached. The file is not trusted. If it is corrupt,
 * the facts that cannot be read are left out, and the user gets one warning.
 *
 * Addresses are the file's own virtual addresses, as in its program headers.
 */
#pragma once

#include "symbolize/elf/debug_file.h"
#include "symbolize/location.h"
#include "symbolize/symbol_table.h"

struct binary;
struct debug_query;
struct unwind_table;

struct segment {
	u64 offset, size, address;
	bool is_code;
};

typedef VEC(struct segment) segment_list;

/*
 * Takes ownership of @fd, which is a regular file, and of @search.root_fd. @path is the path of the
 * file within that root. If the file changes later, nothing more is read from it.
 */
struct binary *binary_open(int fd, const char *path, struct debug_search search);

/* Opens an ELF image in memory, such as the vDSO. @image must outlive the binary. */
struct binary *binary_from_memory(const void *image, size_t size, const char *name);

void binary_close(struct binary *binary);

/* Returns the file's descriptor, which stays the binary's, or -1 for an image. */
int binary_fd(const struct binary *binary);

/* Returns the file's mtime as of binary_open(), in nanoseconds of CLOCK_REALTIME. */
u64 binary_modified(const struct binary *binary);

/*
 * Returns true if the file's size or mtime has changed since binary_open(). A new mtime alone does
 * not count if the first page holds a build ID and is unchanged.
 */
bool binary_changed(const struct binary *binary);

/* Copies @size bytes from file @offset. Fails past the end of the file, or if it has changed. */
bool binary_read(const struct binary *binary, u64 offset, void *buffer, size_t size);

/* Like binary_read(), but from an @address in an executable or read-only segment. */
bool binary_read_address(struct binary *binary, u64 address, void *buffer, size_t size);

/*
 * Returns the eight bytes at file @offset, or 0 if they cannot be read. The result is cached,
 * because a stack walk asks for code at every frame.
 */
u64 binary_code_at(struct binary *binary, u64 offset);

/* Returns the loadable segments that are executable or read-only. */
const segment_list *binary_segments(struct binary *binary);

/* Returns all loadable segments, including those of writable data. */
const segment_list *binary_loads(struct binary *binary);

/*
 * Finds the @address at which an executable mapping of @size bytes from file @offset starts.
 * Returns false if the mapping overlaps no executable segment.
 */
bool binary_mapping_address(struct binary *binary, u64 offset, u64 size, u64 *address);

/* Returns the build ID in hexadecimal, or "" if the file has none. */
const char *binary_build_id(struct binary *binary);

/* Saves inferring unwind rules for a @gap between tables that is unwound in some other way. */
void binary_skip_gap(struct binary *binary, struct range gap);

/* Returns NULL if the file has no unwind information, or is for another architecture. */
const struct unwind_table *binary_unwind_table(struct binary *binary);

/* Returns whether the file has the tables of a Go program. */
bool binary_is_go(struct binary *binary);

/*
 * Fills @location with the function at @address and the calls that are inlined there. With @lines,
 * each frame also gets its source file and line.
 */
void binary_locate(struct binary *binary, u64 address, bool lines, struct location *location);

/*
 * The same, but fails if DWARF would have to be read first. It then fills @query, which any thread
 * may pass to debug_info_prefetch(). The binary must not be forgotten or closed until that returns.
 */
bool binary_try_locate(struct binary *binary, u64 address, bool lines, struct location *location,
		       struct debug_query *query);

/*
 * Returns the name that binary_locate() gives the outermost frame, or NULL. It reads no DWARF if a
 * symbol has the name.
 */
const char *binary_function_name(struct binary *binary, u64 address);

/*
 * Reads all function symbols again, aliases included, into @all. That table is left unfinished, for
 * symbol_table_for_each(), and the caller must deinit it.
 */
void binary_list_symbols(struct binary *binary, struct symbol_table *all);

/* Returns how many bytes of memory the cached facts take. */
size_t binary_memory(const struct binary *binary);

/*
 * Frees the cached facts, which are read again on demand. Every table and name that this binary has
 * returned becomes invalid.
 */
void binary_forget(struct binary *binary);
