/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A source of samples. It follows the target, and hands over batches of records (bpf/abi/sample.h)
 * with the process events that explain them. Everything after that, from the cold path to the
 * profile, is the same for every source.
 */
#pragma once

#include "base/error.h"
#include "source/batch.h"
#include "source/kernel_code.h"
#include "source/options.h"

struct learned_rule;
struct source;

/* What sideband_read() works with, which is the same for every source. */
struct sideband {
	struct file_table *files;
	struct rss_poller *memory;
	struct kernel_code new_code;
	u32 has_perf_map[256]; /* IDs of processes whose perf map is open, as a hash table */
	u64 urgent_until;      /* until then, records should be read without delay */
	u64 overflows;	       /* times that a ring was too full for another record */
	u64 throttles;	       /* times that the kernel paused sampling on a CPU */
};

struct source_statistics {
	u64 taken;
	u64 lost;	 /* of those taken, for want of room */
	u64 skipped;	 /* ticks for which the kernel ran no sampler */
	u64 notes_lost;	 /* of the threads' clocks */
	u64 kernel_time; /* spent taking samples */
	u64 kernel_memory;
};

/* Only is_target() and the first three note_ operations are called outside the main thread. */
struct source_ops {
	/*
	 * Starts the flow of process events, but not of samples. @source has been allocated with
	 * @size bytes and filled in. @cgroup is the ID of the target cgroup, or 0. stop() and
	 * close() are called even if this fails.
	 */
	int (*open)(struct source *source, u64 cgroup, struct error *error);
	size_t size;
	void (*close)(struct source *source);

	void (*add_target)(struct source *source, u32 pid);
	bool (*is_target)(const struct source *source, u32 pid);

	/* Does what takes time, once the processes that exist have been added and noted. */
	int (*prepare)(struct source *source, struct error *error);
	/* Samples from @start until @stop. */
	int (*start)(struct source *source, u64 start, u64 stop, struct error *error);
	/* Adds what is ready to the end of @batch. */
	void (*poll)(struct source *source, struct batch *batch);
	/* Makes a batch ready now. */
	void (*hurry)(struct source *source);
	/* Takes no sample after @time. Poll, and call this again, until it returns true. */
	bool (*stop)(struct source *source, u64 time);
	struct source_statistics (*statistics)(const struct source *source);

	/* The kernel's "name" or "name [module]" for @address. False if it has none. */
	bool (*name_kernel_address)(struct source *source, u64 address, char name[MAX_SYMBOL_SIZE]);

	/* The rest keep a source that walks stacks in the kernel informed. Each may be NULL. */

	/* Process @pid has just mapped code. */
	void (*note_mapping)(struct source *source, u32 pid, const struct mapping *mapping);
	/* The main thread of process @pid ended at @time. */
	void (*note_exit)(struct source *source, u32 pid, u64 time);
	/* The side-band records have been read, so some process may have got further. */
	void (*note_sideband)(struct source *source);
	/* User space has had to finish the walk of @sample. */
	void (*note_cold_sample)(struct source *source, struct process *process,
				 const struct sample *sample);
	/* User space has learned how to unwind an address of generated code. */
	void (*note_rule)(struct source *source, const struct learned_rule *rule);
	/* A sample at @time had the frames of other runtimes than the process has. */
	void (*note_runtimes)(struct source *source, const struct process *process, u64 time);
	/* User space is about to forget the interpreted functions that it has been sent. */
	void (*resend_code)(struct source *source);
};

struct source {
	const struct source_ops *ops;
	const struct record_options *options;
	struct sideband sideband;
	/* These are for open() to set. */
	int fd; /* an eventfd; readable when a batch is ready, several times a second */
	const u32 *launched_pid; /* a started command until it has done its exec, and then 0 */
};

extern const struct source_ops bpf_source;

/* Calls one of the operations that may be NULL. */
#define source_notify(source, op, ...) \
	((source)->ops->op ? (source)->ops->op(source, ##__VA_ARGS__) : (void)0)

static inline bool source_is_target(const struct source *source, u32 pid)
{
	return source->ops->is_target(source, pid);
}
