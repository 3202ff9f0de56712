/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Resolves a path that we are about to write to. We usually run as root, so the path is followed
 * one component at a time, and a symbolic link or FIFO that another user has planted anywhere along
 * it is refused.
 */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

struct safe_path {
	int folder_fd; /* the folder, even if it is renamed later */
	char *name;    /* the last component; "." for the folder itself */
	mode_t mode;   /* 0 if there is nothing of that name yet */
};

/* Whether @uid is root, the user that we run as, or the user who ran sudo. */
bool is_trusted_owner(uid_t uid);

/* Call safe_path_deinit() even if this fails. */
int safe_path_find(struct safe_path *place, const char *path, struct error *error);
void safe_path_deinit(struct safe_path *place);
