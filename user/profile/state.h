/* SPDX-License-Identifier: BSD-2-Clause */
/* What a thread was doing. The stack of a wait has its state as its leaf. Any other was running. */
#pragma once

#include "profile/profile.h"

enum thread_state {
	STATE_RUNNING,
	STATE_SLEEPING,
	STATE_IO,	/* or any other wait that a signal does not end */
	STATE_RUNNABLE, /* waiting for a CPU */
	STATE_STOPPED,
	STATE_LOCK, /* waiting for the interpreter's global lock */
	NR_STATES,
};

/* The state's name, without the brackets of its frame. */
const char *state_name(enum thread_state state);

/* The wait whose frame is called @name, such as "[io]"; or STATE_RUNNING. */
enum thread_state state_of_frame_name(const char *name);

/* @stack with the frame of @state on top. STATE_RUNNING has none. */
u32 profile_add_state(struct profile *profile, u32 stack, enum thread_state state);

enum thread_state profile_stack_state(const struct profile *profile, u32 stack);
