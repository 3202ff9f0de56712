// SPDX-License-Identifier: BSD-2-Clause
#include "source/requirements.h"

#include <bpf/btf.h>
#include <linux/capability.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/io.h"

/* Maps, libbpf's placeholders for them, programs, links, outputs and what threads wait on. */
#define OWN_FILES 64

#define BTF_PATH "/sys/kernel/btf/vmlinux"
#define LOCKDOWN_PATH "/sys/kernel/security/lockdown"
#define RATE_LIMIT_PATH "/proc/sys/kernel/perf_event_max_sample_rate"

/* The kernel's timer for cpu-clock does not go below this. */
#define MIN_PERIOD (10 * NSEC_PER_USEC)

static u32 parse_release(const char *text)
{
	u32 major = 0, minor = 0, patch = 0;

	/* NOLINTNEXTLINE(cert-err34-c): the widths rule out an overflow */
	sscanf(text, "%9u.%9u.%9u", &major, &minor, &patch);
	return KERNEL_RELEASE(min(major, 0xffU), min(minor, 0xffU), min(patch, 0xfffU));
}

/* Debian's "6.1.0-18" has the real patch level in its version: "#1 SMP Debian 6.1.76-1". */
u32 upstream_release(const struct utsname *name)
{
	static const char debian[] = " Debian ";
	const char *upstream = strstr(name->version, debian);
	u32 release = parse_release(name->release);
	u32 stated = upstream ? parse_release(upstream + strlen(debian)) : 0;

	return stated >> 12 == release >> 12 ? stated : release;
}

u32 running_release(void)
{
	struct utsname name = {};

	uname(&name);
	return upstream_release(&name);
}

/* In these releases, hardened usercopy takes a spinlock that the interrupted code may hold. */
bool release_is_hazardous(u32 release)
{
	return (release >= KERNEL_RELEASE(5, 19, 0) && release < KERNEL_RELEASE(6, 1, 36)) ||
	       (release >= KERNEL_RELEASE(6, 2, 0) && release < KERNEL_RELEASE(6, 3, 10));
}

/* Stable releases and distributions took the fix at different times, so BTF decides. */
bool ring_has_plain_spinlock(const struct btf *btf)
{
	int id = btf__find_by_name_kind(btf, "bpf_ringbuf", BTF_KIND_STRUCT);
	const struct btf_type *ring = id > 0 ? btf__type_by_id(btf, id) : NULL;

	for (int i = 0; ring && i < btf_vlen(ring); i++) {
		const struct btf_type *type = btf__type_by_id(btf, btf_members(ring)[i].type);

		if (type && !strcmp(btf__name_by_offset(btf, type->name_off) ?: "", "spinlock_t"))
			return true;
	}
	return false;
}

/* With PREEMPT_RT a spinlock_t sleeps, and we write to the ring in interrupts and the scheduler. */
static bool ring_may_sleep(const struct utsname *name)
{
	struct btf *btf;
	bool may_sleep;

	if (!strstr(name->version, "PREEMPT_RT") || access(BTF_PATH, R_OK))
		return false;
	btf = btf__parse_raw(BTF_PATH);
	may_sleep = !btf || ring_has_plain_spinlock(btf);
	btf__free(btf);
	return may_sleep;
}

static void check_release(const struct record_options *options, struct finding *finding)
{
	enum verdict verdict = options->force ? VERDICT_WARNING : VERDICT_FAILED;
	struct utsname name = {};
	u32 release;

	uname(&name);
	release = upstream_release(&name);
	if (release < KERNEL_RELEASE(5, 17, 0))
		finding_set(
			finding, verdict,
			"5.17 or later is needed; if this kernel has bpf_loop backported, use --force",
			"Linux %s is too old", name.release);
	else if (release_is_hazardous(release))
		finding_set(
			finding, verdict,
			"upgrade to 6.1.36, 6.3.10 or 6.4, or use --force if this kernel has the fix backported",
			"Linux %s can hang when a profiler reads user memory", name.release);
	else if (ring_may_sleep(&name))
		finding_set(
			finding, verdict,
			"upgrade to 6.1.115, 6.6.84, 6.11.6 or 6.12, or boot a kernel without PREEMPT_RT",
			"Linux %s with PREEMPT_RT can hang when BPF writes to a ring buffer in an interrupt",
			name.release);
	else
		found_ok(finding, "Linux %s on %s", name.release, name.machine);
}

bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

bool is_nested_in(const char *kind, u64 initial)
{
	char *path __free = xasprintf("/proc/self/ns/%s", kind);
	struct stat st;

	return !stat(path, &st) && st.st_ino != initial;
}

static void check_privilege(const struct record_options *options, struct finding *finding)
{
	static const char refused[] = "no permission to load BPF programs";

	if (is_nested_in("user", INITIAL_USER_NAMESPACE))
		found_failure(
			finding,
			"run as root on the host, where --container reaches a rootless container",
			"%s from inside a user namespace", refused);
	else if (has_capability(CAP_SYS_ADMIN))
		found_ok(finding, "CAP_SYS_ADMIN");
	else if (has_capability(CAP_BPF) && has_capability(CAP_PERFMON))
		found_ok(finding, "CAP_BPF and CAP_PERFMON");
	else if (!geteuid())
		found_failure(
			finding,
			"grant CAP_BPF and CAP_PERFMON, as with docker --cap-add BPF --cap-add PERFMON",
			"%s, even as root", refused);
	else
		found_failure(finding, "run as root with sudo, or grant CAP_BPF and CAP_PERFMON",
			      "%s", refused);
}

static void check_btf(const struct record_options *options, struct finding *finding)
{
	if (access(BTF_PATH, R_OK))
		found_failure(
			finding,
			"boot one built with CONFIG_DEBUG_INFO_BTF=y, or mount /sys if this is a container",
			"this kernel has no BTF (%s is missing)", BTF_PATH);
	else
		found_ok(finding, "%s", BTF_PATH);
}

static void check_lockdown(const struct record_options *options, struct finding *finding)
{
	char modes[128];

	if (read_text(modes, sizeof(modes), LOCKDOWN_PATH) < 0)
		finding_set(finding, VERDICT_SKIPPED, NULL,
			    "the kernel has none, or securityfs is not mounted");
	else if (strstr(modes, "[confidentiality]"))
		found_failure(finding, "boot with lockdown=integrity",
			      "lockdown=confidentiality forbids BPF to read the kernel's memory");
	else
		found_ok(finding, "%s",
			 strstr(modes, "[integrity]") ? "integrity, which allows profiling" :
							"none");
}

static void check_procfs(const struct record_options *options, struct finding *finding)
{
	if (procfs_is_ours())
		found_ok(finding, "of this PID namespace");
	else
		found_failure(finding, "mount this namespace's own",
			      "/proc is missing or belongs to another PID namespace");
}

static void check_rate(const struct record_options *options, struct finding *finding)
{
	u64 most = NSEC_PER_SEC / MIN_PERIOD, limit = max(read_number(RATE_LIMIT_PATH, most), 1);

	if (options->period && options->period < NSEC_PER_SEC / limit)
		found_failure(finding,
			      "lower it, or raise the sysctl kernel.perf_event_max_sample_rate",
			      "the rate is above the kernel's limit of %llu Hz", limit);
	else if (options->period && options->period < MIN_PERIOD)
		found_failure(finding, "lower it",
			      "the rate is above the %llu Hz of the kernel's timer", most);
	else
		found_ok(finding, "kernel.perf_event_max_sample_rate allows %llu Hz", limit);
}

const struct check requirements[] = {
	{ "kernel", check_release },
	{ "privileges", check_privilege },
	{ "BTF", check_btf },
	{ "lockdown", check_lockdown },
	{ "/proc", check_procfs },
	{ "rate", check_rate },
	{},
};

u64 own_open_files(void)
{
	return OWN_FILES + SPARE_FDS + 2 * sysconf(_SC_NPROCESSORS_ONLN);
}

int check_requirements(const struct record_options *options, struct error *error)
{
	struct finding finding;

	for (const struct check *check = requirements; check->name; check++) {
		check->run(options, &finding);
		if (finding.verdict == VERDICT_FAILED)
			return error_set(error, ENOTSUP, "%s: %s", finding.text, finding.remedy);
	}
	return 0;
}
