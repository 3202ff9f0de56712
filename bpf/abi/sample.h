/* SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0-only */
/* The types that the BPF program and user space share. */
#pragma once

#include "arch/go_frames.h"
#include "arch/unwind.h"
#include "bpf/abi/runtime.h"

#define TASK_NAME_SIZE 16
#define MAX_PIDS (1 << 22) /* PID_MAX_LIMIT */
#define MAX_KERNEL_FRAMES 127
#define MAX_SYMBOL_SIZE 640 /* a kernel symbol with its module */

enum weighing {
	WEIGH_SAMPLES,
	WEIGH_PERIOD,	  /* the events since the last sample, as the kernel counted them */
	WEIGH_SUBSAMPLED, /* the program runs for every event, and samples fewer as they come faster
			   */
};

/* Constant once the program is loaded, so the verifier drops the code that they rule out. */
struct settings {
	__u64 cgroup;	/* the ID of the cgroup that is the target, or 0 */
	__u64 far_bits; /* those that an address has only if it was asked for, above the stack's */
	__u32 weighing; /* enum weighing */
	__u32 max_depth;
	__u32 sample_words; /* the room behind a struct sample */
	__u32 ring_size;
	__u32 subsample_budget; /* how many waits a CPU picks in a window before it passes any over
				 */
	bool waits;
	bool kernel_stacks;
	bool user_stacks;
	bool interpreters;
	bool lines;
	bool fibers;
	bool command_lines;
	bool cgroups;
	bool details; /* parents, and the time that the program takes */
	bool everything;
	bool idle_work; /* the interrupts and softirqs of idle CPUs too */
	bool follow_children;
	bool chosen_threads; /* a target's threads count only if they are in the threads map */
};

/* What changes while the program runs. User space has it mapped. */
struct globals {
	__u64 samples_taken;
	__u64 samples_lost;
	__u64 samples_skipped; /* by the kernel, and so never taken */
	__u64 notes_lost;      /* of clocks */
	__u64 run_time;
	char symbol[MAX_SYMBOL_SIZE]; /* also keeps what all CPUs write from what they read */
	__u64 start_time;	      /* of the clocks; 0 until then */
	__u64 stop_time;	      /* no sample is taken from then on */
	__u64 code_epoch; /* goes into every code ID, so that changing it has all code sent again */
	__u64 generation; /* rises after user space has changed the processes or the runtimes map */
	__u32 launched_pid;   /* joins the target when it has done its exec */
	__u32 rate_divisor;   /* divides the budgets for picking waits */
	bool has_lock_queues; /* some process has one to poll */
	struct sweep_orders {
		__u64 min_age; /* of the waits to claim */
		bool is_first;
		bool is_last;
		bool is_wanted;
	} sweep;
	union runtime_layout layouts[MAX_RUNTIME_LAYOUTS];
	__u64 targets[MAX_PIDS / 64]; /* a bit for each process ID */
};

/*
 * The arena holds unwind tables and lists of mappings. User space sees it as one stretch of memory;
 * to BPF it is a row of shards, each a map with one value, so that it can grow.
 */
#define HEAP_SHARD_SIZE (4U << 20)
#define HEAP_MAX_SHARDS 256

/* One mapping of code. Its size divides a shard's, so it never lies in two. */
struct code_mapping {
	__u64 start;
	__u64 table_base; /* where page 0 of the table lies in this process */
	__u32 size;
	__u32 table; /* an arena offset, or one of the TABLE_ values */
	__u32 nr_pages;
	__u32 nr_rows;
};

#define MAX_CODE_MAPPINGS ((1 << 17) - 1) /* of one process */

#define TABLE_NONE 0xffffffffU	    /* the file has none */
#define TABLE_PENDING 0xfffffffeU   /* it is not in the arena, so take the cold path */
#define TABLE_GENERATED 0xfffffffdU /* no file, in a process that has a struct jit_runtime */

/*
 * Tells apart the programs that have had one process ID, and most changes to one's mappings. BPF
 * reads it from the task, and user space only hands it back.
 */
struct image_id {
	__u64 start_time;
	__u64 exec_count;
	__u64 code_pages;
	__u64 initial_sp;
};

/* The value of the processes map. Without one for its image, a sample takes the cold path. */
struct process_code {
	struct image_id image;
	__u64 as_of;	/* the mappings are those of this time */
	__u32 version;	/* never 0, and never reused: it tags the rule cache */
	__u32 mappings; /* the arena offset of a sorted array of struct code_mapping */
	__u32 nr_mappings;
	__u32 unused;
	struct process_jits jits;
};

/* Why a walk of the user stack ended. */
enum walk_end {
	WALK_ON,	 /* it has not */
	WALK_ENTRY,	 /* it reached an entry point */
	WALK_NO_STACK,	 /* a kernel thread, a task in exec or exit, or not asked for */
	WALK_COLD,	 /* a table is not loaded: user space goes on from the state that follows */
	WALK_DEPTH,	 /* max_depth frames */
	WALK_UNREADABLE, /* stack memory could not be read */
	WALK_NO_TABLE,	 /* code with neither a table nor a usable frame pointer */
	WALK_BAD_RULE,	 /* a rule that cannot be followed */
	WALK_COMPAT,	 /* a 32-bit process */
	/* Only user space finds these. */
	WALK_NOT_CODE, /* an address is in no known executable mapping */
	WALK_REMAPPED, /* a library had just been replaced, and BPF had the old table */
	WALK_NR_ENDS,
};

#define SAVED_LOST 1

#define MAX_PROBED_RETURNS 32

/* The return addresses that uretprobes have replaced, each with the caller's stack pointer. */
struct probed_returns {
	__u64 count;
	struct probed_return {
		__u64 sp;
		__u64 address;
	} items[MAX_PROBED_RETURNS];
};

struct unwind_state {
	struct unwind_regs regs;
	/*
	 * Most frames never need FP or AUX, so a step only notes where they were saved: an address,
	 * 0 if the value is in @regs, or SAVED_LOST.
	 */
	__u64 saved_at[UNWIND_RA];
	__u64 initial_sp; /* the main thread's, at exec */
	__u64 far_bits;	  /* as in the settings */
	__u64 code;	  /* for the cold path: that at pc, which may be in no file */
	/* 1 if the frame did not make a call: pc is exact, and every register is valid. */
	__u32 interrupted;
	__u32 sp_is_lost; /* the one in @regs is only a lower bound */
	struct probed_returns probed;
	struct go_thread go;
};

/* How the walk went from a frame to its caller, from the surest way down. */
enum step_kind {
	STEP_TABLE,
	STEP_INFERRED,	    /* from the instructions, or from what marks a known JIT's frames */
	STEP_FRAME_POINTER, /* or the back chain */
	STEP_GUESSED,	    /* from one instruction, or from the link register */
	STEP_MISSING,	    /* no frame, but the place of callers that may have been skipped */
};

struct native_frame {
	__u64 pc; /* inside the instruction that runs: one less than a return address */
	__u64 sp : 60;
	__u64 step : 3;	    /* enum step_kind */
	__u64 is_exact : 1; /* @pc comes from no return address */
};

enum record_type {
	RECORD_SAMPLE,
	RECORD_STACK_PAGE,
	RECORD_COMMAND_LINE,
	RECORD_CODE,
	RECORD_EVAL_LIST,
	RECORD_THREAD, /* a struct sample with no stack, as its clock starts */
	RECORD_CLOCK,
	RECORD_SWEPT,	  /* a sample of a wait that may have ended while it was taken */
	RECORD_SKIPPED,	  /* a struct sample with no stack, for a tick that the kernel skipped */
	RECORD_EXEC,	  /* the same, with the new name of a thread that has a clock */
	RECORD_INTERRUPT, /* a sample whose first word is a handler that has just returned */
	RECORD_MOVED,	  /* into the target or out of it, so its side-band records have a hole */
};

#define SWEEPER_CPU (~0U) /* its records may come between those of one sample from any CPU */

struct record_header {
	__u32 type; /* enum record_type */
	__u32 cpu;  /* or SWEEPER_CPU */
	__u64 time;
};

enum wait_state {
	WAIT_NONE,
	WAIT_SLEEPING,
	WAIT_IO,
	WAIT_RUNNABLE,
	WAIT_STOPPED,
	WAIT_LOCK,     /* the interpreter's; only its walker can tell */
	WAIT_HANDOVER, /* preempted in a futex call on that lock, which it may or may not want back
			*/
};

#define NO_SYSTEM_CALL (-1)

/*
 * @words holds, each stack with its leaf first:
 *
 *   __u64 kernel[nr_kernel]
 *   struct native_frame native[nr_native]
 *   struct unwind_state, if @end is WALK_COLD
 *   struct interp_item items[nr_items]
 */
struct sample {
	struct record_header header;
	__u32 pid;
	__u32 tid;
	__u32 parent;
	__u32 clock; /* the ID of its thread's, if waits are timed; or 0 */
	char process_name[TASK_NAME_SIZE];
	char thread_name[TASK_NAME_SIZE];
	struct image_id image;
	__u64 weight; /* of a wait: for how many it stands */
	__u64 cgroup;
	__u64 as_of; /* of the process_code that the walk used */
	/* A frame outside these bounds is on a coroutine's stack. */
	__u64 stack_bottom;
	__u64 stack_top;
	/* If it has a clock: when this run or wait began, and the thread's totals by then. */
	__u64 since;
	__u64 ran;
	__u64 nr_waits;
	__u32 state;	   /* enum wait_state */
	__s32 system_call; /* that it waits in */
	__u16 nr_kernel;
	__u16 nr_native;
	__u16 nr_items;
	__u16 end; /* enum walk_end */
	__u64 words[];
};

#define WORDS(type) (sizeof(type) / sizeof(__u64))

/* Divides the page size of every architecture, so such a piece is all there or not at all. */
#define STACK_PAGE_SIZE 4096
#define MAX_COLD_STACK (2U << 20)	    /* some interpreters' threads have a frame of 1 MiB */
#define STACK_END_SIZE (MAX_COLD_STACK / 8) /* of a stack that is not copied whole */

/* The outermost frame may keep its return address above the top of its stack. */
#define TOP_MARGIN 64

struct stack_range {
	__u64 start;
	__u64 end;
};

/* What the cold path copies. */
struct stack_bounds {
	__u64 start;
	__u64 end;
	/*
	 * The top page of the thread's stack if that is not within those, or else 0. Somewhere
	 * below is the code that a signal interrupted, or the callers of a frame too large to copy.
	 */
	__u64 top;
	struct stack_range others[2]; /* of a thread of Go */
};

/* Sent ahead of a cold sample, with the same CPU and time. */
struct stack_page {
	struct record_header header;
	__u64 address;
	__u64 size; /* only so many bytes are sent, and they lie in one page */
	union {
		__u8 bytes[STACK_PAGE_SIZE];
		/* Through a cast of @bytes, clang would put a word together from eight loads. */
		__u64 words[STACK_PAGE_SIZE / sizeof(__u64)];
	};
};

#define MAX_COMMAND_LINE 4096

/*
 * Word of a process, followed by @size bytes: its arguments for RECORD_COMMAND_LINE; for
 * RECORD_EVAL_LIST, words that are the bias of a runtime and then its eval functions, or 0.
 */
struct process_note {
	struct record_header header;
	__u32 pid;
	__u32 size;
};

/*
 * An interpreted function, sent ahead of the first sample that refers to it: its process may be
 * gone, or its memory reused, before user space could look. The parts follow, one after the other.
 */
struct code_note {
	struct record_header header;
	__u64 id; /* a hash of all that it says */
	__u32 first_line;
	__u32 flags; /* the runtime's own */
	__u32 sizes[NR_CODE_PARTS];
	/* Of a character: 1 for Latin-1, 2 or 4 for wider code points, 0 for UTF-8. */
	__u8 widths[NR_CODE_PARTS];
};

static inline const struct interp_item *sample_items(const struct sample *sample)
{
	return (const void *)(sample->words + sample->nr_kernel +
			      sample->nr_native * WORDS(struct native_frame) +
			      (sample->end == WALK_COLD ? WORDS(struct unwind_state) : 0));
}
