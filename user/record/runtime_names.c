// SPDX-License-Identifier: BSD-2-Clause
#include "record/runtime_names.h"

#include "base/text.h"

struct known_thread {
	/* A reused TID differs in the first, and a thread that has called exec in the second. */
	u64 start_time;
	u64 exec_count;
	u32 owner; /* as in struct runtime_name; 0 until a sample tells */
	u32 name;
	bool was_named;
	VEC(u32) early_rows; /* those that this thread added before it had a name */
};

/* A thread starts with its creator's name in the kernel, and a runtime may put its own there. */
static bool has_chosen_kernel_name(const struct sample *sample, const char *runtime_name)
{
	char name[TASK_NAME_SIZE + 1] = "";

	memcpy(name, sample->thread_name, TASK_NAME_SIZE);
	return strncmp(name, sample->process_name, TASK_NAME_SIZE) != 0 &&
	       !has_prefix(runtime_name, name);
}

struct runtime_name runtime_name_of(const struct sample *sample, const struct code_table *codes)
{
	const struct interp_item *item = sample_items(sample), *end = item + sample->nr_items;
	const struct runtime_type *type = NULL;
	const char *text;

	for (; item < end && item->type != ITEM_THREAD_NAME; item++)
		if (item->type == ITEM_RUNTIME)
			type = runtime_types[item->detail - 1];
	if (item == end || !type)
		return (struct runtime_name){};
	text = item->value ? code_table_name(codes, item->value) : "";
	if (text && type->is_default_thread_name && type->is_default_thread_name(text) &&
	    has_chosen_kernel_name(sample, text))
		text = "";
	return (struct runtime_name){ text, item->detail };
}

void runtime_names_deinit(struct runtime_names *names)
{
	u64map_for_each(slot, &names->by_tid) {
		struct known_thread *known = slot->pointer;

		vec_deinit(&known->early_rows);
		free(known);
	}
	u64map_deinit(&names->by_tid);
}

static struct known_thread *find_thread(struct runtime_names *names, const struct sample *sample,
					u32 owner)
{
	struct u64map_slot *slot = u64map_insert(&names->by_tid, sample->tid);
	struct known_thread *known = slot->pointer;

	if (!known)
		known = slot->pointer = xcalloc(1, sizeof(*known));
	if (known->start_time != sample->thread_start ||
	    known->exec_count != sample->image.exec_count ||
	    (owner && known->owner && owner != known->owner)) {
		vec_deinit(&known->early_rows);
		*known = (struct known_thread){ .start_time = sample->thread_start,
						.exec_count = sample->image.exec_count };
	}
	known->owner = owner ?: known->owner;
	return known;
}

static void learn_name(struct known_thread *known, struct profile *profile, const char *text)
{
	if (!strcmp(text, profile_string(profile, known->name)))
		return;
	known->name = profile_add_string(profile, text);
	known->was_named = true;
	vec_for_each(row, &known->early_rows)
		profile_name_thread(profile, *row, known->name);
	vec_deinit(&known->early_rows);
}

u32 runtime_names_add_thread(struct runtime_names *names, struct profile *profile,
			     const struct sample *sample, struct thread thread,
			     struct runtime_name name)
{
	struct known_thread *known = find_thread(names, sample, name.owner);
	u32 nr_rows = profile->threads.count, row;

	if (name.text)
		learn_name(known, profile, name.text);
	row = profile_add_thread(profile, known->name ? thread_named(thread, known->name) : thread);
	/* A row that is not new may hold the samples of an earlier thread with this TID. */
	if (row == nr_rows && !known->was_named)
		vec_push(&known->early_rows, row);
	return row;
}
