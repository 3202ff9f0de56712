/* SPDX-License-Identifier: BSD-2-Clause */
/* Where each release of CPython keeps things: from a table, or from 3.13 its _Py_DebugOffsets. */
#pragma once

#include "base/cursor.h"
#include "bpf/runtime/cpython/abi.h"

/* A release as in PY_VERSION_HEX, without the micro version and the level. */
#define PYTHON(minor) (3U << 24 | (minor) << 16)

#define MAX_DEBUG_OFFSETS_SIZE 1024

/*
 * Sets the offsets in a zeroed @layout. @version is a PY_VERSION_HEX, and @runtime the start of
 * _PyRuntime as it is in the file. Returns NULL, or why that cannot be done.
 */
const char *cpython_fill_layout(struct cpython_layout *layout, u32 version, struct cursor runtime);

bool cpython_is_free_threaded(struct cursor runtime);
