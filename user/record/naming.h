/* SPDX-License-Identifier: BSD-2-Clause */
/* From addresses to a profile's frames. Each address is named once. */
#pragma once

#include "process/mapping.h"
#include "profile/profile.h"
#include "record/program.h"

struct naming {
	struct profile *profile;
	struct program *program;
	struct u64map kernel_frames; /* by address */
	u32 unknown_frame;
	u32 truncated_frame;
};

void naming_init(struct naming *naming, struct profile *profile, struct program *program);
void naming_deinit(struct naming *naming);

/* These put more on top of @stack, and return the new stack. @mapping may be NULL. */
u32 push_native(struct naming *naming, u32 stack, const struct mapping *mapping, u64 address);
u32 push_kernel(struct naming *naming, u32 stack, const u64 *leaf_first, size_t count);
