// SPDX-License-Identifier: BSD-2-Clause
#include <limits.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/io.h"
#include "cli/doctor/checks.h"
#include "process/cgroup.h"
#include "source/perf_events.h"
#include "source/requirements.h"

#define POSSIBLE_CPUS_PATH "/sys/devices/system/cpu/possible"

/* For the maps, the output and the like; and for the files that a busy machine has mapped. */
#define MAPPED_FILES 900

/* What a run takes before its tables and symbols grow. */
#define BASE_MEMORY (48 * MiB)

/*
 * Each system call gets invalid arguments. The kernel answers EINVAL or the like, and a seccomp
 * filter something else.
 */
static void check_seccomp(const struct record_options *options, struct finding *finding)
{
	static const struct {
		const char *name;
		long number;
	} calls[] = {
		{ "bpf", SYS_bpf },
		{ "perf_event_open", SYS_perf_event_open },
		{ "openat2", SYS_openat2 },
	};
	bool has_filter = prctl(PR_GET_SECCOMP) > 0;

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		if (has_filter)
			found_failure(
				finding,
				"allow bpf, perf_event_open and openat2 in the container's profile or the service's SystemCallFilter; Docker does with --cap-add SYS_ADMIN",
				"a filter forbids %s()", calls[i].name);
		else
			found_failure(
				finding,
				"boot one with CONFIG_BPF_SYSCALL=y and CONFIG_PERF_EVENTS=y, outside any sandbox such as gVisor",
				"this kernel has no %s()", calls[i].name);
		if (syscall(calls[i].number, -1L, 0L, 0L, 0L, -1L) < 0 &&
		    (errno == ENOSYS || (has_filter && (errno == EPERM || errno == EACCES))))
			return;
	}
	found_ok(finding, "%s", has_filter ? "a filter, which allows what is needed" : "no filter");
}

static void check_mounts(const struct record_options *options, struct finding *finding)
{
	struct error error;

	if (access(POSSIBLE_CPUS_PATH, R_OK))
		found_failure(finding, "mount -t sysfs sysfs /sys", "%s is missing",
			      POSSIBLE_CPUS_PATH);
	else if (cgroup_check_mounted(&error))
		found_warning(finding, "mount -t cgroup2 none /sys/fs/cgroup",
			      "no cgroup v2, so --cgroup and --container do not work");
	else
		found_ok(finding, "/sys and cgroup v2");
}

static void check_pid_namespace(const struct record_options *options, struct finding *finding)
{
	if (is_nested_in("pid", INITIAL_PID_NAMESPACE))
		found_warning(finding,
			      "to reach others, run on the host, or with docker --pid=host",
			      "not the host's, so only the processes inside it can be sampled");
	else
		found_ok(finding, "every process is in view");
}

/* BPF maps count against the cgroup's memory. Only the rings of perf events are locked. */
static void check_locked_memory(const struct record_options *options, struct finding *finding)
{
	u64 nr_cpus = sysconf(_SC_NPROCESSORS_ONLN),
	    needed = nr_cpus * perf_events_ring_mapping_size();
	u64 allowed = nr_cpus * KiB * read_number("/proc/sys/kernel/perf_event_mlock_kb", 516);
	struct rlimit limit = {};

	getrlimit(RLIMIT_MEMLOCK, &limit);
	allowed += limit.rlim_cur;
	if (has_capability(CAP_IPC_LOCK) || limit.rlim_cur == RLIM_INFINITY ||
	    read_number("/proc/sys/kernel/perf_event_paranoid", 2) < 0)
		found_ok(finding, "no limit");
	else
		finding_set(
			finding, allowed < needed ? VERDICT_FAILED : VERDICT_OK,
			"raise ulimit -l or the sysctl kernel.perf_event_mlock_kb, or grant CAP_IPC_LOCK",
			"%llu KiB allowed, and %llu KiB needed", allowed / KiB, needed / KiB);
}

/* A run raises its soft limit to the hard one. */
static void check_open_files(const struct record_options *options, struct finding *finding)
{
	static const char remedy[] =
		"raise it: ulimit -Hn as root, docker --ulimit, or LimitNOFILE";
	u64 needed = own_open_files(), allowed;
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	allowed = limit.rlim_max;
	if (allowed < needed + MAPPED_FILES)
		found_warning(finding, remedy,
			      "up to %llu; a run needs about %llu, and one for each file with code",
			      allowed, needed);
	else
		found_ok(finding, "up to %llu", allowed);
}

static const struct memory_controller {
	const char *line; /* what comes before the path in /proc/self/cgroup */
	const char *root;
	const char *limit_file;
	const char *usage_field; /* of memory.stat: what is not cache, and cannot be dropped */
} controllers[] = {
	{ "\n0::", "/sys/fs/cgroup", "memory.max", "\nanon " },
	{ ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "\ntotal_rss " },
};

static u64 room_in(const struct memory_controller *controller, const char *path)
{
	char *limit_path __free =
		xasprintf("%s%s/%s", controller->root, path, controller->limit_file);
	u64 limit = read_number(limit_path, LONG_MAX), used;
	char stat[8192] = "\n";
	const char *field;

	read_text(stat + 1, sizeof(stat) - 1, "%s%s/memory.stat", controller->root, path);
	field = strstr(stat, controller->usage_field);
	used = field ? strtoull(field + strlen(controller->usage_field), NULL, 10) : 0;
	return limit - min(used, limit);
}

/* The smallest room left in our cgroup and its ancestors. A container may show only the root. */
static u64 room_under(const struct memory_controller *controller)
{
	char text[2 * PATH_MAX] = "\n", *path, *slash;
	u64 room = room_in(controller, "");

	read_text(text + 1, sizeof(text) - 1, "/proc/self/cgroup");
	path = strstr(text, controller->line);
	if (!path)
		return room;
	path += strlen(controller->line);
	path[strcspn(path, "\n")] = '\0';
	for (; (slash = strrchr(path, '/')); *slash = '\0')
		room = min(room, room_in(controller, path));
	return room;
}

static void check_memory(const struct record_options *options, struct finding *finding)
{
	u64 most = BASE_MEMORY + options->buffer_size + options->memory_limit, room = ~0ULL;

	for (size_t i = 0; i < ARRAY_SIZE(controllers); i++)
		room = min(room, room_under(&controllers[i]));
	if (room > LONG_MAX / 2)
		found_ok(finding, "no limit");
	else if (room < most)
		found_warning(finding, "raise the cgroup's limit, or lower --memory-limit",
			      "%llu MiB left, and a run may grow to %llu MiB", room / MiB,
			      most / MiB);
	else
		found_ok(finding, "%llu MiB left", room / MiB);
}

const struct check container_checks[] = {
	{ "seccomp", check_seccomp },
	{ "mounts", check_mounts },
	{ "PID namespace", check_pid_namespace },
	{ "locked memory", check_locked_memory },
	{ "open files", check_open_files },
	{ "cgroup memory", check_memory },
	{},
};
