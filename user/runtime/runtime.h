/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An interpreter whose frames can be read. Each is a walker in bpf/, a module here that fills in a
 * struct runtime_type, and a line in the table of runtime.c.
 */
#pragma once

#include "bpf/abi/sample.h"
#include "runtime/splice.h"
#include "symbolize/elf/file.h"
#include "symbolize/function_parts.h"

struct mapped_file;
struct process;
struct runtime;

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

/* Two native functions, by their addresses in the runtime's file. */
struct greenlet_code {
	struct range root;    /* calls a new greenlet's function */
	struct range restore; /* copies a greenlet's part of the stack back in */
};

struct runtime_type {
	const char *name;
	enum runtime_kind kind;

	/*
	 * Decides by a file's contents whether it is such a runtime, and if so fills in @runtime.
	 * It runs for every file that is mapped, on the thread that drains the buffers, so it must
	 * be quick to say no.
	 */
	bool (*detect)(struct elf_file *file, struct runtime *runtime);

	/* The rest may be NULL. */

	/*
	 * For a file that does not name its eval function: turns @function from the runtime's
	 * eval_function into the real one, and gives the @loop that it calls to do its work, or 0.
	 */
	bool (*find_eval)(struct binary *binary, u64 *function, u64 *loop);
	/* Adds to @parts the native code that every garbage collection runs inside. */
	void (*find_collector)(struct binary *binary, const struct symbol_table *symbols,
			       u64 eval_function, range_list *parts);
	/* For a runtime that has greenlets of its own: finds where their stacks end. */
	void (*find_greenlets)(struct binary *binary, const struct symbol_table *symbols,
			       u64 eval_function, struct greenlet_code *code);
	/* Reads what BPF could not, from the process or the runtime's file. False on failure. */
	bool (*fetch_code)(struct code *code, u32 pid, struct binary *binary);
	/* Mends a new function's names. @root_fd is the root of its process, or AT_FDCWD. */
	void (*finish_code)(const struct runtime *runtime, struct code *code, int root_fd);
	/* 0 if it is not known. Without this, a frame's position is its line. */
	u32 (*line_at)(const struct runtime *runtime, const struct code *code, u32 position);
	/*
	 * For doctor, which has no BPF to send it a RECORD_EVAL_LIST: reads the same words through
	 * a descriptor of /proc/PID/mem, and returns how many there are.
	 */
	size_t (*read_eval_list)(const struct runtime *runtime, u64 bias, int memory_fd,
				 u64 words[1 + MAX_EVAL_LIST]);
	/* Before the splice: sets is_abandoned in the groups of calls that have ended. */
	void (*find_abandoned)(const struct process *process, const struct native_stack *stack,
			       struct splice_group *groups, size_t count);
	/* Moves each frame that stands for a native function from its eval frame to that function.
	 */
	void (*place_callees)(const struct mapped_file *file, const struct process *process,
			      const struct splice_frame *frames, size_t nr_frames,
			      struct placed_frame *placed, size_t count);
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
	enum anchoring anchoring;
	enum jit_frames jit_frames;
	union runtime_layout layout;

	/* The rest is not for detect() to fill in. */
	struct range code_offsets; /* in the file, of its first executable segment */
	u64 code_address;
	struct greenlet_code greenlets;
	bool warned; /* of @problem */
};

extern const struct runtime_type cpython_runtime, ruby_runtime, pypy_runtime, registered_runtime;

/* The runtime in the file, to be freed; or NULL. */
struct runtime *runtime_detect(int fd);

/* What turns the file's addresses into those of a process. False unless the mapping is its first
 * code. */
bool runtime_bias(const struct runtime *runtime, u64 start, u64 end, u64 offset, u64 *bias);

/* Whether @name, without a compiler's suffix such as ".cold", matches any of the shell patterns. */
bool symbol_matches(const char *name, const char *const *patterns, size_t count);
