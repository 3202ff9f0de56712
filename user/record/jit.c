// SPDX-License-Identifier: BSD-2-Clause
#include "record/jit.h"

#include "base/clock.h"
#include "process/find_file.h"
#include "symbolize/perf_map.h"

/* Of one process. Each makes stacks distinct that may never turn out to be. */
#define MAX_PLACEHOLDERS 65536

struct jit_names {
	u64 update_time;
	struct u64map placeholders; /* a frame's number plus one, by address */
};

static struct frame named_frame(struct jit *jit, const char *name)
{
	return (struct frame){ .kind = FRAME_JIT, .name = profile_add_string(jit->profile, name) };
}

static u32 placeholder(struct jit *jit, struct jit_names *names, u64 address)
{
	struct frame frame = *profile_frame(jit->profile, jit->unknown_frame);
	u64 known = u64map_get(&names->placeholders, address);

	if (known)
		return known - 1;
	if (names->placeholders.count == MAX_PLACEHOLDERS)
		return jit->unknown_frame;
	frame.line = ++jit->nr_placeholders; /* makes it unique; without a file it does not show */
	known = profile_add_frame(jit->profile, frame);
	u64map_insert(&names->placeholders, address)->value = known + 1;
	return known;
}

u32 jit_frame(struct jit *jit, struct process *process, u64 address, u64 time)
{
	struct jit_names *names = process->jit;
	const char *name;

	if (!names) {
		names = process->jit = xcalloc(1, sizeof(*names));
		process->perf_map = process->perf_map ?: open_perf_map(process->pid);
	}
	if (!process->perf_map)
		return jit->unknown_frame;
	if (time > names->update_time) {
		names->update_time = now_ns();
		perf_map_update(process->perf_map);
	}
	name = perf_map_name(process->perf_map, address);
	return name ? profile_add_frame(jit->profile, named_frame(jit, name)) :
		      placeholder(jit, names, address);
}

void jit_finish(struct jit *jit, struct process *process)
{
	struct jit_names *names = process->jit;

	if (!names)
		return;
	if (names->placeholders.count)
		perf_map_update(process->perf_map);
	u64map_for_each(slot, &names->placeholders) {
		const char *name = perf_map_name(process->perf_map, slot->key);

		if (name)
			profile_replace_frame(jit->profile, slot->value - 1,
					      named_frame(jit, name));
	}
	u64map_deinit(&names->placeholders);
	free(names);
	process->jit = NULL;
}
