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
	WEIGH_SUBSAMPLED, /* the program sees every event, and subsamples them */
};

/* Constant once the program is loaded, so the verifier drops the code that they rule out. */
struct settings {
	__u64 cgroup;	/* the ID of the cgroup that is the target, or 0 */
	__u64 far_bits; /* address bits above the stack's, which mmap() uses only on request */
	__u32 weighing; /* enum weighing */
	__u32 max_depth;
	__u32 sample_words;	/* the capacity of a struct sample's words */
	__u32 item_words;	/* how many of those are meant for items */
	__u32 subsample_budget; /* waits that a CPU samples in a window before it skips any */
	bool waits;
	bool kernel_stacks;
	bool user_stacks;
	bool lines;
	bool fibers;
	bool thread_names; /* as the runtimes have them */
	bool command_lines;
	bool cgroups;
	bool details; /* record parents, and the program's own run time */
	bool everything;
	bool idle_work; /* the interrupts and softirqs of idle CPUs too */
	bool follow_children;
	bool chosen_threads; /* a target's threads count only if they are in the threads map */
	bool walkers_apart;  /* the walkers are a program of their own, not part of the sampler */
	bool direct_calls;   /* the kernel may patch tail calls into direct jumps */
	/* By enum runtime_kind: the runtimes whose code is part of this instance of the program. */
	bool walkers[NR_RUNTIME_KINDS];
	bool jit_steps[NR_RUNTIME_KINDS];
	bool bridges; /* one of those steps may ask for a bridge */
};

/* What changes while the program runs. User space has it mapped. */
struct globals {
	__u64 samples_taken;
	__u64 samples_lost;
	__u64 samples_skipped; /* by the kernel, and so never taken */
	__u64 notes_lost;      /* clock notes that did not fit in the ring */
	__u64 run_time;
	/*
	 * The result of name_address(), and the argument of find_type(). It also separates the
	 * counters above from the settings below, against false sharing.
	 */
	char symbol[MAX_SYMBOL_SIZE];
	__u64 start_time; /* when the clocks started; 0 until then */
	__u64 stop_time;  /* no sample is taken from then on */
	__u64 code_epoch; /* part of every code ID: a change has all code sent again */
	__u64 generation; /* rises after user space has changed the processes or the runtimes map */
	__u32 launched_pid; /* this process joins the target at its exec */
	__u32 ring_size;
	__u32 learned_rules;  /* the heap offset of that cache, or 0: see learned.h */
	__u32 rate_divisor;   /* divides the budgets for subsampling waits */
	bool has_lock_queues; /* some process has a lock queue to poll */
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
 * The table heap holds unwind tables and lists of mappings. User space sees it as one stretch of
 * memory. To BPF it is an array of shards, each a map with one value, so that the heap can grow.
 */
#define HEAP_SHARD_SIZE (1U << 20)
#define HEAP_MAX_SHARDS 1024

/* One mapping of code. The struct's size divides a shard's, so it never straddles two shards. */
struct code_mapping {
	__u64 start;
	__u64 table_base; /* where page 0 of the table lies in this process */
	__u32 size;
	__u32 table; /* an offset in the table heap, or one of the TABLE_ values */
	__u32 nr_pages;
	__u32 nr_rows;
};

#define MAX_CODE_MAPPINGS ((1 << 17) - 1) /* of one process */

#define TABLE_NONE 0xffffffffU	    /* the file has no table */
#define TABLE_PENDING 0xfffffffeU   /* not in the table heap, so take the cold path */
#define TABLE_GENERATED 0xfffffffdU /* the code is in no ELF file */

/*
 * Distinguishes the programs that have had the same process ID, and detects most changes to a
 * program's mappings. BPF reads these values from the task, and user space only hands them back.
 */
struct image_id {
	__u64 start_time;
	__u64 exec_count;
	__u64 code_pages;
	__u64 initial_sp;
};

/* The value of the processes map. A sample whose image has no entry takes the cold path. */
struct process_code {
	struct image_id image;
	__u64 as_of;	/* the mappings are those of this time */
	__u32 version;	/* never 0, and never reused: it tags the rule cache */
	__u32 mappings; /* the heap offset of a sorted array of struct code_mapping */
	__u32 nr_mappings;
	__u32 lists_generated_code; /* or has a runtime that may yet generate some */
	struct process_jits jits;
};

/* Why a walk of the user stack ended. */
enum walk_end {
	WALK_ON,	 /* the walk has not ended */
	WALK_ENTRY,	 /* it reached an entry point */
	WALK_NO_STACK,	 /* a kernel thread, a task in exec or exit, or not asked for */
	WALK_COLD,	 /* a table is not loaded: user space goes on from the state that follows */
	WALK_PAUSED,	 /* for the walkers, which list the bridges; no sample is sent so */
	WALK_DEPTH,	 /* max_depth frames */
	WALK_UNREADABLE, /* stack memory could not be read */
	WALK_NO_TABLE,	 /* code with neither a table nor a usable frame pointer */
	WALK_BAD_RULE,	 /* a rule that cannot be followed */
	WALK_COMPAT,	 /* a 32-bit process */
	/* Only user space detects the following. */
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
	__u64 code;	  /* for the cold path: the code at pc, which may be in no file */
	/* 1 if the frame did not make a call: pc is exact, and every register is valid. */
	__u32 interrupted;
	__u16 sp_is_lost; /* the stack pointer in @regs is only a lower bound */
	__u16 lacks_rule; /* the walk went cold at generated code, and not for want of a table */
	struct probed_returns probed;
	struct go_thread go;
};

#define MAX_BRIDGES 256
#define BRIDGE_EXACT 1ULL    /* in a start: the first frame has just that stack pointer */
#define BRIDGE_LOST 0	     /* in place of a record: the walker has lost its way */
#define BRIDGE_FRAMELESS 1   /* the bridge is one interrupted stub, which has made no frame */
#define BRIDGE_LOSES_SP 2ULL /* in a record: its frame goes on above it */

/* The runs of generated frames that a walker has crossed, leaf first: see bpf/unwind/bridge.h. */
struct bridges {
	__u32 count;
	__u32 next;	/* the first that the native walk has not reached */
	bool are_known; /* the walkers have run */
	struct bridge {
		__u64 start;  /* no frame on it has a lower stack pointer */
		__u64 record; /* the frame record that ends it */
	} items[MAX_BRIDGES];
};

/* How the walk went from a frame to its caller, most reliable first. */
enum step_kind {
	STEP_TABLE,
	STEP_BRIDGED,	    /* the frame stands for a run of a runtime's frames */
	STEP_INFERRED,	    /* from the instructions, or from what marks a known JIT's frames */
	STEP_LEARNED,	    /* by a rule that user space has worked out for generated code */
	STEP_FRAME_POINTER, /* or the back chain */
	STEP_GUESSED,	    /* from one instruction, or from the link register */
	STEP_MISSING,	    /* not a frame: callers may have been skipped here */
};

struct native_frame {
	__u64 pc; /* inside the instruction that runs: one less than a return address */
	__u64 sp : 60;
	__u64 step : 3;	    /* enum step_kind */
	__u64 is_exact : 1; /* @pc is not derived from a return address */
};

enum record_type {
	RECORD_SAMPLE,
	RECORD_STACK_PAGE,
	RECORD_COMMAND_LINE,
	RECORD_CODE,
	RECORD_EVAL_LIST,
	RECORD_THREAD, /* a struct sample with no stack, sent as a thread's clock starts */
	RECORD_CLOCK,
	RECORD_SWEPT,	  /* a sample of a wait that may have ended while it was taken */
	RECORD_SKIPPED,	  /* a struct sample with no stack, for a tick that the kernel skipped */
	RECORD_EXEC,	  /* the same, with the new name of a thread that has a clock */
	RECORD_INTERRUPT, /* a sample whose first word is a handler that has just returned */
	RECORD_MOVED,	  /* into or out of the target, so side-band records have a gap */
};

/* The sweeper's records may come between the records of any CPU's sample. */
#define SWEEPER_CPU (~0U)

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
	WAIT_LOCK, /* for the interpreter's lock, which only a walker can detect */
	/* Preempted in a futex call on that lock, which the thread may or may not want back. */
	WAIT_HANDOVER,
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
	__u32 clock; /* the ID of the thread's clock, if waits are timed; or 0 */
	char process_name[TASK_NAME_SIZE];
	char thread_name[TASK_NAME_SIZE];
	struct image_id image;
	__u64 thread_start; /* with settings.thread_names: tells apart the users of one TID */
	__u64 weight;	    /* for a wait, the number of waits that the sample stands for */
	__u64 cgroup;
	__u64 as_of; /* of the process_code that the walk used */
	/* A frame outside these bounds is on a coroutine's stack. */
	__u64 stack_bottom;
	__u64 stack_top;
	/* With a clock: when this run or wait began, and the thread's totals at that time. */
	__u64 since;
	__u64 ran;
	__u64 nr_waits;
	__u32 state;	   /* enum wait_state */
	__s32 system_call; /* in which the thread waits */
	__u16 nr_kernel;
	__u16 nr_native;
	__u16 nr_items;
	__u16 end; /* enum walk_end */
	__u64 words[];
};

#define WORDS(type) (sizeof(type) / sizeof(__u64))

/* Divides every architecture's page size, so an aligned piece is wholly mapped or not at all. */
#define STACK_PAGE_SIZE 4096
#define MAX_COLD_STACK (2U << 20)	    /* some interpreters' threads have a frame of 1 MiB */
#define STACK_END_SIZE (MAX_COLD_STACK / 8) /* copied from each end of a larger stack */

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
	 * The top page of the thread's stack if it lies outside @start to @end, or else 0.
	 * Somewhere below that page is the code that a signal interrupted, or the callers of a
	 * frame that is too large to copy.
	 */
	__u64 top;
	struct stack_range others[2]; /* a Go thread's other stacks */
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
 * A note about a process, followed by @size bytes. For RECORD_COMMAND_LINE, they are its arguments.
 * For RECORD_EVAL_LIST, they are words: a runtime's bias, and then its eval functions, with 0 for
 * an unused entry.
 */
struct process_note {
	struct record_header header;
	__u32 pid;
	__u32 size;
};

/*
 * Describes an interpreted function. The note is sent ahead of the first sample that refers to it,
 * since the process may be gone, or its memory reused, before user space could look. The parts
 * follow in the order of enum code_part.
 */
struct code_note {
	struct record_header header;
	__u64 id; /* a hash of the note's contents */
	__u32 first_line;
	__u32 flags; /* the runtime's own */
	__u32 sizes[NR_CODE_PARTS];
	/* Bytes per character: 1 for Latin-1, 2 or 4 for wider code points, 0 for UTF-8. */
	__u8 widths[NR_CODE_PARTS];
};

static inline const struct native_frame *sample_frames(const struct sample *sample)
{
	return (const void *)(sample->words + sample->nr_kernel);
}

static inline const struct interp_item *sample_items(const struct sample *sample)
{
	return (const void *)(sample->words + sample->nr_kernel +
			      sample->nr_native * WORDS(struct native_frame) +
			      (sample->end == WALK_COLD ? WORDS(struct unwind_state) : 0));
}
