/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The model of a profile: named frames, the stacks made of them, how much weight each thread has in
 * each stack, and if they are wanted, the single samples. Everything is interned, and goes by its
 * number. Nothing here refers to a process or a file, and no view option has been applied.
 *
 * A recording holds the rows of the tables and the values of the enums as they are, so new ones go
 * at the ends.
 */
#pragma once

#include "base/intern.h"
#include "profile/metadata.h"
#include "profile/resident.h"
#include "profile/timeline.h"

#define NO_STRING 0 /* the empty string */
#define NO_MODULE 0
#define EMPTY_STACK 0 /* the root of every stack */

/* What is read from a file stays under these. */
#define MAX_STACK_DEPTH (1U << 17)
#define MAX_WEIGHT (1ULL << 62) /* of all samples together */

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

struct frame {
	u32 kind; /* enum frame_kind */
	u32 role; /* enum frame_role */
	u32 name;
	u32 module;
	u32 file;	/* the whole path of its source */
	u32 short_file; /* the part that is the same in every release */
	u32 line;	/* 0 if it is not known */
};

/* A stack is its leaf and the stack of the leaf's callers. */
struct stack {
	u32 callers;
	u32 frame;
};

/* How the folded text that a thread was read from starts its lines. */
enum thread_spelling {
	SPELLING_PLAIN,	      /* with a process; and any thread that is not from text */
	SPELLING_NO_PROCESS,  /* with a function */
	SPELLING_PERF,	      /* NAME-PID/TID, as stackcollapse-perf.pl --tid does */
	SPELLING_PERF_NO_PID, /* NAME-?/TID */
};

/* A thread under one name. What a profile does not tell threads apart by is 0. */
struct thread {
	u32 pid;
	u32 tid;
	u32 process_name;
	u32 name;
	u32 command_line;
	u32 cgroup;
	u32 parent;   /* of the process */
	u32 spelling; /* enum thread_spelling */
};

/* The idle task and the pool of brief threads have an ID of 0, but they have a name. */
static inline bool thread_has_tid(const struct thread *thread)
{
	return thread->tid || thread->name;
}

/* In folded text, the first frame may be a process or any function, and nothing has an ID. */
static inline bool thread_has_ids(const struct thread *thread)
{
	return thread->pid || thread_has_tid(thread);
}

/* Where a sample falls. */
struct site {
	u32 thread;
	u32 stack;
};

struct profile {
	struct metadata metadata;
	struct string_table strings;
	struct intern_table modules;
	struct intern_table frames;
	struct intern_table stacks;
	struct intern_table threads;
	struct intern_table sites;
	VEC(u64) weights; /* by site */
	VEC(u64) counts;  /* by site, if the profile has them */
	u64 nr_samples;
	bool keeps_samples; /* in @timeline; to be set before the first is added */
	struct timeline timeline;
	reading_list readings; /* of memory; kept like the timeline, and in no order */
	VEC(u32) replaced_frames;
};

void profile_init(struct profile *profile);
void profile_deinit(struct profile *profile);

u32 profile_add_string(struct profile *profile, const char *string);
u32 profile_add_module(struct profile *profile, const char *path, const char *build_id);
u32 profile_add_frame(struct profile *profile, struct frame frame);
/* For a name that comes late. The old value must have been unique, and is never added again. */
void profile_replace_frame(struct profile *profile, u32 id, struct frame frame);
u32 profile_add_call(struct profile *profile, u32 callers, u32 frame);
u32 profile_add_thread(struct profile *profile, struct thread thread);
u32 profile_add_site(struct profile *profile, u32 thread, u32 stack);
void profile_add_sample(struct profile *profile, const struct timed_sample *sample);

/* Drops the single samples and the readings, and keeps the weights. */
void profile_clear_timeline(struct profile *profile);

/* Drops the samples, the sites and the stacks. The other tables keep their numbers. */
void profile_clear_samples(struct profile *profile);

u64 profile_total_weight(const struct profile *profile);

/* The bytes that it has allocated. */
size_t profile_memory(const struct profile *profile);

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

static inline const struct site *profile_site(const struct profile *profile, u32 id)
{
	return (const struct site *)profile->sites.items + id;
}
