/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The addresses and offsets that the walker needs for one build of CPython. */
#pragma once

#include <linux/types.h>

/* The walker reads at most this many bytes of a thread state, a frame or a code object. */
#define CPYTHON_OBJECT_SIZE 256
#define CPYTHON_MAX_STRING_HEADER 128

enum cpython_frames {
	CPYTHON_HEAP_FRAMES,	/* 3.9: each frame has its own call of the eval function */
	CPYTHON_CFRAMES,	/* 3.10: the same, and each call keeps a cframe on the C stack */
	CPYTHON_FLAGGED_FRAMES, /* 3.11: the first frame of a call has is_entry; cframes too */
	CPYTHON_SHIM_FRAMES,	/* from 3.12: a call starts with a shim frame on the C stack */
};

/* Where an instance keeps the values of its attributes for as long as it has no dictionary. */
enum cpython_values_place {
	CPYTHON_VALUES_IN_DICT, /* up to 3.10: it always has one */
	CPYTHON_VALUES_POINTER, /* 3.11: a pointer to them precedes that to the dictionary */
	CPYTHON_VALUES_TAGGED,	/* 3.12: the pointer to the dictionary is their address less one */
	CPYTHON_VALUES_INLINE,	/* from 3.13: they follow the object */
};

/* Offsets in bytes, named by structure and field. */
struct cpython_layout {
	__u64 runtime;	 /* the address in the file of _PyRuntime */
	__u64 code_type; /* the address in the file of PyCode_Type */
	/* Addresses of words that point to those two, or 0. A copy relocation may move both. */
	__u64 runtime_pointer;
	__u64 code_type_pointer;
	__u64 eval_function;
	__u32 runtime_size;
	__u32 runtime_interpreters;
	__u32 interpreter_next;
	__u32 interpreter_threads;

	__u8 frames; /* enum cpython_frames */
	__u8 thread_next;
	__u8 thread_interpreter;
	__u8 thread_id;
	__u8 thread_frame;  /* 0 in 3.11 and 3.12, where the cframe points to the frame */
	__u8 thread_cframe; /* 0 if there is none */
	__u8 cframe_frame;
	__u8 cframe_previous;

	__u8 frame_previous;
	__u8 frame_code; /* the pointer's two low bits are a tag, and are ignored */
	/*
	 * A frame's position is f_lasti up to 3.10. From 3.11 it is how many bytes the instruction
	 * pointer is past the start of the instructions, and so may be -2.
	 */
	__u8 frame_position;
	/* f_executing in 3.9, f_stackdepth in 3.10, is_entry in 3.11, and owner from 3.12. */
	__u8 frame_entry;
	__u8 entry_running; /* up to 3.10, that field's low byte while the frame runs */
	__u8 shim_owner;    /* the lowest value of owner that marks a shim frame */
	__u8 frame_copy;    /* tlbc_index, where threads have copies of the instructions; or 0 */

	__u8 object_type;
	__u8 code_name; /* co_qualname if it exists, or else co_name */
	__u8 code_file;
	__u8 code_flags;
	__u8 code_first_line;
	__u8 code_lines;
	__u8 code_copies; /* co_tlbc: a size, and then the pointers */
	__u16 code_instructions;

	__u8 string_length; /* the string's hash is the next word */
	__u8 string_state;
	__u8 string_kind_shift; /* in the state: 3 bits, and then "compact" and "ascii" */
	__u8 string_ascii_data;
	__u8 string_other_data;
	__u8 bytes_size;
	__u8 bytes_data;

	/* These lead to a thread's name. */
	__u8 values;	  /* enum cpython_values_place */
	__s8 object_dict; /* where the type has Py_TPFLAGS_MANAGED_DICT */
	__u8 int_digits;
	__u8 dict_keys; /* ma_values is the next word */
	__u8 type_size;
	__u8 type_flags;
	__u16 type_dict; /* tp_dictoffset */
	__u16 type_keys; /* ht_cached_keys */
	__u16 frame_locals;
};
