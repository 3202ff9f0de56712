/* SPDX-License-Identifier: BSD-2-Clause */
/* What an open file was like when it was opened, to tell whether it has been written to since. */
#pragma once

#include "base/types.h"

struct file_stamp {
	u64 size;
	u64 modified;	 /* in nanoseconds of CLOCK_REALTIME */
	u64 fingerprint; /* 0 unless file_stamp_add_fingerprint() has set it */
};

/* Returns false, with errno set, if the file cannot be examined. */
bool file_stamp_take(struct file_stamp *stamp, int fd);

/*
 * Hashes the file's first page if that holds a build ID, as is usual. A new mtime alone then does
 * not count as a change, as long as that page stays the same.
 */
void file_stamp_add_fingerprint(struct file_stamp *stamp, int fd);

bool file_stamp_changed(const struct file_stamp *stamp, int fd);
