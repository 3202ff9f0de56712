// SPDX-License-Identifier: BSD-2-Clause
#include "record/jit.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/io.h"
#include "process/find_file.h"
#include "symbolize/perf_map.h"

/* Of one process. Each makes stacks distinct that may never turn out to be. */
#define MAX_PLACEHOLDERS 65536

struct jit_names {
	struct perf_map *map; /* NULL if the process had gone */
	u64 update_time;
	struct u64map placeholders; /* a frame's number plus one, by address */
};

/* A map from before then is of an earlier process with that ID. File times are coarse. */
static u64 real_start_time(const struct task_stat *stat)
{
	u64 boot = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);

	return boot + stat->start_ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)) -
	       20 * NSEC_PER_MSEC;
}

/* The folder is held open, since a container's is out of reach once its processes have gone. */
static struct perf_map *open_map(u32 pid)
{
	int root_fd __close = open_root(pid);
	int folder_fd __close = root_fd < 0 ? -1 : open_path_in(root_fd, "/tmp");
	struct task_status status;
	struct task_stat stat;
	char name[32];

	if (folder_fd < 0 || !procfs_status(pid, &status) || !procfs_stat(pid, &stat))
		return NULL;
	snprintf(name, sizeof(name), "perf-%u.map", status.inner_pid);
	return perf_map_open(take_fd(&folder_fd), name, status.uid, real_start_time(&stat));
}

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
		names->map = open_map(process->pid);
	}
	if (!names->map)
		return jit->unknown_frame;
	if (time > names->update_time) {
		names->update_time = now_ns();
		perf_map_update(names->map);
	}
	name = perf_map_name(names->map, address);
	return name ? profile_add_frame(jit->profile, named_frame(jit, name)) :
		      placeholder(jit, names, address);
}

void jit_finish(struct jit *jit, struct process *process)
{
	struct jit_names *names = process->jit;

	if (!names)
		return;
	if (names->placeholders.count)
		perf_map_update(names->map);
	u64map_for_each(slot, &names->placeholders) {
		const char *name = perf_map_name(names->map, slot->key);

		if (name)
			profile_replace_frame(jit->profile, slot->value - 1,
					      named_frame(jit, name));
	}
	if (names->map)
		perf_map_close(names->map);
	u64map_deinit(&names->placeholders);
	free(names);
	process->jit = NULL;
}
