/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the separate files that hold a binary's debug information. Their names come from files that
 * anyone can craft, so only regular files are opened, and each must prove that it is of the build.
 */
#pragma once

#include "symbolize/binary.h"
#include "symbolize/elf/file.h"

#define MAX_DEBUG_LINK_FILE_SIZE (4 * GiB) /* all of it is read, for the CRC */

/* A zeroed one is no file. */
struct debug_file {
	char *path;
	int fd;
	u64 size, modified;
};

/* The debug file of @binary, which is at @path, by its build ID or its .gnu_debuglink. */
bool debug_file_find(struct debug_file *found, const struct debug_search *search, const char *path,
		     struct elf_file *binary);

/* The file into which dwz moved what @file, which is at @path, shared with others. */
bool debug_file_find_shared(struct debug_file *found, const struct debug_search *search,
			    const char *path, struct elf_file *file);

/* The unit that the binary at @path says was split off into the file @name, built in @build_dir. */
struct split_request {
	const char *path, *build_dir, *name;
	/* Offered each candidate, until it returns true. */
	bool (*accept)(struct elf_file *candidate, void *context);
	void *context;
};

bool debug_file_find_split(const struct debug_search *search, const struct split_request *request);

bool debug_file_open(const struct debug_file *file, struct elf_file *elf, struct damage *damage);
bool debug_file_changed(const struct debug_file *file);
void debug_file_deinit(struct debug_file *file);
