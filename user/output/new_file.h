/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The files and folders that we make: their names, owners and modes. A file gets its name only once
 * its content is written, so a failure leaves what was there. Under sudo, the user who ran sudo
 * owns them.
 */
#pragma once

#include <time.h>

#include "output/safe_path.h"

#define PRIVATE_MODE 0600
#define PUBLIC_MODE 0666

struct file_content {
	/* Leaves @fd open. Returns false and sets errno on failure. */
	bool (*write)(int fd, const void *context);
	const void *context;
	mode_t mode; /* less the umask, unless a file is replaced */
};

/* Whether a file can be created in the folder of @place. Sets errno if not. */
bool can_create_beside(const struct safe_path *place);

/*
 * Writes @content to a temporary file, and renames that to @place. Returns the file, open for
 * reading and writing, or returns -1 and sets errno.
 */
int put_file(const struct safe_path *place, bool may_replace, const struct file_content *content);

/*
 * Makes a private file under a dated name, in the first of a few folders that takes it. Returns it
 * as put_file() does, and sets @path, which is to be freed.
 */
int rescue_file(const char *ending, struct file_content content, char **path);

/*
 * A path of the form FOLDER/bpfprof-YYYYMMDDTHHMMSSZ.ENDING, to be freed. If that name is taken,
 * the next free second is used. @folder is empty, or ends with a slash.
 */
char *dated_path(const char *folder, time_t time, const char *ending);

/* Creates the folder and any parents that are missing, with mode 0700. */
int make_folders(const char *path, struct error *error);
