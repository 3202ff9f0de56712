/* SPDX-License-Identifier: BSD-2-Clause */
/* What each thread was doing at one moment. Threads and stacks are those of a profile. */
#pragma once

#include "profile/state.h"

struct thread_snapshot {
	u32 thread;
	u32 stack; /* without its state */
	enum thread_state state;
	int system_call; /* that it waits in, as this architecture numbers them; or negative */
	bool has_stack;
	bool has_ended; /* before a stack could be taken */
};

typedef VEC(struct thread_snapshot) snapshot;
