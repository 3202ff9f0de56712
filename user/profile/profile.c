// SPDX-License-Identifier: BSD-2-Clause
#include "profile/profile.h"

void profile_init(struct profile *profile)
{
	*profile = (struct profile){};
	profile_add_string(profile, "");
	profile_add_call(profile, ~0U, ~0U);
}

void profile_deinit(struct profile *profile)
{
	string_table_deinit(&profile->strings);
	intern_table_deinit(&profile->frames);
	intern_table_deinit(&profile->stacks);
	intern_table_deinit(&profile->threads);
	u64map_deinit(&profile->weights);
}

u32 profile_add_string(struct profile *profile, const char *string)
{
	return intern_string(&profile->strings, string);
}

u32 profile_add_frame(struct profile *profile, struct frame frame)
{
	return intern(&profile->frames, &frame, sizeof(frame));
}

void profile_replace_frame(struct profile *profile, u32 id, struct frame frame)
{
	((struct frame *)profile->frames.items)[id] = frame;
}

u32 profile_add_call(struct profile *profile, u32 callers, u32 frame)
{
	struct stack stack = { callers, frame };

	return intern(&profile->stacks, &stack, sizeof(stack));
}

u32 profile_add_thread(struct profile *profile, struct thread thread)
{
	return intern(&profile->threads, &thread, sizeof(thread));
}

void profile_add_sample(struct profile *profile, u32 thread, u32 stack, u64 weight)
{
	if (weight)
		u64map_insert(&profile->weights, (u64)thread << 32 | stack)->value += weight;
}
