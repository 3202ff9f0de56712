// SPDX-License-Identifier: BSD-2-Clause
#include "record/thread_names.h"

#include <stdio.h>

#include "process/cgroup.h"
#include "profile/fiber.h"

#define CUT_MARK "..."

/* A process's command line, as a string of the profile. A forked child has its parent's. */
static const struct attachment_type command_line_type = { sizeof(u32), .is_inherited = true };

void thread_names_deinit(struct thread_names *names)
{
	u64map_deinit(&names->cgroups);
	runtime_names_deinit(&names->runtime_names);
	intern_table_deinit(&names->fibers);
}

static u32 name_task(struct profile *profile, const char name[TASK_NAME_SIZE])
{
	char text[TASK_NAME_SIZE + 1] = "";

	return profile_add_string(profile, memcpy(text, name, TASK_NAME_SIZE));
}

static u32 name_cgroup(struct thread_names *names, const struct sample *sample)
{
	struct u64map_slot *slot = u64map_insert(&names->cgroups, sample->cgroup);

	if (!slot->value) {
		char *path __free = cgroup_path_of(sample->cgroup, sample->pid) ?:
					    xasprintf("[cgroup %llu]", sample->cgroup);

		slot->value = profile_add_string(names->profile, path);
	}
	return slot->value;
}

u32 name_thread(struct thread_names *names, const struct sample *sample,
		const struct process *process, struct runtime_name name)
{
	const u32 *command_line =
		process ? attachment_find(&process->attachments, &command_line_type) : NULL;
	const struct record_options *options = names->options;
	struct thread thread = {
		.pid = options->process_ids ? sample->pid : 0,
		.parent = sample->parent,
		.process_name = name_task(names->profile, sample->process_name),
		.command_line = command_line ? *command_line : NO_STRING,
		.cgroup = options->cgroups ? name_cgroup(names, sample) : NO_STRING,
	};

	if (options->thread_ids) {
		thread.tid = sample->tid;
		thread.name = name_task(names->profile, sample->thread_name);
	}
	if (options->thread_names)
		return runtime_names_add_thread(&names->runtime_names, names->profile, sample,
						thread, name);
	return profile_add_thread(names->profile, thread);
}

u32 name_labels(struct thread_names *names, const struct sample *sample,
		const struct interp_item *fiber, bool *resumed)
{
	u32 *mark = &names->fiber_marks[sample->tid % ARRAY_SIZE(names->fiber_marks)];
	u64 key[] = { sample->pid, fiber->value };
	u32 number = ROOT_FIBER;

	/* Only a timeline shows fibers, and each fiber has sites of its own. */
	if (!fiber->value || !names->options->timeline)
		return NO_LABELS;
	if (fiber->detail != FIBER_ROOT)
		number += 1 + intern(&names->fibers, key, sizeof(key));
	*resumed = fiber->detail & FIBER_MARKED && fiber->detail != *mark;
	*mark = fiber->detail;
	return profile_add_label(names->profile, NO_LABELS, FIBER_KEY, "", number);
}

void note_command_line(struct thread_names *names, struct process *process,
		       const struct process_note *note)
{
	u32 *command_line = attachment_get(&process->attachments, &command_line_type);
	size_t size = min(note->size, (u32)MAX_COMMAND_LINE);
	bool is_cut = note->size > MAX_COMMAND_LINE;
	char text[MAX_COMMAND_LINE + sizeof(CUT_MARK)];

	memcpy(text, note + 1, size);
	while (size && (!text[size - 1] || text[size - 1] == ' '))
		size--;
	for (size_t i = 0; i < size; i++)
		if (!text[i])
			text[i] = ' ';
	snprintf(text + size, sizeof(CUT_MARK), "%s", is_cut ? CUT_MARK : "");
	*command_line = profile_add_string(names->profile, text);
}

void move_command_line(struct thread_names *names, struct process *process,
		       const struct profile *old)
{
	u32 *command_line = attachment_find(&process->attachments, &command_line_type);

	if (command_line)
		*command_line =
			profile_add_string(names->profile, profile_string(old, *command_line));
}
