/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Errors that carry a message. A function that can fail takes a struct error, and returns 0 or a
 * negative errno. The message is one line that says what failed, why, and how to fix it.
 */
#pragma once

#include <errno.h>

#include "base/types.h"

struct error {
	char message[1024];
};

/* Advice to append to a message, starting with "; ", or "" if @errnum alone suggests none. */
const char *errno_remedy(int errnum);

/* Sets the message, followed by the description of @errnum unless that is 0. */
void error_format(struct error *error, int errnum, const char *format, ...) __printf(3, 4);

/* Sets the message, and evaluates to -@code. */
#define error_set(error, code, ...) (error_format(error, 0, __VA_ARGS__), -(code))

/* Sets the message, followed by the description of errno, and evaluates to -errno. */
#define error_from_errno(error, ...)                       \
	({                                                 \
		int errnum_ = errno > 0 ? errno : EIO;     \
		error_format(error, errnum_, __VA_ARGS__); \
		-errnum_;                                  \
	})
