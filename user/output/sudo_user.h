/* SPDX-License-Identifier: BSD-2-Clause */
/* The user who ran us through sudo. That user runs a started command, and owns the outputs. */
#pragma once

#include <sys/types.h>

#include "base/types.h"

struct sudo_user {
	uid_t uid;
	gid_t gid;
};

/* False unless we are root by way of another user's sudo. */
bool find_sudo_user(struct sudo_user *user);

/* Permanently takes on the user's IDs, groups and home. Returns -1 and sets errno on failure. */
int become_sudo_user(const struct sudo_user *user);
