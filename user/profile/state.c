// SPDX-License-Identifier: BSD-2-Clause
#include "profile/state.h"

#define NAMES(name)                \
	{                          \
		name, "[" name "]" \
	}

static const struct {
	const char *plain;
	const char *frame;
} names[NR_STATES] = {
	[STATE_RUNNING] = NAMES("running"), [STATE_SLEEPING] = NAMES("sleeping"),
	[STATE_IO] = NAMES("io"),	    [STATE_RUNNABLE] = NAMES("runnable"),
	[STATE_STOPPED] = NAMES("stopped"), [STATE_LOCK] = NAMES("interpreter lock"),
};

const char *state_name(enum thread_state state)
{
	return names[state].plain;
}

enum thread_state state_of_frame_name(const char *name)
{
	for (enum thread_state state = 0; state < NR_STATES; state++)
		if (!strcmp(name, names[state].frame))
			return state;
	return STATE_RUNNING;
}

u32 profile_add_state(struct profile *profile, u32 stack, enum thread_state state)
{
	struct frame frame = { .kind = FRAME_STATE };

	if (state == STATE_RUNNING)
		return stack;
	frame.name = profile_add_string(profile, names[state].frame);
	return profile_add_call(profile, stack, profile_add_frame(profile, frame));
}

enum thread_state profile_stack_state(const struct profile *profile, u32 stack)
{
	const struct frame *leaf;

	if (stack == EMPTY_STACK)
		return STATE_RUNNING;
	leaf = profile_frame(profile, profile_stack(profile, stack)->frame);
	if (leaf->kind != FRAME_STATE)
		return STATE_RUNNING;
	return state_of_frame_name(profile_string(profile, leaf->name));
}
