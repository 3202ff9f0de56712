/* SPDX-License-Identifier: BSD-2-Clause */
/* The two kinds of Protocol Buffers field that pprof has, appended to a message's bytes. */
#pragma once

#include "base/varint.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_BYTES = 2,
};

/* A field of 0 is left out, since 0 is what a reader assumes. */
static inline void protobuf_number(byte_list *message, u32 field, u64 number)
{
	if (!number)
		return;
	put_uleb128(message, field << 3 | WIRE_VARINT);
	put_uleb128(message, number);
}

static inline void protobuf_bytes(byte_list *message, u32 field, const void *bytes, size_t size)
{
	put_uleb128(message, field << 3 | WIRE_BYTES);
	put_uleb128(message, size);
	vec_append(message, bytes, size);
}

/* Moves @part, a message or packed numbers, into @message, and leaves it empty for the next. */
static inline void protobuf_nest(byte_list *message, u32 field, byte_list *part)
{
	protobuf_bytes(message, field, part->items, part->count);
	part->count = 0;
}
