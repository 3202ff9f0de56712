/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The model of a profile, in pprof's shape. A sample has several values, which the metadata names,
 * and falls on a site: a thread, a stack and a set of labels. The profile keeps the totals of each
 * site and, if they are wanted, the single samples with their times.
 *
 * Every row of every table is interned, and is referred to by its number. Nothing here points to a
 * live process or an open file, and no option of a view has been applied.
 *
 * A recording stores the rows and the enums as they are, so new members and values go at the ends.
 */
#pragma once

#include "base/intern.h"
#include "base/u64map.h"
#include "profile/metadata.h"
#include "profile/resident.h"
#include "profile/timeline.h"

#define NO_STRING 0 /* the empty string */
#define NO_MODULE 0
#define NO_LABELS 0
#define EMPTY_STACK 0 /* the root of every stack */

/* The readers refuse a file that reaches these limits. */
#define MAX_LABELS 64 /* in one set */
#define MAX_STACK_DEPTH (1U << 17)
#define MAX_WEIGHT (1ULL << 62) /* for the sum of each value over all samples */

enum frame_kind {
	FRAME_NATIVE,
	FRAME_INLINED, /* into the frame before it */
	FRAME_JIT,
	FRAME_INTERPRETED,
	FRAME_EVAL, /* stands for an eval function's interpreted frames, which could not be read */
	FRAME_KERNEL,
	FRAME_TRUNCATED, /* stands for all the callers up to the entry point */
	FRAME_GC,	 /* stands for the garbage collector */
	FRAME_STATE,	 /* the leaf of a stack that waits: see state.h */
	FRAME_MISSING,	 /* stands for one or more callers in the middle of a stack */
	NR_FRAME_KINDS,
};

/* What a native frame is to an interpreter. */
enum frame_role {
	ROLE_NONE,
	ROLE_EVAL, /* the interpreted frames that follow it, if any, are what it was running */
	/* The runtime's own way from one call to the next, or code of it that has no name. */
	ROLE_PLUMBING,
	ROLE_NATIVE_GAP, /* a FRAME_MISSING that hides none of the interpreted frames */
	NR_FRAME_ROLES,
};

/* A file that code is in, or a part of the kernel. */
struct module {
	u32 path;
	u32 build_id; /* in hexadecimal */
};

/*
 * @module and @offset say where the code is, and the other members name that place. A function and
 * the frames that are inlined there have the same offset.
 */
struct frame {
	u32 kind; /* enum frame_kind */
	u32 role; /* enum frame_role */
	u32 name;
	u32 module;
	u32 file;	/* the whole path of its source */
	u32 short_file; /* the end of the path, which is the same in every release */
	u32 line;	/* 0 if it is not known */
	/*
	 * The instruction's offset from the module's load bias: its address in the ELF file, as
	 * addr2line takes it. In a caller, it points into the call. It is 0 if no output keeps
	 * offsets, if the code is not in an ELF file that we could open, or if it needs over 32
	 * bits.
	 */
	u32 offset;
};

/* A stack is its leaf and the stack of the leaf's callers. */
struct stack {
	u32 callers;
	u32 frame;
};

/* How the folded text that a thread was read from starts its lines. */
enum thread_spelling {
	SPELLING_PLAIN,	      /* with a process; also for any thread not from text */
	SPELLING_NO_PROCESS,  /* with a function */
	SPELLING_PERF,	      /* NAME-PID/TID, as stackcollapse-perf.pl --tid does */
	SPELLING_PERF_NO_PID, /* NAME-?/TID */
};

/* A thread under one name. Members that the run did not collect are 0. */
struct thread {
	u32 pid;
	u32 tid;
	u32 process_name;
	u32 name; /* the runtime's name for it, or else the kernel's */
	u32 command_line;
	u32 cgroup;
	u32 parent;	 /* of the process */
	u32 spelling;	 /* enum thread_spelling */
	u32 kernel_name; /* only if @name is the runtime's */
};

/* Returns @thread, which must have the kernel's name, under its runtime's @name. */
static inline struct thread thread_named(struct thread thread, u32 name)
{
	thread.kernel_name = thread.name;
	thread.name = name;
	return thread;
}

/* The idle task and the pool of brief threads have an ID of 0, but they have a name. */
static inline bool thread_has_tid(const struct thread *thread)
{
	return thread->tid || thread->name;
}

/* Folded text may have no IDs, and its first frame may then be a process or any function. */
static inline bool thread_has_ids(const struct thread *thread)
{
	return thread->pid || thread_has_tid(thread);
}

/* A set of labels is its last label and the set of the others. A label has a text or a number. */
struct label_set {
	u32 others;
	u32 key;
	u32 text;
	u32 number;
};

/* All that tells samples apart, other than their time. */
struct site {
	u32 thread;
	u32 stack;
	u32 labels;
};

struct profile {
	struct metadata metadata;
	struct string_table strings;
	struct intern_table modules;
	struct intern_table frames;
	struct intern_table stacks;
	struct intern_table threads;
	struct intern_table labels;
	struct intern_table sites;
	VEC(u64) totals[MAX_VALUES]; /* by value and site; read them with profile_total() */
	u64 nr_samples;
	bool keeps_samples; /* in @timeline; to be set before the first is added */
	struct timeline timeline;
	reading_list readings; /* resident sizes, in no order; kept only with the timeline */
	VEC(u32) replaced_frames;
	VEC(u32) named_threads; /* by profile_name_thread() */
	/* For a time range of a run: the IDs of the threads that were not idle in the whole. */
	struct u64map awake_threads;
};

void profile_init(struct profile *profile);
void profile_deinit(struct profile *profile);

u32 profile_add_string(struct profile *profile, const char *string);
u32 profile_add_module(struct profile *profile, const char *path, const char *build_id);
u32 profile_add_frame(struct profile *profile, struct frame frame);
/*
 * Renames a frame that has already been used. Its old content must have been unique, and must never
 * be added again.
 */
void profile_replace_frame(struct profile *profile, u32 id, struct frame frame);
u32 profile_add_call(struct profile *profile, u32 callers, u32 frame);
u32 profile_add_thread(struct profile *profile, struct thread thread);
/* Gives its runtime's @name to a thread that has already been used under the kernel's. */
void profile_name_thread(struct profile *profile, u32 id, u32 name);
/* Returns the set @labels with one more label. Equal sets must be built in the same order. */
u32 profile_add_label(struct profile *profile, u32 labels, const char *key, const char *text,
		      u32 number);
u32 profile_add_site(struct profile *profile, u32 thread, u32 stack, u32 labels);
void profile_add_sample(struct profile *profile, const struct timed_sample *sample);
void profile_add_batch(struct profile *profile, const struct sample_batch *batch);

/* Drops the single samples and the memory readings, and keeps the totals. */
void profile_clear_timeline(struct profile *profile);

/* Drops the samples, the sites and the stacks. The other tables keep their numbers. */
void profile_clear_samples(struct profile *profile);

/* The label of the set @labels that has @key, or NULL. */
const struct label_set *profile_find_label(const struct profile *profile, u32 labels,
					   const char *key);

/* One sample with all the totals of @site. It stands in for the samples if there is no timeline. */
struct timed_sample profile_site_sample(const struct profile *profile, u32 site);

/* For each stack, whether it has a frame of that kind. The caller frees the array. */
bool *profile_stacks_with(const struct profile *profile, enum frame_kind kind);

/* The sum of one value over all sites. */
u64 profile_sum(const struct profile *profile, u32 value);
#define profile_total_weight(profile) profile_sum(profile, WEIGHT)

/* Whether the timeline has every sample, each at its real time. */
static inline bool profile_is_timed(const struct profile *profile)
{
	return profile->keeps_samples && profile->metadata.start;
}

static inline const char *profile_string(const struct profile *profile, u32 id)
{
	return profile->strings.strings.items[id];
}

static inline const struct module *profile_module(const struct profile *profile, u32 id)
{
	return (const struct module *)profile->modules.items + id;
}

static inline const struct frame *profile_frame(const struct profile *profile, u32 id)
{
	return (const struct frame *)profile->frames.items + id;
}

static inline const struct stack *profile_stack(const struct profile *profile, u32 id)
{
	return (const struct stack *)profile->stacks.items + id;
}

static inline const struct thread *profile_thread(const struct profile *profile, u32 id)
{
	return (const struct thread *)profile->threads.items + id;
}

static inline const struct label_set *profile_labels(const struct profile *profile, u32 id)
{
	return (const struct label_set *)profile->labels.items + id;
}

static inline const struct site *profile_site(const struct profile *profile, u32 id)
{
	return (const struct site *)profile->sites.items + id;
}

static inline u64 profile_total(const struct profile *profile, u32 site, u32 value)
{
	return site < profile->totals[value].count ? profile->totals[value].items[site] : 0;
}

#define profile_weight(profile, site) profile_total(profile, site, WEIGHT)

static inline bool profile_has_values(const struct profile *profile, u32 site)
{
	for (u32 value = 0; value < MAX_VALUES; value++)
		if (profile_total(profile, site, value))
			return true;
	return false;
}
