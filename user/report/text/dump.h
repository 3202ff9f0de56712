/* SPDX-License-Identifier: BSD-2-Clause */
/* A snapshot as text or as JSON: processes, their threads, and their stacks with the leaf first. */
#pragma once

#include <stdio.h>

#include "profile/snapshot.h"
#include "report/view.h"

/* Also sorts @threads. */
void write_dump(FILE *out, snapshot *threads, const struct profile *profile,
		const struct view *view, bool as_json);
