/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The model of a profile: named frames, the stacks made of them, and how much weight each thread
 * has in each stack. Strings, frames, stacks and threads are interned, and go by their numbers.
 * Nothing here refers to a process or a file, and no view option has been applied.
 */
#pragma once

#include "base/intern.h"
#include "base/u64map.h"

#define NO_STRING 0   /* the empty string */
#define EMPTY_STACK 0 /* the root of every stack */

enum frame_kind {
	FRAME_NATIVE,
	FRAME_INLINED, /* into the frame before it */
	FRAME_JIT,
	FRAME_INTERPRETED,
	FRAME_EVAL, /* stands for an eval function's interpreted frames, which could not be read */
	FRAME_KERNEL,
	FRAME_TRUNCATED, /* stands for the callers that are missing */
	FRAME_GC,	 /* stands for the garbage collector */
	NR_FRAME_KINDS,
};

/* What a native frame is to an interpreter. */
enum frame_role {
	ROLE_NONE,
	ROLE_EVAL,     /* the interpreted frames that follow it, if any, are what it was running */
	ROLE_PLUMBING, /* the runtime's own way from one call to the next, or code of it that has no
			  name */
};

struct frame {
	u16 kind; /* enum frame_kind */
	u16 role; /* enum frame_role */
	u32 name;
	u32 module;	/* the path of the file that the code is in */
	u32 file;	/* the whole path of its source */
	u32 short_file; /* the part that is the same in every release */
	u32 line;	/* 0 if it is not known */
};

/* A stack is its leaf and the stack of the leaf's callers. */
struct stack {
	u32 callers;
	u32 frame;
};

/* A thread under one name. What a profile does not tell threads apart by is 0. */
struct thread {
	u32 pid;
	u32 tid;
	u32 process_name;
	u32 name;
	u32 command_line;
	u32 cgroup;
};

struct profile {
	struct string_table strings;
	struct intern_table frames;
	struct intern_table stacks;
	struct intern_table threads;
	struct u64map weights; /* by thread and stack */
};

void profile_init(struct profile *profile);
void profile_deinit(struct profile *profile);

u32 profile_add_string(struct profile *profile, const char *string);
u32 profile_add_frame(struct profile *profile, struct frame frame);
/* For a name that comes late. The old value must have been unique, and is never added again. */
void profile_replace_frame(struct profile *profile, u32 id, struct frame frame);
u32 profile_add_call(struct profile *profile, u32 callers, u32 frame);
u32 profile_add_thread(struct profile *profile, struct thread thread);
void profile_add_sample(struct profile *profile, u32 thread, u32 stack, u64 weight);

static inline const char *profile_string(const struct profile *profile, u32 id)
{
	return profile->strings.strings.items[id];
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

/* The two halves of a key of @weights. */
#define weight_thread(key) ((u32)((key) >> 32))
#define weight_stack(key) ((u32)(key))
