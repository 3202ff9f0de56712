/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Opens source files as the user who ran sudo. A profile can name any path, and must not make
 * bpfprof show a file that this user cannot read.
 */
#pragma once

/* Like open_source(), but under sudo with the permissions of the user who ran sudo. */
int open_source_as_sudo_user(const char *path);
