// SPDX-License-Identifier: BSD-2-Clause
#include "record/requirements.h"

#include <linux/capability.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "base/io.h"

#define BTF_PATH "/sys/kernel/btf/vmlinux"
#define RATE_LIMIT_PATH "/proc/sys/kernel/perf_event_max_sample_rate"

/* The kernel's timer for cpu-clock does not go below this. */
#define MIN_PERIOD (10 * NSEC_PER_USEC)

static u32 parse_release(const char *text)
{
	u32 parts[3] = {};
	char *end;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++, text = end + 1) {
		parts[i] = min(strtoul(text, &end, 10), i == 2 ? 0xfffUL : 0xffUL);
		if (*end != '.')
			break;
	}
	return KERNEL_RELEASE(parts[0], parts[1], parts[2]);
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

/* Hardened usercopy took a spinlock that the interrupted code might hold. */
bool release_is_hazardous(u32 release)
{
	return (release >= KERNEL_RELEASE(5, 19, 0) && release < KERNEL_RELEASE(6, 1, 36)) ||
	       (release >= KERNEL_RELEASE(6, 2, 0) && release < KERNEL_RELEASE(6, 3, 10));
}

static int check_release(const struct record_options *options, struct error *error)
{
	struct utsname name;
	u32 release;

	if (options->force || uname(&name))
		return 0;
	release = upstream_release(&name);
	if (release < KERNEL_RELEASE(5, 17, 0))
		return error_set(
			error, ENOSYS,
			"Linux %s is too old: 5.17 or later is needed; if this kernel has bpf_loop backported, use --force",
			name.release);
	if (release_is_hazardous(release))
		return error_set(
			error, ENOSYS,
			"Linux %s can hang when a profiler reads user memory; upgrade to 6.1.36, 6.3.10 or 6.4, or use --force if this kernel has the fix backported",
			name.release);
	return 0;
}

static bool has_capability(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	return !syscall(SYS_capget, &header, sets) &&
	       sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

static int check_privilege(const struct record_options *options, struct error *error)
{
	if (has_capability(CAP_SYS_ADMIN) ||
	    (has_capability(CAP_BPF) && has_capability(CAP_PERFMON)))
		return 0;
	return error_set(
		error, EPERM,
		"no permission to load BPF programs: run as root with sudo, or grant CAP_BPF and CAP_PERFMON");
}

static int check_btf(const struct record_options *options, struct error *error)
{
	if (!access(BTF_PATH, R_OK))
		return 0;
	return error_set(
		error, ENOENT,
		"this kernel has no BTF (%s is missing): boot one built with CONFIG_DEBUG_INFO_BTF=y, or mount /sys if this is a container",
		BTF_PATH);
}

static int check_procfs(const struct record_options *options, struct error *error)
{
	if (procfs_is_ours())
		return 0;
	return error_set(
		error, ENOENT,
		"/proc is missing or belongs to another PID namespace: mount this namespace's own");
}

static int check_rate(const struct record_options *options, struct error *error)
{
	u64 most = NSEC_PER_SEC / MIN_PERIOD, limit = max(read_number(RATE_LIMIT_PATH, most), 1);

	if (!options->period)
		return 0;
	if (options->period < NSEC_PER_SEC / limit)
		return error_set(
			error, EINVAL,
			"the rate is above the kernel's limit of %llu Hz: lower it, or raise the sysctl kernel.perf_event_max_sample_rate",
			limit);
	if (options->period < MIN_PERIOD)
		return error_set(error, EINVAL,
				 "the rate is above the %llu Hz of the kernel's timer: lower it",
				 most);
	return 0;
}

static int (*const requirements[])(const struct record_options *, struct error *) = {
	check_release, check_privilege, check_btf, check_procfs, check_rate,
};

int check_requirements(const struct record_options *options, struct error *error)
{
	int err = 0;

	for (size_t i = 0; i < ARRAY_SIZE(requirements) && !err; i++)
		err = requirements[i](options, error);
	return err;
}
