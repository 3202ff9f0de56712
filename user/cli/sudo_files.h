/* SPDX-License-Identifier: BSD-2-Clause */
/* Under sudo, a profile must not make us show a file that the caller could not read. */
#pragma once

/* open_source(), with the rights of the caller if there is one. */
int open_source_as_sudo_user(const char *path);
