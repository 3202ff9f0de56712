/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A file that we append to while other programs may remove it or fill its disk. Bytes that could
 * not be written stay in memory, and bytes that were written can be read back through the
 * descriptor. So the whole content can always be put into a new file.
 */
#pragma once

#include <stdio.h>

#include "base/varint.h"
#include "output/new_file.h"

/* Set @fd to -1, and zero the rest. */
struct growing_file {
	int fd; /* -1 until there is a file */
	off_t size;
	byte_list pending;
};

void growing_file_deinit(struct growing_file *file);

/* Returns a stream that appends to @pending. The caller closes it. */
FILE *growing_file_stream(struct growing_file *file);

/* Appends all pending bytes to the file. On failure it appends none, and sets errno. */
bool growing_file_flush(struct growing_file *file);

/* Whether another program has cut the file short, or written to it. */
bool growing_file_is_damaged(const struct growing_file *file);

/*
 * The whole content, for a new file. That file is private, and no more open than the current one.
 */
struct file_content growing_file_content(const struct growing_file *file);

/* Continues in @fd, which already holds the whole content. Only returns false if @fd is -1. */
bool growing_file_move(struct growing_file *file, int fd);
