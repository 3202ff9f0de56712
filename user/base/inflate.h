/* SPDX-License-Identifier: BSD-2-Clause */
/* Unpacks a zlib stream that is all in memory, with libdeflate, which is faster than zlib. */
#pragma once

#include "base/cursor.h"

/* False if @stream is corrupt, or does not give exactly @size bytes. */
bool inflate_exactly(struct cursor stream, void *buffer, size_t size);
