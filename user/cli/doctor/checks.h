/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What doctor looks at beyond the requirements of every run. These may make system calls for which
 * a seccomp filter kills, so each is run in a process of its own, and its last finding stands.
 */
#pragma once

#include "source/finding.h"

/* What the kernel allows and the processor offers. */
extern const struct check kernel_checks[];

/* What a container, or a service manager, may have taken away. */
extern const struct check container_checks[];

/* Appends @item to a list with commas, which is NULL while it is empty. */
void add_to_list(char **list, const char *item);
