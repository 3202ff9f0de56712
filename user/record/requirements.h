/* SPDX-License-Identifier: BSD-2-Clause */
/* What the machine must offer, checked up front so that the message can name cause and remedy. */
#pragma once

#include <sys/utsname.h>

#include "base/error.h"
#include "record/options.h"

#define KERNEL_RELEASE(major, minor, patch) ((major) << 20 | (minor) << 12 | (patch))

/* The upstream release, as KERNEL_RELEASE() packs it, that a distribution's kernel is built from.
 */
u32 upstream_release(const struct utsname *name);

/* Whether reading user memory from a sampling interrupt can hang that release. */
bool release_is_hazardous(u32 release);

int check_requirements(const struct record_options *options, struct error *error);
