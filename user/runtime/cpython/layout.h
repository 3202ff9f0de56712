/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The offsets of the fields that the walker reads. They come from a table up to 3.12, and from the
 * build's own _Py_DebugOffsets from 3.13.
 */
#pragma once

#include "base/cursor.h"
#include "bpf/runtime/cpython/abi.h"

/* A release as in PY_VERSION_HEX, without the micro version and the level. */
#define PYTHON(minor) (3U << 24 | (minor) << 16)

#define MAX_DEBUG_OFFSETS_SIZE 1024

/*
 * Sets the offsets in a zeroed @layout. @version is a PY_VERSION_HEX, and @runtime is the start of
 * _PyRuntime as it is in the file. Returns NULL, or the reason why the layout is unknown.
 */
const char *cpython_fill_layout(struct cpython_layout *layout, u32 version, struct cursor runtime);

bool cpython_is_free_threaded(struct cursor runtime);
