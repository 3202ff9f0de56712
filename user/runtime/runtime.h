/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A runtime whose frames can be read. Each has a walker in bpf/runtime/NAME, a module in
 * user/runtime/NAME that defines the struct runtime_type NAME_runtime, and a line in
 * user/runtime/list. A module keeps any further state, per file or per process, in attachments.
 */
#pragma once

#include "process/memory.h"
#include "process/process.h"
#include "process/walk.h"
#include "runtime/splice.h"
#include "symbolize/elf/file.h"
#include "symbolize/function_parts.h"

struct runtime;
struct runtime_sample;

/* An interpreted function, as its code note describes it. */
struct code {
	char *name; /* UTF-8, like @file */
	char *file;
	const char *short_file; /* an end of @file: from its package or load-path root */
	char *scope;
	u64 program_start; /* of the process in which it was first named */
	u32 first_line;
	u32 flags;
	bool hidden;	  /* the runtime's own backtraces leave it out */
	bool is_plumbing; /* so do they, but it is a real call, which `--frames all` shows */
	u8 *lines;
	size_t lines_size;
};

struct runtime_type {
	const char *name;  /* as doctor lists it */
	const char *title; /* for "none of its files is ..." */
	enum runtime_kind kind;
	u32 native_frames_per_call; /* if so many that a walk needs more than --max-depth */
	bool has_empty_groups;	    /* an ITEM_ENTRY counts even if no frame comes before it */
	bool hides_generated_code;  /* its JIT's frames are plumbing, but for those that run scripts
				     */

	/*
	 * Decides by a file's contents whether it is such a runtime, and if so fills in @runtime.
	 * It runs for every file that is mapped, on the thread that drains the buffers, so it must
	 * be quick to say no.
	 */
	bool (*detect)(struct elf_file *file, struct runtime *runtime);

	/* Decides where the walker's frames go among the native ones: see splice.h. */
	bool (*splice)(struct splice *splice);

	/* The rest may be NULL. */

	/* For a runtime that has a step.h: which of its compilers the process runs. */
	u32 (*jit_variant)(const struct process *process, u64 time);
	/*
	 * Ends the native walk at the root of one of the runtime's coroutines. Returns false amid a
	 * switch, when the native and the interpreted frames may be those of different ones.
	 */
	bool (*cut_walk)(const struct runtime_sample *sample, struct walk *walk);

	/*
	 * For a file that does not name its eval function: turns @function from the runtime's
	 * eval_function into the real one, and gives the @loop that it calls to do its work, or 0.
	 */
	bool (*find_eval)(struct binary *binary, u64 *function, u64 *loop);
	/* Adds to @parts the native code that every garbage collection runs inside. */
	void (*find_collector)(struct binary *binary, const struct symbol_table *symbols,
			       u64 eval_function, range_list *parts);
	/* Reads what BPF could not, from the process or the runtime's file. False on failure. */
	bool (*fetch_code)(struct code *code, struct memory memory, struct binary *binary);
	/* Fixes a new function's names. @root_fd is the root of its process, or AT_FDCWD. */
	void (*finish_code)(const struct runtime *runtime, struct code *code, int root_fd);
	/* 0 if it is not known. Without this, a frame's position is its line. */
	u32 (*line_at)(const struct runtime *runtime, const struct code *code, u32 position);
	/*
	 * For doctor, which has no BPF to send it a RECORD_EVAL_LIST: reads the same words from
	 * the process, and returns how many there are.
	 */
	size_t (*read_eval_list)(const struct runtime *runtime, u64 bias, struct memory memory,
				 u64 words[1 + MAX_EVAL_LIST]);
	/* Moves each frame that stands for a native function from its eval frame to that function.
	 */
	void (*place_callees)(const struct splice *splice, struct placed_frame *placed,
			      size_t count);
	/* These two are asked of the native functions in the runtime's file. */
	bool (*is_plumbing)(const char *name);	/* all it does is get from one call to the next */
	bool (*is_eval_part)(const char *name); /* it runs in eval's place, as a handler may */
};

struct runtime {
	const struct runtime_type *type;
	char version[32];    /* for people: "3.14.0 free-threaded" */
	u32 release;	     /* for the module itself */
	const char *problem; /* why its frames cannot be read, or NULL */
	u64 eval_function;   /* its address in the file; 0 if the process lists its own */
	union runtime_layout layout;

	/* The rest is not for detect() to fill in. */
	struct range code_offsets; /* in the file, of its first executable segment */
	u64 code_address;
	bool warned; /* of @problem */
};

#define DECLARE_RUNTIME(name) extern const struct runtime_type name##_runtime;
FOR_EACH_RUNTIME(DECLARE_RUNTIME)

/* All of them, and NULL. */
extern const struct runtime_type *const runtime_types[];

/* The runtime in the file, to be freed; or NULL. */
struct runtime *runtime_detect(int fd);

/* For struct file_table: attaches the runtime in the file to it, and returns whether there is one.
 */
bool runtime_attach(struct mapped_file *file, int fd);

/* The runtime that has been attached, or NULL. @file may be NULL. */
struct runtime *runtime_of(const struct mapped_file *file);

/* What turns the file's addresses into those of a process. False unless the mapping is its first
 * code. */
bool runtime_bias(const struct runtime *runtime, u64 start, u64 end, u64 offset, u64 *bias);

/*
 * For fetch_code(): replaces @text with the string at @address, which ends at a NUL, after
 * @max_size bytes, or after MAX_CODE_TEXT. Returns false, and keeps @text, if it cannot be read.
 */
bool fetch_code_text(struct memory memory, u64 address, u64 max_size, char **text);

/* Whether @name, without a compiler's suffix such as ".cold", matches any of the shell patterns. */
bool symbol_matches(const char *name, const char *const *patterns, size_t count);
