/* SPDX-License-Identifier: BSD-2-Clause */
/* Tells what a file is that could not be read as a profile. */
#pragma once

#include "base/types.h"

struct foreign_kind {
	const char *name; /* with its article; NULL if it may be folded text after all */
	const char *way_out;
};

/* From the @size bytes at its start, which a NUL follows. */
struct foreign_kind foreign_kind_of(const char *start, size_t size);
