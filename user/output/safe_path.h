/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Where a path that we are to write to leads. We are root, so it is followed a name at a time, and
 * a link or a pipe that another user has planted anywhere along it is refused.
 */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

struct safe_path {
	int folder_fd; /* stays that folder, whatever is renamed */
	char *name;    /* in it; "." for the folder itself */
	mode_t mode;   /* 0 if there is nothing of that name yet */
};

/* Whether that is root, the user that we run as, or the caller of sudo. */
bool is_trusted_owner(uid_t uid);

/* Call safe_path_deinit() even if this fails. */
int safe_path_find(struct safe_path *place, const char *path, struct error *error);
void safe_path_deinit(struct safe_path *place);
