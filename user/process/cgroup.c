// SPDX-License-Identifier: BSD-2-Clause
#include "process/cgroup.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/io.h"
#include "base/text.h"

#define MAX_DEPTH 64
#define FILEID_KERNFS 0xfe

/* Where the hierarchy is mounted, or "". */
static const char *mount_point(void)
{
	static char path[PATH_MAX];
	FILE *mounts = *path ? NULL : setmntent("/proc/self/mounts", "re");

	for (struct mntent *mount; mounts && !*path && (mount = getmntent(mounts));)
		if (!strcmp(mount->mnt_type, "cgroup2"))
			snprintf(path, sizeof(path), "%s", mount->mnt_dir);
	if (mounts)
		endmntent(mounts);
	return path;
}

int cgroup_check_mounted(struct error *error)
{
	if (*mount_point())
		return 0;
	return error_set(error, ENOENT,
			 "cgroup v2 is not mounted; mount -t cgroup2 none DIR, or use -p");
}

/* 0 if @path is not a cgroup. */
static u64 id_of(const char *path)
{
	struct statfs fs;
	struct stat st;

	if (statfs(path, &fs) || fs.f_type != CGROUP2_SUPER_MAGIC || stat(path, &st))
		return 0;
	return S_ISDIR(st.st_mode) ? st.st_ino : 0;
}

int cgroup_find(struct cgroup *cgroup, const char *path, struct error *error)
{
	*cgroup = (struct cgroup){ id_of(path), xstrdup(path) };
	if (cgroup->id)
		return 0;
	if (cgroup_check_mounted(error))
		return -ENOENT;

	free(cgroup->path);
	cgroup->path = xasprintf("%s/%s", mount_point(), path + strspn(path, "/"));
	cgroup->id = id_of(cgroup->path);
	if (cgroup->id)
		return 0;
	return error_set(
		error, ENOENT,
		"%s: no such cgroup v2; give a folder under %s, or a path from /proc/PID/cgroup",
		path, mount_point());
}

void cgroup_deinit(struct cgroup *cgroup)
{
	free(cgroup->path);
	*cgroup = (struct cgroup){};
}

/* Visits @path, and the cgroups below it unless @visit returns false. */
static void walk(const char *path, bool (*visit)(const char *, void *), void *context, int depth)
{
	DIR *dir = visit(path, context) && depth < MAX_DEPTH ? opendir(path) : NULL;

	if (!dir)
		return;
	for (struct dirent *entry; (entry = readdir(dir));) {
		char *child __free = NULL;

		if (entry->d_type != DT_DIR || !strcmp(entry->d_name, ".") ||
		    !strcmp(entry->d_name, ".."))
			continue;
		child = xasprintf("%s/%s", path, entry->d_name);
		walk(child, visit, context, depth + 1);
	}
	closedir(dir);
}

/* ID, docker-ID.scope, cri-containerd-ID.scope, pod.slice:cri-containerd:ID and their like. */
int cgroup_name_matches(const char *name, const char *id)
{
	int best = 0;

	if (strstr(name, "conmon-")) /* the monitor beside a container */
		return 0;
	for (const char *at = name; (at = strstr(at, id)); at++) {
		const char *rest = at + strlen(id);

		if (at != name && at[-1] != '-' && at[-1] != ':')
			continue;
		if (!*rest || !strcmp(rest, ".scope"))
			return 2;
		rest += strspn(rest, "0123456789abcdef");
		best |= !*rest || !strcmp(rest, ".scope");
	}
	return best;
}

struct container_search {
	const char *id;
	int best;
	char *found[2]; /* the first two paths with the best match */
};

static bool consider(const char *path, void *context)
{
	struct container_search *search = context;
	int match = cgroup_name_matches(base_name(path), search->id);

	if (match > search->best) {
		free(search->found[0]);
		free(search->found[1]);
		*search = (struct container_search){ search->id, match, { xstrdup(path), NULL } };
	} else if (match && match == search->best && !search->found[1]) {
		search->found[1] = xstrdup(path);
	}
	return !match;
}

int cgroup_find_container(struct cgroup *cgroup, const char *id, struct error *error)
{
	struct container_search search = { .id = id };
	int err = cgroup_check_mounted(error);

	if (err)
		return err;
	walk(mount_point(), consider, &search, 0);
	if (!search.found[0])
		err = error_set(
			error, ENOENT,
			"container %s: no cgroup is named after it; give its ID and not its name, or use --cgroup",
			id);
	else if (search.found[1])
		err = error_set(
			error, EINVAL,
			"container %s is ambiguous: %s and %s both match; give more of its ID", id,
			search.found[0], search.found[1]);
	else
		err = cgroup_find(cgroup, search.found[0], error);
	free(search.found[0]);
	free(search.found[1]);
	return err;
}

static bool add_processes(const char *path, void *context)
{
	char *name __free = xasprintf("%s/cgroup.procs", path);
	FILE *file = fopen(name, "re");
	id_list *pids = context;
	char line[32];

	if (!file)
		return true;
	while (fgets(line, sizeof(line), file)) {
		u32 pid = strtoul(line, NULL, 10);

		if (pid) /* 0 is a process outside our PID namespace */
			vec_push(pids, pid);
	}
	fclose(file);
	return true;
}

void cgroup_list_processes(const struct cgroup *cgroup, id_list *pids)
{
	walk(cgroup->path, add_processes, pids, 0);
}

enum cgroup_state cgroup_state(const struct cgroup *cgroup)
{
	char events[128];

	if (id_of(cgroup->path) != cgroup->id)
		return CGROUP_REMOVED;
	read_text(events, sizeof(events), "%s/cgroup.events",
		  cgroup->path); /* absent at the root */
	return strstr(events, "populated 0") ? CGROUP_EMPTY : CGROUP_POPULATED;
}

static char *path_by_process(u64 id, u32 pid)
{
	char text[2 * PATH_MAX] = "\n";
	char *folder __free = NULL;
	char *path;

	read_text(text + 1, sizeof(text) - 1, "/proc/%u/cgroup", pid);
	path = strstr(text, "\n0::");
	if (!path)
		return NULL;
	path += strlen("\n0::");
	path[strcspn(path, "\n")] = '\0';
	folder = xasprintf("%s%s", mount_point(), path);
	return !*mount_point() || id_of(folder) == id ? xstrdup(path) : NULL;
}

/* Needs CAP_DAC_READ_SEARCH. */
static char *path_by_handle(u64 id)
{
	struct file_handle *handle __free = xmalloc(sizeof(*handle) + sizeof(id));
	int mount_fd __close = open(mount_point(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	char link[32], path[PATH_MAX] = "";
	size_t root = strlen(mount_point());
	int fd __close = -1;

	*handle = (struct file_handle){ .handle_bytes = sizeof(id), .handle_type = FILEID_KERNFS };
	memcpy(handle->f_handle, &id, sizeof(id));
	fd = open_by_handle_at(mount_fd, handle, O_PATH | O_CLOEXEC);
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (fd < 0 || readlink(link, path, sizeof(path) - 1) < 0 ||
	    !has_prefix(path, mount_point()))
		return NULL;
	return xstrdup(path[root] ? path + root : "/");
}

char *cgroup_path_of(u64 id, u32 pid)
{
	return path_by_process(id, pid) ?: path_by_handle(id);
}
