// SPDX-License-Identifier: BSD-2-Clause
#include "process/procfs.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/sysmacros.h>

#include "base/clock.h"
#include "base/io.h"
#include "base/log.h"
#include "base/text.h"

#define MAX_GENERATIONS 16

bool procfs_is_ours(void)
{
	char link[16] = "";

	return readlink("/proc/self", link, sizeof(link) - 1) > 0 &&
	       strtol(link, NULL, 10) == getpid();
}

bool procfs_parse_stat(const char *text, struct task_stat *stat)
{
	/* The name, field 2, may hold anything: spaces and parentheses too. */
	const char *field = strrchr(text, ')');
	u64 values[29] = {};

	if (!field || field[1] != ' ')
		return false;
	stat->state = field[2];
	for (size_t number = 3; number < ARRAY_SIZE(values); number++) {
		field = strchr(field + 1, ' ');
		if (!field)
			return false;
		values[number] = strtoull(field, NULL, 10);
	}
	stat->parent = values[4];
	stat->nr_threads = values[20];
	stat->start_ticks = values[22];
	stat->code_start = values[26];
	stat->code_end = values[27];
	stat->initial_sp = values[28];
	return true;
}

bool procfs_stat(u32 id, struct task_stat *stat)
{
	char text[1024];

	/* The stat file of a process would be slower, since it adds up the times of all threads. */
	return read_text(text, sizeof(text), "/proc/%u/task/%u/stat", id, id) > 0 &&
	       procfs_parse_stat(text, stat);
}

u64 task_start_time(const struct task_stat *stat)
{
	u64 boot = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);

	return boot + stat->start_ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
}

/* A child keeps its parent's initial stack pointer until it execs. */
u64 program_start_time(u32 pid)
{
	struct task_stat oldest, parent;

	if (!procfs_stat(pid, &oldest))
		return 0;
	for (int i = 0; i < MAX_GENERATIONS && procfs_stat(oldest.parent, &parent) &&
			parent.initial_sp == oldest.initial_sp;
	     i++)
		oldest = parent;
	return task_start_time(&oldest);
}

/* The last number on the line that starts with @label, or 0. */
static u32 last_number(const char *text, const char *label)
{
	const char *line = strstr(text, label);

	if (!line)
		return 0;
	return strtoul(memrchr(line, '\t', strcspn(line + 1, "\n") + 1) ?: "", NULL, 10);
}

bool procfs_status(u32 id, struct task_status *status)
{
	char text[8192];

	read_text(text, sizeof(text), "/proc/%u/status", id);
	status->pid = last_number(text, "\nTgid:");
	status->inner_pid = last_number(text, "\nNStgid:") ?: status->pid;
	status->uid = last_number(text, "\nUid:");
	return status->pid;
}

static void list_ids(const char *path, id_list *ids)
{
	DIR *dir = opendir(path);

	if (!dir)
		return;
	for (struct dirent *entry; (entry = readdir(dir));) {
		u32 id = strtoul(entry->d_name, NULL, 10);

		if (id)
			vec_push(ids, id);
	}
	closedir(dir);
}

void procfs_list_processes(id_list *ids)
{
	list_ids("/proc", ids);
}

void procfs_list_threads(u32 pid, id_list *ids)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u/task", pid);
	list_ids(path, ids);
}

bool mapping_is_anonymous(const struct mapping_report *report)
{
	return !report->inode || report->path[0] != '/' || has_prefix(report->path, "/dev/zero") ||
	       has_prefix(report->path, "/anon_hugepage") || has_prefix(report->path, "/SYSV");
}

/* A line is "start-end rwxp offset major:minor inode   path". */
bool procfs_parse_mapping(char *line, const char *flags, struct mapping_report *report)
{
	u32 major, minor;
	int path_at = 0;

	line[strcspn(line, "\n")] = '\0';
	if (fnmatch(flags, line + strcspn(line, " "), 0) ||
	    /* NOLINTNEXTLINE(cert-err34-c): the kernel's numbers do not overflow */
	    sscanf(line, "%llx-%llx %*s %llx %x:%x %llu %n", &report->start, &report->end,
		   &report->offset, &major, &minor, &report->inode, &path_at) != 6)
		return false;
	report->device = makedev(major, minor);
	report->path = line + path_at;
	return report->start < report->end;
}

size_t procfs_for_each_mapping(u32 tid, const char *flags,
			       void (*visit)(const struct mapping_report *, void *), void *context)
{
	struct mapping_report report = { .tid = tid, .time = now_ns() };
	char *path __free = xasprintf("/proc/%u/maps", tid);
	FILE *maps = fopen(path, "re");
	char *line __free = NULL;
	size_t size = 0, count = 0;

	if (!maps) {
		if (errno != ENOENT && errno != ESRCH)
			log_warning_once("cannot read %s: %m; such processes get no user stacks%s",
					 path, errno == EACCES ? " without CAP_SYS_PTRACE" : "");
		return 0;
	}
	while (getline(&line, &size, maps) > 0) {
		if (procfs_parse_mapping(line, flags, &report)) {
			visit(&report, context);
			count++;
		}
	}
	fclose(maps);
	return count;
}
