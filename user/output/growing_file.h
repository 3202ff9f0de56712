/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A file that is appended to while others may remove it, or fill its disk. What it has not taken
 * stays in memory, and what it has can be read back, so the whole can always be put in a new file.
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

/* A stream that adds to what is pending, for the caller to close. */
FILE *growing_file_stream(struct growing_file *file);

/* Appends all that is pending, or nothing. Then it returns false and sets errno. */
bool growing_file_flush(struct growing_file *file);

/* Whether another program has cut the file short, or written to it. */
bool growing_file_is_damaged(const struct growing_file *file);

/* All that was added, for a new file. That is private, and no more open than the present one. */
struct file_content growing_file_content(const struct growing_file *file);

/* Goes on in @fd, which has been given that content. Returns false, and does nothing, for -1. */
bool growing_file_move(struct growing_file *file, int fd);
