/* SPDX-License-Identifier: BSD-2-Clause */
/* Control groups of version 2. */
#pragma once

#include "base/error.h"
#include "process/procfs.h"

struct cgroup {
	u64 id;	    /* as BPF knows it; the inode number of its folder */
	char *path; /* of that folder */
};

enum cgroup_state {
	CGROUP_REMOVED,
	CGROUP_EMPTY,
	CGROUP_POPULATED, /* itself, or one below it */
};

int cgroup_check_mounted(struct error *error);

/* @path is that of its folder, or starts at the root cgroup as in /proc/PID/cgroup. */
int cgroup_find(struct cgroup *cgroup, const char *path, struct error *error);

/* The one cgroup that is named after the container whose ID is @id, or starts with it. */
int cgroup_find_container(struct cgroup *cgroup, const char *id, struct error *error);

void cgroup_deinit(struct cgroup *cgroup);

/* How well a cgroup's name goes with a container's ID: 0 not at all, 1 by a prefix, 2 wholly. */
int cgroup_name_matches(const char *name, const char *id);

/* Adds those below it too. */
void cgroup_list_processes(const struct cgroup *cgroup, id_list *pids);

enum cgroup_state cgroup_state(const struct cgroup *cgroup);

/* The path from the root cgroup, to be freed; or NULL. @pid is a process that was in it just now.
 */
char *cgroup_path_of(u64 id, u32 pid);
