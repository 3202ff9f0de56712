/* SPDX-License-Identifier: BSD-2-Clause */
/* Frames that have no name but their place in a file, such as "libz.so.1.3+0x4a20". */
#pragma once

#include "profile/profile.h"

bool frame_is_unnamed(const struct profile *profile, const struct frame *frame);

/*
 * The label that all unnamed frames of a library share, in every release of it: "[libz.so.1]". It
 * is printable, and for the caller to free. Returns NULL for a frame that has a name.
 */
char *library_label(const struct profile *profile, const struct frame *frame);
