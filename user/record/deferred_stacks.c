// SPDX-License-Identifier: BSD-2-Clause
#include "record/deferred_stacks.h"

/* The bits of a deferred frame, from the lowest. */
#define ROLE_MASK 0xf /* its role plus one, or 0 to keep the roles that the frames have */
#define IS_REST 0x10
#define ADDRESS_SHIFT 5

_Static_assert(NR_FRAME_ROLES <= ROLE_MASK, "a role must fit into a deferred frame");

void deferred_stacks_deinit(struct deferred_stacks *stacks)
{
	intern_table_deinit(&stacks->calls);
	vec_deinit(&stacks->resolved);
	*stacks = (struct deferred_stacks){};
}

void deferred_frames(u32 address, u32 frames[2])
{
	frames[0] = DEFERRED | address << ADDRESS_SHIFT;
	frames[1] = frames[0] | IS_REST;
}

u32 frame_with_role(struct profile *profile, u32 frame, enum frame_role role)
{
	struct frame copy;

	if (frame & DEFERRED)
		return (frame & ~ROLE_MASK) | (role + 1);
	copy = *profile_frame(profile, frame);
	copy.role = role;
	return profile_add_frame(profile, copy);
}

u32 deferred_stacks_add_call(struct deferred_stacks *stacks, struct profile *profile, u32 callers,
			     u32 frame)
{
	struct stack call = { callers, frame };

	if (!((callers | frame) & DEFERRED))
		return profile_add_call(profile, callers, frame);
	return DEFERRED | intern(&stacks->calls, &call, sizeof(call));
}

static u32 push_run(struct profile *profile, u32 stack, u32 frame, const struct frame_run *runs)
{
	struct frame_run run = runs[(frame & ~DEFERRED) >> ADDRESS_SHIFT];
	u32 first = frame & IS_REST ? 1 : 0, end = frame & IS_REST ? run.count : 1;
	u32 role = frame & ROLE_MASK;

	for (u32 i = first; i < end; i++)
		stack = profile_add_call(profile, stack,
					 role ? frame_with_role(profile, run.frames[i], role - 1) :
						run.frames[i]);
	return stack;
}

void deferred_stacks_resolve(struct deferred_stacks *stacks, struct profile *profile,
			     const struct frame_run *runs)
{
	const struct stack *calls = stacks->calls.items;

	/* A stack comes after the stack of its callers. */
	for (u32 i = 0; i < stacks->calls.count; i++) {
		u32 callers = resolved_stack(stacks, calls[i].callers), frame = calls[i].frame;

		vec_push(&stacks->resolved, frame & DEFERRED ?
						    push_run(profile, callers, frame, runs) :
						    profile_add_call(profile, callers, frame));
	}
}
