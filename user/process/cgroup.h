/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds cgroup v2 groups, by path or by container, and lists their processes. */
#pragma once

#include "base/error.h"
#include "process/procfs.h"

struct cgroup {
	u64 id;	    /* the inode number of its folder, which is what BPF sees */
	char *path; /* of that folder */
};

enum cgroup_state {
	CGROUP_REMOVED,
	CGROUP_EMPTY,
	CGROUP_POPULATED, /* it or a descendant has a process */
};

int cgroup_check_mounted(struct error *error);

/* @path is the folder of a cgroup, or starts at the root cgroup as in /proc/PID/cgroup. */
int cgroup_find(struct cgroup *cgroup, const char *path, struct error *error);

/* The one cgroup that is named after the container whose ID is @id, or starts with it. */
int cgroup_find_container(struct cgroup *cgroup, const char *id, struct error *error);

void cgroup_deinit(struct cgroup *cgroup);

/* How well a cgroup's name goes with a container's ID: 0 not at all, 1 by a prefix, 2 wholly. */
int cgroup_name_matches(const char *name, const char *id);

/* Appends the processes of the cgroup and of its descendants. */
void cgroup_list_processes(const struct cgroup *cgroup, id_list *pids);

enum cgroup_state cgroup_state(const struct cgroup *cgroup);

/* The path of cgroup @id from the root, to be freed; or NULL. @pid is a recent member of it. */
char *cgroup_path_of(u64 id, u32 pid);
