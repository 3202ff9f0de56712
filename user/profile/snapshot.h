/* SPDX-License-Identifier: BSD-2-Clause */
/* What each thread was doing at one moment. Threads and stacks are those of a profile. */
#pragma once

#include "profile/state.h"

struct thread_snapshot {
	u32 thread;
	u32 stack; /* without its state */
	enum thread_state state;
	/* The call that it waits in, by this architecture's numbers; or negative. */
	int system_call;
	bool has_stack;
	bool has_ended; /* before a stack could be taken */
};

typedef VEC(struct thread_snapshot) snapshot;
