// SPDX-License-Identifier: BSD-2-Clause
#include <dirent.h>
#include <linux/capability.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "base/io.h"
#include "base/text.h"
#include "cli/doctor/checks.h"
#include "source/requirements.h"

#define PARANOID_PATH "/proc/sys/kernel/perf_event_paranoid"

void add_to_list(char **list, const char *item)
{
	char *old __free = *list;

	*list = old ? xasprintf("%s, %s", old, item) : xstrdup(item);
}

static void check_reach(const struct record_options *options, struct finding *finding)
{
	char *missing __free = NULL;

	if (!has_capability(CAP_SYS_PTRACE))
		add_to_list(&missing, "other users' processes (CAP_SYS_PTRACE)");
	if (!has_capability(CAP_DAC_READ_SEARCH) && !has_capability(CAP_DAC_OVERRIDE))
		add_to_list(&missing, "private files (CAP_DAC_READ_SEARCH)");
	if (!has_capability(CAP_CHECKPOINT_RESTORE) && !has_capability(CAP_SYS_ADMIN))
		add_to_list(&missing, "deleted libraries (CAP_CHECKPOINT_RESTORE)");
	if (missing)
		found_warning(finding, "run as root with sudo, or grant these too",
			      "cannot read %s", missing);
	else
		found_ok(finding, "any process and its files can be read");
}

/* Opens @event for this thread's user mode, which takes the least privilege. Returns an errno. */
static int try_event(const struct event *event)
{
	struct perf_event_attr attr = event_attr(event, 0, 1000000);
	int fd __close = -1;

	attr.exclude_kernel = attr.exclude_hv = 1;
	fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	return fd < 0 ? errno : 0;
}

/* Levels above 2 are Debian's and Ubuntu's. Other kernels take them for 2. */
static void check_paranoia(const struct record_options *options, struct finding *finding)
{
	long level = read_number(PARANOID_PATH, 2);

	if (access(PARANOID_PATH, R_OK))
		finding_set(finding, VERDICT_SKIPPED, NULL, "%s cannot be read", PARANOID_PATH);
	else if (level > 2 && try_event(&cpu_clock) == EACCES)
		found_failure(finding,
			      "run as root with sudo, or: sysctl kernel.perf_event_paranoid=2",
			      "kernel.perf_event_paranoid is %ld, which leaves perf events to root",
			      level);
	else
		found_ok(finding, "kernel.perf_event_paranoid is %ld", level);
}

/*
 * Looks in sysfs, for a user who may not open events: "cpu", "cpu_core", "armv8_pmuv3_0" and the
 * like.
 */
static bool has_pmu_driver(void)
{
	DIR *dir = opendir("/sys/bus/event_source/devices");
	const struct dirent *entry;
	bool found = false;

	if (!dir)
		return false;
	while (!found && (entry = readdir(dir)))
		found = has_prefix(entry->d_name, "cpu") || has_prefix(entry->d_name, "armv") ||
			has_prefix(entry->d_name, "apple_");
	closedir(dir);
	return found;
}

static void check_pmu(const struct record_options *options, struct finding *finding)
{
	char *missing __free = NULL;
	enum verdict verdict = VERDICT_WARNING;
	bool is_barred, has_any = false;

	finding_set(finding, VERDICT_SKIPPED, NULL, "perf events cannot be opened");
	is_barred = try_event(&cpu_clock);
	if (is_barred && has_pmu_driver())
		return;
	for (const struct event *const *event = known_events; *event; event++) {
		if ((*event)->class->type != PERF_TYPE_HARDWARE)
			continue;
		if (!is_barred && !try_event(*event)) {
			has_any = true;
			continue;
		}
		add_to_list(&missing, (*event)->name);
		if (*event == options->event)
			verdict = VERDICT_FAILED;
	}
	if (missing)
		finding_set(finding, verdict,
			    "use the default, cpu-clock; or give this virtual machine a PMU",
			    "%s, so -e cannot be %s", has_any ? "a partial one" : "none", missing);
	else
		found_ok(finding, "every hardware event can be sampled");
}

const struct check kernel_checks[] = {
	{ "reach", check_reach },
	{ "perf events", check_paranoia },
	{ "PMU", check_pmu },
	{},
};
