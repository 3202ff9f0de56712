/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The layout of V8's objects. What is the same in every supported release is a constant. */
#pragma once

#include <linux/types.h>
#include <stdbool.h>

#include "bpf/abi/tls_block.h"

/* A word is a pointer to an object plus V8_TAG, or a small integer (Smi) in its upper half. */
#define V8_TAG 1
#define V8_WEAK 2 /* added to a weak pointer */
#define v8_is_object(word) (((word)&0xffff000000000007) == V8_TAG && (word) >> 16)
#define v8_smi(word) ((__s32)((word) >> 32))

#define V8_MAP_TYPE 12
#define V8_ARRAY_LENGTH 8
#define V8_ARRAY_DATA 16

#define V8_SCRIPT_SOURCE 8
#define V8_SCRIPT_NAME 16
#define V8_SCRIPT_LINE_OFFSET 24
#define V8_SCRIPT_ID 64

#define V8_STRING_LENGTH 12
#define V8_STRING_BODY 16 /* the characters, or else the string that has the first of them */
#define V8_STRING_REST 24 /* what else each representation has, as listed below */

/* The bits of a string's instance type. */
#define V8_NOT_STRING 0xff80
#define V8_ONE_BYTE 8
#define V8_UNCACHED 16 /* an external string that does not say where its characters are */
#define V8_REPRESENTATION 7

enum v8_representation {
	V8_SEQUENTIAL = 0,
	V8_CONS = 1,	 /* the second half */
	V8_EXTERNAL = 2, /* the characters' address */
	V8_SLICED = 3,	 /* where it starts in its parent */
	V8_THIN = 5,
};

/* Matches none of those if @type is not that of a string whose characters can be found. */
#define v8_representation(type) ((type) & (V8_NOT_STRING | V8_UNCACHED | V8_REPRESENTATION))
#define v8_character_width(type) (V8_ONE_BYTE & (type) ? 1 : 2)

/* There is a table of the bytecodes' sizes for each width of operands. */
#define V8_MAX_BYTECODES 256 /* a release has fewer */
#define V8_OPERAND_WIDTHS 3

#define V8_MAX_OPCODES 64

/* Addresses are those of V8's file. The rest are offsets, named by class and field. */
struct v8_layout {
	__u32 builtins; /* the code that V8 has generated when it was built */
	__u32 builtins_size;
	__u32 bytecode_sizes; /* a table for each width of operands; 0 if they were not found */
	__u16 nr_bytecodes;

	struct tls_block tls; /* has the running isolate, unless @isolate_has_key */
	bool isolate_has_key;
	__u32 isolate_builtins; /* where its copy of them is; 0 if unknown */
	__u32 isolate_exit_fp, isolate_entry_sp;
	__u16 isolate_fast_fp, isolate_fast_pc;
	bool saves_fast_call; /* an entry frame does, like the exit frame before it */

	/* Instance types. */
	__u16 shared_type, scope_type, script_type, debug_info_type, bytecode_type, code_type;
	/* Types of frames. Those from @wasm_frame up to @interpreted_frame are WebAssembly's. */
	__u8 wasm_frame, interpreted_frame;
	__u8 baseline_kind; /* of a Code object. The optimized kinds follow it. */

	__u8 function_shared;
	__u8 shared_builtin, shared_name, shared_script, shared_literal_id;
	__u8 script_url;
	__u8 scope_flags, scope_locals;
	__u8 scope_position; /* 0 if it follows the names */
	__u8 module_scope;   /* the type of scope that has one more word before its locals */
	bool has_module_word;
	__u8 bytecode_positions, bytecode_data;
	__u8 code_header; /* its size, if a Code object has its instructions in itself; or 0 */
	__u8 code_data, code_positions, code_flags, code_size;
	__u8 deopt_literals; /* the fields from this one on move together */
	bool wraps_shared;   /* deoptimization data has its function through a wrapper */

	/* For a release that has Maglev. */
	__u8 safepoints_count;
	__u8 nr_opcodes; /* of a translation */
	__u8 nr_operands[V8_MAX_OPCODES];
};

/* The flags of a code note. */
#define V8_CODE_BUILTIN 1
#define V8_CODE_REGEXP 2
#define V8_CODE_WASM 4
#define V8_CODE_WANTS_LINES 8

/*
 * The CODE_LINES part of a script's function. A frame's position is an offset in the source, plus
 * one, or 0 if it is unknown. Offsets and lengths count UTF-16 units.
 */
struct v8_source {
	__u64 key;	/* tells the script from every other */
	__u64 script;	/* its address, until the collector moves it */
	__u64 external; /* where in V8's file the characters would be, if not on the heap; or 0 */
	__u32 script_id;
	__u32 length;
	__u32 start, end;  /* of the function */
	__s32 line_offset; /* of the source's first line */
	__u16 width;	   /* bytes per character */
	__u16 kind;	   /* V8's FunctionKind */
};
