// SPDX-License-Identifier: BSD-2-Clause
#include "profile/profile.h"

void profile_init(struct profile *profile)
{
	*profile = (struct profile){};
	profile_add_module(profile, "", "");
	profile_add_label(profile, ~0U, "", "", 0);
	profile_add_call(profile, ~0U, ~0U);
}

void profile_clear_timeline(struct profile *profile)
{
	timeline_deinit(&profile->timeline);
	vec_deinit(&profile->readings);
}

static void free_samples(struct profile *profile)
{
	intern_table_deinit(&profile->stacks);
	intern_table_deinit(&profile->sites);
	for (u32 value = 0; value < MAX_VALUES; value++)
		vec_deinit(&profile->totals[value]);
	profile_clear_timeline(profile);
	profile->nr_samples = 0;
}

void profile_deinit(struct profile *profile)
{
	string_table_deinit(&profile->strings);
	intern_table_deinit(&profile->modules);
	intern_table_deinit(&profile->frames);
	intern_table_deinit(&profile->threads);
	intern_table_deinit(&profile->labels);
	vec_deinit(&profile->replaced_frames);
	vec_deinit(&profile->named_threads);
	u64map_deinit(&profile->awake_threads);
	free_samples(profile);
}

void profile_clear_samples(struct profile *profile)
{
	free_samples(profile);
	profile_add_call(profile, ~0U, ~0U);
}

u32 profile_add_string(struct profile *profile, const char *string)
{
	return intern_string(&profile->strings, string);
}

u32 profile_add_module(struct profile *profile, const char *path, const char *build_id)
{
	struct module module = { profile_add_string(profile, path),
				 profile_add_string(profile, build_id) };

	return intern(&profile->modules, &module, sizeof(module));
}

u32 profile_add_frame(struct profile *profile, struct frame frame)
{
	return intern(&profile->frames, &frame, sizeof(frame));
}

void profile_replace_frame(struct profile *profile, u32 id, struct frame frame)
{
	((struct frame *)profile->frames.items)[id] = frame;
	vec_push(&profile->replaced_frames, id);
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

void profile_name_thread(struct profile *profile, u32 id, u32 name)
{
	struct thread thread = thread_named(*profile_thread(profile, id), name);

	intern_replace(&profile->threads, id, &thread, sizeof(thread));
	vec_push(&profile->named_threads, id);
}

u32 profile_add_label(struct profile *profile, u32 labels, const char *key, const char *text,
		      u32 number)
{
	struct label_set set = { labels, profile_add_string(profile, key), .number = number };

	set.text = profile_add_string(profile, text);
	return intern(&profile->labels, &set, sizeof(set));
}

const struct label_set *profile_find_label(const struct profile *profile, u32 labels,
					   const char *key)
{
	for (; labels != NO_LABELS; labels = profile_labels(profile, labels)->others)
		if (!strcmp(profile_string(profile, profile_labels(profile, labels)->key), key))
			return profile_labels(profile, labels);
	return NULL;
}

u32 profile_add_site(struct profile *profile, u32 thread, u32 stack, u32 labels)
{
	struct site site = { thread, stack, labels };

	return intern(&profile->sites, &site, sizeof(site));
}

static void add_to_totals(struct profile *profile, const u64 *values, const u32 *sites, u32 count)
{
	for (u32 value = 0; value < MAX_VALUES; value++) {
		__auto_type totals = &profile->totals[value];
		u64 amount = values[value];

		for (u32 i = 0; amount && i < count; i++) {
			while (totals->count <= sites[i])
				vec_push(totals, 0);
			totals->items[sites[i]] += amount;
		}
	}
	profile->nr_samples += count;
}

void profile_add_sample(struct profile *profile, const struct timed_sample *sample)
{
	add_to_totals(profile, sample->values, &sample->site, 1);
	if (profile->keeps_samples)
		timeline_add(&profile->timeline, sample);
}

void profile_add_batch(struct profile *profile, const struct sample_batch *batch)
{
	add_to_totals(profile, batch->shared.values, batch->sites, batch->count);
	if (profile->keeps_samples)
		timeline_add_batch(&profile->timeline, batch);
}

struct timed_sample profile_site_sample(const struct profile *profile, u32 site)
{
	struct timed_sample sample = { .site = site };

	for (u32 value = 0; value < MAX_VALUES; value++)
		sample.values[value] = profile_total(profile, site, value);
	return sample;
}

bool *profile_stacks_with(const struct profile *profile, enum frame_kind kind)
{
	bool *has_kind = xcalloc(profile->stacks.count, sizeof(*has_kind));

	for (u32 id = EMPTY_STACK + 1; id < profile->stacks.count; id++) {
		const struct stack *stack = profile_stack(profile, id);

		has_kind[id] = has_kind[stack->callers] ||
			       profile_frame(profile, stack->frame)->kind == kind;
	}
	return has_kind;
}

u64 profile_sum(const struct profile *profile, u32 value)
{
	u64 sum = 0;

	vec_for_each(total, &profile->totals[value])
		sum += *total;
	return sum;
}
