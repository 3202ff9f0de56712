/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads a script's source, for its outline. */
#pragma once

#include "runtime/registry.h"
#include "runtime/v8/outline.h"

/*
 * Returns the outline of the script that @code is in, or NULL if its source cannot be had. That is
 * valid until the next call. This has a global cache, so it is not thread-safe.
 */
const struct js_outline *v8_outline_of(const struct v8_source *source, const struct code *code,
				       struct memory memory, const struct runtime_sample *sample);
