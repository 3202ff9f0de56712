/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The layout of one HotSpot JVM. User space reads it from the JVM's tables. */
#pragma once

#include <linux/types.h>

/* The flags of a code note. */
#define HOTSPOT_CODE_STUB 1   /* not a method: the name is that of a blob of generated code */
#define HOTSPOT_CODE_UNREAD 2 /* the only part, CODE_LINES, is a struct hotspot_unread */
#define HOTSPOT_CODE_RELEASE_SHIFT 8 /* the JDK's release follows, for decoding CODE_LINES */

/* How much of a blob is read: its heap block's header, and the fixed part of an nmethod. */
#define HOTSPOT_BLOB_SIZE 512

/*
 * Where a part of a blob lies. Releases differ in which of three fields they add up for that: a
 * pointer, or else the blob's own address; an int; and a u2. Each is 0 if there is no such field.
 */
struct hotspot_part {
	__u16 pointer;
	__u16 offset;
	__u16 short_offset;
};

/* A Symbol is a name, in modified UTF-8. */
struct hotspot_symbol_layout {
	__u8 length;
	__u8 body;
};

/* What leads from a JavaThread to its name. All 0 until the JVM has loaded java.lang.Thread. */
struct hotspot_name_layout {
	/* Addresses of variables. Each is 0 if this JVM's flags leave it unused. */
	__u32 string_class;
	__u32 oop_base, oop_shift;
	__u32 class_base, class_shift;
	__u32 stale_colors, color_shift; /* of ZGC's pointers */

	__u16 thread_object;
	__u16 thread_eetop; /* the field of java.lang.Thread that points back to the JavaThread */
	__u16 thread_name;
	__u8 has_handle; /* thread_object is an OopHandle */
	__u8 has_compact_headers;
	__u8 string_value;
	__u8 string_coder; /* 0 if all strings are UTF-16 */
	__u8 array_length;
	__u8 array_data;
};

/* Addresses are those of variables in libjvm.so. The rest are offsets, named by class and field. */
struct hotspot_layout {
	__u32 code_heaps;
	__u32 interpreter;
	__u32 call_stub_return;
	__u32 java_heap;
	__u8 release;

	__u8 list_data; /* of a GrowableArray; 0 if @code_heaps points to the only heap */
	__u16 heap_memory, heap_segments, heap_shift;
	__u16 java_heap_collections; /* 0 if a class may be unloaded without that changing */
	__u8 queue_buffer, queue_limit;

	/* A blob's fields are given from the start of its heap block. */
	__u8 block_used, block_size;
	__u16 blob_name, blob_header_size, blob_frame_size, blob_frame_complete;
	__u16 nmethod_size, nmethod_method, nmethod_compile_id, nmethod_orig_pc;
	__u16 upcall_size, upcall_anchor; /* 0 if unknown */
	struct hotspot_part code, pc_descs, pc_descs_end, scopes, metadata, deopt, deopt_mh;

	__u8 method_const;
	__u8 const_pool, const_words, const_flags, const_code_size, const_name, const_size;
	__u8 pool_holder, pool_length, pool_size;
	__u8 pool_source; /* 0 if the class has that index */
	__u16 class_name, class_source;
	struct hotspot_symbol_layout symbol;

	/* From a frame pointer: the interpreter's bytecode pointer, and the call stub's wrapper. */
	__s8 bcp_slot, wrapper_slot;

	__u16 thread_anchor, thread_state, thread_stack_base, thread_stack_size;
	__u8 wrapper_anchor;
	struct hotspot_name_layout names;
};

/*
 * The names of the JDK's own classes lie in a mapped archive, and BPF cannot read a page that the
 * JVM has never touched. It then leaves the method's names to user space.
 */
struct hotspot_unread {
	__u64 symbols[3]; /* by enum code_part: where the pointer to the Symbol is, or 0 */
	__u64 lines;
	__u32 lines_size;
	struct hotspot_symbol_layout symbol;
};

/*
 * HotSpot packs a number into one to five bytes, of which all but the last are at least this. From
 * JDK 20, each byte is one more than its value.
 */
#define HOTSPOT_MORE_BYTES 192
#define HOTSPOT_BYTE_BITS 6
#define HOTSPOT_MAX_NUMBER_SIZE 5
#define HOTSPOT_BYTE_BIAS(release) ((release) >= 20)
