// SPDX-License-Identifier: BSD-2-Clause
#include "source/perf_events.h"

#include <bpf/libbpf.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

#include "base/io.h"
#include "base/log.h"
#include "source/requirements.h"

/* Holds about 2000 records, and fits what perf_event_mlock_kb allows without CAP_IPC_LOCK. */
#define SIDEBAND_RING_SIZE (256 * KiB)

size_t perf_events_ring_mapping_size(void)
{
	return sysconf(_SC_PAGESIZE) + SIDEBAND_RING_SIZE;
}

static int open_event(struct perf_event_attr *attr, int cpu)
{
	attr->size = sizeof(*attr);
	attr->sample_type = PERF_SAMPLE_TIME;
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	return (int)syscall(SYS_perf_event_open, attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static int open_sideband(struct perf_events *cpus, struct cpu *cpu, int number)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.ksymbol = 1,
		.watermark = 1,
		.wakeup_watermark = cpus->wakes_at_once ? 1 : SIDEBAND_RING_SIZE / 16,
	};
	struct epoll_event wakeup = { .events = EPOLLIN | EPOLLET };
	void *ring;

	cpu->sideband_fd = open_event(&attr, number);
	if (cpu->sideband_fd < 0)
		return -1;
	ring = mmap(NULL, perf_events_ring_mapping_size(), PROT_READ | PROT_WRITE, MAP_SHARED,
		    cpu->sideband_fd, 0);
	if (ring == MAP_FAILED)
		return -1;
	cpu->ring = ring;
	return epoll_ctl(cpus->epoll_fd, EPOLL_CTL_ADD, cpu->sideband_fd, &wakeup);
}

/* The idle task is visible only in the initial PID namespace, and its waits are not timed. */
bool samples_idle_work(const struct record_options *options)
{
	return options->all && options->mode == MODE_CPU && !options->event->class->is_countable &&
	       !is_nested_in("pid", INITIAL_PID_NAMESPACE);
}

static int open_sampler(struct perf_events *cpus, struct cpu *cpu, int number)
{
	const struct record_options *options = cpus->options;
	struct perf_event_attr attr =
		event_attr(options->event, options->period, options->event_period);

	attr.exclude_idle = options->event->class->is_timer && !samples_idle_work(options);
	if (cpus->program_fd < 0)
		return 0;
	cpu->sampler_fd = open_event(&attr, number);
	if (cpu->sampler_fd < 0 || ioctl(cpu->sampler_fd, PERF_EVENT_IOC_SET_BPF, cpus->program_fd))
		return -1;
	/* The sampler itself writes only PERF_RECORD_THROTTLE. */
	if (ioctl(cpu->sampler_fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->sideband_fd))
		return -1;
	return cpus->sampling ? ioctl(cpu->sampler_fd, PERF_EVENT_IOC_ENABLE, 0) : 0;
}

static void close_cpu(struct cpu *cpu)
{
	close_fd(&cpu->sampler_fd);
	close_fd(&cpu->sideband_fd);
	if (cpu->ring)
		munmap(cpu->ring, perf_events_ring_mapping_size());
	cpu->ring = NULL;
	cpu->time_enabled = 0;
}

static const char *remedy(int errnum)
{
	if (errnum == EACCES || errnum == EPERM)
		return "; run as root, or set the sysctl kernel.perf_event_paranoid to 2 or less; bpfprof doctor finds other causes";
	return errno_remedy(errnum);
}

/* Returns -ENODEV for a CPU that is offline. */
static int open_cpu(struct perf_events *cpus, struct cpu *cpu, struct error *error)
{
	const struct event *event = cpus->options->event;
	int number = (int)(cpu - cpus->all.items), errnum;
	bool online = !open_sideband(cpus, cpu, number);

	if (online && !open_sampler(cpus, cpu, number))
		return 0;
	errnum = errno;
	close_cpu(cpu);
	if (online && event->class->if_refused && !*remedy(errnum))
		return error_set(error, ENOENT, "cannot sample %s: %s", event->name,
				 event->class->if_refused);
	return error_set(error, errnum, "cannot open perf events on CPU %d: %s%s", number,
			 strerror(errnum), remedy(errnum));
}

/* A virtual machine may have room for many more CPUs than it has. */
static bool is_present(int number)
{
	char state[4];

	return read_text(state, sizeof(state), "/sys/devices/system/cpu/cpu%d/online", number) > 0;
}

int perf_events_init(struct perf_events *cpus, const struct record_options *options, int program_fd,
		     int epoll_fd, bool wakes_at_once, struct error *error)
{
	int nr_offline = 0;

	*cpus = (struct perf_events){ .options = options,
				      .program_fd = program_fd,
				      .epoll_fd = epoll_fd,
				      .wakes_at_once = wakes_at_once };
	for (int i = 0; i < libbpf_num_possible_cpus(); i++)
		vec_push(&cpus->all, (struct cpu){ .sideband_fd = -1, .sampler_fd = -1 });

	vec_for_each(cpu, &cpus->all) {
		int err = open_cpu(cpus, cpu, error);

		if (err && err != -ENODEV)
			return err;
		nr_offline += err && is_present((int)(cpu - cpus->all.items));
	}
	if (nr_offline)
		log_note("%d %s offline, and will be sampled once online", nr_offline,
			 nr_offline == 1 ? "CPU is" : "CPUs are");
	return 0;
}

void perf_events_deinit(struct perf_events *cpus)
{
	vec_for_each(cpu, &cpus->all)
		close_cpu(cpu);
	vec_deinit(&cpus->all);
}

void perf_events_set_sampling(struct perf_events *cpus, bool on)
{
	cpus->sampling = on;
	vec_for_each(cpu, &cpus->all)
		if (cpu->sampler_fd >= 0)
			ioctl(cpu->sampler_fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
			      0);
}

/* The enabled time of a dead event stands still. */
static bool is_alive(struct cpu *cpu)
{
	struct {
		u64 count;
		u64 time_enabled;
	} value;
	u64 before = cpu->time_enabled;

	if (read(cpu->sideband_fd, &value, sizeof(value)) != sizeof(value))
		return false;
	cpu->time_enabled = value.time_enabled;
	return value.time_enabled != before;
}

bool perf_events_follow_hotplug(struct perf_events *cpus)
{
	bool opened = false;

	vec_for_each(cpu, &cpus->all) {
		struct error error;
		int err;

		if (cpu->ring && is_alive(cpu))
			continue;
		if (cpu->ring)
			log_note("CPU %td went offline", cpu - cpus->all.items);
		close_cpu(cpu);

		err = open_cpu(cpus, cpu, &error);
		if (!err)
			log_note("CPU %td came online, and is sampled from now on",
				 cpu - cpus->all.items);
		else if (err != -ENODEV)
			log_warning_once("%s", error.message);
		opened |= !err;
	}
	return opened;
}
