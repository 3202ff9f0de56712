/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The interface between the recorder and a language runtime. To add the runtime NAME, write a
 * walker in bpf/runtime/NAME (see bpf/runtime/dispatch.h), define the struct runtime_type
 * NAME_runtime in user/runtime/NAME, and add a line to user/runtime/list.
 *
 * detect() examines each new file, and fills in a struct runtime if the file is that runtime. The
 * layout in that struct tells the walker where to read. At each sample, the walker sends the
 * thread's interpreted frames, and a code note with the names of each new function. The recorder
 * then calls cut_walk() on the native stack, fetch_code() and finish_code() for each new function,
 * and splice() to put the interpreted frames in the place of the eval frames. An eval frame is a
 * native frame of the eval function, which is the interpreter's main loop.
 *
 * If the runtime has names for its threads, the walker sends them too, with add_thread_name() of
 * bpf/runtime/interp.h.
 *
 * Only detect() and inspect() must be thread-safe. A runtime keeps any further state, per file or
 * per process, in attachments (see process/attachment.h).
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
	const char *short_file; /* the suffix of @file below its package or load-path root */
	char *scope;		/* what the function belongs to, if its name does not say */
	u64 program_start;	/* when the first process to run the function started */
	u32 first_line;
	u32 flags;   /* the runtime's own */
	bool hidden; /* never shown, since the runtime's own backtraces leave it out */
	/* Also left out of those backtraces, but a real call that `--frames all` shows. */
	bool is_plumbing;
	u8 *lines; /* the note's CODE_LINES part, whose format is the runtime's own */
	size_t lines_size;
};

struct runtime_type {
	const char *name;	/* as doctor prints it, and --runtimes takes it */
	const char *title;	/* for doctor's list of the known runtimes */
	enum runtime_kind kind; /* RUNTIME_NAME */
	/*
	 * What the names of its programs start with, and of its libraries after "lib"; or NULL if
	 * it can be in any file. This only has the walker loaded in time: see expect.h.
	 */
	const char *file_prefix;
	/*
	 * If its walker leads the native walk across generated code (see bpf/unwind/bridge.h): what
	 * it calls the code by which C enters that. Otherwise NULL.
	 */
	const char *bridge_name;
	/*
	 * Raises the limit on native frames to this many times --max-depth, for a runtime that has
	 * a step.h; 0 keeps the limit at --max-depth.
	 */
	u32 native_frames_per_call;
	bool has_empty_groups; /* an ITEM_ENTRY makes a group even if no frame precedes it */
	/* Frames of generated code are plumbing, unless splice() marks them is_compiled. */
	bool hides_generated_code;

	/*
	 * Returns whether @file is this runtime, judging by its contents, and if so fills in the
	 * zeroed @runtime. A version that cannot be read also returns true, and sets
	 * @runtime->problem. This runs for every mapped file, mostly on the ring reader's thread,
	 * so it must reject other files quickly.
	 */
	bool (*detect)(struct elf_file *file, struct runtime *runtime);

	/* Decides where the walker's frames go among the native frames: see splice.h. */
	bool (*splice)(struct splice *splice);

	/* The callbacks below may be NULL. */

	/*
	 * For a runtime whose layout can be read only from a process. @runtime is a copy of what
	 * detect() found, and gets this process's layout, version and problem. Returns 0, or the
	 * address in the file of a word that stays 0 for as long as the process can tell no more.
	 * The layout is used meanwhile, unless there is a problem.
	 */
	u64 (*inspect)(struct runtime *runtime, u64 bias, struct memory memory);
	/* For a runtime that has a step.h: returns which of its JIT compilers @process runs. */
	u32 (*jit_variant)(const struct process *process, u64 time);
	/*
	 * Cuts @walk at the root of the running coroutine, if the runtime's coroutines share a
	 * native stack. Returns false during a switch, when the native frames and the interpreted
	 * frames may belong to different coroutines. The sample then gets no interpreted frames.
	 */
	bool (*cut_walk)(const struct runtime_sample *sample, struct walk *walk);

	/*
	 * For a file that has no symbol for its eval function. @function starts as the runtime's
	 * eval_function, and is replaced by the real eval function. If that calls another function
	 * to do its work, @loop is set to that function. Returns false if the search fails.
	 */
	bool (*find_eval)(struct binary *binary, u64 *function, u64 *loop);
	/* Adds to @parts the native code that every garbage collection runs inside. */
	void (*find_collector)(struct binary *binary, const struct symbol_table *symbols,
			       u64 eval_function, range_list *parts);
	/*
	 * Completes @code with what the walker could not read, from the process or from the
	 * runtime's file. The walker can pass addresses for this in @code->lines. If this returns
	 * false, the sample gets no frames of this runtime.
	 */
	bool (*fetch_code)(struct code *code, struct memory memory,
			   const struct runtime_sample *sample);
	/*
	 * Gives a new function its final name, short_file and visibility. @root_fd is the root
	 * directory of the function's process, or AT_FDCWD.
	 */
	void (*finish_code)(const struct runtime *runtime, struct code *code, int root_fd);
	/*
	 * Returns the source line for the @position in an ITEM_FRAME, or 0 if it is unknown.
	 * Without this callback, the position is the line.
	 */
	u32 (*line_at)(const struct runtime *runtime, const struct code *code, u32 position);
	/*
	 * For doctor, which has no BPF program to send it a RECORD_EVAL_LIST: reads the words of
	 * that record from the process, and returns their number.
	 */
	size_t (*read_eval_list)(const struct runtime *runtime, u64 bias, struct memory memory,
				 u64 words[1 + MAX_EVAL_LIST]);
	/*
	 * Runs after splice(). Moves each interpreted frame that stands for a native function (see
	 * ITEM_CALLEE) from its eval frame to the native frame of that function.
	 */
	void (*place_callees)(const struct splice *splice, struct placed_frame *placed,
			      size_t count);
	/*
	 * These two classify the native functions in the runtime's file by name. Plumbing only
	 * passes a call on. An eval part runs in the eval function's place, as an opcode handler
	 * may.
	 */
	bool (*is_plumbing)(const char *name);
	bool (*is_eval_part)(const char *name);
	/*
	 * Whether the runtime has made up this name for a thread. Such a name gives way to one that
	 * the program has set in the kernel.
	 */
	bool (*is_default_thread_name)(const char *name);
};

/* A runtime as it was detected in one file. */
struct runtime {
	const struct runtime_type *type;
	char version[32];    /* for messages, such as "3.14.0 free-threaded" */
	u32 release;	     /* the version, in whatever form the runtime's own code wants */
	const char *problem; /* why its frames cannot be read, or NULL */
	u64 eval_function;   /* address in the file; 0 if the file has none of its own */
	union runtime_layout layout; /* for the walker, as its abi.h defines */
	/*
	 * File offsets of code that its JIT compiler has generated when the file was built. That is
	 * unwound like any generated code, and a process may map further copies of it.
	 */
	struct range generated;

	/* detect() leaves the fields below alone. */
	struct range code_offsets; /* file offsets of the first executable segment */
	u64 code_address;
	bool warned; /* the user has been told of @problem */
};

#define DECLARE_RUNTIME(name) extern const struct runtime_type name##_runtime;
FOR_EACH_RUNTIME(DECLARE_RUNTIME)

/* Every runtime, in the order of user/runtime/list, and then NULL. */
extern const struct runtime_type *const runtime_types[];

/* Returns the runtime in the file, which the caller frees, or NULL if there is none. */
struct runtime *runtime_detect(int fd);

/*
 * Returns the type of runtime in a program that is about to be started, or NULL. runtime_attach()
 * reuses the last result while that file is unchanged, so no other thread may be calling it yet.
 */
const struct runtime_type *runtime_foresee(int fd);

/*
 * The detect_runtime callback of struct file_table. Attaches the runtime in @fd to @file, and
 * returns whether there is a runtime. @ignored has a bit for each kind whose frames are not wanted.
 */
bool runtime_attach(struct mapped_file *file, int fd, u32 ignored);

/* Returns the runtime that is attached to @file, or NULL. @file may be NULL. */
struct runtime *runtime_of(const struct mapped_file *file);

/*
 * Computes the load @bias, which is added to an address in the file to get the address in the
 * process, from a mapping of [@start, @end) at file @offset. Returns false unless the mapping
 * overlaps the file's first executable segment, and is more than a copy of its generated code.
 */
bool runtime_bias(const struct runtime *runtime, u64 start, u64 end, u64 offset, u64 *bias);

/*
 * For fetch_code(): replaces @text with the string at @address, which ends at a NUL, after
 * @max_size bytes, or after MAX_CODE_TEXT. Returns false, and keeps @text, if it cannot be read.
 */
bool fetch_code_text(struct memory memory, u64 address, u64 max_size, char **text);

/* Whether @name, without a compiler's suffix such as ".cold", matches any of the shell patterns. */
bool symbol_matches(const char *name, const char *const *patterns, size_t count);
