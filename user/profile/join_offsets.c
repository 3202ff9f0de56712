// SPDX-License-Identifier: BSD-2-Clause
#include "profile/join_offsets.h"

struct joiner {
	struct intern_table keys;
	VEC(u32) firsts; /* by key */
};

static void joiner_deinit(struct joiner *joiner)
{
	intern_table_deinit(&joiner->keys);
	vec_deinit(&joiner->firsts);
}

/* Returns the first row that had @key, which may be this row, @id. */
static u32 first_with(struct joiner *joiner, const void *key, size_t size, u32 id)
{
	u32 index = intern(&joiner->keys, key, size);

	if (index == joiner->firsts.count)
		vec_push(&joiner->firsts, id);
	return joiner->firsts.items[index];
}

u32 *join_frames(const struct profile *profile)
{
	u32 *frames = xcalloc(profile->frames.count, sizeof(u32));
	struct joiner joiner __cleanup(joiner_deinit) = {};

	for (u32 id = 0; id < profile->frames.count; id++) {
		struct frame key = *profile_frame(profile, id);

		key.offset = 0;
		frames[id] = first_with(&joiner, &key, sizeof(key), id);
	}
	return frames;
}

static u32 *join_stacks(const struct profile *profile)
{
	u32 *frames __free = join_frames(profile);
	u32 *stacks = xcalloc(profile->stacks.count, sizeof(u32));
	struct joiner joiner __cleanup(joiner_deinit) = {};

	for (u32 id = EMPTY_STACK + 1; id < profile->stacks.count; id++) {
		const struct stack *stack = profile_stack(profile, id);
		struct stack key = { stacks[stack->callers], frames[stack->frame] };

		stacks[id] = first_with(&joiner, &key, sizeof(key), id);
	}
	return stacks;
}

static bool has_offsets(const struct profile *profile)
{
	for (u32 id = 0; id < profile->frames.count; id++)
		if (profile_frame(profile, id)->offset)
			return true;
	return false;
}

u32 *join_sites(const struct profile *profile)
{
	struct joiner joiner __cleanup(joiner_deinit) = {};
	u32 *stacks __free = NULL, *sites;

	if (!has_offsets(profile))
		return NULL;
	stacks = join_stacks(profile);
	sites = xcalloc(profile->sites.count, sizeof(u32));
	for (u32 id = 0; id < profile->sites.count; id++) {
		const struct site *site = profile_site(profile, id);
		const u32 key[] = { site->thread, stacks[site->stack] };

		sites[id] = first_with(&joiner, key, sizeof(key), id);
	}
	return sites;
}
