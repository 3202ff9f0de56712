/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the separate files that hold a binary's debug information. Their names come from files that
 * anyone can craft, so only regular files are opened, and a file is accepted only if its build ID,
 * CRC or unit ID matches.
 */
#pragma once

#include "symbolize/elf/file.h"
#include "symbolize/elf/stamp.h"

/* Where debug files are looked for, besides our own /usr/lib/debug. */
struct debug_search {
	/* O_PATH descriptor of the binary's root directory, or -1 for our own root. */
	int root_fd;
	const char *const *dirs; /* --debug-dir, NULL-terminated or NULL; outlives the binary */
};

#define MAX_DEBUG_LINK_FILE_SIZE (4 * GiB) /* the whole file is read, for the CRC */

/* An open debug file. A zeroed struct means that there is none. */
struct debug_file {
	char *path;
	int fd;
	struct file_stamp stamp;
};

/* Finds the debug file of @binary, which is at @path, by its build ID or its .gnu_debuglink. */
bool debug_file_find(struct debug_file *found, const struct debug_search *search, const char *path,
		     struct elf_file *binary);

/*
 * Finds the file that .gnu_debugaltlink names, into which dwz moved the DWARF that @file shares
 * with other files. @file is at @path.
 */
bool debug_file_find_shared(struct debug_file *found, const struct debug_search *search,
			    const char *path, struct elf_file *file);

/*
 * A search for the .dwo file @name, of a unit that was compiled in @build_dir and linked into the
 * binary at @path.
 */
struct split_request {
	const char *path, *build_dir, *name;
	/* Called for each candidate file, until it returns true. */
	bool (*accept)(struct elf_file *candidate, void *context);
	void *context;
};

/* Returns whether a file was accepted, and did not change while it was read. */
bool debug_file_find_split(const struct debug_search *search, const struct split_request *request);

/* Opens @file as @elf. Returns false if there is no debug file, or it cannot be read as ELF. */
bool debug_file_open(const struct debug_file *file, struct elf_file *elf, struct damage *damage);

/* Returns whether the file's size or mtime has changed since it was found. */
bool debug_file_changed(const struct debug_file *file);
void debug_file_deinit(struct debug_file *file);
