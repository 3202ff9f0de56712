/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Stacks that cannot go into the profile yet, because the DWARF of some address in them is still
 * being read. They are kept here meanwhile, so that the profile never has a provisional frame.
 *
 * Such an address is given two deferred frames: one stands for its first frame, and the other for
 * all the rest, of which there may be none. The IDs of deferred frames and stacks have a bit that
 * those of a profile lack, so both kinds can be passed to the functions below.
 */
#pragma once

#include "profile/profile.h"

#define DEFERRED (1U << 31)

/* The frames of one address. */
struct frame_run {
	const u32 *frames;
	u32 count;
	bool is_collector; /* it lies in code that every garbage collection runs inside */
};

/* A zeroed set is empty. */
struct deferred_stacks {
	struct intern_table calls; /* of struct stack */
	VEC(u32) resolved;	   /* the profile's stack for each of @calls */
};

void deferred_stacks_deinit(struct deferred_stacks *stacks);

/* Gives the two frames of an address. The caller numbers them from 0, and below 2^26. */
void deferred_frames(u32 address, u32 frames[2]);

/* Returns the frame that is @frame in all but its role. */
u32 frame_with_role(struct profile *profile, u32 frame, enum frame_role role);

/* Like profile_add_call(). The new stack is deferred if either part is. */
u32 deferred_stacks_add_call(struct deferred_stacks *stacks, struct profile *profile, u32 callers,
			     u32 frame);

/* Adds all the stacks to @profile. @runs has the frames of each address, by its number. */
void deferred_stacks_resolve(struct deferred_stacks *stacks, struct profile *profile,
			     const struct frame_run *runs);

/* After that, returns the profile's ID of any @stack. */
static inline u32 resolved_stack(const struct deferred_stacks *stacks, u32 stack)
{
	return stack & DEFERRED ? stacks->resolved.items[stack & ~DEFERRED] : stack;
}
